/** A leg forgets its buyer, and keeps its money. */
import type { Draft } from './draft.ts';

export function erase(draft: Draft, keepsToken: boolean): void {
  const { leg } = draft;
  if (leg.erased) return;
  const { token, checkout } = leg.order;
  const order = {
    ...leg.order,
    token: keepsToken ? token : '',
    returnUrl: '',
    checkout: checkout && { ...checkout, customer: '' },
  };
  Object.assign(leg, { order, savedPaymentMethod: undefined, erased: true });
  draft.note('erased');
}
