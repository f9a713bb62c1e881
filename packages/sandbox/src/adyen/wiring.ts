import { adyen, adyenGift } from './face.ts';

export const faces = { adyen, 'adyen-gift': adyenGift };
