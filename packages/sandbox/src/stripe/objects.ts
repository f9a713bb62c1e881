// Stripe's objects as they appear on the wire, each built afresh.
import { sum } from '@legato/money';
import type { Params } from '../wire.ts';
import type { Instrument } from './methods.ts';
import {
  allows,
  capturable,
  type Charge,
  type Dispute,
  type Intent,
  type Method,
  type Refund,
  type StripeState,
  type Token,
} from './state.ts';

export function clientSecret(intent: Intent): string {
  return `${intent.id}_secret_sandbox`;
}

export function showIntent(state: StripeState, intent: Intent, expandCharge: boolean = false): Params {
  const { charge, terms } = intent;
  return {
    id: intent.id,
    object: 'payment_intent',
    amount: intent.amount,
    amount_capturable: capturable(intent),
    amount_received: intent.captured,
    canceled_at: intent.canceledAt,
    cancellation_reason: intent.cancellationReason,
    capture_method: terms.captureMethod,
    client_secret: clientSecret(intent),
    confirmation_method: 'automatic',
    created: intent.created,
    currency: intent.currency.wire,
    customer: terms.customer,
    description: intent.description,
    last_payment_error: intent.lastError && { ...intent.lastError },
    latest_charge: charge && expandCharge ? showCharge(intent, charge) : (charge?.id ?? null),
    livemode: false,
    metadata: intent.metadata,
    next_action: intent.status === 'requires_action' ? showAction(state, intent) : null,
    payment_method: intent.method?.id ?? null,
    payment_method_options: terms.options,
    payment_method_types: terms.types,
    setup_future_usage: terms.futureUsage,
    status: intent.status,
    ...intent.shown,
  };
}

function showAction(state: StripeState, intent: Intent): Params {
  if (intent.usesSdk && intent.method?.instrument.type === 'card') {
    return { type: 'use_stripe_sdk', use_stripe_sdk: { type: 'stripe_3ds2_fingerprint' } };
  }
  return {
    type: 'redirect_to_url',
    redirect_to_url: { url: `${state.challengeUrl}/${intent.id}`, return_url: intent.returnUrl },
  };
}

const NO_BILLING_DETAILS = { address: null, email: null, name: null, phone: null, tax_id: null };

function showInstrument({ type, wallet }: Instrument, more?: Params): Params {
  if (type !== 'card') return { type, [type]: {} };
  const card = { brand: 'visa', last4: '4242', exp_month: 12, exp_year: 2099, funding: 'credit' };
  return { type, card: { ...card, wallet: wallet ? { type: wallet } : null, ...more } };
}

function showPreview({ instrument, customer }: Method): Params {
  return { billing_details: NO_BILLING_DETAILS, customer, ...showInstrument(instrument) };
}

export function showMethod(method: Method): Params {
  return { id: method.id, object: 'payment_method', created: 0, livemode: false, ...showPreview(method) };
}

export function showToken(token: Token): Params {
  return {
    id: token.id,
    object: 'confirmation_token',
    created: token.created,
    expires_at: token.intent ? null : token.expiresAt,
    livemode: false,
    payment_intent: token.intent,
    payment_method_preview: showPreview(token.method),
    use_stripe_sdk: true,
  };
}

export function showCharge(intent: Intent, charge: Charge): Params {
  const refunded = intent.refunded + sum(intent.disputes, ({ refund }) => refund?.amount ?? 0);
  const showFeature = (feature: Parameters<typeof allows>[1]): Params => ({
    status: allows(intent, feature) ? 'available' : 'unavailable',
  });
  const status = charge.failure ? 'failed' : intent.status === 'processing' ? 'pending' : 'succeeded';
  return {
    id: charge.id,
    object: 'charge',
    amount: intent.amount,
    amount_captured: intent.captured,
    amount_refunded: refunded,
    billing_details: NO_BILLING_DETAILS,
    captured: intent.captured > 0,
    created: charge.created,
    currency: intent.currency.wire,
    description: intent.description,
    disputed: intent.disputes.length > 0,
    failure_code: charge.failure?.code ?? null,
    failure_message: charge.failure?.message ?? null,
    livemode: false,
    metadata: intent.metadata,
    paid: status === 'succeeded',
    payment_intent: intent.id,
    payment_method: charge.method.id,
    payment_method_details: showInstrument(charge.method.instrument, {
      capture_before: charge.captureBefore,
      multicapture: showFeature('multicapture'),
      incremental_authorization: showFeature('incremental_authorization'),
    }),
    refunded: intent.status === 'succeeded' && refunded === intent.captured,
    status,
  };
}

export function showRefund(refund: Refund): Params {
  return {
    id: refund.id,
    object: 'refund',
    amount: refund.amount,
    balance_transaction: `txn_${refund.id}`,
    charge: refund.intent.charge?.id,
    created: refund.created,
    currency: refund.intent.currency.wire,
    failure_reason: refund.status === 'failed' ? 'expired_or_canceled_card' : undefined,
    metadata: refund.metadata,
    payment_intent: refund.intent.id,
    pending_reason: refund.status === 'pending' ? 'processing' : undefined,
    reason: refund.reason,
    status: refund.status,
  };
}

function showWithdrawal(dispute: Dispute, sign: 1 | -1): Params {
  const { id, refund, amount, created, intent } = dispute;
  const source = refund?.id ?? id;
  return {
    id: `txn_${source}${sign > 0 ? '_back' : ''}`,
    object: 'balance_transaction',
    amount: sign * amount,
    available_on: created,
    balance_type: 'payments',
    created,
    currency: intent.currency.wire,
    fee: 0,
    fee_details: [],
    net: sign * amount,
    reporting_category: sign > 0 ? 'dispute_reversal' : 'dispute',
    source,
    status: 'available',
    type: refund ? 'refund' : 'adjustment',
  };
}

export function showDispute(dispute: Dispute): Params {
  return {
    id: dispute.id,
    object: 'dispute',
    amount: dispute.claim.amount,
    balance_transactions: [
      showWithdrawal(dispute, -1),
      ...(dispute.status === 'won' ? [showWithdrawal(dispute, 1)] : []),
    ],
    charge: dispute.intent.charge?.id,
    created: dispute.created,
    currency: dispute.claim.currency.wire,
    enhanced_eligibility_types: [],
    evidence: { enhanced_evidence: {} },
    evidence_details: {
      due_by: null,
      enhanced_eligibility: {},
      has_evidence: false,
      past_due: false,
      submission_count: 0,
    },
    is_charge_refundable: dispute.status === 'won',
    livemode: false,
    metadata: {},
    payment_intent: dispute.intent.id,
    reason: 'fraudulent',
    status: dispute.status,
  };
}
