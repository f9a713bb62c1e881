import { adyen, adyenGift } from './adyen/face.ts';
import { FEDNOW_BANK, SCT_INST_BANK } from './instant/banks.ts';
import { bankFace } from './instant/face.ts';
import { dualMessage, singleMessage } from './iso8583/face.ts';
import { nexo } from './nexo/face.ts';
import { paypal } from './paypal/face.ts';
import { square } from './square/face.ts';
import { stripe } from './stripe/face.ts';
import { titreo } from './titreo/face.ts';

/** To add a provider, give it a folder with a model and a face, and name it here. */
export const FACES = {
  stripe,
  adyen,
  paypal,
  iso8583: dualMessage,
  'iso8583-single': singleMessage,
  nexo,
  'sct-inst': bankFace('sct-inst', SCT_INST_BANK),
  fednow: bankFace('fednow', FEDNOW_BANK),
  square,
  titreo,
  'adyen-gift': adyenGift,
};

export type ProviderName = keyof typeof FACES;

/** Fixed and public: they open nothing but a sandbox. */
export const SANDBOX_CREDENTIALS = Object.fromEntries(
  Object.entries(FACES).map(([name, face]) => [name, face.credentials]),
) as { readonly [Name in ProviderName]: (typeof FACES)[Name]['credentials'] };
