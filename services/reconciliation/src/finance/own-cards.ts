/** Reads what happens to the merchant's own gift cards away from any payment: issues, top-ups and expiries. */
import { AuditServiceService } from '@legato/contracts/audit-service';
import { type CardDay, CardServiceService } from '@legato/contracts/cards';
import { fromMs } from '@legato/contracts/time';
import { DAY, HOUR, SECOND } from '@legato/machine';
import type { Query } from '@legato/machine/postgres';
import type { Peer } from '@legato/platform/grpc/peer';
import { type BusinessCalendar, businessDayOf } from '../calendar.ts';
import type { RunningTotal } from './rules/entry.ts';
import { totalsOf } from './rules/of-cards.ts';

const CALL = { timeoutMs: 20 * SECOND, parent: undefined };
/** The most that the issuer adds up in one call. */
const LOOK_BACK_MS = 1100 * DAY;

const NOTE_ACCOUNTS = 'insert into own_account select unnest(?::text[]) on conflict do nothing';
const ADVANCE = `
  insert into books_cursor values ('cards', ?) on conflict (name) do update set at = greatest(books_cursor.at, excluded.at)`;

/** Has `book` take each business day that may have changed since the last time. It calls `read` once it is its turn. */
export async function readOwnCards(
  { call }: Peer,
  query: Query,
  calendar: BusinessCalendar,
  book: (read: () => Promise<RunningTotal[]>) => Promise<unknown>,
): Promise<void> {
  const { accounts } = await call(AuditServiceService.listAccounts, {}, CALL);
  const own = accounts.filter(({ provider }) => provider === 'house').map(({ name }) => name);
  if (own.length === 0) return;
  await query(NOTE_ACCOUNTS, [own]);

  const now = Date.now();
  async function sums(from: number, to: number): Promise<CardDay[]> {
    const request = { merchantId: '', from: fromMs(from), to: fromMs(to), timeZone: 'UTC' };
    return (await call(CardServiceService.listCardDays, request, CALL)).days;
  }
  async function firstUse(): Promise<number> {
    const [first] = await sums(now - LOOK_BACK_MS, now);
    return first ? Date.parse(first.day) : now - HOUR;
  }
  const [cursor] = await query<{ at: number }>(`select at::float8 from books_cursor where name = 'cards'`, []);
  for (let at = cursor?.at ?? (await firstUse()); at <= now;) {
    const { from, to } = businessDayOf(at, calendar);
    await book(async () => totalsOf(await sums(from, to), from));
    // A day is read again for an hour after its end, for a commit that was slow or a clock that is behind.
    await query(ADVANCE, [Math.min(to, now - HOUR)]);
    at = to;
  }
}
