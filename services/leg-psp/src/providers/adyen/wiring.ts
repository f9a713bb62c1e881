import * as adyen from './index.ts';

export const adapters = { adyen };
