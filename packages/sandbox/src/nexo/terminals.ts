// What happens at each sandbox terminal. Any suffix makes another of the same sort, as in `sandbox_slow-2`.

export interface Habit {
  /** How long a payment occupies the terminal. At 0 it is never busy, so any number of buyers can share it. */
  readonly takesMs: number;
  /** The ErrorCondition with which a payment ends, unless it is approved. */
  readonly fails?: string;
  /** Tag 9F27: 40 is a TC, and 00 an AAC. */
  readonly cryptogram?: string;
  readonly approvesHalf?: boolean;
  /** How many status requests about each transaction are answered Busy. */
  readonly busyEnquiries?: number;
  readonly isOffline?: boolean;
  /** It loses its connection once a payment has reached it, for this long. The payment goes on. */
  readonly dropsForMs?: number;
}

const HABITS = new Map<string, Habit>([
  ['sandbox_ok', { takesMs: 0, cryptogram: '40' }],
  ['sandbox_refused', { takesMs: 0, fails: 'Refusal' }],
  ['sandbox_aac', { takesMs: 0, cryptogram: '00' }],
  ['sandbox_partial', { takesMs: 0, approvesHalf: true }],
  ['sandbox_busy', { takesMs: 0, busyEnquiries: 2 }],
  ['sandbox_offline', { takesMs: 0, isOffline: true }],
  ['sandbox_unplugged', { takesMs: 0, dropsForMs: 30 * 60_000 }],
  ['sandbox_slow', { takesMs: 2000 }],
  ['sandbox_unattended', { takesMs: 120_000, fails: 'Cancel' }],
]);

export function habitOf(terminal: string): Habit | undefined {
  return HABITS.get(terminal.replace(/-.*/s, ''));
}
