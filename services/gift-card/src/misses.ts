/** Limits failed card look-ups, so that Legato cannot be used to guess numbers or PINs. */
import { batched, MINUTE } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { Failure } from '@legato/platform/failure';
import { MissEntity } from './schema.ts';

const PER_CARD = { misses: 5, windowMs: 15 * MINUTE };
const PER_MERCHANT = { misses: 300, windowMs: MINUTE };

const COUNT = `
  insert into miss values (?, 1, ?)
  on conflict (subject) do update set
    count = case when miss.until <= now() then 1 else miss.count + 1 end,
    until = case when miss.until <= now() then excluded.until else miss.until end`;

const CURRENT = 'select subject, count, until from miss where subject = any(?::text[]) and until > now()';

export interface Misses {
  /** Runs a look-up unless too many have failed, and counts it if it fails. */
  readonly guard: <Reading extends { result: string }>(
    merchantId: string,
    fingerprint: string,
    read: () => Promise<Reading>,
  ) => Promise<Reading>;
  readonly purge: () => Promise<void>;
}

export function createMisses({ query, em }: Database): Misses {
  const turns = new Map<string, Promise<unknown>>();
  const current = batched(async (subjects: string[]) => {
    const rows = await query<{ subject: string; count: number; until: string }>(CURRENT, [subjects]);
    return subjects.map((subject) => rows.find((row) => row.subject === subject));
  });

  async function attempt<Reading extends { result: string }>(
    limits: readonly (typeof PER_CARD & { subject: string })[],
    read: () => Promise<Reading>,
  ): Promise<Reading> {
    const counts = await Promise.all(limits.map(({ subject }) => current(subject)));
    const reached = counts.find((row, index) => row && row.count >= (limits[index]?.misses ?? 0));
    if (reached) {
      const retryAfterMs = Math.max(0, new Date(reached.until).getTime() - Date.now());
      throw new Failure('RESOURCE_EXHAUSTED', 'TOO_MANY_FAILED_LOOKUPS', 'Too many gift-card look-ups have failed.', {
        retryAfterMs,
      });
    }
    const reading = await read();
    if (reading.result === 'not_found') {
      for (const { subject, windowMs } of limits) await query(COUNT, [subject, new Date(Date.now() + windowMs)]);
    }
    return reading;
  }

  return {
    guard(merchantId, fingerprint, read) {
      const subject = `${merchantId}:${fingerprint}`;
      const limits = [
        { ...PER_CARD, subject },
        { ...PER_MERCHANT, subject: merchantId },
      ];
      // Look-ups of one card take turns, or a burst of guesses would all pass before the first was counted.
      const run = (): ReturnType<typeof read> => attempt(limits, read);
      const mine = turns.get(subject)?.then(run, run) ?? run();
      turns.set(subject, mine);
      return mine.finally(() => turns.get(subject) === mine && turns.delete(subject));
    },
    async purge() {
      await em().nativeDelete(MissEntity, { until: { $lte: new Date() } });
    },
  };
}
