/** Turns the tenders of a request into what a session may hold: tokens and limits, never secrets. */
import { Failure, invalid } from '@legato/platform/failure';
import type { Trace } from '@legato/platform/publishing';
import type { LegServices } from '../leg-services.ts';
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
  { provider: account, paymentMethod: token, returnUrl }: Parsed<'setPspLeg'>['psp'],
  currency: string,
  { merchantId, trace }: Payer,
): Promise<PspTender> {
  const terms = await legs.termsOf(merchantId, account, currency, trace).catch(within('psp'));
  return { kind: 'PSP', account, token, returnUrl, terms };
}

/** A leg service names a wrong field without knowing where in the caller's request it stood. */
function within(parent: string): (error: unknown) => never {
  return (error) => {
    const violations = (error instanceof Failure && error.details.violations) || [];
    if (violations.length === 0) throw error;
    throw invalid(...violations.map(({ field, description }) => ({ field: `${parent}.${field}`, description })));
  };
}
