/** Turns the tenders of a request into what a session may hold: tokens and limits, never secrets. */
import type { Terms } from '@legato/contracts/leg';
import { type AcceptTenderRequest, AcceptTenderResponse, type Candidate } from '@legato/contracts/leg-service';
import { formatMoney, type Money } from '@legato/money';
import { Failure, invalid } from '@legato/platform/failure';
import type { Trace } from '@legato/platform/publishing';
import type { LegServices } from '../leg-services.ts';
import { inOrder } from '../rules/routing.ts';
import type { OfferedCard, PspChoice, PspTender } from '../rules/session.ts';
import type { Parsed } from './requests.ts';

export interface Payer {
  readonly merchantId: string;
  readonly trace: Trace;
  readonly signal: AbortSignal;
}

export async function readCards(
  legs: LegServices,
  cards: readonly Parsed<'addGiftCard'>['giftCard'][],
  { merchantId, trace, signal }: Payer,
  { field, buyer, tokenize = true }: { field: string; buyer: Parsed<'pay'>['buyer']; tokenize?: boolean },
): Promise<OfferedCard[]> {
  const orderReference = trace.attributes?.['legato.order_reference'] ?? '';
  const names = Object.entries({ id: buyer?.id, ip: buyer?.ip, order: orderReference });
  const request = {
    merchantId,
    tokenize,
    cards: cards.map(({ provider: account, number, pin }) => ({ account, number, pin })),
    sessionId: trace.attributes?.['legato.session_id'] ?? '',
    orderReference,
    buyer: names.flatMap(([kind, name]) => (name ? `${kind} ${name}` : [])),
    idempotencyKey: trace.attributes?.['legato.idempotency_key'] ?? '',
  };
  const read = await legs.readCards(request, trace, signal).catch(within(field));
  return read.map((card, index) => ({ card, cap: cards[index]?.maxAmount, sharedCap: cards[index]?.sharedCap }));
}

/** What a way to pay is checked against. */
export interface Purchase {
  readonly amount: Money;
  readonly detailsToken?: string | undefined;
}

export async function pspTender(
  legs: LegServices,
  psp: Parsed<'setPspLeg'>['psp'],
  { amount: { minorUnits, currency }, detailsToken = '' }: Purchase,
  { merchantId, trace }: Payer,
): Promise<PspTender> {
  const { provider: name, returnUrl, savePaymentMethod = false, nativeActions = false } = psp;
  const route = await legs.routeOf({ merchantId, name, currency }, trace).catch(within('psp'));
  const methods = new Map(psp.paymentMethods);

  function offerAt({ account, provider }: Candidate): AcceptTenderRequest {
    const { paymentMethod = '', paymentData = '', customer = '' } = provider === route[0]?.provider ? psp : {};
    const own = methods.get(account) ?? methods.get(provider);
    const means = own ? { paymentMethod: own, paymentData: '' } : { paymentMethod, paymentData };
    return { account, currency, ...means, customer, savePaymentMethod, nativeActions, returnUrl, detailsToken };
  }

  async function choose(candidate: Candidate): Promise<PspChoice> {
    const offer = offerAt(candidate);
    const { token, wholeCaptureOnly, ...method } = isPlain(offer, candidate)
      ? AcceptTenderResponse.create({ token: offer.paymentMethod })
      : await legs.acceptTender(offer, trace);
    const usual = candidate.terms as Terms;
    const terms = {
      ...usual,
      holds: usual.holds && !method.takesAtOnce,
      partialCapture: usual.partialCapture && !wholeCaptureOnly,
    };
    const checkout = { ...method, detailsToken, customer: offer.customer, savePaymentMethod, nativeActions };
    return {
      account: offer.account,
      token,
      terms,
      isSaved: isSaved(offer, candidate) || undefined,
      checkout: Object.values(checkout).some(Boolean) ? checkout : undefined,
    };
  }

  const payable = route.filter((candidate) => hasMeans(offerAt(candidate)));
  if (payable.length === 0) throw invalid({ field: 'psp.payment_method', description: 'is required' });
  const [first, ...fallbacks] = await Promise.all(inOrder(payable, minorUnits, Math.random).map(choose));
  if (first) return { kind: 'PSP', ...first, returnUrl, fallbacks };
  const amount = formatMoney({ minorUnits, currency });
  throw new Failure(
    'FAILED_PRECONDITION',
    'AMOUNT_NOT_PAYABLE',
    `No account of ${name} that has a payment method takes an order of ${amount}.`,
  );
}

function hasMeans({ paymentMethod, paymentData }: AcceptTenderRequest): boolean {
  return paymentMethod !== '' || paymentData !== '';
}

/** A plain token costs no call, so such payments are taken even while leg-psp restarts. */
function isPlain(offer: AcceptTenderRequest, { plainToken }: Candidate): boolean {
  const comesAlone = !offer.paymentData && !offer.customer && !offer.savePaymentMethod;
  return comesAlone && plainToken !== '' && new RegExp(plainToken).test(offer.paymentMethod);
}

function isSaved({ paymentMethod, paymentData, customer }: AcceptTenderRequest, candidate: Candidate): boolean {
  const { plainToken, plainTokenIsSaved: when } = candidate;
  const mayBe = when === 'always' || (when === 'with_customer' && customer !== '');
  return mayBe && !paymentData && new RegExp(plainToken).test(paymentMethod);
}

/** A leg service names a wrong field without knowing where in the caller's request it stood. */
function within(parent: string): (error: unknown) => never {
  return (error) => {
    const violations = (error instanceof Failure && error.details.violations) || [];
    if (violations.length === 0) throw error;
    throw invalid(...violations.map(({ field, description }) => ({ field: `${parent}.${field}`, description })));
  };
}
