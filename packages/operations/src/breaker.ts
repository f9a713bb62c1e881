import { SECOND } from '@legato/machine';

const FAILURES_TO_OPEN = 20;
const OPEN_MS = 2 * SECOND;

/** Stops calls to a provider that keeps failing, and lets one through now and then to see whether it is back. */
export class Breaker {
  #failures = 0;
  #probeAt = 0;

  get open(): boolean {
    return this.#failures >= FAILURES_TO_OPEN;
  }

  admits(now: number): boolean {
    if (this.open && now < this.#probeAt) return false;
    this.#probeAt = now + OPEN_MS;
    return true;
  }

  record(healthy: boolean): void {
    this.#failures = healthy ? 0 : this.#failures + 1;
  }
}
