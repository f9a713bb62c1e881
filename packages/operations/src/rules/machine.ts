/** Puts a kind of leg's life together with the rules that all legs share. */
import type { Command, LegKind, Start } from '@legato/contracts/leg';
import { type Context, type Decision, type Machine, NOTHING } from '@legato/machine';
import { poll, takeAnswer, work } from './calls.ts';
import { dropUnsent, obey } from './commands.ts';
import { Draft, type Moves } from './draft.ts';
import { reviewRepayments, startGivingBack } from './giving-back.ts';
import { admit, admitEarly } from './guard.ts';
import { isOpen, stuckRelease } from './ledger.ts';
import type { Leg, LegInput, LegShape } from './leg.ts';
import { wantLookUp } from './misgivings.ts';
import type { Policy } from './policy.ts';
import { nextStep } from './schedule.ts';

/** What sets one kind of leg apart. */
export interface Life {
  readonly kind: LegKind;
  readonly moves: Moves;
  /** Looks at what the session wants and what the provider has done, and takes one step if one is due. */
  readonly advance: (draft: Draft) => void;
}

/** The moves of a captured leg, whose status follows from its refunds. */
export const REFUND_MOVES = {
  CAPTURED: {
    REFUNDING: 'a refund is asked',
    REFUNDED: 'refunded at the provider',
    REFUND_FAILED: 'a refund fails afterwards',
  },
  REFUNDING: { REFUNDED: 'nothing remains', CAPTURED: 'something remains', REFUND_FAILED: 'a refund fails' },
  REFUND_FAILED: { REFUNDING: 'retried', REFUNDED: 'settled outside', CAPTURED: 'settled, and something remains' },
  REFUNDED: {
    REFUND_FAILED: 'a refund fails afterwards',
    REFUNDING: 'a refund fails, and another is under way at the provider',
    CAPTURED: 'a refund fails, and a dispute has taken the money',
  },
} as const satisfies Moves;

export const referenceTag = (account: string, reference: string): string => `reference:${reference}@${account}`;

export function legMachine(life: Life, policyOf: (account: string) => Policy): Machine<LegShape> {
  function decide(stored: Leg | undefined, input: LegInput, context: Context): Decision<LegShape> {
    const leg = stored ?? (input.type === 'commands' ? create(input.commands[0], context) : undefined);
    if (!leg) return { type: 'refusal', refusal: 'UNKNOWN_LEG' };
    if (input.type === 'commands' && (input.commands[0]?.number ?? 0) > leg.lastCommand + 1) {
      return { type: 'refusal', refusal: 'COMMAND_MISSING' };
    }
    const draft = new Draft(leg, policyOf(leg.order.account), life.moves, context);
    if (input.type === 'commands') obeyInTurn(draft, input.commands);
    else take(draft, input);
    settle(draft);
    if (!stuckRelease(leg) && stuckRelease(draft.leg)) draft.announce('CANCEL_FAILED');
    return draft.progress > 0 ? draft.toChange() : NOTHING;
  }

  function create(command: Command | undefined, { id, now }: Context): Leg | undefined {
    if (command?.action.$case !== 'start') return undefined;
    const order = command.action.value;
    return newLeg(id, life.kind, order, policyOf(order.account).endpoint, now);
  }

  /** The rules look only at the state, never at the input, so every way of learning a fact ends the same. */
  function settle(draft: Draft): void {
    for (let before = -1; before !== draft.progress;) {
      before = draft.progress;
      admitEarly(draft);
      dropUnsent(draft);
      reviewRepayments(draft);
      life.advance(draft);
      if (before === draft.progress) startGivingBack(draft);
    }
  }

  return {
    decide,
    next: (leg) => nextStep(leg, policyOf(leg.order.account)),
    tags: (leg) => referencesOf(leg).map((reference) => referenceTag(leg.order.account, reference)),
  };
}

/** Where a capture has an id of its own, a settlement file may name the payment by nothing else. */
function referencesOf({ reference, operations }: Leg): string[] {
  if (reference === undefined) return [];
  const capture = operations.findLast(({ kind }) => kind === 'CAPTURE')?.reference ?? reference;
  return capture === reference ? [reference] : [reference, capture];
}

function obeyInTurn(draft: Draft, commands: readonly Command[]): void {
  for (const { number, origin, action } of commands) {
    if (number <= draft.leg.lastCommand) continue;
    draft.leg.lastCommand = number;
    draft.origin = origin;
    // What is owed must be current, or a retry could pay what the command before it has settled.
    reviewRepayments(draft);
    obey(draft, action);
  }
}

function take(draft: Draft, input: Exclude<LegInput, { type: 'commands' }>): void {
  const { leg, now } = draft;
  switch (input.type) {
    case 'answer':
      return takeAnswer(draft, input.call, input.answer);
    case 'reports':
      for (const report of input.reports) admit(draft, report, { firstHand: false });
      return;
    case 'look_again':
      if (!leg.lookUpWanted && wantLookUp(draft)) draft.note('request', 'Look again');
      return;
    case 'work': {
      const operation = leg.operations.find(({ id }) => id === input.operationId);
      if (operation && isOpen(operation) && !leg.call) work(draft, operation);
      return;
    }
    case 'poll':
      if (!leg.call) poll(draft);
      return;
    case 'lease_over':
      if (leg.call && now >= leg.call.leaseUntil)
        takeAnswer(draft, leg.call, { result: 'unknown', code: 'lease_over' });
      return;
    case 'hold_deadline':
      return;
  }
}

function newLeg(id: string, kind: LegKind, order: Start, endpoint: string, now: number): Leg {
  return {
    id,
    kind,
    order,
    endpoint,
    createdAt: now,
    version: 0,
    status: 'PENDING',
    reason: undefined,
    lastCommand: 0,
    amount: order.amount,
    intent: 'collect',
    operations: [],
    repayments: [],
    clawbacks: [],
    reference: undefined,
    captureBefore: undefined,
    holdEnded: false,
    remainder: 0,
    settled: false,
    early: [],
    transitions: [],
    call: undefined,
    calls: 0,
    lookUpWanted: false,
    lookedAt: 0,
    lookUpFailures: 0,
    lookUpFailedAt: 0,
  };
}
