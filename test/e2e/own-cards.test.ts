/** The merchant's own gift cards, on a whole stack. */
import { randomUUID } from 'node:crypto';
import { inspect } from 'node:util';
import { cards as api, type Client, fromMs, keys, type Part, RefundDestination, SessionStatus } from '@legato/client';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { about, DECLINED, errorOf, eur, type Harness, startHarness, until, VISA } from './harness.ts';

let legato: Harness;
let cards: ReturnType<typeof cardsOf>;
const cardsOf = (client: Client) => client.service(api.CardServiceService, api);
const keyed = () => ({ idempotencyKey: randomUUID() });

beforeAll(async () => {
  legato = await startHarness();
  cards = cardsOf(legato.merchant);
});
afterAll(() => legato.stop());

async function clientFor(key: Part<keys.CreateKeyRequest>) {
  return legato.clientWith((await legato.keys.createKey({ name: 'test', ...key })).secret);
}

async function reveal(cardId: string) {
  const { card, number, pin } = await cards.revealCard({ cardId });
  return { cardId, giftCard: { provider: card!.provider, number, pin } };
}
const issue = async (minorUnits: number, more = {}) =>
  reveal((await cards.issueCard({ ...keyed(), amount: eur(minorUnits), ...more })).card!.id);
const balanceOf = async (cardId: string) => Number((await cards.getCard({ cardId })).card!.balance!.minorUnits);
const historyOf = async (cardId: string) =>
  (await cards.getCard({ cardId })).entries
    .toReversed()
    .map(({ kind, amount }) => `${kind.replace('CARD_ENTRY_KIND_', '')} ${amount!.minorUnits}`);

async function* messages(...all: Part<api.ImportCardsRequest>[]) {
  yield* all;
}
const row = (line: number, number: string, more = {}) => ({ line, number, pin: '0042', balance: eur(500), ...more });

it('issues a card that pays an order and takes its refund', async () => {
  const { cardId, giftCard } = await issue(12_000);
  expect(giftCard).toEqual({
    provider: 'house',
    number: expect.stringMatching(/^9\d{15}$/),
    pin: expect.stringMatching(/^\d{8}$/),
  });
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
  const luhn = giftCard.number
    .split('')
    .reduce((sum, digit, at) => sum + (at % 2 ? Number(digit) : doubled[Number(digit)]!), 0);
  expect(luhn % 10).toBe(0);

  const session = await legato.pay({ giftCards: [giftCard] });
  expect(session.status).toBe(SessionStatus.COMPLETED);
  await legato.settled(legato.merchant.refundSession({ ...about(session), amount: eur(2500) }));
  expect(await historyOf(cardId)).toEqual(['ISSUED 12000', 'REVEALED 0', 'DEBITED -10000', 'CREDITED 2500']);
  expect((await cards.getCard({ cardId })).card).toMatchObject({ balance: eur(4500), expiresAt: undefined });

  for (const query of [cardId, giftCard.number.replace(/\d{4}/g, '$& '), giftCard.number.slice(-4)]) {
    expect((await cards.listCards({ query })).cards.map(({ id }) => id)).toContain(cardId);
  }
  const wrong = legato.merchant.checkGiftCard({ giftCard: { ...giftCard, pin: '' } });
  expect((await errorOf(wrong)).reason).toBe('GIFT_CARD_NOT_FOUND');
});

it('makes each change once for its key', async () => {
  const request = { ...keyed(), amount: eur(1000) };
  const replies = await Promise.all([1, 2, 3].map(() => cards.issueCard(request)));
  const cardId = replies[0]!.card!.id;
  expect(replies.map(({ card }) => card!.id)).toEqual([cardId, cardId, cardId]);
  expect((await errorOf(cards.issueCard({ ...request, amount: eur(1) }))).reason).toBe('IDEMPOTENCY_KEY_REUSED');

  const topUp = { ...keyed(), cardId, amount: eur(500) };
  await Promise.all([cards.topUpCard(topUp), cards.topUpCard(topUp)]);
  const replacing = { ...keyed(), cardId };
  const [first, again] = [await cards.replaceCard(replacing), await cards.replaceCard(replacing)];
  expect(again.card).toEqual(first.card);
  expect(await historyOf(cardId)).toEqual(['ISSUED 1000', 'TOPPED_UP 500', 'MOVED_OUT -1500']);
  expect(await historyOf(first.card!.id)).toEqual(['MOVED_IN 1500']);
  expect((await errorOf(cards.topUpCard({ ...topUp, ...keyed() }))).reason).toBe('GIFT_CARD_REPLACED');
});

it('stops a blocked card from paying, and sends its refunds to the card that replaces it', async () => {
  const { cardId, giftCard } = await issue(4000);
  const session = await legato.pay({ giftCards: [giftCard], psp: DECLINED });
  const noted = cards.setCardBlocked({ ...keyed(), cardId, blocked: true, note: `Lost ${giftCard.number}` });
  expect((await errorOf(noted)).message).toBe('note must not contain a card number.');
  await cards.setCardBlocked({ ...keyed(), cardId, blocked: true });
  expect((await errorOf(legato.merchant.checkGiftCard({ giftCard }))).reason).toBe('GIFT_CARD_BLOCKED');

  const { card } = await cards.replaceCard({ ...keyed(), cardId });
  await legato.settled(legato.merchant.cancelSession(about(session)));
  expect([await balanceOf(cardId), await balanceOf(card!.id)]).toEqual([0, 4000]);
});

it('takes an expiry date, and no payment after it', async () => {
  const expiresAt = fromMs(Date.UTC(2090, 0));
  expect((await cards.issueCard({ ...keyed(), amount: eur(1), expiresAt })).card!.expiresAt).toEqual(expiresAt);
  const past = { expiresAt: fromMs(Date.UTC(2020, 0)) };
  expect((await errorOf(issue(1, past))).message).toBe('expires_at must be in the future.');
  await cards.importCards(
    messages({ ...keyed(), cards: [row(2, '20200101', { ...past, balance: eur(0) })], last: true }),
  );
  const giftCard = { provider: 'house', number: '20200101', pin: '0042' };
  expect((await errorOf(legato.merchant.checkGiftCard({ giftCard }))).reason).toBe('GIFT_CARD_EXPIRED');
});

it('pays a debt, and a refund, with one new card each, whose id alone is in the event', async () => {
  const old = await legato.sandbox.issue('titreo', 4000);
  const failing = await legato.pay({ giftCards: [old], psp: DECLINED });
  await legato.sandbox.expire(old);
  const owing = await legato.settled(legato.merchant.cancelSession(about(failing)));
  expect(owing.owedToBuyer).toEqual(eur(4000));
  const resolution = { ...about(owing), legId: owing.legs[0]!.id, note: 'It has expired', replaceCard: true };
  await legato.operator.resolveLeg(resolution);
  const resolved = await legato.settled(legato.operator.resolveLeg(resolution));
  expect(resolved.owedToBuyer).toEqual(eur(0));

  const paid = await legato.pay({ giftCards: [await legato.giftCard(2500)], psp: VISA });
  const destination = RefundDestination.NEW_GIFT_CARD;
  const refunded = await legato.settled(legato.merchant.refundSession({ ...about(paid), all: true, destination }));
  expect(await legato.pspBooks(paid)).toMatchObject({ refunded: 0 });

  for (const [session, amount] of [
    [resolved, 4000],
    [refunded, 10_000],
  ] as const) {
    const [cardId, ...others] = new Set(session.legs.flatMap(({ replacementCardIds }) => replacementCardIds));
    expect([others, await historyOf(cardId!)]).toEqual([[], [`ISSUED_FOR_LEG ${amount}`]]);
    const event = await until('it is published', async () =>
      (await legato.events(session)).find(({ type }) => type === 'legato.session.replacement_issued'),
    );
    const text = inspect(event, { depth: null });
    expect(text).toContain(cardId);
    expect(text).not.toContain((await reveal(cardId!)).giftCard.number);
  }
});

it('shows a number only to a key with that right, and tells another merchant nothing', async () => {
  const { cardId, giftCard } = await issue(1000);
  const plain = cardsOf(await clientFor({ role: keys.Role.OPERATOR }));
  expect((await errorOf(plain.revealCard({ cardId }))).code).toBe('PERMISSION_DENIED');
  const viewer = cardsOf(await clientFor({ role: keys.Role.VIEWER }));
  expect((await errorOf(viewer.replaceCard({ ...keyed(), cardId }))).code).toBe('PERMISSION_DENIED');
  expect((await errorOf(viewer.listCards({ query: giftCard.number }))).code).toBe('PERMISSION_DENIED');
  expect((await viewer.listCards({ query: cardId })).cards).toHaveLength(1);
  expect((await viewer.getCard({ cardId })).entries[0]!.actor).toContain('local merchant');

  const rival = await clientFor({ role: keys.Role.MERCHANT, merchantId: 'rival', revealsCards: true });
  const limited = await clientFor({ role: keys.Role.OPERATOR, merchantIds: ['rival', 'other'], revealsCards: true });
  for (const theirs of [rival, limited].map(cardsOf)) {
    for (const call of ['getCard', 'revealCard', 'topUpCard', 'setCardBlocked', 'replaceCard'] as const) {
      const ask = (id: string) => errorOf(theirs[call]({ ...keyed(), cardId: id, amount: eur(1) } as object));
      const [real, madeUp] = [await ask(cardId), await ask('card_none')];
      expect([real.reason, real.message]).toEqual(['CARD_NOT_FOUND', madeUp.message]);
    }
    for (const query of ['', cardId, giftCard.number]) expect((await theirs.listCards({ query })).cards).toEqual([]);
    expect((await theirs.getCardTotals({})).totals).toEqual([]);
    expect((await theirs.listCardDays({ from: fromMs(Date.now() - 1e8), to: fromMs(Date.now() + 1e8) })).days).toEqual(
      [],
    );
    const issuing = theirs.issueCard({ ...keyed(), merchantId: 'local', amount: eur(1) });
    expect((await errorOf(issuing)).code).toBe('PERMISSION_DENIED');
  }
  expect((await errorOf(rival.checkGiftCard({ giftCard }))).reason).toBe('GIFT_CARD_NOT_FOUND');
  const same = messages({ ...keyed(), dryRun: true, cards: [row(2, giftCard.number)], last: true });
  expect((await cardsOf(rival).importCards(same)).cards).toBe(1);
  expect(await historyOf(cardId)).toEqual(['ISSUED 1000', 'REVEALED 0']);
});

it('imports all cards or none', async () => {
  const count = async () => (await cards.listCards({ pageSize: 500 })).cards.length;
  const before = await count();
  const first = { ...keyed(), cards: [row(2, '6035 7100 0000 0011'), row(3, 'abcd1234', { pin: '', blocked: true })] };
  const refusal = async (last: Part<api.ImportCardsRequest>) =>
    (await errorOf(cards.importCards(messages(first, last)))).message;
  expect(await refusal({ cards: [row(4, '123')], last: true })).toMatch(/^Line 4: the number must have 8 to 64/);
  expect(await refusal({ cards: [row(4, '12345678', { balance: eur(-1) })], last: true })).toMatch(
    /^Line 4: the balance/,
  );
  expect(await refusal({ cards: [row(4, 'ABCD1234'), row(5, '12345678')], last: true })).toMatch(
    /^Line 4: the number is that/,
  );
  expect(await refusal({ cards: [row(4, '12345678')] })).toMatch(/^last must be set/);
  const whole = { ...first, last: true };
  expect(await cards.importCards(messages({ ...whole, dryRun: true }))).toEqual({
    cards: 2,
    totals: [eur(1000)],
    repeated: false,
  });
  expect(await count()).toBe(before);

  expect((await cards.importCards(messages(whole))).repeated).toBe(false);
  expect((await cards.importCards(messages(whole))).repeated).toBe(true);
  const other = cards.importCards(messages({ ...whole, cards: [row(2, '12345678')] }));
  expect((await errorOf(other)).reason).toBe('IDEMPOTENCY_KEY_REUSED');
  expect(await count()).toBe(before + 2);
  const giftCard = { provider: 'house', number: '6035710000000011', pin: '0042' };
  expect((await legato.pay({ amount: eur(500), giftCards: [giftCard] })).status).toBe(SessionStatus.COMPLETED);
});

it('adds up: what is outstanding is what the cards hold, and what the days come to', async () => {
  const [totals, ...others] = (await cards.getCardTotals({})).totals;
  const all = (await cards.listCards({ pageSize: 500 })).cards;
  const { days } = await cards.listCardDays({
    from: fromMs(Date.now() - 1e8),
    to: fromMs(Date.now() + 1e8),
    timeZone: 'Asia/Tokyo',
  });
  const sum = (amounts: api.Card['balance'][]) => amounts.reduce((total, amount) => total + amount!.minorUnits, 0n);
  const { issued, spent, expired, outstanding } = totals!;
  expect(others).toEqual([]);
  expect(sum([spent, expired, outstanding])).toBe(issued!.minorUnits);
  expect(sum(all.map(({ balance }) => balance))).toBe(outstanding!.minorUnits);
  expect(sum(days.map(({ amount }) => amount))).toBe(outstanding!.minorUnits);
  expect((await cards.getCardTotals({ before: fromMs(1000) })).totals).toEqual([]);
});

it('has console pages, which find a card by its number and never show it', async () => {
  const { cardId, giftCard } = await issue(777, { note: '<b>Prize</b>' });
  const { console: origin, operatorKey: key } = legato.stack.endpoints;
  const post = (path: string, form: Record<string, string>, cookie = '') =>
    fetch(origin + path, {
      method: 'POST',
      body: new URLSearchParams(form),
      headers: { origin, cookie },
      redirect: 'manual',
    });
  const cookie = (await post('/sign-in', { key })).headers.get('set-cookie')!.split(';')[0]!;
  const get = async (path: string) => (await fetch(origin + path, { headers: { cookie } })).text();

  const list = await get('/gift-cards');
  expect(list).toContain('Outstanding');
  const csrf = /name="csrf" value="(.*?)"/.exec(list)![1]!;
  const found = (await post('/gift-cards', { csrf, card: giftCard.number }, cookie)).headers.get('location')!;
  expect(found).toBe(`/gift-cards/${cardId}`);
  const page = await get(found);
  for (const shown of ['7.77 EUR', 'Revealed', '&lt;b&gt;Prize']) expect(page).toContain(shown);
  expect(list + page).not.toContain(giftCard.number);
});
