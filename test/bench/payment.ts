/** The one payment that every contender takes, and the provider calls that the rivals make through Legato's adapters. */
import type { IssuedCard } from '@legato/cli/sandbox-control';
import * as square from '@legato/gift-card/issuers/square/index';
import * as stripe from '@legato/leg-psp/providers/stripe/index';
import type { Outcome, Request } from '@legato/operations/provider';
import { SANDBOX_CREDENTIALS } from '@legato/sandbox/providers';
import { CARD_SHARE, GIFT_SHARE, PAYMENT_METHOD } from './terms.ts';

/** Each resolves with the provider's id, and rejects unless the call succeeded. `order` also makes its key. */
export interface Calls {
  readonly readCard: (card: IssuedCard) => Promise<string>;
  readonly debit: (order: string, card: IssuedCard, cardId: string) => Promise<string>;
  readonly credit: (order: string, card: IssuedCard, cardId: string, debit: string) => Promise<string>;
  readonly prepare: (order: string) => Promise<string>;
  readonly authorize: (order: string, intent: string) => Promise<string>;
  readonly capture: (order: string, intent: string) => Promise<string>;
}

export function providerCalls(sandbox: string): Calls {
  const { secretKey, webhookSecret } = SANDBOX_CREDENTIALS.stripe;
  const options = { timeoutMs: 30_000 };
  const psp = stripe.connect(
    {
      secretKey,
      webhookSecrets: [webhookSecret],
      baseUrl: `${sandbox}/stripe`,
      multipleCaptures: false,
      increments: false,
    },
    options,
  );
  const issuer = square.connect({ ...SANDBOX_CREDENTIALS.square, baseUrl: `${sandbox}/square` }, options);

  async function call<Tender>(
    verb: ((request: Request<Tender>) => Promise<Outcome>) | undefined,
    [order, step]: readonly [string, string],
    minorUnits: number,
    tender: Tender,
    reference?: string,
  ): Promise<string> {
    const amount = { minorUnits, currency: 'EUR' };
    const payment = {
      legId: order,
      sessionId: order,
      orderReference: order,
      amount,
      tender,
      reference,
      startedAt: 0,
      operations: [],
    };
    const outcome = await verb?.({ operationId: `${order}-${step}`, amount, payment, mayStillLand: false });
    if (outcome?.result !== 'succeeded') throw new Error(`${step}: ${JSON.stringify(outcome)}`);
    return outcome.reference ?? '';
  }

  const method = { paymentMethod: PAYMENT_METHOD, returnUrl: '' };
  return {
    async readCard(card) {
      const reading = await issuer.read(card);
      if (reading.result !== 'found' || reading.balance.minorUnits < GIFT_SHARE) throw new Error('The card cannot pay');
      return reading.reference ?? '';
    },
    debit: (order, card, reference) => call(issuer.debit, [order, 'd'], GIFT_SHARE, { ...card, reference }),
    credit: (order, card, reference, debit) =>
      call(issuer.refund, [order, 'r'], GIFT_SHARE, { ...card, reference }, debit),
    prepare: (order) => call(psp.prepare, [order, 'p'], CARD_SHARE, method),
    authorize: (order, intent) => call(psp.authorize, [order, 'a'], CARD_SHARE, method, intent),
    capture: (order, intent) => call(psp.capture, [order, 'c'], CARD_SHARE, method, intent),
  };
}
