/** Imports a settlement file. It is read to its end before anything is stored, so a refused file changes nothing. */
import { createHash, randomUUID } from 'node:crypto';
import { type FileHandle, mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { wireMoney } from '@legato/contracts/money';
import type { BusinessDay, ImportSettlementResponse } from '@legato/contracts/reconciliation';
import { sortableId } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { sum } from '@legato/money';
import { Failure, invalid } from '@legato/platform/failure';
import { encode, type Stored } from './lines.ts';
import { checkAccount, SAMPLE_LINES } from './misfiling.ts';
import type { Account } from './owners.ts';
import { type Books, Pass } from './pass.ts';
import { checkTimes } from './retimed.ts';
import { closings, type Review } from './review.ts';
import { ImportEntity, type ImportRow } from './schema.ts';
import { type Line, type ReadOptions, type ReadSummary, SettlementError } from './settlement/line.ts';
import { readSettlement } from './settlement/read.ts';
import type { Window } from './view.ts';
import { type RestoreZeros, zeroRestorer } from './zeros.ts';

export interface Upload extends ReadOptions {
  readonly account: Account;
  readonly fileName: string;
  readonly operator: string;
  readonly bytes: AsyncIterable<Uint8Array>;
}

export type Import = (upload: Upload) => Promise<ImportSettlementResponse>;

interface Spooled extends ReadSummary {
  readonly digest: string;
  readonly count: number;
  /** Each reads a batch of encoded lines back from the spool. */
  readonly batches: readonly (() => Promise<string>)[];
  readonly booked: Window;
  /** Of its captures and refunds alone. */
  readonly covered: Window;
  readonly payouts: ReadonlySet<string>;
  /** Its first lines. */
  readonly sample: readonly Line[];
}

const CHUNK_BYTES = 64 * 1024;
const MAX_PAYOUTS = 10_000;
const NEVER: Window = { from: Infinity, to: -Infinity };
const widen = ({ from, to }: Window, at: number): Window => ({ from: Math.min(from, at), to: Math.max(to, at) });

const BEGIN = `
  insert into import (id, account, digest, file_name, time_zone, format, imported_by, imported_at, cursor, done, covers_from, covers_to)
  values (?, ?, ?, ?, ?, ?, ?, ?, 0, false, ?, ?)
  on conflict (account, digest) where withdrawn_at is null do update set digest = excluded.digest
  returning id, cursor, done`;

export function importer(database: Database, books: Books, review: Review): Import {
  const { em, query } = database;

  /** Goes on from the cursor of an import of the same bytes that was cut off. */
  async function store(
    { account, fileName, timeZone, operator }: Upload,
    file: Spooled,
  ): Promise<{ importId: string; stored: Stored[]; repeated: boolean }> {
    const now = new Date();
    const covers = file.covered === NEVER ? [null, null] : [new Date(file.covered.from), new Date(file.covered.to)];
    const fresh = [sortableId('imp', now.getTime(), randomUUID()), account.name, file.digest, fileName, timeZone];
    const [{ id, cursor, done }] = (await query(BEGIN, [...fresh, file.format, operator, now, ...covers])) as [
      ImportRow,
    ];
    async function advance(progress: Partial<ImportRow>): Promise<void> {
      if ((await em().nativeUpdate(ImportEntity, { id, withdrawnAt: null }, progress)) > 0) return;
      throw new Failure('ABORTED', 'IMPORT_WITHDRAWN', 'The import was withdrawn while it was being stored.');
    }

    const stored: Stored[] = [];
    for (const [index, batch] of file.batches.entries()) {
      // A file that was imported whole is not applied again, since a later one may have corrected it.
      if (done || index < cursor) continue;
      stored.push(...(await books.lines.store(account.name, await batch(), id)));
      await advance({ cursor: index + 1 });
    }
    await advance({ done: true });
    return { importId: id, stored, repeated: done };
  }

  return async (upload) => {
    const folder = await mkdtemp(join(tmpdir(), 'legato-import-'));
    const [original, spool] = [await open(join(folder, 'file'), 'w+'), await open(join(folder, 'lines'), 'w+')];
    // An open file outlives its name, so not even a crash leaves it behind.
    await rm(folder, { recursive: true });
    try {
      const file = await read(upload, original, spool, await zeroRestorer(database, upload.account.name));
      await checkAccount(database, upload.account, file).catch(refuse);
      if (file.format === 'generic') await checkTimes(database, upload.account.name, file.batches).catch(refuse);
      const closed = await closings(books, review, upload.account);
      const { importId, stored, repeated } = await store(upload, file);
      const pass = new Pass(books, upload.account);
      if (file.count > 0) await pass.compareLines(file.booked);
      // The balance history is cut by date, and not by payout.
      const unchecked = await pass.tieOut([...file.payouts], { mayStartMidway: file.format === 'stripe-history' });
      if (file.findings.length > 0) await pass.noteBrokenTotals(file.digest, upload.fileName, file.findings);

      const [created, updated] = [sum(stored, (part) => part.created), sum(stored, (part) => part.updated)];
      return {
        importId,
        format: file.format,
        created,
        updated,
        skipped: file.count - created - updated,
        repeated,
        days: byDay(stored),
        findings: [...file.findings],
        notes: [...file.notes, ...unchecked],
        casesOpened: pass.opened,
        casesClosed: await closed(),
      };
    } finally {
      await Promise.all([original.close(), spool.close()]);
    }
  };
}

async function read(
  upload: Upload,
  original: FileHandle,
  spool: FileHandle,
  restoreZeros: RestoreZeros,
): Promise<Spooled> {
  const hash = createHash('sha256').update(upload.timeZone + (upload.dateOrder ?? ''));
  const payouts = new Set<string>();
  const sample: Line[] = [];
  const batches: Spooled['batches'][number][] = [];
  let [count, position, booked, covered] = [0, 0, NEVER, NEVER];
  for await (const chunk of upload.bytes) {
    hash.update(chunk);
    await original.appendFile(chunk);
  }

  try {
    const summary = await readSettlement(
      () => bytesOf(original),
      upload,
      async (written) => {
        const lines = await restoreZeros(written);
        for (const { kind, bookedAt, payout } of lines) {
          booked = widen(booked, bookedAt);
          if (kind === 'capture' || kind === 'refund') covered = widen(covered, bookedAt);
          // A copy, because a slice would keep its whole chunk of the file in memory.
          if (!payouts.has(payout) && payouts.add(structuredClone(payout)).size > MAX_PAYOUTS)
            throw new SettlementError(`It names more than ${MAX_PAYOUTS} payouts.`);
        }
        count += lines.length;
        sample.push(...lines.slice(0, SAMPLE_LINES - sample.length));
        const batch = Buffer.from(encode(lines));
        await spool.appendFile(batch);
        batches.push(readerOf(spool, position, batch.length));
        position += batch.length;
      },
    );
    return { ...summary, digest: hash.digest('hex'), count, batches, booked, covered, payouts, sample };
  } catch (error) {
    return refuse(error);
  }
}

function readerOf(file: FileHandle, position: number, length: number): () => Promise<string> {
  return async () => (await file.read(Buffer.allocUnsafe(length), 0, length, position)).buffer.toString();
}

async function* bytesOf(file: FileHandle): AsyncIterable<Uint8Array> {
  for (let position = 0; ; position += CHUNK_BYTES) {
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(CHUNK_BYTES), 0, CHUNK_BYTES, position);
    if (bytesRead === 0) return;
    yield buffer.subarray(0, bytesRead);
  }
}

function refuse(error: unknown): never {
  if (!(error instanceof SettlementError)) throw error;
  throw invalid({
    field: 'file',
    description: `is refused, and nothing was imported. ${error.message.replace(/\.$/, '')}`,
  });
}

function byDay(stored: readonly Stored[]): BusinessDay[] {
  const keys = [...new Set(stored.map(({ day, currency }) => `${day} ${currency}`))].sort();
  return keys.map((key) => {
    const [day = '', currency = ''] = key.split(' ');
    const parts = stored.filter((part) => part.day === day && part.currency === currency);
    const gross = wireMoney(
      sum(parts, (part) => part.gross),
      currency,
    );
    return { day, gross, lines: sum(parts, (part) => part.lines), matched: sum(parts, (part) => part.matched) };
  });
}
