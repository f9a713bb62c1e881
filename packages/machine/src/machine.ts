/** What a durable machine is: two pure functions, with time and ids passed in. */
import type { Note } from './journal.ts';

export type Origin = 'API' | 'PROVIDER_REPLY' | 'WEBHOOK' | 'POLL' | 'TIMER' | 'RECONCILIATION' | 'OPERATOR';

/** The types of one machine, named together so that they travel as one parameter. */
export interface Shape {
  readonly state: { readonly status: string };
  readonly input: unknown;
  readonly event: unknown;
  readonly call: unknown;
  readonly refusal: unknown;
}

export interface Context {
  readonly id: string;
  /** Epoch milliseconds. */
  readonly now: number;
  readonly origin: Origin;
  /** A random UUID. */
  readonly newId: () => string;
}

export interface Change<T extends Shape> {
  readonly type: 'change';
  readonly state: T['state'];
  readonly notes: readonly Note[];
  readonly events: readonly T['event'][];
  /** Made once, after the commit, by the process that committed. The state must say what to do if they never end. */
  readonly calls: readonly T['call'][];
  /** Set when the input knows its origin better than its carrier does. */
  readonly origin?: Origin;
}

export type Decision<T extends Shape> =
  | Change<T>
  | { readonly type: 'refusal'; readonly refusal: T['refusal'] }
  | { readonly type: 'nothing' };

export const NOTHING = { type: 'nothing' } as const;

/** The input that a machine gives itself, and when. */
export interface Next<Input> {
  readonly at: number;
  readonly input: Input;
}

export interface Machine<T extends Shape> {
  /** Never changes the state that it is given. */
  readonly decide: (state: T['state'] | undefined, input: T['input'], context: Context) => Decision<T>;
  /** Reads the state alone, so recovery after a crash is the normal path. Undefined when the machine is at rest. */
  readonly next: (state: T['state']) => Next<T['input']> | undefined;
  /** Names by which the instance can be found. */
  readonly tags?: (state: T['state']) => readonly string[];
  /** A name that one instance at most may hold. */
  readonly claim?: (state: T['state']) => string | undefined;
}

export function earlier<Input>(a: Next<Input> | undefined, b: Next<Input> | undefined): Next<Input> | undefined {
  return a === undefined || (b !== undefined && b.at < a.at) ? b : a;
}
