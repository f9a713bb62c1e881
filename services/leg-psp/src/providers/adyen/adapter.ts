/** Legato's verbs, in Adyen's calls. Adyen cannot be asked about a payment, so there is no look-up and no listing. */
import { createHash } from 'node:crypto';
import { limits, type WireAmount } from '@legato/adyen/amounts';
import type { AdyenApi, NewPayment } from '@legato/adyen/api';
import { ourReference } from '@legato/adyen/references';
import { type Checkout, readDetails, readModification } from '@legato/adyen/replies';
import { giveBack, isWhole, type Merchant, modify, pay, SHARED_ABILITIES } from '@legato/adyen/verbs';
import { DAY, HOUR, MINUTE } from '@legato/machine';
import { invalid } from '@legato/operations/outcomes';
import type { Abilities, NotExecuted, Outcome, Request, Serials } from '@legato/operations/provider';
import type { Psp, PspTender } from '../psp.ts';
import { checkoutFields, PLAIN_TOKEN, vet } from './checkout.ts';
import { methodOf } from './methods.ts';
import { plainLine } from './order.ts';

const ABILITIES: Abilities = {
  ...SHARED_ABILITIES,
  // Adyen keeps a hold for 28 days, but does not say when the card's scheme drops it.
  holdMs: 4 * DAY,
  partialCapture: true,
};

/** Adyen states no limit. */
const MAX_CAPTURES = 50;

/** For a buyer who finishes at the last moment, and for clocks that differ. */
const REDIRECT_MARGIN_MS = 5 * MINUTE;

/** Of all that a redirect or Drop-in brings back, Adyen takes these. */
const DETAILS = new Set([
  'redirectResult',
  'MD',
  'PaRes',
  'threeDSResult',
  'threeds2.fingerprint',
  'threeds2.challengeResult',
  'payload',
  'authorization_token',
]);

const unusable = (code: string): NotExecuted => invalid('invalid_payment_method', code);

export interface AdyenOptions extends Merchant {
  /** How long Adyen is told to keep a redirect open. */
  readonly redirectMs: number;
  readonly serials: Serials;
  /** Adyen has turned multiple partial captures on for the merchant account. */
  readonly multipleCaptures?: boolean;
  /** The merchant account may adjust authorizations. */
  readonly increments?: boolean;
}

export function createAdyen(api: AdyenApi, options: AdyenOptions): Psp {
  const { merchantAccount, returnUrl, redirectMs, serials, multipleCaptures, increments } = options;
  // A cancel finds only what has been authorized, so finding nothing is no proof while the buyer can still finish.
  const landingMs = Math.max(ABILITIES.landingMs, redirectMs + REDIRECT_MARGIN_MS);

  async function open(request: Request<PspTender>, capture: Partial<NewPayment>): Promise<Outcome> {
    const { tender } = request.payment;
    const fields = checkoutFields(request);
    if (!fields) return unusable('no_payment_data');
    // The same for every resend, and unlike the leg's start not spent while the account was paused.
    const { at: firstSentAt } = await serials(request.operationId);
    const description = tender.order?.description;
    const params = {
      ...fields,
      ...capture,
      merchantAccount,
      reference: paymentReference(request),
      returnUrl: tender.returnUrl || returnUrl,
      // Assumed to close the redirect. Adyen's help pages warn that an expired offer may still be authorized.
      sessionValidity: new Date(firstSentAt + redirectMs).toISOString(),
      metadata: description ? { legato_description: description } : undefined,
    };
    return pay(api, request, params, checkoutOf(tender));
  }

  async function authorize(request: Request<PspTender>): Promise<Outcome> {
    const { capturesLater, tender } = request.payment;
    // Only a pre-authorization can be adjusted.
    const adjustable = capturesLater && increments ? { authorisationType: 'PreAuth' } : undefined;
    const outcome = await open(request, { additionalData: { manualCapture: 'true', ...adjustable } });
    const isFixed = adjustable && outcome.result === 'succeeded' && methodOf(tender).needsLines;
    return isFixed ? { ...outcome, lacks: ['increment'] } : outcome;
  }

  async function increment(request: Request<PspTender>): Promise<Outcome> {
    // Legato does not know which lines the higher amount is for.
    if (methodOf(request.payment.tender).needsLines) return unusable('needs_lines');
    const reference = ourReference('card', 'INCREMENT', request);
    return modify(request, (payment, amount) =>
      api.updateAmount(payment, { merchantAccount, reference, amount }, request.operationId),
    );
  }

  return {
    abilities: {
      ...ABILITIES,
      landingMs,
      ...(multipleCaptures && { maxCaptures: MAX_CAPTURES, captureKeepsRest: true }),
    },
    limits,
    plainToken: PLAIN_TOKEN,
    plainTokenIsSaved: 'always',
    vet: async (offer, currency) => vet(offer, currency),
    authorize,
    ...(increments && { increment }),
    debit: (request) => open(request, { captureDelayHours: 0 }),
    // Adyen may also authorize a redirected payment without this call, and then the webhook tells.
    async resume(request, given) {
      const details = Object.entries(given).filter(([name, value]) => DETAILS.has(name) && value);
      if (details.length === 0) return unusable('no_details');
      const params = { details: Object.fromEntries(details), paymentData: given.paymentData || undefined };
      // The key follows the details, so that neither wrong ones nor an earlier step use it up.
      const values = [...details.map(([, value]) => value).toSorted(), params.paymentData].join('');
      const digest = createHash('sha256').update(values).digest('hex').slice(0, 16);
      const answer = await api.submitDetails(params, `${request.operationId}-${digest}`);
      return readDetails(answer, paymentReference(request), checkoutOf(request.payment.tender));
    },
    capture(request) {
      const isPart = request.payment.operations.some(({ keepsHold }) => keepsHold);
      const reference = ourReference('card', isPart ? 'PART' : 'CAPTURE', request);
      return modify(request, (payment, amount) =>
        api.capture(payment, { merchantAccount, reference, ...part(request, amount) }, request.operationId),
      );
    },
    release(request) {
      const reference = ourReference(
        'card',
        multipleCaptures && followsCapture(request) ? 'REMAINDER' : 'RELEASE',
        request,
      );
      return modify(request, (payment) => api.cancel(payment, { merchantAccount, reference }, request.operationId));
    },
    refund(request) {
      if (methodOf(request.payment.tender).capturedLater) return giveBack(api, merchantAccount, 'card', request);
      const reference = ourReference('card', 'REFUND', request);
      return modify(request, (payment, amount) =>
        api.refund(payment, { merchantAccount, reference, ...part(request, amount) }, request.operationId),
      );
    },
    reverse: {
      // Adyen allows 24 hours; the rest is for a request that lands late.
      windowMs: 23 * HOUR,
      // A debit that has been paid cannot be cancelled, but the answer tells whether it was.
      kinds: ['AUTHORIZE', 'DEBIT'],
      async call(request) {
        // Only a direct debit has an id while it is pending. It may succeed for days, whatever a cancel finds today.
        if (request.payment.reference)
          return { result: 'refused', reason: 'provider_refused', code: 'being_collected' };
        const params = { merchantAccount, paymentReference: paymentReference(request) };
        const reference = ourReference('card', 'REVERSAL', request);
        return readModification(await api.cancelByReference({ ...params, reference }));
      },
    },
  };
}

function paymentReference(request: Request<PspTender>): string {
  return ourReference('card', methodOf(request.payment.tender).takesAtOnce ? 'DEBIT' : 'AUTHORIZE', request);
}

/** A capture that is learnt of later must not change a request that has been sent. */
function followsCapture({ operationId, payment: { operations } }: Request<PspTender>): boolean {
  const earlier = operations.slice(
    0,
    operations.findIndex(({ id }) => id === operationId),
  );
  return earlier.some(({ kind, succeeded }) => kind === 'CAPTURE' && succeeded);
}

function checkoutOf(tender: PspTender): Checkout {
  const { nativeActions, savePaymentMethod, offSession } = tender;
  return { nativeActions, savePaymentMethod, offSession, mayTakeMs: methodOf(tender).mayTakeMs };
}

/** Klarna wants lines for a part of a payment. Legato is told only its amount, so that is the one line. */
function part(request: Request<PspTender>, amount: WireAmount): Pick<NewPayment, 'amount' | 'lineItems'> {
  const { tender, orderReference } = request.payment;
  if (!methodOf(tender).needsLines || isWhole(request)) return { amount };
  return { amount, lineItems: [plainLine(`Part of order ${orderReference}`, amount.value)] };
}
