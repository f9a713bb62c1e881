/** The house issuer on its tables, as two replicas under a clock that the test sets. */
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPglite } from '@legato/cli/local/pglite';
import { expireDue } from '@legato/gift-card/cards/index';
import { cardSecrets, drawBlank } from '@legato/gift-card/cards/secrets';
import { postgresCards } from '@legato/gift-card/cards/store';
import { createHouse, issueForLeg } from '@legato/gift-card/issuers/house/adapter';
import { openLedger } from '@legato/gift-card/issuers/house/ledger';
import { open } from '@legato/gift-card/issuers/house/rules/card';
import { topUp } from '@legato/gift-card/issuers/house/rules/changes';
import { SCHEMA } from '@legato/gift-card/schema';
import { openDatabase } from '@legato/machine/postgres';
import { afterAll, expect, it } from 'vitest';

const dir = await mkdtemp(join(tmpdir(), 'legato-cards-'));
const server = await startPglite({ dir, databases: ['cards'] });
const database = await openDatabase({ url: server.url('cards'), poolSize: 1, schema: SCHEMA });
await database.migrate();
afterAll(async () => {
  await database.close();
  await server.stop();
  await rm(dir, { recursive: true });
});

let now = Date.UTC(2030, 0);
const eur = (minorUnits: number) => ({ minorUnits, currency: 'EUR' });

function replica(...vaultKeys: [string, ...string[]]) {
  const chores: (() => Promise<void>)[] = [];
  const host = { database, gauges: { add() {} }, every: (_: number, chore: () => Promise<void>) => chores.push(chore) };
  const store = postgresCards(database, cardSecrets(host as never, vaultKeys));
  const ledger = openLedger({ store, now: () => now, blank: drawBlank });
  return { ledger, chores, ...createHouse(ledger) };
}
const [one, two] = [replica('old'), replica('old')];
const either = (n: number) => (n % 2 ? one : two);

async function issue(minorUnits: number, expiresAt?: number) {
  const blank = drawBlank();
  await one.ledger.store.commit([
    open(blank, { kind: 'ISSUED', merchantId: 'shop', amount: eur(minorUnits), expiresAt }, {}, now),
  ]);
  const request = (amount: number, legId: string = randomUUID()) => {
    const payment = { legId, sessionId: 'ses', tender: { ...blank, reference: blank.id }, operations: [] };
    return { operationId: randomUUID(), amount: eur(amount), payment } as never;
  };
  return { ...blank, request, balance: async () => (await one.ledger.card(blank.id)).balance };
}

const successes = (outcomes: { result: string }[]) => outcomes.filter(({ result }) => result === 'succeeded').length;

it('lets racing debits take no more than the card holds, and racing credits no more than their debit', async () => {
  const { request, balance } = await issue(1050);
  const debits = await Promise.all(Array.from({ length: 16 }, (_, n) => either(n).debit(request(100, `leg${n}`))));
  expect([successes(debits), await balance()]).toEqual([10, 50]);
  const credits = await Promise.all([1, 2, 3, 4].map((n) => either(n).refund(request(40, 'leg0'))));
  expect([successes(credits), await balance()]).toEqual([2, 130]);
});

it('keeps a refused or reversed debit from landing later', async () => {
  const { id, request, balance } = await issue(100);
  const [refused, reversed, made] = [request(150), request(10), request(20)];
  expect(await one.debit(refused)).toEqual({ result: 'refused', reason: 'insufficient_funds' });
  expect(await one.reverse!.call(reversed)).toEqual({ result: 'succeeded' });
  await one.ledger.make({}, async () => topUp(await one.ledger.card(id), eur(100), {}, now));
  expect(successes([await two.debit(refused), await two.debit(reversed)])).toBe(0);

  expect(await one.debit(made)).toEqual(await two.debit(made));
  expect((await two.reverse!.call(made)).result).toBe('refused');
  expect(await balance()).toBe(180);
});

it('issues one card for a replacement that both replicas are asked for', async () => {
  const debt = {
    id: 'debt',
    merchantId: 'shop',
    amount: eur(4000),
    expiresAt: undefined,
    sessionId: 'ses',
    legId: 'owing',
  };
  const ids = await Promise.all([1, 2, 3, 4].map((n) => issueForLeg(either(n).ledger, debt)));
  expect(new Set(ids).size).toBe(1);
  expect(await database.query('select id from card where balance = 4000', [])).toEqual([{ id: ids[0] }]);
});

it('stops a card at its time, and books its balance as expired once', async () => {
  const [card, forGood] = [await issue(500, now + 1000), await issue(500)];
  await one.debit(card.request(200, 'before'));
  expect(await expireDue({ database, ledger: one.ledger })).toBe(0);
  now += 1000;
  const expired = { result: 'refused', reason: 'card_expired' };
  expect([await one.debit(card.request(1)), await one.refund(card.request(200, 'before'))]).toEqual([expired, expired]);

  await Promise.all([one, two].map(({ ledger }) => expireDue({ database, ledger })));
  expect(await database.query(`select amount::int from card_entry where kind = 'EXPIRED'`, [])).toEqual([
    { amount: -300 },
  ]);
  expect([await card.balance(), await forGood.balance()]).toEqual([0, 500]);
});

it("finds its cards after the vault's key is rotated, and none without that key", async () => {
  const card = await issue(1);
  await expect(replica('new').read(card, 'shop')).rejects.toThrow('missing from LEGATO_VAULT_KEYS');
  for (const chore of replica('new', 'old').chores) await chore();
  expect(await replica('new').read(card, 'shop')).toMatchObject({ result: 'found', reference: card.id });
});
