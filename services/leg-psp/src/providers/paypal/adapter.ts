/** Legato's verbs, in PayPal's calls. Each reads the order first, as only it says what has been done already. */
import { DAY, HOUR } from '@legato/machine';
import { invalid, unavailable } from '@legato/operations/outcomes';
import type { Abilities, Outcome, Request, Verdict } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { z } from 'zod';
import type { Psp, PspTender } from '../psp.ts';
import { limits, toPayPal } from './amounts.ts';
import type { PayPalApi } from './api.ts';
import { list } from './listing.ts';
import { fetchOrder, lookUp } from './look-up.ts';
import * as objects from './objects.ts';
import { canApprove, needsApproval, VAULT_ID, vet } from './offer.ts';
import { CANCELED, orderBody } from './order.ts';
import { readReply, refusal, type Reply } from './replies.ts';
import {
  authorizeVerdict,
  CAPTURED_ELSEWHERE,
  capturedOf,
  captureOf,
  captureVerdict,
  HOLD_EXPIRED,
  isHolding,
  isInParts,
  liveCaptures,
  openRenewal,
  refundVerdict,
  renewVerdict,
  stillHeldOn,
  verdictOn,
} from './reports.ts';
import { authorizeBody, captureBody, refundBody } from './requests.ts';

const ABILITIES: Abilities = {
  // The Orders API keeps keys for 6 hours, and the Payments API for 45 days.
  keyRetentionMs: 6 * HOUR,
  // A cautious guess, as are `refundMayFailMs` and `maxCaptures`: PayPal states none of them.
  landingMs: HOUR,
  // Where PayPal gives no `expiration_time`, a hold is trusted only while its money is guaranteed.
  holdMs: 3 * DAY - HOUR,
  refundMayFailMs: 30 * DAY,
  partialCapture: true,
  maxCaptures: 10,
  refundsPerCapture: true,
};

const HONOUR_PERIOD_MS = 3 * DAY;

const INEXACT = invalid('amount_not_supported', 'inexact_amount');
const SUCCEEDED: Verdict = { result: 'succeeded' };

export interface Pace {
  readonly now: () => number;
  readonly timeoutMs: number;
}

/** The outcome that an order's state gives away, or else the call that is needed. */
type Step = Outcome | (() => Promise<Reply<Outcome>>);
type Plan = (api: PayPalApi, order: objects.Order, request: Request<PspTender>) => Step;

export function createPayPal(
  api: PayPalApi,
  pace: Pace,
): Required<Omit<Psp, 'debit' | 'increment' | 'webhooks' | 'secretMethod'>> {
  const run = (plan: Plan, request: Request<PspTender>): Promise<Outcome> => carryOut(api, pace, plan, request);
  return {
    abilities: ABILITIES,
    limits,
    plainToken: VAULT_ID,
    plainTokenIsSaved: 'always',
    vet: async (offer) => vet(offer),
    prepare: (request) => prepare(api, request),
    authorize: (request) => run(authorize, request),
    resume: (request, details) => run(details[CANCELED] ? giveUp : authorize, request),
    renew: { call: (request) => run(renew, request), afterMs: HONOUR_PERIOD_MS },
    capture: (request) => run(capture, request),
    release: (request) => run(release, request),
    refund: (request) => run(refund, request),
    // No authorization can have been sent without the order's id.
    reverse: {
      call: async (request) => (request.payment.reference === undefined ? SUCCEEDED : run(reverse, request)),
      // The life of an authorization.
      windowMs: 29 * DAY,
      kinds: ['AUTHORIZE'],
    },
    lookUp: { call: (payment) => lookUp(api, payment, pace.now()) },
    list: (window, cursor) => list(api, window, cursor, pace.now()),
  };
}

/** PayPal cannot search orders, so the order's id is learnt while no money is at stake. */
async function prepare(api: PayPalApi, request: Request<PspTender>): Promise<Outcome> {
  const { tender } = request.payment;
  if (needsApproval(tender) && !canApprove(tender)) return invalid('action_unavailable', 'return_url_required');
  const body = orderBody(request.payment);
  if (!body) return INEXACT;
  const reply = readReply(await api.createOrder(body, request.operationId), z.object({ id: objects.id }));
  if (reply.result === 'read') return { result: 'succeeded', reference: reply.value.id };
  return reply.result === 'rejected' ? refusal(reply) : reply;
}

async function carryOut(api: PayPalApi, pace: Pace, plan: Plan, request: Request<PspTender>): Promise<Outcome> {
  const { payment } = request;
  if (payment.reference === undefined) return invalid('provider_refused', 'no_order');
  const startedAt = pace.now();
  const before = await fetchOrder(api, payment.reference, payment, startedAt);
  if (before.result !== 'read') return unavailable(before.code);
  const step = plan(api, before.value, request);
  if (typeof step !== 'function') return step;
  // By now the engine has stopped waiting, and may have decided otherwise.
  if (pace.now() - startedAt >= pace.timeoutMs) return unavailable('timeout');

  const reply = await step();
  if (reply.result === 'read') return reply.value;
  if (reply.result !== 'rejected') return reply;
  // What was in the way may be an earlier send of this very request.
  const after = await fetchOrder(api, payment.reference, payment, startedAt);
  if (after.result !== 'read') return { result: 'unknown', code: reply.code };
  const next = plan(api, after.value, request);
  return typeof next === 'function' ? refusal(reply) : next;
}

function call<Value>(send: () => Promise<Answer>, schema: z.ZodType<Value>, judge: (value: Value) => Outcome): Step {
  return async () => readReply(await send(), schema.transform(judge));
}

/** Nothing is sent for such an order, so nothing can land on it. */
function awaitsBuyer({ status }: objects.Order, { payment }: Request<PspTender>): boolean {
  return needsApproval(payment.tender) && (status === 'PAYER_ACTION_REQUIRED' || status === 'CREATED');
}

/** PayPal's page has nowhere to send the buyer without a return URL. Its buttons need only the order's id. */
function approvalOf({ id, actionUrl }: objects.Order, { returnUrl, nativeActions }: PspTender): Verdict {
  return {
    result: 'pending',
    reference: id,
    actionUrl: returnUrl ? actionUrl : undefined,
    clientAction: nativeActions ? JSON.stringify({ orderId: id }) : undefined,
  };
}

function authorize(api: PayPalApi, order: objects.Order, request: Request<PspTender>): Step {
  if (awaitsBuyer(order, request)) return approvalOf(order, request.payment.tender);
  return (
    authorizeVerdict(order) ??
    call(
      () => api.authorizeOrder(order.id, authorizeBody(request.payment.tender), request.operationId),
      objects.order,
      (after) => authorizeVerdict(after) ?? { result: 'unknown', code: after.status },
    )
  );
}

/** PayPal keeps no trace of a buyer who cancels. The browser's word will do, as only Legato authorizes the order. */
function giveUp(api: PayPalApi, order: objects.Order, request: Request<PspTender>): Step {
  return awaitsBuyer(order, request)
    ? { result: 'refused', reason: 'authentication_failed', code: 'buyer_canceled' }
    : authorize(api, order, request);
}

/** It is always the first authorization that is reauthorized. */
function renew(api: PayPalApi, order: objects.Order, { operationId, payment }: Request<PspTender>): Step {
  const made = openRenewal(order, payment.operations);
  if (made) return renewVerdict(made);
  const [first] = order.authorizations;
  if (!first || stillHeldOn(order) === 0) return HOLD_EXPIRED;
  return call(
    () => api.reauthorize(first.id, { amount: toPayPal(first.amount) }, operationId),
    objects.authorization,
    renewVerdict,
  );
}

function wholeVerdict(order: objects.Order): Verdict | undefined {
  // A capture that failed was an earlier operation's, or else this key brings it back.
  return captureOf(order) || stillHeldOn(order) === 0 ? captureVerdict(order) : undefined;
}

/** Nothing more is taken on top of a capture that the leg has not heard of. */
function partVerdict(order: objects.Order, { operationId, payment }: Request<PspTender>): Verdict | undefined {
  const ours = order.captures.find(({ invoice_id }) => invoice_id === objects.partIdOf(operationId));
  if (ours) return verdictOn(ours, stillHeldOn(order));
  const isKnown = ({ id, invoice_id }: objects.Capture): boolean =>
    objects.operationIdOf(invoice_id) !== undefined || payment.operations.some(({ reference }) => reference === id);
  if (!liveCaptures(order).every(isKnown)) return CAPTURED_ELSEWHERE;
  return stillHeldOn(order) === 0 ? HOLD_EXPIRED : undefined;
}

function capture(api: PayPalApi, order: objects.Order, request: Request<PspTender>): Step {
  const { authorization } = order;
  const body = captureBody(request);
  if (!body) return INEXACT;
  const known = isInParts(request.payment.operations) ? partVerdict(order, request) : wholeVerdict(order);
  if (known || !authorization) return known ?? invalid('provider_refused', 'no_authorization');
  return call(
    () => api.capture(authorization.id, body, request.operationId),
    objects.capture,
    // The reply does not say whether the rest was freed, so it counts as held until a release has looked.
    (made) => verdictOn(made, Math.max(0, stillHeldOn(order) - made.amount.minorUnits)),
  );
}

/** Less than the whole hold is the remainder of a capture. */
function release(api: PayPalApi, order: objects.Order, { operationId, amount, payment }: Request<PspTender>): Step {
  const captured = capturedOf(order);
  const wanted = amount.minorUnits < payment.amount.minorUnits && captured < payment.amount.minorUnits;
  return captured > 0 && !wanted ? CAPTURED_ELSEWHERE : free(api, order, operationId);
}

/** An order cannot be cancelled, so one with no authorization is safe only once none can arrive. */
function reverse(api: PayPalApi, order: objects.Order, request: Request<PspTender>): Step {
  if (captureOf(order)) return CAPTURED_ELSEWHERE;
  const open = !order.authorization && order.status !== 'VOIDED' && !awaitsBuyer(order, request);
  // The request's key belongs to the authorization, and voiding twice is harmless.
  return open && request.mayStillLand ? { result: 'unknown', code: 'may_still_land' } : free(api, order, undefined);
}

/** A reauthorization cannot be voided. It ends with the first authorization. */
function free(
  api: PayPalApi,
  { authorization, authorizations: [first] }: objects.Order,
  key: string | undefined,
): Step {
  if (!first || !authorization || !isHolding(authorization)) return SUCCEEDED;
  return call(
    () => api.void(first.id, key),
    z.unknown(),
    () => SUCCEEDED,
  );
}

/** The order may have captures that the leg has not booked yet. */
function captureToRefund(
  order: objects.Order,
  { capture: part, payment }: Request<PspTender>,
): objects.Capture | undefined {
  const live = liveCaptures(order);
  if (part) return live.find(({ id, invoice_id }) => id === part.reference || invoice_id === objects.partIdOf(part.id));
  return live.find(({ id }) => payment.operations.some(({ reference }) => reference === id)) ?? live[0];
}

function refund(api: PayPalApi, order: objects.Order, request: Request<PspTender>): Step {
  const ours = order.refunds.find(({ invoice_id }) => invoice_id === request.operationId);
  if (ours) return refundVerdict(ours);
  const body = refundBody(request);
  if (!body) return INEXACT;
  const captured = captureToRefund(order, request);
  if (!captured) return invalid('exceeds_refundable', 'no_capture');
  return async () => {
    const reply = readReply(await api.refund(captured.id, body, request.operationId), objects.refund);
    if (reply.result === 'read') return { result: 'read', value: refundVerdict(reply.value) };
    // The invoice id is this operation's, so the refund exists, even if the order does not show it yet.
    return reply.code === 'DUPLICATE_INVOICE_ID' ? { result: 'unknown', code: reply.code } : reply;
  };
}
