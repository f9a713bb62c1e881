import type { Adapter } from '@legato/operations/service/accounts';
import type { Psp } from './psp.ts';
import * as stripe from './stripe/index.ts';
import * as adyen from './adyen/wiring.ts';
import * as paypal from './paypal/wiring.ts';
import * as iso8583 from './iso8583/wiring.ts';
import * as nexo from './nexo/wiring.ts';
import * as instant from './instant/wiring.ts';

export const PROVIDERS: Readonly<Record<string, Adapter<Psp>>> = {
  stripe,
  ...adyen.adapters,
  ...paypal.adapters,
  ...iso8583.adapters,
  ...nexo.adapters,
  ...instant.adapters,
};
