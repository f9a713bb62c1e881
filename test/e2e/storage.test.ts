// What a stack leaves in its databases and logs, and what it makes of them after a purge or the loss of an account.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SERVICE_NAMES } from '@legato/cli/services';
import type { IssuedCard } from '@legato/cli/sandbox-control';
import { type Session, SessionStatus } from '@legato/client';
import * as explainApi from '@legato/contracts/admin/explain_service';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { backOffice, outlast } from './back-office.ts';
import { about, DECLINED, eur, type Harness, startHarness, until, VISA } from './harness.ts';
import { becomes, refund } from './outcomes.ts';
import { everyRow, inDatabase } from './stored-rows.ts';

const SLOW_POLL_MS = 100;
const PERSONAL = {
  email: 'quillon@shop.invalid',
  name: 'Quillon Testbuyer',
  street: 'Zzyzx Lane 1',
  data: 'test_4111111111111111',
};
const dir = mkdtempSync(join(tmpdir(), 'legato-storage-'));
let shop: Harness;
let card: IssuedCard;
let [split, failed, personal]: Session[] = [];
let events: string;

beforeAll(async () => {
  shop = await startHarness({ dir });
  card = await shop.giftCard(4000);
  split = await shop.pay({ giftCards: [card], psp: VISA });
  failed = await shop.settled(shop.merchant.cancelSession(about(await shop.pay({ psp: DECLINED }))));

  const { email, name, street, data } = PERSONAL;
  const paymentMethod = {
    type: 'scheme',
    encryptedCardNumber: data,
    encryptedExpiryMonth: 'test_03',
    encryptedExpiryYear: 'test_2030',
    encryptedSecurityCode: 'test_737',
  };
  personal = await shop.pay({
    buyer: { email, name, shippingAddress: { line1: street, city: 'Amsterdam', postalCode: '1011 AA', country: 'NL' } },
    psp: { provider: 'adyen', returnUrl: 'https://shop.invalid/', paymentData: JSON.stringify({ paymentMethod }) },
  });
  const completed = await shop.reaches(personal, SessionStatus.COMPLETED);
  await until('its end is published', async () =>
    (await shop.events(completed)).some(({ type }) => type.endsWith('completed')),
  );
  events = JSON.stringify(await shop.events(), (_, value: unknown) => (typeof value === 'bigint' ? `${value}` : value));
  await shop.stop();
});
afterAll(async () => {
  await shop.stop();
  rmSync(dir, { recursive: true });
});

it('answers plain SQL about sessions', () =>
  inDatabase(dir, 'session', async (sql) => {
    const query = `select id, amount, currency from session where merchant_id = 'local' and status = 'FAILED'
      and updated_at > now() - interval '1 day'`;
    expect(await sql(query)).toEqual([{ id: failed?.id, amount: 10_000, currency: 'EUR' }]);
  }));

it('answers plain SQL about legs and movements, and lets no movement change', () =>
  inDatabase(dir, 'leg-psp', async (sql) => {
    const query = `select status, kind, source, destination, movement.amount from leg join movement on leg_id = id
      where order_reference = $1 order by number`;
    expect((await sql(query, split?.orderReference)).map(Object.values)).toEqual([
      ['CAPTURED', 'HOLD', 'BUYER', 'HELD', 6000],
      ['CAPTURED', 'CAPTURE', 'HELD', 'MERCHANT', 6000],
    ]);
    await expect(sql('update movement set amount = 1')).rejects.toThrow('A movement never changes');
    await expect(sql('delete from movement')).rejects.toThrow('A movement never changes');
  }));

it('has the buyer and the payment data in no event, log or table, and keeps only the buyer in the vault', async () => {
  const logs = readdirSync(join(dir, 'logs')).map((file) => readFileSync(join(dir, 'logs', file), 'utf8'));
  const places = [events, logs.join()];
  for (const service of SERVICE_NAMES) places.push(await inDatabase(dir, service, everyRow));

  expect(events).toContain(personal?.id);
  expect(places.filter((text) => text.includes(personal?.id ?? '?')).length).toBeGreaterThan(3);
  for (const text of places) expect(Object.values(PERSONAL).filter((secret) => text.includes(secret))).toEqual([]);
  const vault = await inDatabase(dir, 'leg-psp', (sql) => sql('select token from vault'));
  expect(vault).toEqual([{ token: expect.stringMatching(/^vault/) }]);
});

it('stops asking about a card whose details are purged', async () => {
  await inDatabase(dir, 'gift-card', (sql) => sql('delete from vault'));
  shop = await startHarness({ dir, timing: { slowPollMs: SLOW_POLL_MS } });
  const session = await refund(shop, split as Session, 4000);
  await becomes(shop, session, { owedToBuyer: eur(4000) });

  // A look-up that went on would be repeated within this time, several times over.
  await outlast(10 * SLOW_POLL_MS);
  const explained = await shop.operator
    .service(explainApi.ExplainServiceService, explainApi)
    .explain({ id: session.id });
  const journal = JSON.stringify(explained.timeline, (_, value: unknown) => (typeof value === 'bigint' ? 0 : value));
  expect(journal.match(/look-up failed/g)).toHaveLength(1);
  expect(await shop.balances(card)).toEqual([0]);
  await shop.stop();
});

it('reads the legs of accounts that are no longer configured', async () => {
  shop = await startHarness({ dir, env: { LEGATO_ACCOUNTS: '{}', LEGATO_ROUTES: '{}' } });
  expect(await backOffice(shop).rebuildView({})).toMatchObject({ legs: 4 });
});
