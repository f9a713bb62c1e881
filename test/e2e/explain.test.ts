import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import { promisify } from 'node:util';
import { describeExplanation } from '@legato/cli/commands/explain';
import { SessionStatus } from '@legato/client';
import * as api from '@legato/contracts/admin/explain_service';
import { StuckKind } from '@legato/contracts/reconciliation';
import { sum } from '@legato/money';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { backOffice, nextSecond, outlast } from './back-office.ts';
import { compileCommand } from './compiled.ts';
import { about, DECLINED, errorOf, type Harness, startHarness, VISA } from './harness.ts';
import { movements, refund } from './outcomes.ts';
import { LAG_MS, payTraced, plantStuck, startTraced, type Stuck, STUCK_TIMING, type Traced } from './stuck.ts';

const command = await compileCommand();
afterAll(command.remove);
const PATIENCE = { timeout: 60_000, interval: 100 };

let shop: Harness;
let planted: Stuck;
let others: Record<'refunded' | 'omitted' | 'expired' | 'capturing', Traced>;

/** The way to the gift-card service, which a test can cut. */
let relayTo: (port: number) => void;
const target = new Promise<number>((resolve) => (relayTo = resolve));
const sockets: Socket[] = [];
let isCut = false;
const relay = createServer((socket) => {
  sockets.push(socket.on('error', () => undefined));
  if (isCut) socket.destroy();
  else void target.then((port) => pipeline(socket, connect(port, '127.0.0.1'), socket, () => undefined));
});

beforeAll(async () => {
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  const env = { LEGATO_GIFT_CARD: `127.0.0.1:${(relay.address() as AddressInfo).port}` };
  shop = await startHarness({ timing: STUCK_TIMING, env });
  relayTo(shop.stack.ports['gift-card'][0]);

  const refunded = await payTraced(shop, { giftCards: [await shop.giftCard(4000)], psp: VISA });
  await refund(shop, refunded, 5000);
  const omitted = await payTraced(shop, { psp: VISA });
  const card = await shop.sandbox.issue('titreo', 4000);
  const expired = await payTraced(shop, { giftCards: [card], psp: DECLINED });
  await shop.sandbox.expire(card);
  await shop.settled(shop.merchant.cancelSession(about(expired)));
  await nextSecond();
  planted = await plantStuck(shop, 1);
  others = { refunded, omitted, expired, capturing: await startTraced(shop, { psp: VISA }) };

  const office = backOffice(shop);
  await outlast(LAG_MS);
  await office.importFile('stripe', await office.settle('stripe', [omitted.legs[0]?.providerReference ?? '']));
  await office.importFile('square', await office.settle('square'));
  await vi.waitFor(office.run, PATIENCE);
});
afterAll(async () => {
  await shop.stop();
  for (const socket of sockets) socket.destroy();
  relay.close();
});

const ask = (id = '') => shop.operator.service(api.ExplainServiceService, api).explain({ id });

/** Waits for a whole answer with these fields: on a busy machine, a service may miss its short time-out. */
function explained(id: string | undefined, fields: object = {}) {
  return vi.waitFor(async () => {
    const reply = await ask(id);
    expect(reply).toMatchObject({ missing: [], ...fields });
    return reply;
  }, PATIENCE);
}

function placesOf({ legs }: api.ExplainResponse) {
  const places: Record<string, number> = {};
  for (const { place, amount } of legs.flatMap(({ money }) => money)) {
    const name = place.replace('PLACE_', '');
    places[name] = (places[name] ?? 0) + Number(amount?.minorUnits);
  }
  return places;
}

async function legato(...args: string[]) {
  return (await promisify(execFile)(process.execPath, [...command.main, ...args], { env: {} })).stdout;
}

const like = (pattern: RegExp) => expect.stringMatching(pattern);
const RETRYING = like(/again|ask the provider|look|stop waiting/);

describe.each([
  {
    kind: StuckKind.MONEY_OWED,
    session: () => planted.owed[0],
    wait: {
      why: like(/10\.00 EUR is owed to the buyer: square did not give it back \(card /),
      commands: [
        like(/^legato retry ses_\w+ leg_/),
        like(/^legato resolve .* --amount 10\.00/),
        like(/--replace-card/),
      ],
    },
    places: { WITH_MERCHANT: 9000, OWED: 1000 },
    books: { held: 0, kept: 10_000 },
  },
  {
    kind: StuckKind.OUTCOME_UNKNOWN,
    session: () => others.capturing,
    wait: { why: like(/not known whether stripe executed the capture of 100\.00 EUR/), nextStep: RETRYING },
    places: { IN_DOUBT: 10_000 },
    books: { held: 10_000, kept: 0 },
  },
  {
    kind: StuckKind.NEVER_CAPTURED,
    session: () => planted.abandoned[0],
    wait: { why: like(/100\.00 EUR is held for a payment that was abandoned/), nextStep: RETRYING },
    places: { HELD: 10_000 },
    books: { held: 10_000, kept: 0 },
  },
  {
    kind: StuckKind.HOLD_PAST_DEADLINE,
    session: () => planted.pastDeadline[0],
    wait: { why: like(/hold of 100\.00 EUR is past its deadline/), nextStep: RETRYING },
    places: { HELD: 10_000 },
    books: { held: 10_000, kept: 0 },
  },
  {
    kind: StuckKind.REMAINDER_HELD,
    session: () => planted.remainders[0],
    wait: { why: like(/partial capture has left 30\.00 EUR held/), nextStep: RETRYING },
    places: { WITH_MERCHANT: 7000, HELD: 3000 },
    books: { held: 3000, kept: 7000 },
  },
  {
    kind: StuckKind.MISSING_FROM_SETTLEMENT,
    session: () => others.omitted,
    wait: {
      why: like(/settle/),
      commands: ['legato settlement import --provider stripe FILE', like(/^legato cases resolve case_/)],
    },
    places: { WITH_MERCHANT: 10_000 },
    books: { held: 0, kept: 10_000 },
  },
])('$kind', ({ kind, session, wait, places, books }) => {
  const waits = expect.arrayContaining([expect.objectContaining({ stuck: kind, remedy: like(/\w/), ...wait })]);

  it('is named with its next step, from each kind of id', async () => {
    const { id, orderReference, idempotencyKey, traceId } = session() as Traced;
    const [leg] = (await explained(id, { waits })).session?.legs ?? [];
    const ids = {
      'session id': id,
      'leg id': leg?.id,
      'order reference': orderReference,
      'idempotency key': idempotencyKey,
      'provider reference': leg?.providerReference,
      'trace id': traceId,
    };
    for (const [matchedAs, given] of Object.entries(ids)) await explained(given, { matchedAs, session: { id }, waits });
  });

  it("has each cent where the sandbox's books have it", async () => {
    const reply = await explained(session()?.id, { waits });
    const [leg] = reply.session?.legs ?? [];
    const entries = await movements(shop, leg?.provider ?? '', leg?.providerReference);
    const total = (...kinds: string[]) => sum(entries, (entry) => (kinds.includes(entry.kind) ? entry.amount : 0));
    const held = total('hold') && total('hold') - total('capture', 'release');

    expect(placesOf(reply)).toEqual(places);
    expect({ held, kept: total('capture', 'debit') - total('refund', 'credit') }).toEqual(books);
  });
});

it('names a refund without a capture, which has no session, from its reference and its case', async () => {
  const waits = [{ stuck: StuckKind.REFUND_WITHOUT_CAPTURE, commands: [like(/^legato cases resolve case_/)] }];
  const reply = await explained(planted.strays[0], { matchedAs: 'provider reference', session: undefined, waits });
  await explained(reply.cases[0]?.id, { matchedAs: 'case id', waits });

  expect(describeExplanation(reply, {}, Date.now())).toMatch(/^No session accounts.*12\.00 EUR.*Find who made/s);
});

it('finds a refunded split at rest, with a timeline from every service', async () => {
  const reply = await explained(others.refunded.id, { waits: [] });

  expect(placesOf(reply)).toEqual({ RETURNED: 5000, WITH_MERCHANT: 5000 });
  expect(await shop.pspBooks(others.refunded)).toEqual({ held: 0, captured: 6000, refunded: 1000 });
  expect(new Set(reply.timeline.map(({ service }) => service))).toEqual(new Set(['session', 'gift-card', 'leg-psp']));
  expect(describeExplanation(reply, { all: true }, Date.now())).toMatch(/At rest.*api: local merchant.*send 1/s);
});

it('prints a command that settles a debt', async () => {
  const { orderReference, id, traceId } = others.expired;
  const text = await legato('explain', orderReference, '--dir', shop.stack.dir);
  expect(text).toMatch(/40\.00 EUR +OWED to the buyer.*Stuck: MONEY_OWED, #1 titreo.*card expired.*Timeline/s);
  expect(text).toContain(`is the trace ${traceId}`);

  await legato(...(/legato (resolve .*)/.exec(text)?.[1]?.split(' ') ?? []));

  const json = JSON.parse(await legato('explain', id, '--json', '--dir', shop.stack.dir));
  const after = api.ExplainResponse.fromJSON(json);
  expect(placesOf(after)).toEqual({ SETTLED_OUTSIDE: 4000, WITH_BUYER: 6000 });
  expect(after.waits).toEqual([]);
});

it('advises a command that decides a lost debit', async () => {
  const [{ session, reference }] = planted.lostDebits as [Stuck['lostDebits'][number]];
  const reply = await explained(session.id, { waits: [{ commands: [like(/succeeded/), like(/not-executed/)] }] });
  expect(placesOf(reply)).toEqual({ IN_DOUBT: 10_000 });

  const command = reply.waits[0]?.commands[0]?.replace('PROVIDER_ID', reference) ?? '';
  await legato(...command.split(' ').slice(1), '--dir', shop.stack.dir);

  await shop.reaches(session, SessionStatus.COMPLETED);
  expect(placesOf(await explained(reference))).toEqual({ WITH_MERCHANT: 10_000 });
});

it('refuses an id that is unknown, or empty', async () => {
  expect(await errorOf(ask('ses_missing'))).toMatchObject({ code: 'NOT_FOUND', reason: 'SESSION_NOT_FOUND' });
  expect(await errorOf(ask(''))).toMatchObject({ code: 'INVALID_ARGUMENT' });
});

it('still answers while a service is down, and says what is missing', async () => {
  isCut = true;
  for (const socket of sockets) socket.destroy();
  const reply = await explained(planted.owed[0]?.orderReference, { missing: ['gift-card'] });

  expect(placesOf(reply)).toEqual({ WITH_MERCHANT: 9000, OWED: 1000 });
  expect(describeExplanation(reply, {}, Date.now())).toMatch(
    /Stuck: MONEY_OWED.*once the gift-card service answers.*Missing: gift-card did not answer/s,
  );
  expect((await errorOf(ask('unheard-of'))).message).toMatch(/gift-card.* did not answer/);
});
