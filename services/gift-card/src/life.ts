/** A gift-card leg's whole life. The card is debited directly, with no hold, and credited to undo that. */
import { collect, type Draft, type Life, REFUND_MOVES, refundStatus, unwinding } from '@legato/operations/rules';

export const GIFT_CARD_LIFE: Life = {
  kind: 'GIFT_CARD',
  moves: {
    PENDING: { CAPTURED: 'debited', DEBIT_FAILED: 'refused', CANCELED: 'dropped before any debit' },
    ...REFUND_MOVES,
    CAPTURED: { CANCELING: 'rollback or withdrawal', ...REFUND_MOVES.CAPTURED },
    CANCELING: { CANCELED: 'credited', CANCEL_FAILED: 'refused, or out of attempts' },
    CANCEL_FAILED: { CANCELING: 'retried', CANCELED: 'settled outside, or found to have succeeded' },
  },
  advance,
};

const UNWINDING = { under_way: 'CANCELING', failed: 'CANCEL_FAILED', done: 'CANCELED' } as const;

function advance(draft: Draft): void {
  const { leg } = draft;
  switch (leg.status) {
    case 'PENDING': {
      const debit = collect(draft);
      if (debit.is === 'done') draft.move('CAPTURED');
      else if (debit.is === 'failed') draft.move('DEBIT_FAILED', debit.reason);
      else if (debit.is === 'dropped') draft.move('CANCELED');
      return;
    }
    case 'CAPTURED':
      return draft.move(leg.intent === 'undo' ? 'CANCELING' : refundStatus(draft));
    case 'REFUNDING':
    case 'REFUND_FAILED':
    case 'REFUNDED':
      return draft.move(refundStatus(draft));
    case 'CANCELING':
    case 'CANCEL_FAILED':
      return draft.move(UNWINDING[unwinding(draft)]);
    default:
      // The leg has ended. Money that turns up later is given back without a change of status.
      return;
  }
}
