/** The merchant's own cards in PostgreSQL. */
import { timingSafeEqual } from 'node:crypto';
import type { Database, Query } from '@legato/machine/postgres';
import { sha256 } from '@legato/platform/access';
import type { CardStore } from '../issuers/house/ledger.ts';
import type { Entry, HouseCard, Write } from '../issuers/house/rules/card.ts';
import { CardEntity, type CardRow, EntryEntity, type EntryRow } from './schema.ts';
import type { CardSecrets } from './secrets.ts';

/** Two writes from the same version of a card want the same entry number, and the primary key lets one through. */
const WRITE = `
  with w as (
    select * from json_to_recordset(?) as w(
      id text, "merchantId" text, digest text, sealed text, "lastFour" text, status text, balance bigint, currency text,
      "expiresAt" float8, "replacedBy" text, version int, kind text, amount bigint, at float8, key text,
      fingerprint text, actor text, note text, "sessionId" text, "legId" text)
  ), opened as (
    insert into card
    select id, "merchantId", digest, decode(sealed, 'base64'), "lastFour", status, balance, currency,
      to_timestamp(at / 1000), to_timestamp("expiresAt" / 1000), null, version
    from w where version = 1
  ), changed as (
    update card set status = w.status, balance = w.balance, replaced_by = w."replacedBy", version = w.version
    from w where w.version > 1 and card.id = w.id
  )
  insert into card_entry
  select id, version, "merchantId", kind, amount, currency, to_timestamp(at / 1000), key, fingerprint, actor, note,
    "sessionId", "legId"
  from w`;

const UNIQUE_VIOLATION = '23505';

/** Letters in a number may be typed in either case. */
export const digestOf = (secrets: CardSecrets, number: string): string => secrets.digest(number.toUpperCase());

/** Gives PostgreSQL's account of the value that was taken already, or undefined once all is written. */
export async function write(query: Query, secrets: CardSecrets, writes: readonly Write[]): Promise<string | undefined> {
  const rows = writes.map(({ card, entry, credentials }) => ({
    ...card,
    ...entry,
    digest: credentials && digestOf(secrets, credentials.number),
    sealed: credentials && secrets.seal(credentials, card.id).toString('base64'),
  }));
  try {
    await query(WRITE, [JSON.stringify(rows)]);
    return undefined;
  } catch (error) {
    const { code, detail = '' } = error as { code?: string; detail?: string };
    if (code === UNIQUE_VIOLATION) return detail;
    throw error;
  }
}

export function postgresCards({ em, query }: Database, secrets: () => Promise<CardSecrets>): CardStore {
  return {
    async card(id) {
      const row = await em().findOne(CardEntity, { id });
      return row ? cardOf(row) : undefined;
    },
    async find(merchantId, { number, pin }) {
      const keys = await secrets();
      const row = await em().findOne(CardEntity, { merchantId, digest: digestOf(keys, number) });
      if (!row) return undefined;
      const own = keys.open(row.sealed, row.id).pin;
      return own === '' || timingSafeEqual(sha256(own), sha256(pin)) ? cardOf(row) : undefined;
    },
    async entry(key) {
      const row = await em().findOne(EntryEntity, { key });
      return row ? entryOf(row) : undefined;
    },
    entriesOfLeg: async (legId) => (await em().find(EntryEntity, { legId }, { orderBy: { at: 'asc' } })).map(entryOf),
    commit: async (writes) => (await write(query, await secrets(), writes)) === undefined,
  };
}

export function cardOf(row: CardRow): HouseCard {
  const { id, merchantId, lastFour, status, balance, currency, version } = row;
  const times = { createdAt: row.createdAt.getTime(), expiresAt: row.expiresAt?.getTime() };
  return {
    id,
    merchantId,
    lastFour,
    status,
    balance,
    currency,
    version,
    ...times,
    replacedBy: row.replacedBy ?? undefined,
  };
}

export function entryOf(row: EntryRow): Entry {
  const { cardId, number, kind, amount, currency } = row;
  return {
    cardId,
    number,
    kind,
    amount,
    currency,
    at: row.at.getTime(),
    key: row.key ?? undefined,
    fingerprint: row.fingerprint ?? undefined,
    actor: row.actor ?? undefined,
    note: row.note ?? undefined,
    sessionId: row.sessionId ?? undefined,
    legId: row.legId ?? undefined,
  };
}
