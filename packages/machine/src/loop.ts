import type { Clock } from './clock.ts';

export interface Loop {
  /** Asks for a pass no later than this time. */
  readonly wakeBy: (at: number) => void;
  /** Resolves when the pass in progress has ended. */
  readonly stop: () => Promise<void>;
}

export interface LoopOptions {
  readonly clock: Clock;
  /** One pass. It returns the delay until the next, in milliseconds. */
  readonly pass: () => Promise<number>;
  /** Returns the delay until the next pass. */
  readonly onError: (error: unknown) => number;
}

/** Background work that never overlaps itself. The first pass starts at once. */
export function startLoop({ clock, pass, onError }: LoopOptions): Loop {
  let dueAt = Infinity;
  let cancel: (() => void) | undefined;
  let running: Promise<void> | undefined;
  let stopped = false;

  function arm(): void {
    cancel?.();
    if (stopped || running) return;
    cancel = clock.after(Math.max(0, dueAt - clock.now()), () => {
      dueAt = Infinity;
      running = run();
    });
  }

  async function run(): Promise<void> {
    const delayMs = await pass().catch(onError);
    running = undefined;
    dueAt = Math.min(dueAt, clock.now() + delayMs);
    arm();
  }

  function wakeBy(at: number): void {
    if (at >= dueAt) return;
    dueAt = at;
    arm();
  }

  wakeBy(clock.now());
  return {
    wakeBy,
    async stop() {
      stopped = true;
      cancel?.();
      await running;
    },
  };
}
