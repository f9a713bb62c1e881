/** A PSP leg's whole life: authorize, then capture or release. A rail that has no hold takes the money at once. */
import { sum } from '@legato/money';
import { adjustsHold } from '@legato/money/books';
import {
  collect,
  type Draft,
  hasSucceeded,
  isOpen,
  type Life,
  REFUND_MOVES,
  refundStatus,
} from '@legato/operations/rules';

export const PSP_LIFE: Life = {
  kind: 'PSP',
  moves: {
    PENDING: {
      HELD: 'authorized',
      HOLD_FAILED: 'refused or reversed',
      CAPTURED: 'paid by a method with no hold',
      RELEASED: 'dropped before any send',
    },
    HELD: {
      CAPTURED: 'captured, or the hold ends after a part was',
      CAPTURE_FAILED: 'the capture is refused',
      RELEASING: 'rollback, withdrawal or deadline',
      RELEASED: 'the provider ended the hold',
    },
    RELEASING: { RELEASED: 'voided' },
    ...REFUND_MOVES,
  },
  advance,
};

function advance(draft: Draft): void {
  const { leg } = draft;
  switch (leg.status) {
    case 'PENDING': {
      const payment = collect(draft);
      if (payment.is === 'done') draft.move(leg.opensWith === 'AUTHORIZE' ? 'HELD' : 'CAPTURED');
      else if (payment.is === 'failed') draft.move('HOLD_FAILED', payment.reason);
      else if (payment.is === 'dropped') draft.move('RELEASED');
      return;
    }
    case 'HELD':
      return advanceHold(draft);
    case 'RELEASING':
      if (draft.balances.held === 0) draft.move('RELEASED');
      return;
    case 'CAPTURED':
    case 'REFUNDING':
    case 'REFUND_FAILED':
    case 'REFUNDED':
      return draft.move(refundStatus(draft));
    default:
      // The leg has ended. A hold or a capture that turns up later is given back without a change of status.
      return;
  }
}

function advanceHold(draft: Draft): void {
  const { leg, now } = draft;
  const captures = leg.operations.filter(({ kind }) => kind === 'CAPTURE');
  // Once a capture has begun only its outcome moves the leg: no deadline, cancel or release.
  if (captures.some(isOpen)) return;
  const { taken } = draft.balances;
  if (taken === leg.amount) return draft.move('CAPTURED');

  const parts = sum(captures, (capture) => (capture.keepsHold && hasSucceeded(capture) ? capture.amount : 0));
  const kept = Math.min(parts, leg.captureTotal ?? 0);
  const failure = captures.find((capture) => !hasSucceeded(capture))?.phase;
  const hasLapsed = leg.holdEnded || now >= (leg.captureBefore ?? Infinity);
  const reason = failure?.reason ?? (taken > kept ? 'captured_elsewhere' : hasLapsed ? 'hold_expired' : undefined);

  if (reason && kept > 0) {
    // The earlier captures stand. The session sees the smaller share, and looks for another hold.
    leg.amount = Math.min(leg.amount, kept);
    draft.move('CAPTURED', reason);
  } else if (taken > kept || (failure && (failure.is !== 'NOT_EXECUTED' || reason !== 'hold_expired'))) {
    draft.move('CAPTURE_FAILED', reason);
  } else if (leg.holdEnded) draft.move('RELEASED', 'hold_expired');
  else if (leg.intent === 'undo') draft.move('RELEASING');
  else if (reason) draft.move('RELEASING', reason);
  else if (!leg.operations.some((operation) => adjustsHold(operation) && isOpen(operation))) captureMore(draft, taken);
}

function captureMore(draft: Draft, taken: number): void {
  const { intent, amount, captureTotal = 0 } = draft.leg;
  const total = intent === 'capture' ? amount : Math.min(amount, captureTotal);
  if (total > taken) draft.begin('CAPTURE', total - taken).keepsHold = total < amount || undefined;
}
