import {
  type DisputeHabits,
  type IssuerModel,
  type NewCard,
  notPossible,
  type Outcome,
  type ProviderModel,
  type PspModel,
} from '../model.ts';

type AboutAmount<Kind> = { readonly kind: Kind; readonly reference: string; readonly amount?: number | undefined };

/** A change made outside a provider's API, as data so that the journal can replay it. */
export type Command =
  | { readonly kind: 'issue_card'; readonly card: NewCard }
  | { readonly kind: 'expire_card'; readonly number: string }
  | AboutAmount<'refund' | 'capture'>
  | (AboutAmount<'dispute'> & { readonly habits?: DisputeHabits | undefined })
  | { readonly kind: 'expire_hold' | 'forget' | 'retry_refund'; readonly reference: string }
  | { readonly kind: 'stray_credit'; readonly amount: number; readonly currency: string }
  | {
      readonly kind: 'finish_payment' | 'finish_refund';
      readonly reference: string;
      readonly status: 'succeeded' | 'failed';
    }
  | { readonly kind: 'close_dispute'; readonly reference: string; readonly status: 'won' | 'lost' }
  | { readonly kind: 'finish_challenge'; readonly reference: string; readonly outcome: 'approve' | 'fail' };

export function apply(model: ProviderModel, command: Command, now: number): Outcome {
  const onIssuer = (act: (issuer: IssuerModel) => Outcome): Outcome =>
    model.kind === 'issuer' ? act(model) : notPossible('This provider issues no gift cards');
  const onPsp = (act: (psp: PspModel) => Outcome): Outcome =>
    model.kind === 'psp' ? act(model) : notPossible('A gift-card issuer has no holds, disputes or pending refunds');

  switch (command.kind) {
    case 'issue_card':
      return onIssuer((issuer) => issuer.issueCard(command.card, now));
    case 'expire_card':
      return onIssuer((issuer) => issuer.expireCard(command.number));
    case 'stray_credit':
      return onIssuer((issuer) => issuer.strayCredit({ minorUnits: command.amount, currency: command.currency }, now));
    case 'forget':
      return model.forget(command.reference);
    case 'refund':
      return model.dashboardRefund(command.reference, command.amount, now);
    case 'capture':
      return onPsp((psp) => psp.dashboardCapture(command.reference, command.amount, now));
    case 'dispute':
      return onPsp((psp) => psp.dispute(command.reference, command.amount, now, command.habits));
    case 'expire_hold':
      return onPsp((psp) => psp.expireHold(command.reference, now));
    case 'finish_payment':
      return onPsp(
        (psp) =>
          psp.finishPayment?.(command.reference, command.status, now) ??
          notPossible('This provider finishes no payments this way'),
      );
    case 'finish_refund':
      return onPsp((psp) => psp.finishRefund(command.reference, command.status, now));
    case 'retry_refund':
      return onPsp(
        (psp) => psp.retryRefund?.(command.reference, now) ?? notPossible('This provider retries no refunds'),
      );
    case 'close_dispute':
      return onPsp((psp) => psp.closeDispute(command.reference, command.status, now));
    case 'finish_challenge':
      return onPsp((psp) => psp.finishChallenge(command.reference, command.outcome, now));
  }
}
