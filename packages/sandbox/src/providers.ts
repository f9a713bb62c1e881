import { square } from './square/face.ts';
import { stripe } from './stripe/face.ts';
import { titreo } from './titreo/face.ts';

/** To add a provider, give it a folder with a model and a face, and name it here. */
export const FACES = { stripe, square, titreo };

export type ProviderName = keyof typeof FACES;

/** Fixed and public: they open nothing but a sandbox. */
export const SANDBOX_CREDENTIALS = Object.fromEntries(
  Object.entries(FACES).map(([name, face]) => [name, face.credentials]),
) as { readonly [Name in ProviderName]: (typeof FACES)[Name]['credentials'] };
