import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type LocalPglite, startPglite } from '@legato/cli/local/pglite';
import type { LegSnapshot } from '@legato/contracts/leg';
import { DAY, HOUR } from '@legato/machine';
import { type Database, openDatabase } from '@legato/machine/postgres';
import { ROUTES } from '@legato/money/books';
import type { Peer } from '@legato/platform/grpc/peer';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { emptyDatabase } from '../../../../test/empty-database.ts';
import { SCHEMA } from '../schema.ts';
import { type Bookkeeper, createBookkeeper } from './bookkeeper.ts';
import { chartSchema } from './chart.ts';
import { postingsOf } from './rules/of-lines.ts';

const START = Date.parse('2026-03-02T02:00:00Z');
const ORDER = {
  merchantId: 'shop',
  account: 'psp',
  sessionId: 'ses',
  orderReference: 'order',
  currency: 'EUR',
  providerReference: '',
};
const calendar = { timeZone: 'UTC', cutoffHour: 4 };
let dir: string;
let pglite: LocalPglite;
let database: Database;
let books: Bookkeeper;

type Step = [kind: keyof typeof ROUTES, amount: number, promiseId?: string];

/** A leg after these movements, a day apart. Each promise is for the amount in its name. */
function leg(legId: string, version: number, steps: Step[], failed?: string) {
  const movements = steps.map(([kind, amount, promiseId], index) => {
    const [from, to] = ROUTES[kind];
    return { number: index + 1, kind, from, to, amount, promiseId, at: START + index * DAY };
  });
  const ids = new Set([...steps.map(([, , id]) => id), failed].filter((id) => id !== undefined));
  return {
    ...ORDER,
    legId,
    version,
    movements,
    createdAt: START,
    unbooked: [],
    transitions: [{ at: START + steps.length * DAY + HOUR }],
    promises: [...ids].map((id) => ({ id, purpose: 'REFUND', amount: Number(id), afterMovement: 1 })),
    operations: failed ? [{ kind: 'REFUND', promiseId: failed, amount: Number(failed), phase: { is: 'REFUSED' } }] : [],
  } as unknown as LegSnapshot;
}

async function entriesAfter(...legs: LegSnapshot[]) {
  for (const one of legs) await books.hear(one);
  await books.catchUp();
  const sql = `select day, kind, postings from entry where source like ? order by position`;
  const rows = await database.query<{ day: string; kind: string; postings: unknown[][] }>(sql, [`${legs[0]?.legId}/%`]);
  return rows.map(({ day, kind, postings }) => `${day} ${kind}: ${postings.map((one) => one.join(' ')).join(', ')}`);
}

function open(bank: string) {
  const giftCards = { call: () => Promise.resolve({ accounts: [] }) } as unknown as Peer;
  return createBookkeeper({ database, calendar, chart: { bank }, giftCards, async *everyLeg() {} });
}

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'legato-books-'));
  pglite = await startPglite({ dir, databases: ['books'], template: await emptyDatabase() });
  database = await openDatabase({ url: pglite.url('books'), poolSize: 1, schema: SCHEMA });
  await database.migrate();
  books = open('Old bank');
});
afterAll(async () => {
  await database.close();
  await pglite.stop();
  await rm(dir, { recursive: true });
});

const PAID: Step[] = [['DEBIT', 100]];

it('changes no entry and no total when the topic is replayed, in any order', async () => {
  const life = [leg('a', 1, PAID), leg('a', 2, PAID, '30'), leg('a', 3, [...PAID, ['REFUND', 30, '30']])];
  await entriesAfter(...life.slice(0, 2));
  const entries = await entriesAfter(...life);
  const totals = await database.query('select * from day_total order by 1, 5', []);
  expect(entries.toSorted()).toEqual([
    '2026-03-01 debit: clearing EUR 100, receivable EUR -100',
    '2026-03-02 owed: refunds EUR 30, owed EUR -30',
    '2026-03-02 refund: refunds EUR 30, clearing EUR -30',
    '2026-03-03 owed: owed EUR 30, refunds EUR -30',
  ]);

  expect(await entriesAfter(...life.toReversed(), ...life)).toEqual(entries);
  expect(await entriesAfter(...life.slice(1, 2))).toEqual(entries);
  expect(await database.query('select * from day_total order by 1, 5', [])).toEqual(totals);
});

it('books once what a restored leg learns again in another order, and what it owes then', async () => {
  await entriesAfter(leg('b', 9, [...PAID, ['REFUND', 10, '10']]));
  const entries = await entriesAfter(leg('b', 3, [...PAID, ['REFUND', 20, '20'], ['REFUND', 10, '10']], '5'));
  expect(entries.map((entry) => entry.slice(11).split(',')[0])).toEqual([
    'debit: clearing EUR 100',
    'refund: refunds EUR 10',
    'refund: refunds EUR 20',
    'owed: refunds EUR 5',
  ]);
});

it('books two captures of one amount, and no hold', async () => {
  const steps: Step[] = [
    ['HOLD', 90],
    ['CAPTURE', 40],
    ['CAPTURE', 40],
    ['RELEASE', 10],
  ];
  expect(await entriesAfter(leg('c', 1, steps))).toEqual([
    '2026-03-02 capture: clearing EUR 40, receivable EUR -40',
    '2026-03-03 capture: clearing EUR 40, receivable EUR -40',
  ]);
});

it('books a late movement on the first open day, and keeps the names of the closed ones', async () => {
  await books.close('2026-03-31', 'operator');
  expect(await entriesAfter(leg('d', 1, PAID))).toEqual(['2026-04-01 debit: clearing EUR 100, receivable EUR -100']);
  const namerOn = await open('New bank').names();
  const names = ['2026-03-31', '2026-04-01'].map((day) => namerOn(day)('bank', 'EUR', { merchant: '', account: '' }));
  expect(names).toEqual(['Old bank', 'New bank']);
});

it('moves a converted payment from one currency to the other', () => {
  const paid = { minorUnits: 10_000, currency: 'USD' };
  expect(postingsOf({ kind: 'capture', currency: 'EUR', gross: 9200, fee: 200, net: 9000, paid })).toEqual([
    ['clearing', 'EUR', 9000],
    ['fees', 'EUR', 200],
    ['exchange', 'USD', 10_000],
    ['exchange', 'EUR', -9200],
    ['clearing', 'USD', -10_000],
  ]);
});

it('balances a line whose own figures do not add up', () => {
  const paid = { minorUnits: 1000, currency: 'EUR' };
  expect(postingsOf({ kind: 'capture', currency: 'EUR', gross: 1000, fee: 20, net: 975, paid })).toEqual([
    ['fees', 'EUR', 20],
    ['adjustments', 'EUR', 5],
    ['clearing', 'EUR', -25],
  ]);
});

it.each([{ banque: '512' }, { bank: 'a  b' }, { bank: '(a)' }, { bank: 'a;b' }, { bank: '' }, { bank: 'a {order}' }])(
  'refuses the chart %j',
  (chart) => expect(chartSchema.safeParse(chart).success).toBe(false),
);
