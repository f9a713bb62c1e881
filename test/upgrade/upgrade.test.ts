// Today's code opens what each release stored, and finishes its payments.
import { readdirSync } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { MovementKind, OperationOutcome, OperationStatus, RefundStatus, SessionStatus, toMs } from '@legato/client';
import * as finance from '@legato/contracts/finance';
import { CaseKind, CaseStatus } from '@legato/contracts/reconciliation';
import { MINUTE } from '@legato/machine';
import { sum } from '@legato/money';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { backOffice } from '../e2e/back-office.ts';
import { about, errorOf, eur, type Harness, sessionOf, startHarness, until, VISA } from '../e2e/harness.ts';
import { adminOf, atStripe, books, paymentOf, pspLeg } from '../e2e/outcomes.ts';
import { inDatabase } from '../e2e/stored-rows.ts';
import { loadFixture, type Manifest } from './fixture.ts';
import { type Payment, settlementOf } from './in-flight.ts';

// Before the imports, because the system clock keeps the `Date.now` that it finds. PGlite's now() follows `Date` too.
vi.hoisted(() => vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true }));

const releases = readdirSync(import.meta.dirname).filter((name) => /^\d/.test(name));

describe.each(releases)('what %s stored', (release) => {
  let dir: string;
  let shop: Harness;
  let payments: Manifest['payments'];
  let published: Manifest['published'];
  let stoppedAt: string;

  beforeAll(async () => {
    dir = await mkdtemp(join(tmpdir(), 'legato-upgrade-'));
    const manifest = await loadFixture(join(import.meta.dirname, release), dir);
    ({ payments, published, stoppedAt } = manifest);
    // On the real date, the sessions would have expired and the holds lapsed.
    vi.setSystemTime(Date.parse(manifest.stoppedAt) + MINUTE);
    shop = await startHarness({ dir });
  });
  afterAll(async () => {
    await shop.stop();
    await rm(dir, { recursive: true });
  });

  const read = ({ id }: Payment) => sessionOf(shop.merchant.getSession({ sessionId: id }));

  /** `gift` is the balance left on the card. */
  async function ends(payment: Payment, status: SessionStatus, { gift = 0, refunded = 0 } = {}) {
    await shop.settled({ session: await shop.reaches(payment, status) });
    expect(await shop.sandbox.balance(payment.card)).toBe(gift);
    expect(await shop.pspBooks(payment)).toEqual(books({ captured: 6000, refunded }));
  }

  it('shows past money as movements, at the times when it moved', async () => {
    const { DEBIT, HOLD, CAPTURE, REFUND } = MovementKind;
    const past = {
      collecting: [[DEBIT], []],
      held: [[DEBIT], [HOLD]],
      owing: [[DEBIT], [HOLD, CAPTURE]],
      refunding: [
        [DEBIT, REFUND],
        [HOLD, CAPTURE],
      ],
    };
    for (const [name, [gift = [], psp = []]] of Object.entries(past)) {
      const shown = (await read(payments[name as keyof typeof past])).legs.map(({ movements }) => movements);
      expect(shown).toMatchObject([
        gift.map((kind) => ({ kind, amount: eur(4000) })),
        psp.map((kind) => ({ kind, amount: eur(6000) })),
      ]);
      const ages = shown.flat().map(({ bookedAt }) => Date.parse(stoppedAt) - (bookedAt ? toMs(bookedAt) : 0));
      expect(ages.filter((age) => age < 0 || age > MINUTE)).toEqual([]);
    }
  });

  it('books the money that moved before the upgrade', async () => {
    const period = { from: stoppedAt.slice(0, 10), to: stoppedAt.slice(0, 10) };
    const { rows } = await shop.operator.service(finance.FinanceServiceService, finance).getReport({ period });
    // Titréo's one debit is still unknown.
    expect(rows.map(({ merchantId, provider }) => `${merchantId} ${provider}`)).toEqual([
      'local square',
      'local stripe',
    ]);
    for (const { provider, captured } of rows)
      expect(Number(captured)).toBe((await shop.sandbox.books(provider)).captured);
  });

  it('keeps an account paused, and then sends the credit that waited', async () => {
    const { unsent } = payments;
    const { accounts } = await adminOf(shop).listProviders({});
    expect(accounts.filter(({ pausedBy }) => pausedBy).map(({ name }) => name)).toEqual(['square']);
    expect(await shop.sandbox.balance(unsent.card)).toBe(0);

    await adminOf(shop).setProviderPaused({ name: 'square', paused: false });
    await ends(unsent, SessionStatus.PARTIALLY_REFUNDED, { gift: 4000 });
  });

  it('replays an idempotency key, and refuses it for another request', async () => {
    const { id, card, idempotencyKey, orderReference } = payments.missettled;
    const request = { idempotencyKey, orderReference, giftCards: [card], psp: VISA };
    const before = await shop.sandbox.books('stripe');

    expect((await shop.pay(request)).id).toBe(id);
    expect((await errorOf(shop.pay({ ...request, amount: eur(9000) }))).reason).toMatch(/IDEMPOTENCY/);
    expect(await shop.sandbox.books('stripe')).toEqual(before);
  });

  it('closes an open case when its settlement line is corrected', async () => {
    const office = backOffice(shop);
    const filter = { kind: CaseKind.AMOUNT_DIFFERS, sessionId: payments.missettled.id };
    expect(await office.cases(filter)).toHaveLength(1);

    const corrected = settlementOf(await read(payments.missettled), '40.00');
    expect(await office.importFile('square', corrected)).toMatchObject({ created: 0, updated: 1 });
    expect(await office.cases({ ...filter, closed: true })).toMatchObject([{ status: CaseStatus.AGREED }]);
    await ends(payments.missettled, SessionStatus.COMPLETED);
  });

  it('completes a collecting session with a second card', async () => {
    const { collecting } = payments;
    await shop.merchant.setPspLeg({ ...about(collecting), psp: VISA });
    await shop.merchant.submitSession(about(collecting));
    await ends(collecting, SessionStatus.COMPLETED);
  });

  it('completes a payment that waited at 3-D Secure', async () => {
    // The sandbox has another port now.
    const { pathname } = new URL(pspLeg(await read(payments.challenged)).actionUrl);
    await fetch(shop.stack.endpoints.sandbox + pathname, {
      method: 'POST',
      body: 'outcome=approve',
      redirect: 'manual',
    });
    await ends(payments.challenged, SessionStatus.COMPLETED);
  });

  it('captures a hold', async () => {
    expect(await shop.pspBooks(payments.held)).toEqual(books({ held: 6000 }));
    await shop.merchant.captureSession(about(payments.held));
    await ends(payments.held, SessionStatus.COMPLETED);
  });

  it('resolves an unknown debit, and refunds it to the card in the vault', async () => {
    const { unknown } = payments;
    const [leg] = (await read(unknown)).legs;
    const debits = (await shop.entries('titreo')).filter(({ kind }) => kind === 'debit');
    expect(leg?.operations).toMatchObject([{ status: OperationStatus.UNKNOWN }]);
    expect(debits).toHaveLength(1);

    await shop.operator.resolveLeg({
      ...about(unknown),
      legId: leg?.id,
      operationId: leg?.operations[0]?.id,
      outcome: OperationOutcome.SUCCEEDED,
      providerReference: debits[0]?.reference,
      note: 'Asked the issuer',
    });
    await ends(unknown, SessionStatus.COMPLETED);
    await shop.merchant.refundSession({ ...about(unknown), all: true });
    await ends(unknown, SessionStatus.FULLY_REFUNDED, { gift: 4000, refunded: 6000 });
  });

  it('finishes a pending refund', async () => {
    const session = await read(payments.refunding);
    expect(session.refunds).toMatchObject([{ status: RefundStatus.PENDING }]);
    await atStripe(shop, 'refunds/finish', paymentOf(session), { status: 'succeeded' });
    await ends(payments.refunding, SessionStatus.FULLY_REFUNDED, { gift: 4000, refunded: 6000 });
  });

  it('settles what an expired card is owed', async () => {
    const { owing } = payments;
    const { legs, owedToBuyer } = await read(owing);
    expect(owedToBuyer).toEqual(eur(4000));
    await shop.operator.resolveLeg({ ...about(owing), legId: legs[0]?.id, amount: eur(4000), note: 'Sent a new card' });
    await ends(owing, SessionStatus.PARTIALLY_REFUNDED);
    expect((await read(owing)).owedToBuyer).toEqual(eur(0));
  });

  it('dismisses the dead letters, and adopts the refund that they told of', async () => {
    const { unheard } = payments;
    const admin = adminOf(shop);
    const { letters } = await admin.listDeadLetters({});
    expect(letters).not.toEqual([]);
    for (const { id } of letters) await admin.dismissDeadLetter({ letterId: id, note: 'Unreadable' });
    expect((await admin.listDeadLetters({})).letters).toEqual([]);

    await backOffice(shop).reconcile({ provider: 'stripe' });
    await ends(unheard, SessionStatus.PARTIALLY_REFUNDED, { refunded: 2500 });
    await shop.merchant.refundSession({ ...about(unheard), all: true });
    await ends(unheard, SessionStatus.FULLY_REFUNDED, { gift: 4000, refunded: 6000 });
  });

  it("goes on with each session's events where they stopped", async () => {
    const { missettled: _unchanged, ...changed } = payments;
    for (const payment of Object.values(changed)) {
      const { status } = await read(payment);
      const events = await until('the last status is published', async () => {
        const found = await shop.events(payment);
        return found.at(-1)?.session.status === status && found;
      });
      const last = published[payment.id] ?? 0;
      const fresh = events.map(({ sequence }) => Number(sequence)).filter((sequence) => sequence > last);
      expect(fresh).not.toEqual([]);
      expect(fresh).toEqual(fresh.map((_, index) => last + 1 + index));
    }
  });

  it("has rewritten every row, touched or not, and its movements add up to the providers' books", async () => {
    const taken = async (...providers: string[]) => {
      const totals = await Promise.all(providers.map((provider) => shop.sandbox.books(provider)));
      return sum(totals, ({ captured, refunded }) => captured - refunded);
    };
    const withMerchant = { 'leg-psp': await taken('stripe'), 'gift-card': await taken('square', 'titreo') };
    await shop.stop();

    for (const service of ['session', 'leg-psp', 'gift-card'] as const) {
      await inDatabase(dir, service, async (sql) => {
        const kind = service === 'session' ? 'session' : 'leg';
        const stored = await sql('select id, status from instance where kind = $1 order by id', kind);
        expect(stored.length).toBeGreaterThanOrEqual(Object.keys(payments).length);
        expect(await sql(`select id, status from ${kind} order by id`)).toEqual(stored);
        expect(await sql('select id from instance where kind = $1 and format = 1', kind)).toEqual([]);
        if (service === 'session') return;
        const net = `select sum(case when destination = 'MERCHANT' then amount when source = 'MERCHANT' then -amount end)::int from movement`;
        expect(await sql(net)).toEqual([{ sum: withMerchant[service] }]);
      });
    }
  });
});
