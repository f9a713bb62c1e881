/** What the handlers of the merchant's own cards share. */
import { type Card as WireCard, CardStatus } from '@legato/contracts/cards';
import { wireMoney } from '@legato/contracts/money';
import { fromMs, toMs } from '@legato/contracts/time';
import { DAY } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { isCurrency, MAX_MINOR_UNITS } from '@legato/money';
import type { Accounts } from '@legato/operations/service/accounts';
import { Failure, text } from '@legato/platform/failure';
import { z } from 'zod';
import type { HouseSettings } from '../issuers/house/index.ts';
import type { Ledger } from '../issuers/house/ledger.ts';
import { type HouseCard, statusOf } from '../issuers/house/rules/card.ts';
import type { Card, Issuer } from '../issuers/issuer.ts';
import type { CardSecrets } from './secrets.ts';

export interface HouseAccount extends HouseSettings {
  readonly name: string;
}

export interface Cards {
  readonly database: Database;
  readonly ledger: Ledger;
  readonly secrets: () => Promise<CardSecrets>;
  readonly accountOf: (merchantId: string) => HouseAccount | undefined;
}

/** An account that names the merchant wins over one that serves every merchant. */
export function houseAccounts({ all }: Accounts<Card, Issuer>): Cards['accountOf'] {
  const own = all.filter(({ settings }) => settings.provider === 'house');
  return (merchantId) => {
    const found =
      own.find(({ settings }) => settings.merchants !== 'all' && settings.merchants.includes(merchantId)) ??
      own.find(({ settings }) => settings.merchants === 'all');
    return found && { ...(found.settings.settings as HouseSettings), name: found.name };
  };
}

export function requireAccount({ accountOf }: Cards, merchantId: string): HouseAccount {
  const account = accountOf(merchantId);
  if (account) return account;
  const message = 'The merchant has no cards of its own. Add an account with the provider "house".';
  throw new Failure('FAILED_PRECONDITION', 'NO_OWN_ISSUER', message);
}

export function usualExpiry(account: HouseAccount | undefined): number | undefined {
  return account?.expiresAfterDays && Date.now() + account.expiresAfterDays * DAY;
}

/** With no merchant, any card is visible. Another merchant's looks exactly like one that does not exist. */
export async function visibleCard({ ledger }: Cards, merchantId: string, cardId: string): Promise<HouseCard> {
  const card = await ledger.store.card(cardId);
  if (card && (merchantId === '' || merchantId === card.merchantId)) return card;
  throw new Failure('NOT_FOUND', 'CARD_NOT_FOUND', 'There is no such card.');
}

export function keyReused(): Failure {
  return new Failure('INVALID_ARGUMENT', 'IDEMPOTENCY_KEY_REUSED', 'This key was used for another request.');
}

export function toWire({ accountOf }: Cards, card: HouseCard): WireCard {
  const { id, merchantId, lastFour, balance, currency, createdAt, expiresAt, replacedBy = '' } = card;
  return {
    id,
    merchantId,
    provider: accountOf(merchantId)?.name ?? '',
    lastFour,
    status: CardStatus[statusOf(card, Date.now())],
    balance: wireMoney(balance, currency),
    createdAt: fromMs(createdAt),
    expiresAt: expiresAt === undefined ? undefined : fromMs(expiresAt),
    replacedBy,
  };
}

const merchantId = z
  .string()
  .regex(/^[\w.-]{0,64}$/, 'must have at most 64 letters, digits, dots, dashes or underscores');

const money = (least: bigint): z.ZodType<{ minorUnits: number; currency: string }> =>
  z.object(
    {
      minorUnits: z
        .bigint()
        .min(least, least > 0 ? 'must be more than zero' : 'must not be negative')
        .max(BigInt(MAX_MINOR_UNITS), `must be at most ${MAX_MINOR_UNITS}`)
        .transform(Number),
      currency: z.string().trim().toUpperCase().refine(isCurrency, 'must be an ISO 4217 currency code'),
    },
    'is required',
  );

export const FIELDS = {
  merchantId,
  owner: merchantId.min(1, 'is required, since the key belongs to no single merchant'),
  idempotencyKey: z.string().regex(/^[\x20-\x7e]{1,255}$/, 'must have 1 to 255 printable ASCII characters'),
  cardId: text(1, 64),
  // A note is stored in clear, and whoever blocks a card has its number at hand.
  note: text(0, 500, { multiline: true })
    .trim()
    .refine((note) => !/\d(?:[ -]?\d){14}/.test(note), 'must not contain a card number'),
  amount: money(1n),
  balance: money(0n),
  time: z
    .object({ seconds: z.bigint(), nanos: z.number() }, 'is required')
    .transform(toMs)
    .refine((ms) => ms >= 0 && ms < Date.UTC(10_000, 0), 'must be in the years 1970 to 9999'),
};
