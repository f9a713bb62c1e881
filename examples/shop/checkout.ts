/**
 * Every call that the shop makes to Legato. Each form carries a random `key`, from which the idempotency keys are
 * made, so a form that is sent twice takes effect once.
 */
import { createHash } from 'node:crypto';
import {
  type Buyer,
  cards,
  type Client,
  fromMs,
  type Leg,
  LegKind,
  LegStatus,
  type Part,
  Session,
} from 'legato/client';
import { CURRENCY, type Method, METHODS, PRODUCTS, TAX_PERCENT } from './catalogue.ts';

export interface Basket {
  readonly quantities: Readonly<Record<string, number>>;
  readonly buyer: Part<Buyer> & { readonly id: string };
}

/** A page waits this long for the providers. After that it says so, and reloads itself. */
const PATIENCE_MS = 3000;
const COUNTING: ReadonlySet<LegStatus> = new Set([
  LegStatus.PENDING,
  LegStatus.HELD,
  LegStatus.CAPTURED,
  LegStatus.REFUNDING,
  LegStatus.REFUNDED,
  LegStatus.REFUND_FAILED,
]);

export const digest = (...parts: unknown[]): string => createHash('sha256').update(JSON.stringify(parts)).digest('hex');

const euros = (cents: number): { minorUnits: bigint; currency: string } => ({
  minorUnits: BigInt(cents),
  currency: CURRENCY,
});

export const centsOf = ({ amount }: Pick<Leg, 'amount'>): number => Number(amount?.minorUnits ?? 0);

/** Legs that were withdrawn or have failed stay in the session, but pay nothing. */
export function payingLegs({ legs }: Session, kind?: LegKind): Leg[] {
  return legs.filter((leg) => !leg.withdrawn && COUNTING.has(leg.status) && leg.kind === (kind ?? leg.kind));
}

export function dueAfterGiftCards(session: Session): number {
  return payingLegs(session, LegKind.GIFT_CARD).reduce((due, leg) => due - centsOf(leg), centsOf(session));
}

export async function placeOrder(legato: Client, key: string, { quantities, buyer }: Basket): Promise<Session> {
  const items = PRODUCTS.map((product) => ({ ...product, quantity: quantities[product.sku] ?? 0 })).filter(
    ({ quantity }) => quantity > 0,
  );
  // The same form with another basket is another order.
  const idempotencyKey = digest(key, quantities, buyer);
  const { session } = await legato.createSession({
    idempotencyKey,
    orderReference: `shop-${idempotencyKey.slice(0, 12)}`,
    amount: euros(items.reduce((total, { price, quantity }) => total + price * quantity, 0)),
    description: items.map(({ name }) => name).join(', '),
    statementDescriptor: 'ENCORE',
    lines: items.map(({ sku, name, quantity, price }) => ({
      sku,
      name,
      quantity,
      unitAmount: euros(price),
      unitTax: euros(Math.round((price * TAX_PERCENT) / (100 + TAX_PERCENT))),
    })),
    buyer,
    // Metadata is copied to events, so it holds nothing personal.
    metadata: { shop_buyer: buyer.id, ...Object.fromEntries(items.map(({ sku, quantity }) => [sku, `${quantity}`])) },
  });
  return Session.create(session);
}

/** Undefined for another buyer's order. */
export async function findOrder(legato: Client, sessionId: string, buyerId: string): Promise<Session | undefined> {
  const { session } = await legato.getSession({ sessionId });
  return session?.metadata.shop_buyer === buyerId ? session : undefined;
}

export async function awaitProviders(legato: Client, { id: sessionId }: Session): Promise<Session> {
  return Session.create((await legato.awaitSession({ sessionId, timeout: fromMs(PATIENCE_MS) })).session);
}

export async function addGiftCard(
  legato: Client,
  { id: sessionId, metadata }: Session,
  { key, ...giftCard }: { key: string; provider: string; number: string; pin: string },
): Promise<void> {
  // Naming the buyer lets Legato stop one who guesses numbers, across all of their orders.
  await legato.addGiftCard({ idempotencyKey: key, sessionId, giftCard, buyer: { id: metadata.shop_buyer } });
}

/** Takes a gift card out, or leaves 3-D Secure. The other legs stay. */
export async function removeLeg(legato: Client, { id: sessionId }: Session, legId: string): Promise<void> {
  await legato.removeLeg({ idempotencyKey: `remove-${legId}`, sessionId, legId });
}

/** False, with nothing taken, if `due` is no longer what is left to pay, as after a change in another tab. */
export async function pay(
  legato: Client,
  order: Session,
  { key, method, due, returnUrl }: { key: string; method?: Method | undefined; due: number; returnUrl: string },
): Promise<boolean> {
  const about = { idempotencyKey: `${key}-${method}`, sessionId: order.id };
  let session = order;
  if (method) {
    const { provider, paymentMethod } = METHODS[method];
    session = Session.create(
      (await legato.setPspLeg({ ...about, psp: { provider, paymentMethod, returnUrl } })).session,
    );
  }
  if (dueAfterGiftCards(session) !== due) return false;
  await legato.submitSession(about);
  return true;
}

/** The buyer is back from the bank. Legato asks the provider how it went, so the details need not be trusted. */
export async function confirmAction(legato: Client, order: Session, details: Record<string, string>): Promise<void> {
  const leg = payingLegs(order).find(({ requiresAction }) => requiresAction);
  if (!leg) return;
  const idempotencyKey = digest(leg.id, `${order.version}`, details);
  await legato.confirmAction({ idempotencyKey, sessionId: order.id, legId: leg.id, details });
}

/** One card may pay what several legs owed. */
export const newCardIds = ({ legs }: Session): string[] => [...new Set(legs.flatMap((leg) => leg.replacementCardIds))];

/** Only for the order's own buyer. The shop's key has the right to see numbers, and Legato notes each use of it. */
export function revealNewCards(legato: Client, order: Session): Promise<cards.RevealCardResponse[]> {
  const { revealCard } = legato.service(cards.CardServiceService, cards);
  return Promise.all(newCardIds(order).map((cardId) => revealCard({ cardId, note: 'Shown to the buyer' })));
}

export async function cancel(legato: Client, { id: sessionId }: Session): Promise<void> {
  await legato.cancelSession({ idempotencyKey: `cancel-${sessionId}`, sessionId });
}
