/** Gives back whatever the session does not want, whenever it is learnt of: refunds, rollbacks, excess, late money. */
import { hasEnded, type RefundOrder, type TransitionKind } from '@legato/contracts/leg';
import { sum } from '@legato/money';
import { type Balances, balancesOf, isUnpaid, type PromiseBalance } from '@legato/money/balances';
import { NEW_CARD } from '@legato/money/books';
import { earlyRefunds } from './deferring.ts';
import type { Draft } from './draft.ts';
import type { Leg, Operation } from './leg.ts';
import { hasFailed, hasSucceeded, isOpen, isUnsent, latest, operationIn } from './phase.ts';

/** The leg is out of the session's sums, or on its way out, so whatever it turns out to have taken is late money. */
const isOut = ({ status }: Leg): boolean => hasEnded(status) || status === 'RELEASING';

/** Taken money that the session does not want, and that no promise covers yet. */
function surplus(leg: Leg, { refundable, taken }: Balances): number {
  if (leg.intent === 'undo' || isOut(leg)) return refundable;
  const promised = sum(leg.promises, ({ purpose, amount }) => (purpose === 'REFUND' ? 0 : amount));
  return Math.max(0, Math.min(refundable, taken - promised - leg.amount));
}

export function promiseRefund(draft: Draft, { refundId: id, amount, destination, restToLegId }: RefundOrder): void {
  const mayBeGone = sum(earlyRefunds(draft.leg), ({ verdict }) => verdict.amount?.minorUnits ?? Infinity);
  const lacking = amount - Math.max(0, draft.balances.refundable - mayBeGone);
  draft.promise('REFUND', amount, { id, byNewCard: destination === 'NEW_GIFT_CARD' });
  // What the merchant says that it has paid by other means is a fact, whatever else has happened to the money.
  if (destination === 'OUTSIDE') draft.book('PAID_OUTSIDE', amount, { promiseId: id });
  // A dispute or a dashboard refund may have emptied this leg meanwhile. That much of a moved debt goes back to its own leg.
  if (restToLegId && lacking > 0) draft.moveDebt({ promiseId: id, amount: lacking, toLegId: restToLegId });
}

export function startGivingBack(draft: Draft): void {
  const { leg, policy, balances } = draft;
  const { held, taken } = balances;
  const release = latest(leg, 'RELEASE');
  // A release of the whole hold fails if part was captured meanwhile. What is left then needs one of its own.
  const lacksRelease = held > 0 && (!release || (hasFailed(release) && release.amount > held));
  if (lacksRelease && (isOut(leg) || (taken > 0 && leg.status !== 'HELD'))) draft.begin('RELEASE', held);

  const amount = surplus(leg, balances);
  if (amount > 0) return void draft.promise(isOut(leg) ? 'LATE' : leg.intent === 'undo' ? 'CANCEL' : 'EXCESS', amount);
  for (const { due, promise } of balances.promises.filter((one) => awaitsAttempt(leg, one))) {
    if (promise.byNewCard) draft.book('PAID_OUTSIDE', due, { promiseId: promise.id, reference: NEW_CARD });
    else if (leg.settled || !policy.refundsAwaitSettlement) beginRefund(draft, due, promise.id);
  }
}

/** Where a refund is of one capture, a promise may take several, one after the other. */
export function beginRefund(draft: Draft, due: number, promiseId: string): void {
  const { leg, policy } = draft;
  const captures = leg.operations.filter((one) => one.kind === 'CAPTURE' && hasSucceeded(one));
  const roomIn = ({ id, amount }: Operation): number =>
    amount -
    sum(leg.operations, (one) =>
      one.kind === 'REFUND' && (one.captureId ?? captures[0]?.id) === id && !hasFailed(one) ? one.amount : 0,
    );
  const mayBeSeveral = captures.length > 1 || captures[0]?.keepsHold;
  const choices = policy.refundsPerCapture && mayBeSeveral ? captures : [];
  const capture = choices.find((one) => roomIn(one) >= due) ?? choices.find((one) => roomIn(one) > 0);
  draft.begin('REFUND', capture ? Math.min(due, roomIn(capture)) : due, promiseId).captureId = capture?.id;
}

/** Nothing more goes back until a reported refund has been placed, since it may have taken the money. */
export function awaitsAttempt(leg: Leg, { status, due, attempt }: PromiseBalance): boolean {
  const last = operationIn(leg, attempt?.id);
  return (
    status === 'PENDING' &&
    due > 0 &&
    earlyRefunds(leg).length === 0 &&
    !(last && (isOpen(last) || last.phase.is === 'CHECKING'))
  );
}

/** The refund cap. A dispute or a refund made elsewhere may have taken the money that an unsent refund counted on. */
export function dropUndueRefunds(draft: Draft): void {
  const { leg } = draft;
  for (const operation of leg.operations.toReversed()) {
    if (operation.kind !== 'REFUND' || !isUnsent(leg, operation)) continue;
    const without = balancesOf({ ...leg, operations: leg.operations.filter((other) => other !== operation) });
    const due = without.promises.find(({ promise }) => promise.id === operation.promiseId)?.due ?? 0;
    if (due < operation.amount || leg.unbooked.length > 0 || leg.hasUnplacedRefund)
      draft.enter(operation, { is: 'NOT_EXECUTED', reason: 'canceled' });
  }
}

/** Announces how the figures differ from those last announced, and returns the new ones. */
export function announceChanges(draft: Draft, before: Balances): Balances {
  const { leg, balances: after } = draft;
  after.promises.forEach((now, index) => {
    const { promise, status, due } = now;
    const old = before.promises[index];
    if (status === (old?.status ?? 'PENDING') && (status !== 'FAILED' || due === old?.due)) return;
    draft.note('promise', promise.purpose, promise.id, now.amount || promise.amount, status);
    draft.announce(
      old?.status === status && due < old.due ? 'UPDATED' : newsOf(now),
      promise.purpose === 'REFUND' ? promise.id : '',
    );
  });
  const isNewDoubt = (id: string): boolean =>
    !before.questions.includes(id) && operationIn(leg, id)?.kind !== 'RELEASE';
  if (after.questions.some(isNewDoubt)) draft.announce('IN_DOUBT');
  if (after.stillHeld > 0 && before.stillHeld === 0) draft.announce('STILL_HELD');
  return after;
}

function newsOf({ promise: { purpose }, status }: PromiseBalance): TransitionKind {
  if (status === 'FAILED') return purpose === 'REFUND' ? 'REFUND_FAILED' : 'CANCEL_FAILED';
  if (purpose === 'REFUND')
    return status === 'SUCCEEDED' ? 'REFUND_SUCCEEDED' : status === 'REJECTED' ? 'REFUND_FAILED' : 'UPDATED';
  return purpose === 'LATE' && status === 'SUCCEEDED' ? 'LATE_MONEY_RETURNED' : 'UPDATED';
}

function progressOf(promises: readonly PromiseBalance[]): 'failed' | 'under_way' | undefined {
  if (promises.some(isUnpaid)) return 'failed';
  return promises.some(({ status }) => status === 'PENDING') ? 'under_way' : undefined;
}

/** How giving everything back is going. */
export function unwinding({ leg, balances }: Draft): 'failed' | 'under_way' | 'done' {
  return progressOf(balances.promises) ?? (surplus(leg, balances) > 0 ? 'under_way' : 'done');
}

/** The status of a captured leg, derived from its refunds. Giving back an excess does not count. */
export function refundStatus({ leg, balances }: Draft): 'CAPTURED' | 'REFUNDING' | 'REFUNDED' | 'REFUND_FAILED' {
  const progress = progressOf(
    balances.promises.filter(({ promise: { purpose } }) => purpose === 'REFUND' || purpose === 'CANCEL'),
  );
  if (progress) return progress === 'failed' ? 'REFUND_FAILED' : 'REFUNDING';
  const nothingRemains = leg.intent === 'undo' ? surplus(leg, balances) === 0 : balances.refunded >= leg.amount;
  return nothingRemains ? 'REFUNDED' : 'CAPTURED';
}
