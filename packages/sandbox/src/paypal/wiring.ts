import { paypal } from './face.ts';

export const faces = { paypal };
