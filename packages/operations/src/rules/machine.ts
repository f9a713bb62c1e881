/** Puts a kind of leg's life together with the rules that all legs share. */
import type { Command, LegKind } from '@legato/contracts/leg';
import type { Context, Decision, Machine } from '@legato/machine';
import { type Balances, balancesOf } from '@legato/money/balances';
import { doubtRestored, poll, takeAnswer, work } from './calls.ts';
import { reviewCardBalance } from './card-balance.ts';
import { bookClawbacks } from './clawbacks.ts';
import { dropUnsent, obey } from './commands.ts';
import { wantLookUp } from './deferring.ts';
import { Draft, type Moves } from './draft.ts';
import { erase } from './erasure.ts';
import { announceChanges, dropUndueRefunds, startGivingBack } from './giving-back.ts';
import { admit, admitEarly, admitRecord } from './guard.ts';
import type { Leg, LegInput, LegShape } from './leg.ts';
import { isOpen, operationIn } from './phase.ts';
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
export const cardTag = (fingerprint: string): string => `card:${fingerprint}`;

export function legMachine(life: Life, policyOf: (account: string) => Policy, restoredAt = 0): Machine<LegShape> {
  function decide(stored: Leg | undefined, input: LegInput, context: Context): Decision<LegShape> {
    const leg = stored ?? (input.type === 'commands' ? create(input.commands[0], context) : undefined);
    if (!leg) return { type: 'refusal', refusal: 'UNKNOWN_LEG' };
    if (input.type === 'commands' && (input.commands[0]?.number ?? 0) > leg.lastCommand + 1) {
      return { type: 'refusal', refusal: 'COMMAND_MISSING' };
    }
    const draft = new Draft(leg, policyOf(leg.order.account), life.moves, context);
    doubtRestored(draft, restoredAt);
    take(draft, input);
    settle(draft, balancesOf(leg));
    return draft.toDecision();
  }

  function create(command: Command | undefined, { id, now: createdAt }: Context): Leg | undefined {
    if (command?.action.$case !== 'start') return undefined;
    const order = command.action.value;
    const { endpoint, verbs } = policyOf(order.account);
    const opensWith = verbs.includes('authorize') && !order.checkout?.takesAtOnce ? 'AUTHORIZE' : 'DEBIT';
    const lists = {
      movements: [],
      promises: [],
      operations: [],
      unbooked: [],
      clawbacks: [],
      early: [],
      transitions: [],
    };
    const counts = { version: 0, lastCommand: 0, calls: 0, lookedAt: 0, lookUpFailures: 0, lookUpFailedAt: 0 };
    return {
      id,
      kind: life.kind,
      order,
      endpoint,
      opensWith,
      createdAt,
      status: 'PENDING',
      amount: order.amount,
      intent: 'collect',
      ...lists,
      ...counts,
    };
  }

  /** The rules look only at the state, never at the input, so every way of learning a fact ends the same. */
  function settle(draft: Draft, announced: Balances): void {
    for (let before = -1; before !== draft.progress;) {
      before = draft.progress;
      admitEarly(draft);
      bookClawbacks(draft);
      reviewCardBalance(draft);
      dropUnsent(draft);
      dropUndueRefunds(draft);
      announced = announceChanges(draft, announced);
      life.advance(draft);
      if (before === draft.progress) startGivingBack(draft);
    }
  }

  function tags(leg: Leg): string[] {
    const { account, card } = leg.order;
    const names = referencesOf(leg).map((reference) => referenceTag(account, reference));
    return card && policyOf(account).readsBalance ? [cardTag(card.fingerprint), ...names] : names;
  }

  return { decide, tags, next: (leg) => nextStep(leg, policyOf(leg.order.account)) };
}

/** Every id by which a provider may name the leg. Our own is among them where a reply may have been lost. */
export function referencesOf({ reference, aliases = [], operations, clawbacks }: Leg): string[] {
  const references = new Set([reference, ...aliases]);
  for (const operation of operations)
    references.add(operation.reference).add(operation.recheckAt ? operation.id : undefined);
  for (const clawback of clawbacks) for (const one of clawback.references) references.add(one);
  return [...references].filter((one): one is string => Boolean(one));
}

function take(draft: Draft, input: LegInput): void {
  const { leg, now } = draft;
  switch (input.type) {
    case 'commands':
      for (const { number, origin, action } of input.commands) {
        if (number <= leg.lastCommand) continue;
        leg.lastCommand = number;
        draft.origin = origin;
        obey(draft, action);
      }
      return;
    case 'answer':
      return takeAnswer(draft, input.call, input.answer);
    case 'reports':
      for (const report of input.reports) admit(draft, report, { firstHand: false });
      return;
    case 'look_again':
      if (leg.lookUp !== 'wanted' && wantLookUp(draft)) draft.note('look_again');
      return input.record && admitRecord(draft, input.record);
    case 'work': {
      const operation = operationIn(leg, input.operationId);
      if (operation && (isOpen(operation) || operation.phase.is === 'MAY_BE_RETRIED') && !leg.call)
        work(draft, operation);
      return;
    }
    case 'poll':
      if (!leg.call) poll(draft);
      return;
    case 'lease_over':
      if (leg.call && now >= leg.call.leaseUntil)
        takeAnswer(draft, leg.call, { result: 'unknown', code: 'lease_over' });
      return;
    case 'erase':
      return erase(draft, input.keepsToken);
    case 'hold_deadline':
      return;
  }
}
