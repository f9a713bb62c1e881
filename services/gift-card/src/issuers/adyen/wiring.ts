import * as adyenGift from './index.ts';

export const adapters = { 'adyen-gift': adyenGift };
