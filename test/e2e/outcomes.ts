/** Ways to wait for what a payment came to, and to read it. */
import { type Leg, LegKind, type Session, type Stub } from '@legato/client';
import * as adminApi from '@legato/contracts/admin/admin_service';
import type { Entry, Totals } from '@legato/sandbox';
import { expect, vi } from 'vitest';
import { about, eur, type Harness, sessionOf, until } from './harness.ts';

const PATIENCE = { timeout: 15_000, interval: 25 };

export const books = (totals: Partial<Totals> = {}): Totals => ({ held: 0, captured: 0, refunded: 0, ...totals });

export function adminOf(shop: Harness): Stub<adminApi.AdminServiceService> {
  return shop.operator.service(adminApi.AdminServiceService, adminApi);
}

/** The latest one. */
export function pspLeg({ id, legs }: Session): Leg {
  const leg = legs.findLast(({ kind }) => kind === LegKind.PSP);
  if (!leg) throw new Error(`${id} has no PSP leg`);
  return leg;
}

export const paymentOf = (session: Session): string => pspLeg(session).providerReference;

/** Waits until the session has these fields, and returns it. */
export function becomes(shop: Harness, { id }: Session, fields: object): Promise<Session> {
  return vi.waitFor(async () => {
    const session = await sessionOf(shop.merchant.getSession({ sessionId: id }));
    expect(session).toMatchObject(fields);
    return session;
  }, PATIENCE);
}

/** How many events of a `legato.session.` type there are, once there is one and the topic has caught up. */
export function published(shop: Harness, session: Session, type: string): Promise<number> {
  return until(`${type} is published`, async () => {
    const now = await sessionOf(shop.merchant.getSession({ sessionId: session.id }));
    const events = await shop.events(session);
    const last = events.at(-1)?.session;
    const count = events.filter((event) => event.type === `legato.session.${type}`).length;
    return count > 0 && last?.status === now.status && last.refunded?.minorUnits === now.refunded?.minorUnits && count;
  });
}

export async function movements(shop: Harness, provider: string, payment: string | undefined): Promise<Entry[]> {
  return (await shop.entries(provider)).filter((entry) => entry.payment === payment);
}

export function refund(shop: Harness, session: Session, amount: number): Promise<Session> {
  return shop.settled(shop.merchant.refundSession({ ...about(session), amount: eur(amount) }));
}

/** Does something through the sandbox's control API, and returns Stripe's id for what it made or changed. */
export async function atStripe(shop: Harness, path: string, reference: string, more?: object): Promise<string> {
  return (await shop.sandbox.call<{ reference: string }>('POST', path, { provider: 'stripe', reference, ...more }))
    .reference;
}
