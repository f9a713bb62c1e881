import { square } from './square/face.ts';
import { stripe } from './stripe/face.ts';
import { titreo } from './titreo/face.ts';
import * as adyen from './adyen/wiring.ts';
import * as paypal from './paypal/wiring.ts';
import * as iso8583 from './iso8583/wiring.ts';
import * as nexo from './nexo/wiring.ts';
import * as instant from './instant/wiring.ts';

/** To add a provider, give it a folder with a model and a face, and name it here. */
export const FACES = {
  stripe,
  square,
  titreo,
  ...adyen.faces,
  ...paypal.faces,
  ...iso8583.faces,
  ...nexo.faces,
  ...instant.faces,
};

export type ProviderName = keyof typeof FACES;

/** Fixed and public: they open nothing but a sandbox. */
export const SANDBOX_CREDENTIALS = Object.fromEntries(
  Object.entries(FACES).map(([name, face]) => [name, face.credentials]),
) as { readonly [Name in ProviderName]: (typeof FACES)[Name]['credentials'] };
