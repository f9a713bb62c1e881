import { dualMessage, singleMessage } from './index.ts';

export const adapters = { iso8583: dualMessage, 'iso8583-single': singleMessage };
