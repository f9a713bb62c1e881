/** One stack through two starts: an erasure, then shedding, then pruning. The tests follow one another. */
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SERVICE_NAMES } from '@legato/cli/services';
import type { Session } from '@legato/client';
import * as adminApi from '@legato/contracts/admin/admin_service';
import * as explainApi from '@legato/contracts/admin/explain_service';
import * as financeApi from '@legato/contracts/finance';
import { Role } from '@legato/contracts/admin/key_service';
import { DAY, systemClock } from '@legato/machine';
import { afterAll, beforeAll, expect, it, vi } from 'vitest';
import { backOffice, genericFile } from './back-office.ts';
import { about, errorOf, eur, type Harness, newOrder, sessionOf, startHarness, until, VISA } from './harness.ts';
import { atStripe, becomes, paymentOf } from './outcomes.ts';
import { everyRow, inDatabase } from './stored-rows.ts';
import { altered, openStripeSide } from './stripe-side.ts';

const NAME = 'Quillon';
const dir = mkdtempSync(join(tmpdir(), 'legato-erasure-'));
let shop: Harness;
let erased: Session;
let aging: Session;
let owing: Session;
let cutOff: Session;

const start = async () => void (shop = await startHarness({ dir, webhooks: false, timing: { lagMs: 1 } }));
const read = ({ id }: Session) => sessionOf(shop.operator.getSession({ sessionId: id }));
const timeline = async ({ id }: Session) =>
  (await shop.operator.service(explainApi.ExplainServiceService, explainApi).explain({ id })).timeline;

async function restartAfter(days: number): Promise<void> {
  const earlier = Date;
  const now = () => earlier.now() + days * DAY;
  vi.stubGlobal(
    'Date',
    new Proxy(earlier, {
      construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [now()]),
      get: (target, name) => (name === 'now' ? now : Reflect.get(target, name)),
    }),
  );
  vi.spyOn(systemClock, 'now').mockImplementation(now);
  await start();
}

/** Pays 40.00 by gift card and 60.00 by card, and fails to refund 5.00 to the gift card. */
async function owingSession(who: string, paymentMethod: string): Promise<Session> {
  const card = await shop.giftCard(4000);
  const session = await shop.pay({
    giftCards: [card],
    psp: { ...VISA, paymentMethod, returnUrl: `https://shop.example/${who}` },
    metadata: { who },
    buyer: { name: who },
  });
  await shop.sandbox.fault('square', 'credit', 'refuse');
  const refund = { idempotencyKey: session.id, sessionId: session.id, amount: eur(500), reason: `${who} asked` };
  await shop.merchant.refundSession(refund);
  await becomes(shop, session, { owedToBuyer: eur(500) });
  return session;
}

beforeAll(start);
afterAll(async () => {
  await shop.stop();
  vi.unstubAllGlobals();
  rmSync(dir, { recursive: true });
});

it('erases a session only once nothing about it is open, and keeps its money', async () => {
  const session = await owingSession(NAME, VISA.paymentMethod);
  const erase = (client = shop.merchant) => client.eraseSession({ sessionId: session.id });
  expect((await errorOf(erase())).reason).toBe('NOT_AT_REST');
  await shop.settled(shop.operator.resolveLeg({ ...about(session), legId: session.legs[0]!.id, note: `Paid ${NAME}` }));

  const office = backOffice(shop);
  await office.rebuildView({});
  await office.importFile(
    'square',
    genericFile(`l1,capture,${session.legs[0]!.providerReference},EUR,1.00,0,2025-06-02,`),
  );
  const [found] = await office.cases({ sessionId: session.id });
  await office.resolveCase({ caseId: found!.id, note: `Called ${NAME}` });

  const stripe = await openStripeSide(shop);
  const made = await atStripe(shop, 'refunds', paymentOf(session), { amount: 1 });
  const event = await stripe.event('refund.created', made);
  await stripe.deliver(altered(event, { description: NAME }));
  const dead = await stripe.deliver(altered(event, { amount: NAME }));
  stripe.close();
  await becomes(shop, session, { refunded: eur(501) });
  const admin = shop.operator.service(adminApi.AdminServiceService, adminApi);
  await until('the letter is dead', async () => (await admin.listDeadLetters({})).letters.length > 0);
  expect((await errorOf(erase())).reason).toBe('LETTER_UNPROCESSED');
  await admin.dismissDeadLetter({ letterId: dead.id, note: `From ${NAME}` });

  const { secret } = await shop.keys.createKey({ name: 'other', role: Role.MERCHANT, merchantId: 'other' });
  expect((await errorOf(erase(shop.clientWith(secret)))).reason).toBe('SESSION_NOT_FOUND');
  const before = await read(session);
  const today = new Date().toISOString().slice(0, 10);
  const report = () =>
    shop.operator
      .service(financeApi.FinanceServiceService, financeApi)
      .getReport({ period: { from: today, to: today } });
  const reported = await until('the last refund is in the report', async () => {
    const reply = await report();
    return reply.rows.some(({ refunded }) => String(refunded) === '1') && reply;
  });
  expect(before.metadata).toEqual({ who: NAME });

  erased = await sessionOf(erase());
  expect(erased).toMatchObject({ metadata: {}, erasedAt: erased.updatedAt, captured: before.captured });
  expect(erased.legs.map(({ movements }) => movements)).toEqual(before.legs.map(({ movements }) => movements));
  expect(await report()).toEqual(reported);
  expect(await sessionOf(erase(shop.operator))).toEqual(erased);
});

it('tells consumers, and blanks earlier events and replies without making a refund again', async () => {
  const events = await until('the erasure is published', async () => {
    const all = await shop.events(erased);
    return all.at(-1)?.type === 'legato.session.erased' && all;
  });
  expect(events.length).toBeGreaterThan(5);
  const inFile = readFileSync(join(dir, 'events.jsonl'), 'utf8').matchAll(/"value":"([^"]*)"/g);
  expect([...inFile].map(([, value]) => atob(value!)).join()).not.toContain(NAME);

  const request = { idempotencyKey: erased.id, sessionId: erased.id, amount: eur(500), reason: `${NAME} asked` };
  expect((await shop.merchant.refundSession(request)).refund).toMatchObject({ id: erased.refunds[0]!.id, reason: '' });
});

it('leaves nothing of the buyer in any database', async () => {
  const giftCards = [await shop.giftCard(10_000), await shop.giftCard(4000)];
  const unneeded = { provider: 'sct-inst', paymentMethod: `FR1420041010050500013M02606; ${NAME}` };
  const covered = await shop.pay({ giftCards, psp: unneeded });
  expect(covered.legs).toHaveLength(1);
  await shop.merchant.eraseSession({ sessionId: covered.id });

  owing = await owingSession('Owed', 'sandbox_ok');
  aging = await shop.pay({ psp: { ...VISA, paymentMethod: 'sandbox_ok' }, metadata: { who: 'Old' } });
  cutOff = await shop.pay({ psp: { ...VISA, paymentMethod: 'sandbox_ok' }, metadata: { who: 'Asked' } });
  await shop.stop();
  for (const service of SERVICE_NAMES) {
    const [rows, vault] = await inDatabase(dir, service, async (sql) => [
      await everyRow(sql),
      await sql('select token from vault').catch(() => []),
    ]);
    expect(rows).toContain(erased.id);
    for (const text of [NAME, VISA.paymentMethod]) expect(rows, service).not.toContain(text);
    // The buyer and the card of the session that owes.
    expect(vault, service).toHaveLength(service === 'leg-psp' || service === 'gift-card' ? 1 : 0);
  }
});

it('sheds and then prunes an old session, but not one that owes', async () => {
  await inDatabase(dir, 'session', (sql) => sql(`insert into erasure values ($1, 'erase', 'ops', now())`, cutOff.id));
  await restartAfter(541);
  await until('it has shed its data', async () => (await read(aging)).erasedAt !== undefined);
  await until('the erased one is pruned', async () =>
    JSON.stringify((await timeline(erased)).map(({ text }) => text)).includes('pruned'),
  );
  expect((await read(aging)).metadata).toEqual({});
  expect((await timeline(aging)).length).toBeGreaterThan(5);
  expect(await read(owing)).toMatchObject({ metadata: { who: 'Owed' }, erasedAt: undefined });
});

it('finishes an erasure that was cut off', async () => {
  expect((await read(cutOff)).metadata).toEqual({});
  expect((await timeline(cutOff)).at(-1)).toMatchObject({ actor: 'ops', text: 'Its personal data was erased' });
});

it('still refunds a pruned session, and does not let its order be paid again', async () => {
  await until('all three journals are pruned', async () => (await timeline(erased)).length === 3);
  const again = shop.merchant.pay({ ...newOrder(), orderReference: erased.orderReference, psp: VISA });
  expect((await errorOf(again)).reason).toBe('ORDER_HAS_SESSION');

  await shop.settled(shop.merchant.refundSession({ ...about(erased), all: true }));
  expect(await shop.pspBooks(erased)).toEqual({ held: 0, captured: 6000, refunded: 6000 });
  expect((await read(erased)).owedToBuyer).toEqual(eur(3500));
});
