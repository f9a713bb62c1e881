import * as adyen from './adyen.ts';
import * as paypal from './paypal.ts';
import * as iso8583 from './iso8583.ts';
import * as nexo from './nexo.ts';
import * as instant from './instant.ts';
import { house } from './house.ts';
import { square, titreo } from './issuers.ts';
import type { Rig } from './rig.ts';
import { stripe } from './stripe.ts';

export const RIGS: Readonly<Record<string, Rig>> = {
  stripe,
  square,
  titreo,
  house,
  ...adyen.rigs,
  ...paypal.rigs,
  ...iso8583.rigs,
  ...nexo.rigs,
  ...instant.rigs,
};
