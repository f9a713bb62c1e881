/** An instance's journal: the entries filed in the `journal` table, and then the recent ones in its body. */
import { randomInt } from 'node:crypto';
import type { Note } from '../journal.ts';
import type { JournalEntry } from '../store.ts';
import { type Body, pack, unpack } from './body.ts';
import type { Kind } from './commit.ts';
import type { Database } from './database.ts';
import { JournalEntity, type JournalRow } from './entities.ts';

export interface Journals {
  /** The latest entries, oldest first. */
  readonly journal: (id: string, limit?: number) => Promise<JournalEntry[]>;
  /** `redact` returns a note itself where it has nothing to hide. */
  readonly redactJournal: (id: string, redact: (note: Note) => Note) => Promise<void>;
  /** Leaves one entry, with this note, and no trace context. */
  readonly pruneJournal: (id: string, note: Note) => Promise<void>;
}

interface Row {
  readonly version: number;
  readonly stamp: number | null;
  readonly body: Buffer | null;
}

const MAX_ENTRIES = 500;
const MAX_CONFLICTS = 20;

/** The new stamp makes every replica's cached copy stale. */
const REWRITE = `
  update instance set body = ?, stamp = ? where id = ? and version = ? and stamp is not distinct from ? returning 1`;

export function postgresJournals({ query, em }: Database, { dictionary }: Pick<Kind<never>, 'dictionary'>): Journals {
  const rowOf = async (id: string): Promise<Row | undefined> =>
    (await query<Row>('select version, stamp, body from instance where id = ?', [id]))[0];

  async function journal(id: string, limit = MAX_ENTRIES): Promise<JournalEntry[]> {
    // In this order, so that entries which are filed meanwhile are read twice, and not missed.
    const { body } = (await rowOf(id)) ?? {};
    const recent = (body && unpack(body, dictionary).recent) || [];
    const where = { instanceId: id, ...(recent[0] && { version: { $lt: recent[0].version } }) };
    const filed = await em().find(JournalEntity, where, { orderBy: { version: 'desc' }, limit });
    return [...filed.reverse().map(entryIn), ...recent].slice(-limit);
  }

  async function editBody(id: string, edit: (body: Body) => Body): Promise<void> {
    for (let conflicts = 0; conflicts < MAX_CONFLICTS; conflicts++) {
      const row = await rowOf(id);
      if (!row) return;
      const before = { recent: [], ...(row.body && unpack(row.body, dictionary)) };
      const after = edit(before);
      if (JSON.stringify(after) === JSON.stringify(before)) return;
      const body = pack(after, dictionary);
      if ((await query(REWRITE, [body, randomInt(2 ** 31), id, row.version, row.stamp])).length > 0) return;
    }
    throw new Error(`${id} keeps changing, so its journal cannot be rewritten`);
  }

  return {
    journal,

    // The recent entries first, since they may be filed meanwhile.
    async redactJournal(instanceId, redact) {
      await editBody(instanceId, (body) => ({
        ...body,
        recent: body.recent?.map((entry) => ({ ...entry, notes: entry.notes.map(redact) })),
      }));
      for (const { version, notes } of await em().find(JournalEntity, { instanceId })) {
        if (notes.some((note) => redact(note) !== note))
          await em().nativeUpdate(JournalEntity, { instanceId, version }, { notes: notes.map(redact) });
      }
    },

    async pruneJournal(instanceId, note) {
      const [last] = await journal(instanceId, 1);
      if (!last) return;
      const { version, at, origin } = last;
      const pruned = { version, at, origin, actor: undefined, traceContext: {}, notes: [note] };
      await editBody(instanceId, ({ state, recent = [] }) => ({
        state,
        traceContext: {},
        recent: [pruned, ...recent.filter((entry) => entry.version > version)],
      }));
      await em().nativeDelete(JournalEntity, { instanceId, version: { $lte: version } });
    },
  };
}

function entryIn({ version, at, origin, actor, traceparent, idempotencyKey, notes }: JournalRow): JournalEntry {
  const traceContext = { traceparent: traceparent ?? undefined, idempotencyKey: idempotencyKey ?? undefined };
  return { version, at: at.getTime(), origin, actor: actor ?? undefined, traceContext, notes };
}
