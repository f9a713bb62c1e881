/** Limits failed card look-ups, so that Legato cannot be used to guess numbers or PINs. */
import { batched, createTurns, MINUTE, sleep, systemClock } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { type Config, count } from '@legato/platform/config';
import { Failure } from '@legato/platform/failure';
import { MissEntity } from './schema.ts';

export const MISS_SETTINGS = {
  LEGATO_MISSES_PER_CARD: count().default(5).describe('Failed look-ups in 15 minutes after which a card is refused.'),
  LEGATO_MISSES_PER_BUYER: count()
    .default(20)
    .describe("Failed look-ups in 15 minutes after which a buyer's gift cards are refused."),
  LEGATO_MISSES_PER_MERCHANT: count()
    .default(300)
    .describe("Failed look-ups in a minute after which a merchant's are slowed to that pace, on each replica."),
};

const BLOCK_MS = 15 * MINUTE;
/** How many calls of a merchant who is slowed run at once. */
const SLOW_LANES = 10;
const MAX_WAITING = 100;

const COUNT = `
  insert into miss values (?, 1, ?)
  on conflict (subject) do update set
    count = case when miss.until <= now() then 1 else miss.count + 1 end,
    until = case when miss.until <= now() then excluded.until else miss.until end`;

const CURRENT = 'select subject, count, until from miss where subject = any(?::text[]) and until > now()';

export interface Asker {
  readonly merchantId: string;
  /** Fingerprints of whatever tells this buyer from the others, the surest first. */
  readonly buyer: readonly string[];
  readonly signal: AbortSignal;
}

export interface LookUp<Reading> {
  readonly fingerprint: string;
  readonly read: () => Promise<Reading>;
}

export interface Misses {
  /** Runs one call's look-ups unless too many have failed, and counts those that fail. It may stop after the first of those. */
  readonly guard: <Reading extends { result: string }>(
    asker: Asker,
    lookUps: readonly LookUp<Reading>[],
  ) => Promise<Reading[]>;
  readonly purge: () => Promise<void>;
}

export function createMisses({ query, em }: Database, config: Config<typeof MISS_SETTINGS>): Misses {
  // Look-ups of one card, and calls of one buyer, take turns, or a burst would all pass before the first was counted.
  const inTurn = createTurns(1, MAX_WAITING);
  const inSlowLane = createTurns(SLOW_LANES, MAX_WAITING);
  const penaltyMs = (SLOW_LANES * MINUTE) / config.LEGATO_MISSES_PER_MERCHANT;
  const current = batched(async (subjects: string[]) => {
    const rows = await query<{ subject: string; count: number; until: string }>(CURRENT, [subjects]);
    return subjects.map((subject) => rows.find((row) => row.subject === subject));
  });

  /** How many misses this replica has counted. While it stands still, a count that was read holds. */
  let counted = 0;
  async function countMiss(subject: string, forMs: number): Promise<void> {
    await query(COUNT, [subject, new Date(Date.now() + forMs)]).finally(() => counted++);
  }

  async function refuseAt(limit: number, subject: string): Promise<void> {
    const row = await current(subject);
    if (!row || row.count < limit) return;
    throw new Failure('RESOURCE_EXHAUSTED', 'TOO_MANY_FAILED_LOOKUPS', 'Too many gift-card look-ups have failed.', {
      retryAfterMs: Math.max(0, new Date(row.until).getTime() - Date.now()),
    });
  }

  return {
    guard<Reading extends { result: string }>(
      { merchantId, buyer, signal }: Asker,
      lookUps: readonly LookUp<Reading>[],
    ) {
      const subjectOf = (fingerprint: string): string => `${merchantId}:${fingerprint}`;
      const ofBuyer = buyer.map(subjectOf);
      let countedBeforeReading = 0;

      function lookUp({ fingerprint, read }: LookUp<Reading>): Promise<Reading> {
        const ofCard = subjectOf(fingerprint);
        const attempt = async (): Promise<Reading> => {
          if (counted !== countedBeforeReading) await refuseAt(config.LEGATO_MISSES_PER_CARD, ofCard);
          const reading = await read();
          if (reading.result !== 'not_found') return reading;
          for (const subject of [ofCard, ...ofBuyer]) await countMiss(subject, BLOCK_MS);
          await countMiss(merchantId, MINUTE);
          return reading;
        };
        return inTurn(ofCard, attempt, signal);
      }

      /** It outlasts every look-up, even when one is refused, so that the buyer's turn does too. */
      async function together(): Promise<Reading[]> {
        const readings = lookUps.map(lookUp);
        await Promise.allSettled(readings);
        return Promise.all(readings);
      }

      /** A miss keeps its lane for a while, even if the caller leaves. A good card costs no wait. */
      async function oneByOne(): Promise<Reading[]> {
        const readings: Reading[] = [];
        for (const one of lookUps) {
          const reading = await lookUp(one);
          readings.push(reading);
          if (reading.result === 'not_found') return sleep(systemClock, penaltyMs).then(() => readings);
        }
        return readings;
      }

      async function run(): Promise<Reading[]> {
        countedBeforeReading = counted;
        const [ofMerchant] = await Promise.all([
          current(merchantId),
          ...ofBuyer.map((subject) => refuseAt(config.LEGATO_MISSES_PER_BUYER, subject)),
          ...lookUps.map(({ fingerprint }) => refuseAt(config.LEGATO_MISSES_PER_CARD, subjectOf(fingerprint))),
        ]);
        const isSlowed = (ofMerchant?.count ?? 0) >= config.LEGATO_MISSES_PER_MERCHANT;
        return isSlowed ? inSlowLane(merchantId, oneByOne, signal) : together();
      }

      return ofBuyer[0] === undefined ? run() : inTurn(ofBuyer[0], run, signal);
    },
    async purge() {
      await em().nativeDelete(MissEntity, { until: { $lte: new Date() } });
    },
  };
}
