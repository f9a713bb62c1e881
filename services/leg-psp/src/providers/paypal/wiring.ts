import * as paypal from './index.ts';

export const adapters = { paypal };
