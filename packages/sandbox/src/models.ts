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

export { createSquareModel, type SquareOptions } from './square/model.ts';
export { createStripeModel, type StripeOptions } from './stripe/model.ts';
export { createTitreoModel } from './titreo/model.ts';
