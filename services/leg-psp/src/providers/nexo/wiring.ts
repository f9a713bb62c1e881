import * as nexo from './index.ts';

export const adapters = { nexo };
