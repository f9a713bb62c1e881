/** Legato's verbs, in Stripe's calls. */
import { invalid } from '@legato/operations/outcomes';
import type { Abilities, Outcome, Request, Verb, Verdict } from '@legato/operations/provider';
import type { Psp, PspTender } from '../psp.ts';
import { limits } from './amounts.ts';
import type { StripeApi } from './api.ts';
import { list } from './listing.ts';
import { fetchIntent, fetchRefunds, lookUp } from './look-up.ts';
import { METHOD_ID } from './methods.ts';
import * as objects from './objects.ts';
import { incrementVerdict, isInParts, partReports } from './parts.ts';
import { failureOf, readReply, type Reply } from './replies.ts';
import {
  cancelVerdict,
  captureVerdict,
  confirmVerdict,
  decline,
  isCaptured,
  refundVerdict,
  remainderVerdict,
} from './reports.ts';
import {
  captureParams,
  confirmParams,
  createParams,
  type Features,
  FREE_REMAINDER,
  incrementParams,
  refundParams,
} from './requests.ts';
import { vet } from './vetting.ts';

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;

const ABILITIES: Abilities = {
  // Stripe may forget a key after a day.
  keyRetentionMs: DAY_MS,
  // Legato's own margin: Stripe may finish a request after answering 500.
  landingMs: HOUR_MS,
  // Stripe's shortest online hold is 4 days and 18 hours.
  holdMs: 4 * DAY_MS + 12 * HOUR_MS,
  // A bank can return a refund this late.
  refundMayFailMs: 30 * DAY_MS,
  partialCapture: true,
};

const MAX_CAPTURES = 50;

const INEXACT = invalid('amount_not_supported', 'inexact_amount');
const NOT_PREPARED = invalid('provider_refused', 'no_payment_intent');

type IntentVerb = (api: StripeApi, intentId: string, request: Request<PspTender>) => Promise<Outcome>;
type Judge = (intent: objects.Intent) => Verdict | undefined;

export function createStripe(
  api: StripeApi,
  now: () => number = Date.now,
  features: Features = {},
): Required<Omit<Psp, 'increment' | 'renew' | 'webhooks' | 'secretMethod'>> & Pick<Psp, 'increment'> {
  function onIntent(verb: IntentVerb, withoutIntent: Outcome = NOT_PREPARED): Verb<PspTender> {
    return async (request) => {
      const intentId = request.payment.reference;
      return intentId === undefined ? withoutIntent : verb(api, intentId, request);
    };
  }

  return {
    abilities: { ...ABILITIES, ...(features.multipleCaptures && { maxCaptures: MAX_CAPTURES }) },
    limits,
    plainToken: METHOD_ID,
    plainTokenIsSaved: 'with_customer',
    vet: (offer, currency) => vet(api, offer, currency, now()),
    prepare: (request) => prepare(api, request, features),
    // The intent already says whether its confirmation holds the money or takes it.
    authorize: onIntent(confirm),
    debit: onIntent(confirm),
    resume: onIntent(resume),
    ...(features.increments && { increment: onIntent(increment) }),
    capture: onIntent(capture),
    release: onIntent(release),
    refund: onIntent(refund),
    // Only a confirmation holds money, and none can have been sent without the intent's id.
    // An intent can be cancelled until it is captured, and the longest holds last about 30 days.
    reverse: { call: onIntent(reverse, { result: 'succeeded' }), windowMs: 30 * DAY_MS, kinds: ['AUTHORIZE', 'DEBIT'] },
    lookUp: {
      call: async ({ reference, tender, operations }) =>
        reference === undefined ? { result: 'found', reports: [] } : lookUp(api, reference, tender, operations),
    },
    list: (window, cursor) => list(api, window, cursor),
  };
}

/** Stripe cannot look a request up by its key, so the intent's id is learnt while no money is at stake. */
async function prepare(api: StripeApi, request: Request<PspTender>, features: Features): Promise<Outcome> {
  const params = createParams(request, features);
  if (!params) return INEXACT;
  const reply = readReply(await api.createIntent(params, request.operationId), objects.intent);
  return reply.result === 'read' ? { result: 'succeeded', reference: reply.value.id } : failureOf(reply);
}

async function confirm(api: StripeApi, intentId: string, request: Request<PspTender>): Promise<Outcome> {
  const answer = await api.confirmIntent(intentId, confirmParams(request), request.operationId);
  const reply = readReply(answer, objects.intent);
  if (reply.result === 'rejected' && reply.cause === 'declined') return decline(reply.error, intentId);
  return conclude(api, intentId, reply, (intent) => confirmVerdict(intent, request.payment.tender));
}

function resume(api: StripeApi, intentId: string, { payment }: Request<PspTender>): Promise<Outcome> {
  return judgeAfresh(api, intentId, (intent) => confirmVerdict(intent, payment.tender));
}

async function capture(api: StripeApi, intentId: string, request: Request<PspTender>): Promise<Outcome> {
  const params = captureParams(request);
  if (!params) return INEXACT;
  const reply = readReply(await api.captureIntent(intentId, params, request.operationId), objects.intent);
  if (reply.result === 'rejected' && reply.cause === 'declined') return decline(reply.error, intentId);
  const { operations } = request.payment;
  const judgePart: Judge = (intent) =>
    partReports(intent, operations).find(({ operationId }) => operationId === request.operationId)?.verdict;
  return conclude(api, intentId, reply, isInParts(operations) ? judgePart : captureVerdict);
}

async function increment(api: StripeApi, intentId: string, request: Request<PspTender>): Promise<Outcome> {
  const params = incrementParams(request);
  if (!params) return INEXACT;
  const reply = readReply(await api.incrementIntent(intentId, params, request.operationId), objects.intent);
  if (reply.result === 'rejected' && reply.cause === 'declined') return decline(reply.error, intentId);
  const refusal =
    reply.result === 'rejected'
      ? ({ result: 'refused', reason: 'provider_refused', code: reply.code } as const)
      : undefined;
  return conclude(api, intentId, reply, (intent) => incrementVerdict(intent, request.amount.minorUnits) ?? refusal);
}

/** A whole hold is cancelled. Less than that is the remainder of a capture, if the intent bears it out. */
async function release(api: StripeApi, intentId: string, request: Request<PspTender>): Promise<Outcome> {
  const { operationId, amount, payment } = request;
  // What is left of a raised hold may be more than the first amount.
  const isWhole =
    amount.minorUnits >= payment.amount.minorUnits &&
    !payment.operations.some(({ kind, succeeded }) => kind === 'CAPTURE' && succeeded);
  if (isWhole) return cancel(api, intentId, operationId);
  const found = await fetchIntent(api, intentId);
  if (found.result !== 'read') return found;
  if (!isCaptured(found.value)) return cancel(api, intentId, operationId);
  const verdict = remainderVerdict(found.value);
  if (verdict) return verdict;
  const reply = readReply(await api.captureIntent(intentId, FREE_REMAINDER, operationId), objects.intent);
  return conclude(api, intentId, reply, remainderVerdict);
}

/** The request's key belongs to the confirmation. Cancelling twice is harmless, and with no key no 500 is replayed. */
function reverse(api: StripeApi, intentId: string): Promise<Outcome> {
  return cancel(api, intentId, undefined);
}

async function cancel(api: StripeApi, intentId: string, key: string | undefined): Promise<Outcome> {
  const reply = readReply(await api.cancelIntent(intentId, key), objects.intent);
  // The call has no parameters to be wrong, so whatever the code, it is the intent's state that was in the way.
  if (reply.result === 'rejected') return judgeAfresh(api, intentId, cancelVerdict);
  return conclude(api, intentId, reply, cancelVerdict);
}

async function refund(api: StripeApi, intentId: string, request: Request<PspTender>): Promise<Outcome> {
  const params = refundParams(request, intentId);
  if (!params) return INEXACT;
  const reply = readReply(await api.createRefund(params, request.operationId), objects.refund);
  if (reply.result === 'read') return refundVerdict(reply.value);
  if (reply.result !== 'rejected') return reply;
  const { cause, code, error } = reply;
  const tooMuch = code === 'charge_already_refunded' || code === 'amount_too_large' || error.param === 'amount';
  const reason = tooMuch ? 'exceeds_refundable' : 'provider_refused';
  if (cause === 'invalid') return invalid(reason, code);

  // "Already refunded" may be the work of an earlier send of this very refund.
  const refunds = await fetchRefunds(api, intentId);
  if (refunds.result !== 'read') return { result: 'unknown', code };
  const ours = refunds.value.find(({ operationId }) => operationId === request.operationId);
  return ours ? refundVerdict(ours) : { result: 'refused', reason, code };
}

/** The outcome of a call on an intent. Where the intent's state was in the way, that state is the answer. */
async function conclude(
  api: StripeApi,
  intentId: string,
  reply: Reply<objects.Intent>,
  judge: Judge,
): Promise<Outcome> {
  if (reply.result === 'read') return judge(reply.value) ?? { result: 'unknown', code: reply.value.status };
  if (reply.result === 'rejected' && reply.cause === 'state') return judgeAfresh(api, intentId, judge);
  return failureOf(reply);
}

/** A read that fails says nothing about the operation, whatever the reason. */
async function judgeAfresh(api: StripeApi, intentId: string, judge: Judge): Promise<Outcome> {
  const found = await fetchIntent(api, intentId);
  return found.result === 'read' ? conclude(api, intentId, found, judge) : { result: 'unknown', code: found.code };
}
