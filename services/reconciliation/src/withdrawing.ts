/** Lists imports, and withdraws one with its cases. A withdrawal that was cut off goes on when it is asked for again. */
import * as api from '@legato/contracts/reconciliation';
import { fromMs } from '@legato/contracts/time';
import type { Database } from '@legato/machine/postgres';
import { Failure } from '@legato/platform/failure';
import type { StoredCase } from './cases.ts';
import { isCheckable } from './lines.ts';
import type { Owners } from './owners.ts';
import { type Books, MAX_CASES, Pass } from './pass.ts';
import { ImportEntity, type ImportRow } from './schema.ts';
import type { Window } from './view.ts';

export interface Imports {
  readonly list: (account: string | undefined, offset: number, limit: number) => Promise<api.Import[]>;
  readonly withdraw: (id: string, note: string, operator: string) => Promise<api.WithdrawImportResponse>;
}

const MAX_OPEN_CASES = 100_000;

/** For each provider record that only withdrawn lines name, when it was first imported. */
const UNSUPPORTED = `
  select coalesce(nullif(f.movement, ''), nullif(f.reference, ''), f.id) as reference, min(imported_at) as since
  from import join former_line f on f.import_id = import.id
  left join line on line.id = f.id and line.account = f.account
    and (line.kind, line.reference, line.movement, line.paid, line.paid_currency) =
      (f.kind, f.reference, f.movement, f.paid, f.paid_currency)
  where import.account = ? and withdrawn_at is not null and line.id is null
    and coalesce(nullif(f.movement, ''), nullif(f.reference, ''), f.id) in (select unnest(?::text[]))
  group by 1`;

const UNTRACED = `select from line where account = ? and import_id = '' limit 1`;

const EXTENT = `
  select min(booked_at)::float8 as from, max(booked_at)::float8 as to, array_agg(distinct payout) as payouts
  from former_line where import_id = ? having count(*) > 0`;

export function openImports({ em, query }: Database, books: Books, owners: Owners): Imports {
  const { lines, view, cases } = books;

  /** The open cases that the account's remaining files no longer bear out. */
  async function groundless({ account, digest, importedAt }: ImportRow): Promise<StoredCase[]> {
    const open = await cases.list({ account, limit: MAX_OPEN_CASES });
    const references = open.map(({ reference }) => reference);
    const unsupported = await query<{ reference: string; since: Date }>(UNSUPPORTED, [account, references]);
    const firstImported = new Map(unsupported.map(({ reference, since }) => [reference, Number(new Date(since))]));
    const coverage = await lines.coverage(account);
    const unsettled = coverage ? await view.unsettled(account, coverage, MAX_OPEN_CASES) : [];
    const settled = new Map(unsettled.map((one) => [one.id, one.settled]));
    const payouts = (await lines.payouts(account, references)).filter((one) => isCheckable(one) && one.left !== 0);

    const found = open.filter(({ subject, kind, reference, openedAt }) => {
      // A case that is older than the file came from a listing.
      if (subject.type === 'sighting') return openedAt >= (firstImported.get(reference) ?? Infinity);
      if (subject.type === 'payout') return !payouts.some(({ payout }) => payout === reference);
      if (subject.type !== 'unsettled') return subject.id === digest;
      return !settled.has(subject.id) || (settled.get(subject.id) === 0) !== (kind === 'MISSING_FROM_SETTLEMENT');
    });
    const overflows = open.filter(({ kind, openedAt }) => kind === 'TOO_MANY_DIFFERENCES' && openedAt >= +importedAt);
    return found.length >= MAX_CASES ? [...found, ...overflows] : found;
  }

  /** The file may have closed cases, by correcting a line or completing a payout. */
  async function reopen({ id, account: name, format }: ImportRow, restored: number): Promise<void> {
    const [extent] = await query<Window & { payouts: string[] }>(EXTENT, [id]);
    const account = (await owners.accounts()).find((one) => one.name === name);
    if (!extent || !account) return;
    const pass = new Pass(books, account);
    await pass.tieOut(extent.payouts, { mayStartMidway: format === 'stripe-history' });
    if (restored > 0) await pass.compareLines(extent);
  }

  return {
    async list(account, offset, limit) {
      const orderBy = { importedAt: 'desc', id: 'desc' } as const;
      return (await em().find(ImportEntity, account ? { account } : {}, { orderBy, offset, limit })).map(toWire);
    },

    async withdraw(id, note, operator) {
      const found = await em().findOne(ImportEntity, { id });
      if (!found) throw new Failure('NOT_FOUND', 'IMPORT_NOT_FOUND', 'There is no such import.');
      if (found.timeZone === '' && (await query(UNTRACED, [found.account])).length > 0) {
        throw new Failure(
          'FAILED_PRECONDITION',
          'IMPORT_NOT_TRACEABLE',
          'Release 0.1.0 did not note which lines came from this file. Import a corrected file over it.',
        );
      }
      const withdrawal = { withdrawnAt: new Date(), withdrawnBy: operator, note };
      const repeated = (await em().nativeUpdate(ImportEntity, { id, withdrawnAt: null }, withdrawal)) === 0;
      const { removed, restored } = await lines.withdraw(found.account, id);

      // The same bytes, if they have been imported since, have the case about their totals now.
      const again = await em().count(ImportEntity, { account: found.account, digest: found.digest, withdrawnAt: null });
      const closing = await groundless(again > 0 ? { ...found, digest: '' } : found);
      for (const one of closing) await cases.act(one.id, { type: 'withdraw', note }, operator);
      await reopen(found, restored);
      const withdrawn = toWire(await em().findOneOrFail(ImportEntity, { id }));
      return { import: withdrawn, removed, restored, casesWithdrawn: closing.length, repeated };
    },
  };
}

function toWire({ account, importedAt, withdrawnAt, ...rest }: ImportRow): api.Import {
  return api.Import.create({
    ...rest,
    provider: account,
    importedAt: fromMs(importedAt.getTime()),
    withdrawnAt: withdrawnAt ? fromMs(withdrawnAt.getTime()) : undefined,
  });
}
