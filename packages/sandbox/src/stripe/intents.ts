// The endpoints under /v1/payment_intents. Each reads all its parameters before it changes anything.
import type { Twist } from '../model.ts';
import { ok, type Params, type WireReply } from '../wire.ts';
import { type Confirmation, readConfirmation, readMethod, readTerms } from './confirmation.ts';
import { currencyOf } from './currencies.ts';
import { refusal, rejectParam } from './errors.ts';
import { approve, cancel, capture, capturePart, challenge, declineOf, fail, increment } from './lifecycle.ts';
import { DECLINED, kindOf } from './methods.ts';
import { showIntent } from './objects.ts';
import { checkDescriptors, checkLinesTotal, checkShipping, readLinesTotal } from './order-params.ts';
import {
  find,
  readAmount,
  readChoice,
  readExpand,
  readFlag,
  readInteger,
  readMetadata,
  readObject,
  readText,
  required,
} from './params.ts';
import { add, allows, capturable, type Intent, nextId, type PaymentError, seconds, type StripeState } from './state.ts';

export interface Call {
  /** The id in the path, if it has one. */
  readonly id: string;
  readonly params: Params;
  readonly twist: Twist | undefined;
}

const ONLY_WHEN_CONFIRMING = ['return_url', 'confirmation_token', 'mandate_data'];
const CANCELLATION_REASONS = ['abandoned', 'duplicate', 'fraudulent', 'requested_by_customer'];
const MAX_CAPTURES = 50;
const MAX_INCREMENTS = 10;

const AUTHENTICATION_REQUIRED: PaymentError = {
  type: 'card_error',
  code: 'authentication_required',
  decline_code: 'authentication_required',
  message: 'The issuer wants the buyer to authenticate.',
};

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
  const terms = readTerms(state, params, currency);
  const description = readText(params, 'description', 1000) ?? null;
  const metadata = readMetadata(params);
  const expand = readExpand(params, 'latest_charge');
  const linesTotal = readLinesTotal(params);
  checkLinesTotal(linesTotal, amount);
  checkDescriptors(params, terms.types.includes('card'));
  checkShipping(params);
  readObject(params, 'payment_details', ['order_reference', 'customer_reference']);
  const method = readMethod(state, params, terms);
  const confirmation = isConfirming(params) ? readConfirmation(state, params, terms) : undefined;
  if (!confirmation) {
    const early = ONLY_WHEN_CONFIRMING.find((name) => params[name] !== undefined);
    if (early) rejectParam(early, undefined, `${early} needs confirm=true.`);
    if (twist === 'refuse') return refusal('testmode_charges_only', 'This account cannot take payments.');
  }

  const { shipping, statement_descriptor, statement_descriptor_suffix } = params;
  const intent: Intent = {
    id: nextId(state, 'pi'),
    serial: state.serial,
    created: seconds(state.now),
    amount,
    currency,
    terms,
    description,
    shown: { shipping, statement_descriptor, statement_descriptor_suffix },
    linesTotal,
    refunds: [],
    disputes: [],
    metadata,
    status: method ? 'requires_confirmation' : 'requires_payment_method',
    method,
    returnUrl: null,
    usesSdk: false,
    confirmationKey: undefined,
    lastError: null,
    charge: undefined,
    canceledAt: null,
    cancellationReason: null,
    captured: 0,
    captures: 0,
    increments: 0,
    refunded: 0,
    forgotten: false,
  };
  add(state.intents, intent);
  return confirmation ? attempt(state, intent, confirmation, twist, expand) : ok(showIntent(state, intent, expand));
}

export function confirmIntent(state: StripeState, { id, params, twist }: Call): WireReply {
  const intent = find(state.intents, id);
  const expand = readExpand(params, 'latest_charge');
  if (!intent.status.startsWith('requires_') || intent.status === 'requires_capture') {
    return unexpectedState(state, intent, 'confirmed');
  }
  const confirmation = readConfirmation(state, params, intent.terms, intent.method);
  if (params.shipping) intent.shown = { ...intent.shown, shipping: params.shipping };
  return attempt(state, intent, confirmation, twist, expand);
}

function attempt(
  state: StripeState,
  intent: Intent,
  { method, token, returnUrl, usesSdk, offSession }: Confirmation,
  twist: Twist | undefined,
  expand: boolean,
): WireReply {
  intent.method = method;
  intent.returnUrl = returnUrl;
  intent.usesSdk = usesSdk;
  intent.confirmationKey = state.key;
  intent.lastError = null;
  if (token) token.intent = intent.id;
  method.isSpent = method.customer === null;
  const { type, answer: usual } = method.instrument;
  const answer =
    twist === 'refuse' ? declineOf(type) : offSession && usual === 'challenge' ? AUTHENTICATION_REQUIRED : usual;
  if (typeof answer === 'object') {
    fail(state, intent, answer);
    return declined(state, intent, answer);
  }
  if (answer === 'challenge' || kindOf(type).redirects) challenge(state, intent);
  else approve(state, intent);
  return ok(showIntent(state, intent, expand));
}

export function captureIntent(state: StripeState, { id, params, twist }: Call): WireReply {
  const intent = find(state.intents, id);
  const held = capturable(intent);
  const freesRemainder = intent.captured > 0 && readInteger(params, 'amount_to_capture') === 0;
  const amount = freesRemainder ? 0 : (readAmount(params, 'amount_to_capture', intent.currency) ?? held);
  const metadata = readMetadata(params, intent.metadata);
  const expand = readExpand(params, 'latest_charge');
  const keepsHold = readFlag(params, 'final_capture') === false;
  if (keepsHold && (!allows(intent, 'multicapture') || intent.captures >= MAX_CAPTURES)) {
    rejectParam('final_capture', undefined, 'This PaymentIntent allows no further capture after this one.');
  }
  if (intent.status !== 'requires_capture') return unexpectedState(state, intent, 'captured');
  if (amount > held) return refusal('amount_too_large', `Only ${held} is held.`);
  const linesTotal = readLinesTotal(params, intent.linesTotal);
  if (intent.captured === 0) checkLinesTotal(linesTotal, amount);
  // The hold stays, so that a caller who forgets to void it shows in the books.
  if (twist === 'refuse') return declined(state, intent, DECLINED);
  intent.metadata = metadata;
  if ((keepsHold || twist === 'keep_remainder') && amount > 0 && amount < held) capturePart(state, intent, amount);
  else capture(state, intent, amount);
  return ok(showIntent(state, intent, expand));
}

export function incrementIntent(state: StripeState, { id, params, twist }: Call): WireReply {
  const intent = find(state.intents, id);
  const total = required(readAmount(params, 'amount', intent.currency), 'amount');
  const expand = readExpand(params, 'latest_charge');
  const linesTotal = readLinesTotal(params, intent.linesTotal);
  const isOpen = intent.status === 'requires_capture' && intent.captured === 0 && intent.increments < MAX_INCREMENTS;
  if (!isOpen || !allows(intent, 'incremental_authorization')) return unexpectedState(state, intent, 'incremented');
  if (total <= intent.amount) rejectParam('amount', undefined, `The amount must be more than ${intent.amount}.`);
  checkLinesTotal(linesTotal, total);
  intent.increments++;
  if (twist === 'refuse') return declined(state, intent, DECLINED);
  intent.linesTotal = linesTotal;
  increment(state, intent, total);
  return ok(showIntent(state, intent, expand));
}

export function cancelIntent(state: StripeState, { id, params, twist }: Call): WireReply {
  const intent = find(state.intents, id);
  const reason = readChoice(params, 'cancellation_reason', CANCELLATION_REASONS) ?? null;
  const expand = readExpand(params, 'latest_charge');
  // A direct debit that is `processing` has gone to the bank.
  const isOpen = intent.status.startsWith('requires_') && intent.captured === 0;
  if (!isOpen || twist === 'refuse') return unexpectedState(state, intent, 'canceled');
  cancel(state, intent, reason);
  return ok(showIntent(state, intent, expand));
}

export function retrieveIntent(state: StripeState, { id, params }: Call): WireReply {
  return ok(showIntent(state, find(state.intents, id), readExpand(params, 'latest_charge')));
}

function declined(state: StripeState, intent: Intent, error: PaymentError): WireReply {
  return {
    status: 402,
    body: { error: { ...error, charge: intent.charge?.id, payment_intent: showIntent(state, intent) } },
  };
}

function unexpectedState(state: StripeState, intent: Intent, verb: string): WireReply {
  const message = `This PaymentIntent cannot be ${verb} now. Its status is ${intent.status}.`;
  return refusal('payment_intent_unexpected_state', message, { payment_intent: showIntent(state, intent) });
}
