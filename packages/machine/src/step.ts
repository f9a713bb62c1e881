/** The pure half of the write path: from an input to everything that one commit must hold. */
import { type Change, type Context, type Decision, type Machine, NOTHING, type Shape } from './machine.ts';
import type { Difference } from './store.ts';

/** Far above any real chain. A machine that reaches it is stuck in a loop. */
const MAX_FOLLOW_UPS = 200;

/**
 * Gives the machine every input of its own that is due, on top of `decision`. They share one commit, so the mark
 * that precedes a call costs no round trip of its own.
 */
export function followUp<T extends Shape>(
  machine: Machine<T>,
  before: T['state'] | undefined,
  decision: Change<T> | typeof NOTHING,
  context: Context,
): Decision<T> {
  let total = decision.type === 'change' ? decision : undefined;
  const later = total?.origin === undefined ? context : { ...context, origin: total.origin };
  for (let count = 0; count < MAX_FOLLOW_UPS; count++) {
    const state = total?.state ?? before;
    const next = state && machine.next(state);
    if (next === undefined || next.at > context.now) return total ?? NOTHING;
    const more = machine.decide(state, next.input, later);
    if (more.type !== 'change') break;
    total = total ? merge(total, more) : more;
  }
  throw new Error(`${context.id} keeps asking for a step that gets it nowhere`);
}

function merge<T extends Shape>(first: Change<T>, second: Change<T>): Change<T> {
  return {
    type: 'change',
    state: second.state,
    notes: joined(first.notes, second.notes),
    events: joined(first.events, second.events),
    calls: joined(first.calls, second.calls),
    origin: first.origin,
  };
}

function joined<Item>(a: readonly Item[], b: readonly Item[]): readonly Item[] {
  if (a.length === 0) return b;
  return b.length === 0 ? a : [...a, ...b];
}

const SAME: Difference = { added: [], removed: [] };

export function tagChanges<T extends Shape>(
  { tags }: Machine<T>,
  before: T['state'] | undefined,
  after: T['state'],
  further: readonly string[] = [],
): Difference {
  if (!tags) return SAME;
  const [old, current] = [before ? tags(before) : [], joined(tags(after), further)];
  return { added: current.filter((tag) => !old.includes(tag)), removed: old.filter((tag) => !current.includes(tag)) };
}

export function claimChanges<T extends Shape>(
  { claim }: Machine<T>,
  before: T['state'] | undefined,
  after: T['state'],
): Difference {
  const [old, current] = [before && claim?.(before), claim?.(after)];
  if (old === current) return SAME;
  return { added: current === undefined ? [] : [current], removed: old === undefined ? [] : [old] };
}
