/** Makes payments for a while, and measures them. */
import { setTimeout as delay } from 'node:timers/promises';

export interface Load {
  /** Each starts its next payment when its last has ended. With `rate`, this is only how many gift cards there are. */
  readonly callers: number;
  readonly seconds: number;
  /** Payments a second, started on schedule whatever became of the earlier ones. */
  readonly rate?: number;
}

export interface Tally {
  readonly completed: number;
  readonly refused: number;
  readonly p50: number;
  readonly p99: number;
  readonly refusalP50: number;
  readonly refusalP99: number;
}

/** Resolves with false if the payment was turned away as overload. Any other failure ends the benchmark. */
export type Pay = (caller: number) => Promise<boolean>;

/** What Legato asks of a caller that it turns away. */
const RETRY_AFTER_MS = 1000;

export async function generate(pay: Pay, { callers, seconds, rate }: Load): Promise<Tally> {
  const [completions, refusals]: [number[], number[]] = [[], []];
  const start = performance.now();
  const end = start + seconds * 1000;
  async function timed(caller: number, intended: number): Promise<boolean> {
    const isPaid = await pay(caller);
    (isPaid ? completions : refusals).push(performance.now() - intended);
    return isPaid;
  }

  if (rate === undefined) {
    await Promise.all(
      Array.from({ length: callers }, async (_, caller) => {
        while (performance.now() < end) if (!(await timed(caller, performance.now()))) await delay(RETRY_AFTER_MS);
      }),
    );
  } else {
    const payments: Promise<boolean>[] = [];
    for (let intended = start; intended < end; intended += 1000 / rate) {
      if (intended > performance.now() || payments.length % 50 === 0)
        await delay(Math.max(0, intended - performance.now()));
      payments.push(timed(payments.length % callers, intended));
    }
    await Promise.all(payments);
  }
  return {
    completed: completions.length,
    refused: refusals.length,
    p50: percentile(completions, 0.5),
    p99: percentile(completions, 0.99),
    refusalP50: percentile(refusals, 0.5),
    refusalP99: percentile(refusals, 0.99),
  };
}

export function percentile(values: readonly number[], share: number): number {
  return Float64Array.from(values).sort()[Math.floor(share * values.length)] ?? 0;
}
