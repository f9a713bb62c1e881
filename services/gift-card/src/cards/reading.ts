/** The RPCs that find cards and add them up. */
import { CardEntryKind, type CardServiceService } from '@legato/contracts/cards';
import { wireMoney } from '@legato/contracts/money';
import { fromMs } from '@legato/contracts/time';
import { DAY } from '@legato/machine';
import { parse, text } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import type { FilterQuery } from '@mikro-orm/core';
import { IANAZone } from 'luxon';
import { z } from 'zod';
import type { EntryKind } from '../issuers/house/rules/card.ts';
import { totalsOf } from '../issuers/house/rules/totals.ts';
import { type Cards, FIELDS, toWire, visibleCard } from './context.ts';
import { CardEntity, type CardRow, EntryEntity } from './schema.ts';
import { cardOf, digestOf, entryOf } from './store.ts';

type Reads = 'getCard' | 'listCards' | 'getCardTotals' | 'listCardDays';

const ENTRIES_PER_PAGE = 200;
const MAX_DAYS = 1100;

const { merchantId, cardId, time } = FIELDS;
const getting = z.object({ merchantId, cardId, beforeEntry: z.int().min(0, 'must not be negative') });
const listing = z.object({
  merchantIds: z.array(merchantId).max(100, 'must have at most 100 entries'),
  query: text(0, 128).transform((query) => query.replace(/[\s\p{Pd}]/gu, '')),
  pageSize: z.int().min(0, 'must not be negative').max(500, 'must be at most 500'),
  pageToken: text(0, 64),
});
const totalling = z.object({ merchantId, before: time.optional() });
const period = z
  .object({
    merchantId,
    from: time,
    to: time,
    timeZone: text(0, 64).refine(
      // PostgreSQL reads an offset such as +01:00 with the opposite sign.
      (zone) => zone === '' || (/^[a-z]/i.test(zone) && IANAZone.isValidZone(zone)),
      'must be an IANA name, such as Europe/Paris',
    ),
  })
  .refine(({ from, to }) => to >= from && to - from <= MAX_DAYS * DAY, {
    path: ['to'],
    error: `must be 0 to ${MAX_DAYS} days after from`,
  });

interface Sum {
  readonly merchant_id: string;
  readonly currency: string;
  readonly kind: EntryKind;
  readonly amount: string;
}

const SUMS = `
  select merchant_id, currency, kind, sum(amount)::text as amount from card_entry
  where ? in ('', merchant_id) and at < ?::timestamptz group by 1, 2, 3 order by 1, 2`;
const DAYS = `
  select to_char(at at time zone ?, 'YYYY-MM-DD') as day, merchant_id, currency, kind, sum(amount)::text as amount,
    count(*)::int as count
  from card_entry where ? in ('', merchant_id) and at >= ? and at < ? and amount <> 0
  group by 1, 2, 3, 4 order by 1, 2, 3, 4`;

export function readingHandlers(cards: Cards): Pick<Handlers<CardServiceService>, Reads> {
  const { em, query } = cards.database;

  async function matching(wanted: string): Promise<FilterQuery<CardRow>> {
    if (wanted === '') return {};
    if (wanted.startsWith('card_')) return { id: wanted };
    return wanted.length === 4
      ? { lastFour: wanted.toUpperCase() }
      : { digest: digestOf(await cards.secrets(), wanted) };
  }

  return {
    getCard: {
      access: ['session'],
      async handle(wire) {
        const request = parse(getting, wire);
        const card = await visibleCard(cards, request.merchantId, request.cardId);
        const rows = await em().find(
          EntryEntity,
          { cardId: card.id, number: { $lt: request.beforeEntry || card.version + 1 } },
          { orderBy: { number: 'desc' }, limit: ENTRIES_PER_PAGE },
        );
        const entries = rows.map(entryOf).map(({ number, kind, amount, at, ...cause }) => {
          const { actor = '', note = '', sessionId = '', legId = '' } = cause;
          const what = { number, kind: CardEntryKind[kind], amount: wireMoney(amount, card.currency) };
          return { ...what, at: fromMs(at), actor, note, sessionId, legId };
        });
        return { card: toWire(cards, card), entries };
      },
    },
    listCards: {
      access: ['session'],
      async handle(wire) {
        const request = parse(listing, wire);
        const size = request.pageSize || 50;
        const filters = [
          await matching(request.query),
          request.merchantIds.length > 0 ? { merchantId: { $in: request.merchantIds } } : {},
          request.pageToken ? { id: { $lt: request.pageToken } } : {},
        ];
        const rows = await em().find(CardEntity, { $and: filters }, { orderBy: { id: 'desc' }, limit: size + 1 });
        const page = rows.slice(0, size).map((row) => toWire(cards, cardOf(row)));
        return { cards: page, nextPageToken: rows.length > size ? (page.at(-1)?.id ?? '') : '' };
      },
    },
    getCardTotals: {
      access: ['session', 'reconciliation'],
      async handle(wire) {
        const { merchantId: merchant, before } = parse(totalling, wire);
        const sums = await query<Sum>(SUMS, [merchant, before === undefined ? 'infinity' : new Date(before)]);
        const groups = new Map<string, [Sum, ...Sum[]]>();
        for (const row of sums) {
          const name = `${row.merchant_id} ${row.currency}`;
          groups.set(name, [row, ...(groups.get(name) ?? [])]);
        }
        const totals = [...groups.values()].map((rows) => {
          const [{ merchant_id: owner, currency }] = rows;
          const { issued, spent, expired, outstanding } = totalsOf(
            rows.map(({ kind, amount }) => ({ kind, amount: BigInt(amount) })),
          );
          return {
            merchantId: owner,
            issued: wireMoney(issued, currency),
            spent: wireMoney(spent, currency),
            expired: wireMoney(expired, currency),
            outstanding: wireMoney(outstanding, currency),
          };
        });
        return { totals };
      },
    },
    listCardDays: {
      access: ['session', 'reconciliation'],
      async handle(wire) {
        const { merchantId: merchant, from, to, timeZone } = parse(period, wire);
        const bindings = [timeZone || 'UTC', merchant, new Date(from), new Date(to)];
        const rows = await query<Sum & { day: string; count: number }>(DAYS, bindings);
        const days = rows.map(({ day, merchant_id: owner, kind, amount, currency, count }) => ({
          day,
          merchantId: owner,
          kind: CardEntryKind[kind],
          amount: wireMoney(BigInt(amount), currency),
          count,
        }));
        return { days };
      },
    },
  };
}
