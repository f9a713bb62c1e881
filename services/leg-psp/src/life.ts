/** A PSP leg's whole life: authorize, then capture or release. A rail that has no hold takes the money at once. */
import { collect, type Draft, isOpen, latest, type Life, REFUND_MOVES, refundStatus } from '@legato/operations/rules';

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
      CAPTURED: 'captured',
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
  const capture = latest(leg, 'CAPTURE');
  if (capture) {
    // Once a capture has begun only its outcome moves the leg: no deadline, cancel or release.
    if (isOpen(capture)) return;
    // The deadline passed before any send could take effect, so the buyer may still pay another way.
    if (capture.phase.is === 'NOT_EXECUTED' && capture.phase.reason === 'hold_expired')
      return draft.move('RELEASING', 'hold_expired');
    if (capture.phase.is !== 'SUCCEEDED') return draft.move('CAPTURE_FAILED', capture.phase.reason);
    return capture.amount === leg.amount ? draft.move('CAPTURED') : draft.move('CAPTURE_FAILED', 'captured_elsewhere');
  }
  if (leg.holdEnded) draft.move('RELEASED', 'hold_expired');
  else if (leg.intent === 'undo') draft.move('RELEASING');
  else if (now >= (leg.captureBefore ?? Infinity)) draft.move('RELEASING', 'hold_expired');
  else if (leg.intent === 'capture') draft.begin('CAPTURE', leg.amount);
}
