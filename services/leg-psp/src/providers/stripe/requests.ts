/**
 * What is sent to Stripe. Undefined where the amount has no exact equivalent there. Stripe compares the bodies under a
 * key, and a resend may follow an upgrade, so a new field may be sent only for a tender that older versions never took.
 */
import type { Line } from '@legato/contracts/order';
import type { Request } from '@legato/operations/provider';
import type Stripe from 'stripe';
import type { PspTender } from '../psp.ts';
import { toStripe } from './amounts.ts';
import { CONFIRMATION_TOKEN_ID, methodOf, tokenOf } from './methods.ts';
import { amountDetails, cut, descriptor, shipping } from './order.ts';

const MAX_DESCRIPTION = 1000;
const MAX_METADATA_VALUE = 500;

/** The charge says when the hold ends, and whether there is a dispute. */
export const WITH_CHARGE = { expand: ['latest_charge'] };

/** Stripe's way to free what a partial capture left held: https://docs.stripe.com/payments/multicapture */
export const FREE_REMAINDER: Stripe.PaymentIntentCaptureParams = { amount_to_capture: 0, final_capture: true };

const NO_LINES = { amount_details: { line_items: '', discount_amount: '' } } as const;

/** What Stripe has turned on for the account. */
export interface Features {
  readonly multipleCaptures?: boolean;
  readonly increments?: boolean;
}

export function createParams(
  { payment }: Request<PspTender>,
  features: Features = {},
): Stripe.PaymentIntentCreateParams | undefined {
  const amount = toStripe(payment.amount);
  if (amount === undefined) return undefined;
  const { tender, orderReference } = payment;
  const { order, methodType = 'card' } = tender;
  const lines = linesOf(tender);
  const capturesLater = payment.capturesLater && !methodOf(methodType).takesAtOnce;
  return {
    amount,
    currency: payment.amount.currency.toLowerCase(),
    ...methodParams(tender, methodType, capturesLater && methodType === 'card' ? wishesFor(features) : undefined),
    customer: tender.customer,
    description: cut(order?.description, MAX_DESCRIPTION),
    ...descriptor(order?.statementDescriptor, methodType === 'card' || hasConfirmationToken(tender)),
    ...(lines && {
      amount_details: amountDetails(lines, payment.amount),
      payment_details: { order_reference: orderReference },
    }),
    metadata: {
      legato_leg_id: payment.legId,
      legato_session_id: payment.sessionId,
      legato_order_reference: orderReference,
      // These three let an event be read without its leg.
      ...(tender.methodType && { legato_method: tender.methodType }),
      ...(tender.savePaymentMethod && { legato_saves_method: 'true' }),
      ...(capturesLater && { legato_captures_later: 'true' }),
      ...(order?.buyer?.id && { legato_buyer_id: cut(order.buyer.id, MAX_METADATA_VALUE) }),
      ...(order?.buyer?.email && { legato_buyer_email: cut(order.buyer.email, MAX_METADATA_VALUE) }),
    },
  };
}

function wishesFor({ multipleCaptures, increments }: Features): object | undefined {
  if (!multipleCaptures && !increments) return undefined;
  return {
    ...(multipleCaptures && { request_multicapture: 'if_available' }),
    ...(increments && { request_incremental_authorization: 'if_available' }),
  };
}

/**
 * Stripe refuses a ConfirmationToken unless the intent's top-level settings are those of the Payment Element that made
 * it. So those keep their defaults, and the hold and the saving are asked of the one method. The refusal is known
 * from other integrators' reports.
 */
function methodParams(
  tender: PspTender,
  type: string,
  wishes: object | undefined,
): Partial<Stripe.PaymentIntentCreateParams> {
  const hold = methodOf(type).takesAtOnce ? undefined : ({ capture_method: 'manual' } as const);
  const saving = tender.savePaymentMethod ? ({ setup_future_usage: 'off_session' } as const) : undefined;
  if (!hasConfirmationToken(tender))
    return {
      ...hold,
      ...saving,
      allowed_payment_method_types: [type],
      ...(wishes && { payment_method_options: { card: wishes } }),
    };
  return {
    automatic_payment_methods: { enabled: true, allow_redirects: tender.returnUrl ? 'always' : 'never' },
    payment_method_options: hold && { [type]: { ...hold, ...saving, ...wishes } },
  };
}

function hasConfirmationToken(tender: PspTender): boolean {
  return CONFIRMATION_TOKEN_ID.test(tokenOf(tender) ?? '');
}

function linesOf({ methodType, order }: PspTender): readonly Line[] | undefined {
  return methodOf(methodType).lines && order?.lines?.length ? order.lines : undefined;
}

export function confirmParams({ payment: { tender } }: Request<PspTender>): Stripe.PaymentIntentConfirmParams {
  const { nativeActions = false } = tender;
  return {
    // A ConfirmationToken brings `use_stripe_sdk: true` with it, and the request overrides what it brings.
    ...(hasConfirmationToken(tender)
      ? { confirmation_token: tokenOf(tender), use_stripe_sdk: nativeActions }
      : { payment_method: tokenOf(tender), use_stripe_sdk: nativeActions || undefined }),
    return_url: tender.returnUrl || undefined,
    ...(tender.offSession && { off_session: true }),
    shipping: shipping(tender.order?.buyer),
    ...WITH_CHARGE,
  };
}

export function captureParams(request: Request<PspTender>): Stripe.PaymentIntentCaptureParams | undefined {
  const amount = toStripe(request.amount);
  if (amount === undefined) return undefined;
  const { payment } = request;
  // The lines add up to the hold, and Legato does not know which of them a smaller capture is for.
  const unsetsLines = request.amount.minorUnits < payment.amount.minorUnits && linesOf(payment.tender);
  return {
    amount_to_capture: amount,
    ...(unsetsLines && NO_LINES),
    ...(request.keepsHold && { final_capture: false }),
  };
}

export function incrementParams(
  request: Request<PspTender>,
): Stripe.PaymentIntentIncrementAuthorizationParams | undefined {
  const amount = toStripe(request.amount);
  return amount === undefined
    ? undefined
    : { amount, ...(linesOf(request.payment.tender) && NO_LINES), ...WITH_CHARGE };
}

export function refundParams(request: Request<PspTender>, intentId: string): Stripe.RefundCreateParams | undefined {
  const amount = toStripe(request.amount);
  if (amount === undefined) return undefined;
  return {
    payment_intent: intentId,
    amount,
    metadata: { legato_leg_id: request.payment.legId, legato_operation_id: request.operationId },
  };
}
