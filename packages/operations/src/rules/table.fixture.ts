/** Runs a table of every status of a leg against every input. */
import type { Action, LegStatus } from '@legato/contracts/leg';
import { describe, expect, it } from 'vitest';
import type { Report } from '../provider.ts';
import * as step from './leg.fixture.ts';
import { AMOUNT, type Scenario, type Step } from './leg.fixture.ts';
import type { CallResult, LegInput } from './leg.ts';
import type { Life } from './machine.ts';
import type { Policy } from './policy.ts';

const opening = ({ leg }: Scenario): 'AUTHORIZE' | 'DEBIT' => leg.opensWith;

function timer(input: LegInput, dueAt: (scenario: Scenario) => number | undefined): Step {
  return (scenario) => {
    scenario.now = dueAt(scenario) ?? scenario.now;
    scenario.feed(input);
  };
}

// The compiler refuses each of these groups when a new kind of input is missing from it.
const COMMANDS = {
  start: step.command(step.START),
  capture: step.capture(),
  capturePart: step.command({ $case: 'capturePart', value: { amount: 1000 } }),
  raise: step.command({ $case: 'raise', value: { amount: AMOUNT + 1000 } }),
  renew: step.command({ $case: 'renew', value: {} }),
  reduce: step.reduce(4000),
  undo: step.undo,
  confirm: step.confirm,
  check: step.check,
  refund: step.refund(1000),
  retry: step.retry,
  resolve: step.settleOutside,
  resolve_operation: step.resolveOperation(true),
} satisfies Record<Action['$case'] | 'resolve_operation', Step>;

const ANSWERS = {
  succeeded: step.succeeds,
  refused: step.refuses,
  pending: step.answer({ result: 'pending' }),
  not_executed: step.notExecuted(false),
  unknown: step.timesOut,
  deferred: step.defers,
  // A leg makes one call at a time, so a busy one is asked to look and cannot.
  found: (s) => s.when(step.lookAgain, ...(s.leg.call?.operationId ? [] : [step.finds()])),
} satisfies Record<CallResult['result'], Step>;

const REPORTS = {
  paid: (s) => s.when(step.webhook(step.about(opening(s), step.SUCCEEDED))),
  declined: (s) => s.when(step.webhook(step.about(opening(s), step.REFUSED))),
  captured: step.webhook(step.about('CAPTURE', { result: 'succeeded', amount: step.eur(AMOUNT) })),
  refunded: step.webhook(step.dashboardRefund(AMOUNT)),
  hold_ended: step.webhook({ about: 'hold_ended' }),
  refunded_total: step.webhook({ about: 'refunded_total', amount: step.eur(1) }),
  clawback: step.webhook(step.dispute(AMOUNT)),
  balance: step.webhook({ about: 'balance', amount: step.eur(AMOUNT) }),
  settled: step.webhook({ about: 'settled' }),
  changed: step.webhook({ about: 'changed' }),
  action_done: step.webhook({ about: 'action_done' }),
  reversal: step.webhook({ about: 'reversal', state: 'NOT_FOUND', at: 0 }),
} satisfies Record<Exclude<Report['about'], 'operation'> | 'paid' | 'declined' | 'captured' | 'refunded', Step>;

const TIMERS = {
  look_again: step.lookAgain,
  erase: (s) => s.feed({ type: 'erase', keepsToken: true }),
  work: (s) => s.feed({ type: 'work', operationId: s.leg.operations.at(-1)?.id ?? '' }),
  poll: (s) => s.feed({ type: 'poll' }),
  lease_over: timer({ type: 'lease_over' }, ({ leg }) => leg.call?.leaseUntil),
  hold_deadline: timer({ type: 'hold_deadline' }, ({ leg }) => (leg.call ? undefined : leg.captureBefore)),
} satisfies Record<Exclude<LegInput['type'], 'commands' | 'answer' | 'reports'>, Step>;

const INPUTS: Record<string, Step> = { ...COMMANDS, ...ANSWERS, ...REPORTS, ...TIMERS };

export interface Row {
  readonly reachedBy: readonly Step[];
  /** Each outcome, as `outcomeOf` words it, with the names of the inputs that lead to it. */
  readonly outcomes: Readonly<Record<string, string>>;
}

/** The new status or "stays", the calls made, and whatever else is new. */
function outcomeOf(scenario: Scenario, input: Step): string {
  const before = { ...scenario.snapshot, calls: scenario.calls.length, notes: scenario.notes.length };
  const { leg, snapshot, asked, notes } = scenario.when(input);
  return [
    leg.status === before.status ? 'stays' : leg.status,
    ...asked.slice(before.calls),
    snapshot.operations.some(({ status }) => status === 'UNKNOWN') && 'in doubt',
    leg.early.length > 0 && 'kept for later',
    notes.slice(before.notes).some(({ kind }) => kind === 'rejected') && 'turned down',
    scenario.promises.includes('REJECTED 0') && 'over the cap',
    scenario.promises.some((promise) => promise.startsWith('SUSPENDED')) && 'suspended',
    snapshot.owed > 0 && 'owes',
  ]
    .filter(Boolean)
    .join(', ');
}

export function describeTable(life: Life, policy: Policy, table: Partial<Record<LegStatus, Row>>): void {
  it('has a row for every status', () => {
    const statuses = Object.entries(life.moves).flatMap(([from, moves]) => [from, ...Object.keys(moves)]);
    expect(new Set(Object.keys(table))).toEqual(new Set(statuses));
  });

  describe.each(Object.entries(table))('%s', (status, { reachedBy, outcomes }) => {
    const cells = Object.entries(outcomes).flatMap(([outcome, names]) =>
      names.split(/\s+/).map((name) => [name, outcome] as const),
    );

    it('names every input once', () => {
      expect(cells.map(([name]) => name).toSorted()).toEqual(Object.keys(INPUTS).toSorted());
    });

    it.each(cells)('%s → %s', (name, outcome) => {
      const input = INPUTS[name];
      if (!input) throw new Error(`No input is called ${name}`);
      const scenario = step.given(life, policy, ...reachedBy);
      expect(scenario.leg.status).toBe(status);
      expect(outcomeOf(scenario, input)).toBe(outcome);
    });
  });
}

/** A captured leg's refunds work alike on both kinds of leg. `paid` takes a new leg to CAPTURED. */
export function refundRows(paid: readonly Step[], captured: 'repeats' | 'is_foreign'): Partial<Record<LegStatus, Row>> {
  const asked = [...paid, step.refund(AMOUNT)];
  const [repeat, foreign] = captured === 'repeats' ? [' captured', undefined] : ['', 'captured'];
  const early = (outcome: string): Row['outcomes'] => (foreign ? { [outcome]: foreign } : {});
  return {
    REFUNDING: {
      reachedBy: asked,
      outcomes: {
        REFUNDED: 'succeeded',
        'stays, look up': 'refused not_executed',
        'stays, in doubt': 'unknown lease_over',
        'stays, over the cap': 'refund',
        'stays, turned down': 'resolve_operation declined refunded_total',
        // The refund on its way may be the one that the provider turns down, so its answer is awaited.
        stays: `start erase capture capturePart raise renew reduce undo confirm retry resolve pending deferred found paid hold_ended
          clawback settled balance action_done reversal check changed look_again work poll hold_deadline${repeat}`,
        'stays, kept for later': foreign ? `refunded ${foreign}` : 'refunded',
      },
    },
    REFUND_FAILED: {
      reachedBy: [...asked, step.refuses, step.finds()],
      outcomes: {
        'REFUNDING, send REFUND': 'retry',
        REFUNDED: 'resolve',
        'REFUNDED, over the cap': 'refunded',
        'CAPTURED, suspended': 'clawback',
        'stays, over the cap, owes': 'refund',
        'stays, look up, owes': 'found changed check look_again poll',
        'stays, look up, turned down, owes': 'succeeded declined refunded_total',
        'stays, turned down, owes': 'resolve_operation pending',
        'stays, owes': `start erase capture capturePart raise renew reduce undo confirm refused not_executed unknown deferred paid hold_ended settled balance action_done reversal
          work lease_over hold_deadline${repeat}`,
        ...early('stays, look up, kept for later, owes'),
      },
    },
    REFUNDED: {
      reachedBy: [...asked, step.answer({ result: 'succeeded', reference: 're_1' })],
      outcomes: {
        'REFUND_FAILED, owes': 'refused',
        'stays, over the cap': 'refund',
        'stays, look up': 'found changed check look_again poll',
        'stays, look up, turned down': 'declined refunded refunded_total',
        'stays, turned down': 'resolve_operation pending',
        stays: `start erase capture capturePart raise renew reduce undo confirm retry resolve succeeded not_executed unknown deferred paid hold_ended
          clawback settled balance action_done reversal work lease_over hold_deadline${repeat}`,
        ...early('stays, look up, kept for later'),
      },
    },
  };
}
