// The endpoints under /v1/payment_intents. Each reads all its parameters before it changes anything.
import type { Twist } from '../model.ts';
import { ok, type Params, type WireReply } from '../wire.ts';
import { currencyOf } from './currencies.ts';
import { refusal, rejectParam } from './errors.ts';
import { authorize, cancel, capture, capturePart, challenge, fail } from './lifecycle.ts';
import { showIntent } from './objects.ts';
import { find, readAmount, readChoice, readExpand, readInteger, readMetadata, readText, required } from './params.ts';
import { add, capturable, type CardError, type Intent, nextId, seconds, type StripeState } from './state.ts';

export interface Call {
  /** The id in the path, if it has one. */
  readonly id: string;
  readonly params: Params;
  readonly twist: Twist | undefined;
}

const DECLINED: CardError = {
  type: 'card_error',
  code: 'card_declined',
  decline_code: 'generic_decline',
  message: 'The card was declined.',
};

const PAYMENT_METHODS = new Map<string, 'approve' | 'challenge' | CardError>([
  ['sandbox_ok', 'approve'],
  ['sandbox_refused', DECLINED],
  ['pm_card_visa', 'approve'],
  ['pm_card_chargeDeclined', DECLINED],
  ['pm_card_chargeDeclinedInsufficientFunds', { ...DECLINED, decline_code: 'insufficient_funds' }],
  ['pm_card_threeDSecure2Required', 'challenge'],
]);

const CAPTURE_METHODS = ['automatic', 'automatic_async', 'manual'];
const CANCELLATION_REASONS = ['abandoned', 'duplicate', 'fraudulent', 'requested_by_customer'];

export function isConfirming(params: Params): boolean {
  return params.confirm === true || params.confirm === 'true';
}

export function createIntent(state: StripeState, { params, twist }: Call): WireReply {
  const currency =
    currencyOf(required(readText(params, 'currency'), 'currency')) ??
    rejectParam('currency', undefined, 'This currency is not supported.');
  const amount = required(readAmount(params, 'amount', currency), 'amount');
  if (amount < currency.minimum) rejectParam('amount', 'amount_too_small', `The least amount is ${currency.minimum}.`);
  if (amount > currency.maximum)
    rejectParam('amount', 'amount_too_large', `The greatest amount is ${currency.maximum}.`);
  const captureMethod = readChoice(params, 'capture_method', CAPTURE_METHODS) ?? 'automatic_async';
  const description = readText(params, 'description') ?? null;
  const metadata = readMetadata(params);
  const expand = readExpand(params, 'latest_charge');
  const paymentMethod = readPaymentMethod(params);
  const returnUrl = readReturnUrl(params);
  const confirmWith = isConfirming(params) ? required(paymentMethod, 'payment_method') : undefined;
  if (!confirmWith && returnUrl) rejectParam('return_url', undefined, 'return_url needs confirm=true.');
  if (!confirmWith && twist === 'refuse') return refusal('testmode_charges_only', 'This account cannot take payments.');

  const intent: Intent = {
    id: nextId(state, 'pi'),
    serial: state.serial,
    created: seconds(state.now),
    amount,
    currency,
    captureMethod,
    description,
    refunds: [],
    disputes: [],
    metadata,
    status: paymentMethod ? 'requires_confirmation' : 'requires_payment_method',
    paymentMethod: paymentMethod ?? null,
    returnUrl,
    confirmationKey: undefined,
    lastError: null,
    charge: undefined,
    canceledAt: null,
    cancellationReason: null,
    captured: 0,
    refunded: 0,
    forgotten: false,
  };
  add(state.intents, intent);
  return confirmWith ? attempt(state, intent, confirmWith, twist, expand) : ok(showIntent(state, intent, expand));
}

export function confirmIntent(state: StripeState, { id, params, twist }: Call): WireReply {
  const intent = find(state.intents, id);
  const expand = readExpand(params, 'latest_charge');
  const given = readPaymentMethod(params);
  const returnUrl = readReturnUrl(params);
  if (intent.status === 'requires_capture' || isOver(intent)) return unexpectedState(state, intent, 'confirmed');
  const paymentMethod = required(given ?? intent.paymentMethod ?? undefined, 'payment_method');
  intent.returnUrl = returnUrl;
  return attempt(state, intent, paymentMethod, twist, expand);
}

function attempt(
  state: StripeState,
  intent: Intent,
  method: string,
  twist: Twist | undefined,
  expand: boolean,
): WireReply {
  intent.paymentMethod = method;
  intent.confirmationKey = state.key;
  intent.lastError = null;
  const answer = twist === 'refuse' ? DECLINED : (PAYMENT_METHODS.get(method) ?? DECLINED);
  if (answer === 'approve') authorize(state, intent);
  else if (answer === 'challenge') challenge(state, intent);
  else {
    fail(state, intent, answer);
    return declined(state, intent, answer);
  }
  return ok(showIntent(state, intent, expand));
}

export function captureIntent(state: StripeState, { id, params, twist }: Call): WireReply {
  const intent = find(state.intents, id);
  const held = capturable(intent);
  const freesRemainder = intent.captured > 0 && readInteger(params, 'amount_to_capture') === 0;
  const amount = freesRemainder ? 0 : (readAmount(params, 'amount_to_capture', intent.currency) ?? held);
  const metadata = readMetadata(params, intent.metadata);
  const expand = readExpand(params, 'latest_charge');
  if (params.final_capture === false || params.final_capture === 'false') {
    rejectParam('final_capture', undefined, 'In the sandbox, only the fault keep_remainder leaves a remainder.');
  }
  if (intent.status !== 'requires_capture') return unexpectedState(state, intent, 'captured');
  if (amount > held) return refusal('amount_too_large', `Only ${held} is held.`);
  // The hold stays, so that a caller who forgets to void it shows in the books.
  if (twist === 'refuse') return declined(state, intent, DECLINED);
  intent.metadata = metadata;
  if (twist === 'keep_remainder' && amount > 0 && amount < held) capturePart(state, intent, amount);
  else capture(state, intent, amount);
  return ok(showIntent(state, intent, expand));
}

export function cancelIntent(state: StripeState, { id, params, twist }: Call): WireReply {
  const intent = find(state.intents, id);
  const reason = readChoice(params, 'cancellation_reason', CANCELLATION_REASONS) ?? null;
  const expand = readExpand(params, 'latest_charge');
  if (isOver(intent) || intent.captured > 0 || twist === 'refuse') return unexpectedState(state, intent, 'canceled');
  cancel(state, intent, reason);
  return ok(showIntent(state, intent, expand));
}

export function retrieveIntent(state: StripeState, { id, params }: Call): WireReply {
  return ok(showIntent(state, find(state.intents, id), readExpand(params, 'latest_charge')));
}

function isOver({ status }: Intent): boolean {
  return status === 'succeeded' || status === 'canceled';
}

function declined(state: StripeState, intent: Intent, error: CardError): WireReply {
  return {
    status: 402,
    body: { error: { ...error, charge: intent.charge?.id, payment_intent: showIntent(state, intent) } },
  };
}

function unexpectedState(state: StripeState, intent: Intent, verb: string): WireReply {
  const message = `This PaymentIntent cannot be ${verb} now. Its status is ${intent.status}.`;
  return refusal('payment_intent_unexpected_state', message, { payment_intent: showIntent(state, intent) });
}

function readPaymentMethod(params: Params): string | undefined {
  const method = readText(params, 'payment_method');
  if (method === undefined || PAYMENT_METHODS.has(method)) return method;
  const known = [...PAYMENT_METHODS.keys()].join(', ');
  return rejectParam('payment_method', 'resource_missing', `No such PaymentMethod. The sandbox has ${known}.`);
}

function readReturnUrl(params: Params): string | null {
  const url = readText(params, 'return_url') ?? null;
  return url === null || URL.canParse(url) ? url : rejectParam('return_url', 'url_invalid', 'return_url is not a URL.');
}
