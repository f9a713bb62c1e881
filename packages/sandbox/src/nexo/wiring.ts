import { nexo } from './face.ts';

export const faces = { nexo };
