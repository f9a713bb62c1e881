import { dualMessage, singleMessage } from './face.ts';

export const faces = { iso8583: dualMessage, 'iso8583-single': singleMessage };
