/** Legato's verbs, in Adyen's calls. Adyen cannot be asked about a payment, so there is no look-up and no listing. */
import { createHash } from 'node:crypto';
import { limits } from '@legato/adyen/amounts';
import type { AdyenApi, NewPayment } from '@legato/adyen/api';
import { ourReference } from '@legato/adyen/references';
import { readModification, readPayment } from '@legato/adyen/replies';
import { type Merchant, modify, pay, refund, SHARED_ABILITIES } from '@legato/adyen/verbs';
import { DAY, HOUR, MINUTE } from '@legato/machine';
import type { Abilities, Serials } from '@legato/operations/provider';
import type { Psp } from '../psp.ts';

const ABILITIES: Abilities = {
  ...SHARED_ABILITIES,
  // Adyen keeps a hold for 28 days, but does not say when the card's scheme drops it.
  holdMs: 4 * DAY,
  partialCapture: true,
};

/** For a buyer who finishes at the last moment, and for clocks that differ. */
const REDIRECT_MARGIN_MS = 5 * MINUTE;

export interface AdyenOptions extends Merchant {
  /** How long Adyen is told to keep a redirect open. */
  readonly redirectMs: number;
  readonly serials: Serials;
}

export function createAdyen(api: AdyenApi, { merchantAccount, returnUrl, redirectMs, serials }: AdyenOptions): Psp {
  // A cancel finds only what has been authorized, so finding nothing is no proof while the buyer can still finish.
  const landingMs = Math.max(ABILITIES.landingMs, redirectMs + REDIRECT_MARGIN_MS);
  return {
    abilities: { ...ABILITIES, landingMs },
    limits,
    async authorize(request) {
      // The same for every resend, and unlike the leg's start not spent while the account was paused.
      const { at: firstSentAt } = await serials(request.operationId);
      return pay(api, request, {
        merchantAccount,
        reference: ourReference('card', 'AUTHORIZE', request),
        returnUrl: request.payment.tender.returnUrl || returnUrl,
        sessionValidity: new Date(firstSentAt + redirectMs).toISOString(),
        additionalData: { manualCapture: 'true' },
        shopperInteraction: 'ContAuth',
        recurringProcessingModel: 'CardOnFile',
        ...storedCard(request.payment.tender.paymentMethod),
      });
    },
    async resume(request, { redirectResult }) {
      if (!redirectResult) {
        return { result: 'not_executed', reason: 'provider_refused', code: 'no_redirect_result', retry: false };
      }
      // The key follows the details, so that wrong ones do not use it up.
      const digest = createHash('sha256').update(redirectResult).digest('hex').slice(0, 16);
      const answer = await api.submitDetails({ details: { redirectResult } }, `${request.operationId}-${digest}`);
      // The buyer supplies the details, and could bring those of another payment.
      return readPayment(answer, ourReference('card', 'AUTHORIZE', request));
    },
    capture(request) {
      const reference = ourReference('card', 'CAPTURE', request);
      return modify(request, (payment, amount) =>
        api.capture(payment, { merchantAccount, amount, reference }, request.operationId),
      );
    },
    release(request) {
      const reference = ourReference('card', 'RELEASE', request);
      return modify(request, (payment) => api.cancel(payment, { merchantAccount, reference }, request.operationId));
    },
    refund: (request) => refund(api, merchantAccount, 'card', request),
    reverse: {
      // Adyen allows 24 hours; the rest is for a request that lands late.
      windowMs: 23 * HOUR,
      kinds: ['AUTHORIZE'],
      async call(request) {
        const paymentReference = ourReference('card', 'AUTHORIZE', request);
        const reference = ourReference('card', 'REVERSAL', request);
        return readModification(await api.cancelByReference({ merchantAccount, paymentReference, reference }));
      },
    },
  };
}

/** The token is `SHOPPER_REFERENCE:STORED_PAYMENT_METHOD_ID`, as Adyen finds a stored card by both. */
function storedCard(token: string): Pick<NewPayment, 'paymentMethod' | 'shopperReference'> {
  const colon = token.lastIndexOf(':');
  return {
    paymentMethod: { type: 'scheme', storedPaymentMethodId: token.slice(colon + 1) },
    ...(colon > 0 && { shopperReference: token.slice(0, colon) }),
  };
}
