/** Turns new work away from whoever has filled their share of the replica, so that everyone else's can go on. */
import { SECOND, Shares } from '@legato/machine';
import { overloaded } from '@legato/platform/failure';
import type { Gate } from '@legato/platform/grpc/serving';
import type { Host } from '@legato/platform/host';
import { type Pace, Pacing } from './pacing.ts';

const PULSE_MS = 200;
/** A timer that is later than this says that the processor, not a provider, is what payments wait for. */
const MAX_LATENESS_MS = 40;
/** Enough for one merchant's share to keep a processor busy, and its commits large. */
const MIN_IN_FLIGHT = 192;
/** A call that waits in line takes a place for this much of its request. */
const BYTES_PER_PLACE = 8000;

/** The narrower share fills first. So a merchant cannot fill an account, nor a slow account all of a merchant's share. */
const GREED = { merchantAtAccount: 2, merchant: 3, account: 5 };

/** Whose shares a piece of work takes up. */
export interface Work {
  readonly merchantId: string;
  readonly accounts: readonly string[];
  readonly weight: number;
}

export interface Admission {
  /** Judges by the merchant alone, before the request is read. */
  readonly gate: Gate;
  /** Throws OVERLOADED unless each of the shares has room. */
  readonly requireRoom: (work: Omit<Work, 'weight'>) => void;
  /** Counts the work while it runs, whether or not there is room. */
  readonly hold: <Result>(work: Work, run: () => Promise<Result>) => Promise<Result>;
}

/** More work than the processor can do only makes every call wait, the refusals too. So the limit follows its pace. */
export function nextLimit(limit: number, maxInFlight: number, inFlight: number, latenessMs: number): number {
  const isSaturated = latenessMs > MAX_LATENESS_MS && inFlight > MIN_IN_FLIGHT / 2;
  const wanted = isSaturated ? 0.8 * Math.min(limit, 1.5 * inFlight) : 1.05 * limit;
  return Math.min(maxInFlight, Math.max(MIN_IN_FLIGHT, wanted));
}

const ofMerchant = (merchantId: string): string => `${merchantId}\n`;

function sharesOf({ merchantId, accounts }: Omit<Work, 'weight'>): [owner: string, greed: number][] {
  return [
    [ofMerchant(merchantId), GREED.merchant],
    ...[...new Set(accounts)].flatMap((account): [string, number][] => [
      [`${merchantId}\n${account}`, GREED.merchantAtAccount],
      [`\n${account}`, GREED.account],
    ]),
  ];
}

export function createAdmission(
  { telemetry, every }: Pick<Host, 'telemetry' | 'every'>,
  maxInFlight: number,
): Admission {
  const counter = telemetry.meter.createCounter('legato.orders.turned_away', {
    description: 'Calls that brought a new order or gift card, refused as overload',
  });
  const shares = new Shares();
  const pacing = new Pacing();
  const turnedAway = new Map<string, number>();
  let limit = maxInFlight;
  let pulseAt = performance.now();
  let loop = performance.eventLoopUtilization();

  every(PULSE_MS, async () => {
    limit = nextLimit(limit, maxInFlight, shares.total, performance.now() - pulseAt);
    pacing.review(performance.now(), performance.eventLoopUtilization(loop).utilization);
    loop = performance.eventLoopUtilization();
    const delayMs = pacing.paces.size === 0 && limit === maxInFlight ? SECOND : PULSE_MS;
    pulseAt = performance.now() + delayMs;
    return delayMs;
  });
  every(5 * SECOND, async () => {
    counter.add(0);
    for (const [merchant, count] of turnedAway) {
      telemetry.log.warn({ merchant, count, limit: Math.round(limit) }, 'Overloaded: new orders were turned away');
      counter.add(count);
    }
    turnedAway.clear();
  });

  function turnAway(merchantId: string): void {
    turnedAway.set(merchantId, (turnedAway.get(merchantId) ?? 0) + 1);
    pacing.paces.get(merchantId)?.refuse();
  }

  /** A limit that has fallen is for those who hold more than the average, since they made it fall. */
  const limitFor = (merchantId: string): number =>
    shares.heldBy(ofMerchant(merchantId)) * pacing.paces.size < shares.total ? maxInFlight : limit;

  function turnOf(merchantId: string, pace: Pace, bytes: number): boolean | Promise<boolean> {
    const owner = ofMerchant(merchantId);
    const turn = shares.hasRoom(owner, limitFor(merchantId), GREED.merchant) && pace.takeTurn();
    return typeof turn === 'boolean' ? turn : shares.hold([owner], 1 + Math.floor(bytes / BYTES_PER_PLACE), () => turn);
  }

  return {
    async gate({ merchantId = '' }, bytes, serve) {
      const pace = pacing.offer(merchantId, performance.now());
      const isTaken = await turnOf(merchantId, pace, bytes);
      if (isTaken) await serve().finally(() => pace.end());
      else turnAway(merchantId);
      return isTaken;
    },
    requireRoom(work) {
      const places = limitFor(work.merchantId);
      if (sharesOf(work).every(([owner, greed]) => shares.hasRoom(owner, places, greed))) return;
      turnAway(work.merchantId);
      throw overloaded();
    },
    hold(work, run) {
      const owners = sharesOf(work).map(([owner]) => owner);
      const pace = pacing.paces.get(work.merchantId);
      pace?.begin();
      return shares.hold(owners, work.weight, run).finally(() => pace?.end());
    },
  };
}
