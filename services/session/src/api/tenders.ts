/** Turns the tenders of a request into what a session may hold: tokens and limits, never secrets. */
import type { Terms } from '@legato/contracts/leg';
import type { Candidate } from '@legato/contracts/leg-service';
import { formatMoney, type Money } from '@legato/money';
import { Failure, invalid } from '@legato/platform/failure';
import type { Trace } from '@legato/platform/publishing';
import type { LegServices } from '../leg-services.ts';
import { inOrder } from '../rules/routing.ts';
import type { OfferedCard, PspTender } from '../rules/session.ts';
import type { Parsed } from './requests.ts';

export interface Payer {
  readonly merchantId: string;
  readonly trace: Trace;
}

export async function readCards(
  legs: LegServices,
  cards: readonly Parsed<'addGiftCard'>['giftCard'][],
  { merchantId, trace }: Payer,
  { field, tokenize = true }: { field: string; tokenize?: boolean },
): Promise<OfferedCard[]> {
  const request = {
    merchantId,
    tokenize,
    cards: cards.map(({ provider: account, number, pin }) => ({ account, number, pin })),
    sessionId: trace.attributes?.['legato.session_id'] ?? '',
    orderReference: trace.attributes?.['legato.order_reference'] ?? '',
    idempotencyKey: trace.attributes?.['legato.idempotency_key'] ?? '',
  };
  const read = await legs.readCards(request, trace).catch(within(field));
  return read.map((card, index) => ({ card, cap: cards[index]?.maxAmount }));
}

export async function pspTender(
  legs: LegServices,
  psp: Parsed<'setPspLeg'>['psp'],
  { minorUnits, currency }: Money,
  { merchantId, trace }: Payer,
): Promise<PspTender> {
  const { provider: name, paymentMethod, returnUrl } = psp;
  const route = await legs.routeOf({ merchantId, name, currency }, trace).catch(within('psp'));
  const methods = new Map(psp.paymentMethods);
  const methodAt = ({ account, provider }: Candidate): string =>
    methods.get(account) ?? methods.get(provider) ?? (provider === route[0]?.provider ? paymentMethod : '');

  const payable = route.filter(methodAt);
  if (payable.length === 0) throw invalid({ field: 'psp.payment_method', description: 'is required' });
  const [first, ...fallbacks] = await Promise.all(
    inOrder(payable, minorUnits, Math.random).map(async (candidate) => {
      const { account, vaults, terms } = candidate;
      const method = { account, paymentMethod: methodAt(candidate) };
      const token = vaults ? await legs.vault(method, trace).catch(within('psp')) : method.paymentMethod;
      return { account, token, terms: terms as Terms };
    }),
  );
  if (first) return { kind: 'PSP', ...first, returnUrl, fallbacks };
  const amount = formatMoney({ minorUnits, currency });
  throw new Failure(
    'FAILED_PRECONDITION',
    'AMOUNT_NOT_PAYABLE',
    `No account of ${name} that has a payment method takes an order of ${amount}.`,
  );
}

/** A leg service names a wrong field without knowing where in the caller's request it stood. */
function within(parent: string): (error: unknown) => never {
  return (error) => {
    const violations = (error instanceof Failure && error.details.violations) || [];
    if (violations.length === 0) throw error;
    throw invalid(...violations.map(({ field, description }) => ({ field: `${parent}.${field}`, description })));
  };
}
