// The providers with no server around them, for simulations. Nothing imported from here does I/O or reads a clock.
export type { CardLabel, Entry, EntryKind, Totals } from './books.ts';
export type {
  Challenge,
  IssuerModel,
  Model,
  ModelOptions,
  NewCard,
  Operation,
  Outcome,
  ProviderModel,
  PspModel,
  Twist,
} from './model.ts';
export type { Params, WireEvent, WireReply, WireRequest } from './wire.ts';

export { createAdyenGiftModel } from './adyen/gift-model.ts';
export { createAdyenModel } from './adyen/model.ts';
export { createBankModel } from './instant/model.ts';
export { createIso8583Model } from './iso8583/model.ts';
export { createNexoModel } from './nexo/model.ts';
export { createPayPalModel } from './paypal/model.ts';
export { createSquareModel } from './square/model.ts';
export { createStripeModel } from './stripe/model.ts';
export { createTitreoModel } from './titreo/model.ts';
