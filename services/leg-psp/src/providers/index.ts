import type { Adapter } from '@legato/operations/service/accounts';
import * as adyen from './adyen/index.ts';
import { instantAdapter } from './instant/index.ts';
import { FEDNOW, SCT_INST } from './instant/profiles.ts';
import { dualMessage, singleMessage } from './iso8583/index.ts';
import * as nexo from './nexo/index.ts';
import * as paypal from './paypal/index.ts';
import type { Psp } from './psp.ts';
import * as stripe from './stripe/index.ts';

export const PROVIDERS: Readonly<Record<string, Adapter<Psp>>> = {
  stripe,
  adyen,
  paypal,
  iso8583: dualMessage,
  'iso8583-single': singleMessage,
  nexo,
  'sct-inst': instantAdapter(SCT_INST),
  fednow: instantAdapter(FEDNOW),
};

/** Those that need no payment method for a refund, so an erased leg does not keep it. */
export const REFUND_BY_REFERENCE: readonly string[] = ['stripe', 'adyen', 'paypal'];
