/**
 * A share keeps places free, but not the processor. So while several merchants are paying, each has an allowance of work
 * that may run at once, and its further calls wait in line, unread. A burst is then only spread out, and a flood is
 * recognized before it has slowed anyone else. A merchant who floods has no line, but a ration of calls from one review
 * to the next, which leaves the processor some time to spare.
 */
import { SECOND } from '@legato/machine';

/** A merchant floods when more than this part of its calls is turned away. */
const FLOOD = 0.6;
const MAX_UTILIZATION = 0.5;
const FIRST_ALLOWANCE = 8;
/** The pace itself turns a flood's calls away, so after this long the merchant is judged afresh. */
const VERDICT_MS = 10 * SECOND;
const ACTIVE_MS = 10 * SECOND;
/** What a review keeps of the counts, so that they are about the last half second. */
const DECAY = 0.5;

/** One merchant's. */
export class Pace {
  seenAt = 0;
  #offered = 0;
  #refused = 0;
  #calmAt: number;
  #running = 0;
  #allowance: number;
  #rationLeft: number;
  #ration = 1;
  #hadLine = false;
  readonly #line: ((isTaken: boolean) => void)[] = [];

  constructor(now: number, isAlone: boolean) {
    this.#calmAt = now;
    this.#allowance = isAlone ? Infinity : FIRST_ALLOWANCE;
    this.#rationLeft = isAlone ? Infinity : this.#ration;
  }

  get isFlooding(): boolean {
    return this.#refused > Math.max(10, FLOOD * this.#offered);
  }

  get isIdle(): boolean {
    return this.#running === 0;
  }

  offer(now: number): void {
    this.#offered++;
    this.seenAt = now;
  }

  refuse(): void {
    this.#refused++;
  }

  /** Whether a call may start, or a promise of that if it must wait in line. One that starts must `end`. */
  takeTurn(): boolean | Promise<boolean> {
    if (this.isFlooding) {
      if (this.#rationLeft-- < 1) return false;
    } else if (this.#running >= this.#allowance) return new Promise((tell) => this.#line.push(tell));
    this.begin();
    return true;
  }

  begin(): void {
    this.#running++;
  }

  end(): void {
    this.#running--;
    this.#startNext();
  }

  review(now: number, isAlone: boolean, isBusy: boolean): void {
    if (now - this.#calmAt > VERDICT_MS) this.#refused = 0;
    if (!this.isFlooding) this.#calmAt = now;
    this.#allowance = isAlone ? Infinity : this.#nextAllowance(isBusy);
    this.#ration = this.isFlooding ? Math.ceil(this.#ration * (isBusy ? 0.5 : 1.1)) : 1;
    this.#rationLeft = isAlone ? Infinity : this.#ration;
    if (this.isFlooding) for (const tell of this.#line.splice(0)) tell(false);
    this.#startNext();
    this.#hadLine = this.#line.length > 0;
    this.#offered *= DECAY;
    this.#refused *= DECAY;
  }

  #nextAllowance(isBusy: boolean): number {
    if (this.#line.length === 0) return FIRST_ALLOWANCE + 2 * this.#running;
    // Until a line has stood from one review to the next, `isBusy` is about the time before it.
    if (!this.#hadLine) return this.#allowance;
    return Math.max(FIRST_ALLOWANCE, Math.min(this.#allowance, this.#running) * (isBusy ? 1.5 : 4));
  }

  #startNext(): void {
    while (this.#line.length > 0 && this.#running < this.#allowance) {
      this.begin();
      this.#line.shift()?.(true);
    }
  }
}

/** The merchants who have brought work lately. */
export class Pacing {
  readonly paces = new Map<string, Pace>();

  /** Counts a call that brings work. */
  offer(merchantId: string, now: number): Pace {
    const pace = this.paces.get(merchantId) ?? new Pace(now, this.paces.size === 0);
    this.paces.set(merchantId, pace);
    pace.offer(now);
    return pace;
  }

  /** `utilization` is the part of the time since the last review that the process was busy. */
  review(now: number, utilization: number): void {
    for (const [id, pace] of this.paces) if (pace.isIdle && now - pace.seenAt > ACTIVE_MS) this.paces.delete(id);
    const paces = [...this.paces.values()];
    const isAlone = paces.length === 1 || paces.every(({ isFlooding }) => isFlooding);
    for (const pace of paces) pace.review(now, isAlone, utilization > MAX_UTILIZATION);
  }
}
