import type { Endpoints } from '@legato/cli/endpoints';
import type { IssuedCard } from '@legato/cli/sandbox-control';

export const GIFT_SHARE = 4000;
export const CARD_SHARE = 6000;
export const PAYMENT_METHOD = 'pm_card_visa';

export interface Setting {
  readonly endpoints: Endpoints;
  /** An empty database, for the rivals. */
  readonly databaseUrl: string;
}

/** Takes one payment to its end. False if it was turned away as overload. */
export type Contender = (order: string, card: IssuedCard) => Promise<boolean>;
