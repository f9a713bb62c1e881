// A gift card and a payment terminal. Each order is 100.00, of which the gift card pays 40.00.
import { type Session, SessionStatus } from '@legato/client';
import * as explainApi from '@legato/contracts/admin/explain_service';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { backOffice } from './back-office.ts';
import { about, eur, type Harness, startHarness, until } from './harness.ts';
import { becomes, movements, paymentOf, pspLeg, refund } from './outcomes.ts';

let shop: Harness;

beforeAll(async () => void (shop = await startHarness({ timing: { actionMs: 4000 } })));
afterEach(() => shop.sandbox.call('DELETE', 'faults'));
afterAll(() => shop.stop());

async function payAt(terminal: string) {
  const card = await shop.giftCard(4000);
  return { card, session: await shop.pay({ giftCards: [card], psp: { provider: 'nexo', paymentMethod: terminal } }) };
}

/** A failed leg leaves the session open for another card, until the merchant gives up. */
async function giveUp(session: Session): Promise<void> {
  await becomes(shop, session, { status: SessionStatus.COLLECTING });
  await shop.merchant.cancelSession(about(session));
  await shop.reaches(session, SessionStatus.FAILED);
}

const atTerminal = async (session: Session) =>
  (await movements(shop, 'nexo', paymentOf(session))).map(({ kind, amount }) => `${kind} ${amount}`);

/** On a busy machine, a service may miss the short time-out, and be left out. */
function timeline({ id }: Session): Promise<string> {
  return until('every service has answered', async () => {
    const reply = await shop.operator.service(explainApi.ExplainServiceService, explainApi).explain({ id });
    return reply.missing.length === 0 && reply.timeline.map(({ text }) => text).join('\n');
  });
}

describe('a gift card and a terminal', () => {
  it('complete, and are refunded in two parts', async () => {
    const { card, session } = await payAt('sandbox_ok');
    expect(session.status).toBe(SessionStatus.COMPLETED);
    expect(await shop.balances(card)).toEqual([0]);

    await refund(shop, session, 5001);
    expect((await refund(shop, session, 4999)).status).toBe(SessionStatus.FULLY_REFUNDED);
    expect(await atTerminal(session)).toEqual(['debit 6000', 'refund 1001', 'refund 4999']);
    expect(await shop.balances(card)).toEqual([4000]);
  });

  it('roll back when the card is refused', async () => {
    const before = await shop.sandbox.books('nexo');
    const { card, session } = await payAt('sandbox_refused');
    expect(pspLeg(session).failureReason).toBe('card_declined');
    await giveUp(session);
    expect(await shop.balances(card)).toEqual([4000]);
    expect(await shop.sandbox.books('nexo')).toEqual(before);
  });

  it('ask for another tender at once when the terminal is offline', async () => {
    const { card, session } = await payAt('sandbox_offline');
    expect([session.status, pspLeg(session).failureReason]).toEqual([SessionStatus.COLLECTING, 'provider_unavailable']);
    await giveUp(session);
    expect(await shop.balances(card)).toEqual([4000]);
  });

  it('charge once when the reply is lost and the terminal then says Busy', async () => {
    const before = await shop.entries('nexo');
    await shop.sandbox.fault('nexo', 'authorize', 'lose_reply');
    const { card, session } = await payAt('sandbox_busy');
    await becomes(shop, session, { status: SessionStatus.COMPLETED });
    expect(await timeline(session)).toContain('Busy');
    expect((await shop.entries('nexo')).slice(before.length)).toMatchObject([{ kind: 'debit', amount: 6000 }]);
    expect(await shop.balances(card)).toEqual([0]);
  });

  it.for([
    { what: 'an approval with a final AAC', terminal: 'sandbox_aac', reason: 'card_declined', taken: 6000 },
    { what: 'a partial approval', terminal: 'sandbox_partial', reason: 'insufficient_funds', taken: 3000 },
  ])('keep nothing after $what', async ({ terminal, reason, taken }) => {
    const { card, session } = await payAt(terminal);
    expect(pspLeg(session).failureReason).toBe(reason);
    await until('the money is back', async () => (await atTerminal(session)).length > 1);
    expect(await atTerminal(session)).toEqual([`debit ${taken}`, `refund ${taken}`]);
    await giveUp(session);
    expect(await shop.balances(card)).toEqual([4000]);
  });

  it('turn one of two buyers away from a terminal, and abort the payment that the other never makes', async () => {
    const before = await shop.sandbox.books('nexo');
    const both = await Promise.all([payAt('sandbox_unattended'), payAt('sandbox_unattended')]);
    await Promise.all(both.map(({ session }) => giveUp(session)));

    const timelines = await Promise.all(both.map(({ session }) => timeline(session)));
    const endings = timelines.map((text) => /send → not_executed \(Busy\)|reverse → succeeded/.exec(text)?.[0]);
    expect(new Set(endings)).toEqual(new Set(['send → not_executed (Busy)', 'reverse → succeeded']));
    expect(await shop.balances(...both.map(({ card }) => card))).toEqual([4000, 4000]);
    expect(await shop.sandbox.books('nexo')).toEqual(before);
  });

  it('complete for many buyers at once, and match the settlement file', async () => {
    const paid = await Promise.all(Array.from({ length: 8 }, () => payAt('sandbox_ok')));
    expect(paid.map(({ session }) => session.status)).toEqual(Array(8).fill(SessionStatus.COMPLETED));
    await Promise.all(paid.slice(0, 2).map(({ session }) => refund(shop, session, 7000)));

    const office = backOffice(shop);
    await office.rebuildView({});
    const imported = await office.importFile('nexo', await office.settle('nexo'));
    expect(imported).toMatchObject({ created: (await shop.entries('nexo')).length + 1, findings: [] });
    await office.run();
    expect(await office.cases({ provider: 'nexo' })).toEqual([]);
  });
});

describe('a refund that the terminal has accepted', () => {
  const fail = (session: Session) =>
    shop.sandbox.call('POST', 'refunds/finish', { provider: 'nexo', reference: paymentOf(session), status: 'failed' });

  it('is unfinished until its webhook, and owed if that tells of a failure', async () => {
    const { session } = await payAt('sandbox_ok');
    await shop.sandbox.fault('nexo', 'refund', 'pending');
    await shop.merchant.refundSession({ ...about(session), all: true });
    await until('the terminal has answered', async () => (await timeline(session)).includes('send → pending'));
    await fail(session);
    await becomes(shop, session, { owedToBuyer: eur(6000) });
    expect(await atTerminal(session)).toEqual(['debit 6000', 'refund 6000', 'refund_failed 6000']);
  });

  it('is in doubt when it fails after its success, since Adyen may retry it', async () => {
    const { session } = await payAt('sandbox_ok');
    expect((await refund(shop, session, 10_000)).status).toBe(SessionStatus.FULLY_REFUNDED);
    await fail(session);
    await becomes(shop, session, { inDoubt: eur(6000), owedToBuyer: eur(0) });
    expect(await atTerminal(session)).toEqual(['debit 6000', 'refund 6000', 'refund_failed 6000']);
  });
});
