/** The pure half of the write path: from an input to everything that one commit must hold. */
import { type Change, type Context, type Decision, type Machine, NOTHING, type Origin, type Shape } from './machine.ts';
import type { Difference, Instance, IdempotencyRecord, TraceContext, Write } from './store.ts';

/** Why an input came. Without a trace context of its own, it continues the stored one. */
export interface Cause {
  readonly origin: Origin;
  readonly actor?: string | undefined;
  readonly traceContext?: TraceContext | undefined;
}

export interface ApplyOptions<State> extends Cause {
  /** The input is a caller's request: work that is woken later continues its trace context. */
  readonly isRequest?: boolean;
  /** Skips the first read. A wrong guess costs one more round trip, and nothing else. */
  readonly probablyNew?: boolean;
  /** An input that does nothing to one state does nothing to any later one, so a cached state can tell. */
  readonly monotonic?: boolean;
  /** Further names by which the instance can be found from now on. */
  readonly tags?: readonly string[];
  readonly idempotencyRecord?: (state: State) => IdempotencyRecord;
}

/** What a committed change gives to the edges. */
export interface Committed<State> {
  readonly id: string;
  readonly state: State;
  readonly at: number;
  readonly origin: Origin;
  readonly traceContext: TraceContext;
  /** No request is waiting for this work: a timer or a webhook woke it. */
  readonly woken: boolean;
}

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

export function committedOf<T extends Shape>(
  before: Instance<T['state']> | undefined,
  { state, origin }: Change<T>,
  { id, now }: Context,
  cause: Cause,
): Committed<T['state']> {
  const traceContext = cause.traceContext ?? before?.traceContext ?? {};
  return { id, state, at: now, origin: origin ?? cause.origin, traceContext, woken: cause.traceContext === undefined };
}

/** More than an ordinary payment has. Each write repeats them, so beyond this they are filed. */
const MAX_RECENT = 12;

interface Writer<T extends Shape, Message> {
  readonly machine: Machine<T>;
  readonly toMessages: (events: readonly T['event'][], commit: Committed<T['state']>) => readonly Message[];
}

export function writeOf<T extends Shape, Message>(
  { machine, toMessages }: Writer<T, Message>,
  before: Instance<T['state']> | undefined,
  { notes, events }: Change<T>,
  committed: Committed<T['state']>,
  cause: ApplyOptions<T['state']>,
  stamp: number,
): Write<T['state'], Message> {
  const { id, state, at, origin, traceContext } = committed;
  const indexed = before?.upgraded ? undefined : before?.state;
  const version = (before?.version ?? 0) + 1;
  const journal = notes.length > 0 ? { version, at, origin, actor: cause.actor, traceContext, notes } : undefined;
  const entries = joined(before?.recent ?? NONE, journal ? [journal] : NONE);
  const isLong = entries.length > MAX_RECENT;
  return {
    before: indexed,
    follows: before?.stamp,
    instance: {
      id,
      version,
      stamp,
      state,
      traceContext: before && !cause.isRequest ? before.traceContext : traceContext,
      firstTraceparent: before ? before.firstTraceparent : traceContext.traceparent,
      recent: isLong ? NONE : entries,
    },
    wakeAt: machine.next(state)?.at,
    journal,
    filed: isLong ? entries : NONE,
    messages: events.length > 0 ? toMessages(events, committed) : NONE,
    idempotencyRecord: cause.idempotencyRecord?.(state),
    tags: tagChanges(machine, indexed, state, cause.tags),
    claims: claimChanges(machine, before?.state, state),
  };
}

const NONE: readonly never[] = [];
const SAME: Difference = { added: NONE, removed: NONE };

function tagChanges<T extends Shape>(
  { tags }: Machine<T>,
  before: T['state'] | undefined,
  after: T['state'],
  further: readonly string[] = NONE,
): Difference {
  if (!tags) return SAME;
  const old = before ? tags(before) : NONE;
  const current = joined(tags(after), further);
  if (old.length === current.length && old.every((tag, index) => tag === current[index])) return SAME;
  return { added: current.filter((tag) => !old.includes(tag)), removed: old.filter((tag) => !current.includes(tag)) };
}

function claimChanges<T extends Shape>(
  { claim }: Machine<T>,
  before: T['state'] | undefined,
  after: T['state'],
): Difference {
  const old = before && claim?.(before);
  const current = claim?.(after);
  if (old === current) return SAME;
  return { added: current === undefined ? [] : [current], removed: old === undefined ? [] : [old] };
}
