import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { cards as cardApi, PAYMENTS_TOPIC, SessionStatus } from '@legato/client';
import { withDatabase } from '@legato/cli/databases';
import { DICTIONARY } from '@legato/contracts/dictionary';
import { unpack } from '@legato/machine/postgres';
import { LEGS_TOPIC } from '@legato/contracts/topics';
import { beforeAll, expect, it } from 'vitest';
import { findPostgres } from '@legato/cli/local/programs';
import { SERVICE_NAMES } from '@legato/cli/services';
import { about, errorOf, eur, VISA } from '../harness.ts';
import { eventually, newPayment, type Rig, run } from './rig.ts';

/** A secret as it is, in hex, and in base64 at each of the three offsets at which it can stand in a longer value. */
function formsOf(secret: string): string[] {
  const base64 = [0, 1, 2].map((offset) =>
    Buffer.from(' '.repeat(offset) + secret)
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + secret.length) * 4) / 3)),
  );
  const forms = [secret, ...base64];
  return [...forms, ...forms.map((form) => Buffer.from(form).toString('hex'))];
}

const leaksIn = (text: string, secrets: readonly string[]): string[] =>
  secrets.filter((secret) => formsOf(secret).some((form) => text.includes(form)));

/** A buyer's account as typed, and the parts of it that Legato might keep in another spelling. */
const ACCOUNTS = [
  { provider: 'sct-inst', currency: 'EUR', typed: 'fr14 2004 1010 0505 0001 3m02 606; Zoe Vaultme' },
  { provider: 'fednow', currency: 'USD', typed: '123456780, 7731 9046 2258, Zoe Vaultme' },
];
const ACCOUNT_SECRETS = ['2004 1010 0505', '20041010050500013', '7731 9046', '773190462258', 'Zoe Vaultme'];

export function secretTests(rig: () => Rig): void {
  const secrets: string[] = [];
  const sessionIds: string[] = [];

  /** Each account pays, and is refunded. */
  beforeAll(async () => {
    secrets.push(...ACCOUNT_SECRETS);
    for (const { provider, currency, typed } of ACCOUNTS) {
      const amount = { minorUnits: 6000n, currency };
      const session = await rig().pay({ amount, psp: { provider, paymentMethod: typed } });
      await rig().first.refundSession({ ...about(session), all: true });
      await rig().reaches(session, SessionStatus.FULLY_REFUNDED);
      sessionIds.push(session.id);
    }
  });

  /** Two cards go through checks, errors, a debit and a credit, so that every path has handled them. */
  beforeAll(async () => {
    const { first, sandbox } = rig();
    const [square, titreo] = [await sandbox.issue('square', 2550), await sandbox.issue('titreo', 1450)];
    const spaced = { ...square, number: square.number.replace(/(\d{4})(?=\d)/g, '$1 ') };
    const wrong = { ...titreo, pin: 'not-the-pin' };
    const tooLong = { ...titreo, pin: titreo.pin.repeat(5) };
    secrets.push(...[square, titreo].flatMap(({ number, pin }) => [number, pin]), spaced.number, wrong.pin);

    await first.checkGiftCard({ giftCard: titreo });
    await expect(first.pay(newPayment([wrong]))).rejects.toMatchObject({ reason: 'GIFT_CARD_NOT_FOUND' });
    await expect(first.pay(newPayment([tooLong]))).rejects.toMatchObject({ reason: 'INVALID_FIELD' });
    await sandbox.fault('square', 'debit', 'lose_reply');
    await sandbox.fault('titreo', 'debit', 'rate_limit');
    const psp = { provider: 'stripe', paymentMethod: 'pm_card_chargeDeclined' };
    const sessionId = (await first.pay({ ...newPayment([spaced, titreo]), psp })).session?.id ?? '';
    sessionIds.push(sessionId);

    const reaches = (status: SessionStatus): Promise<void> =>
      eventually(async () => expect((await first.awaitSession({ sessionId })).session?.status).toBe(status));
    await reaches(SessionStatus.COLLECTING);
    expect([await sandbox.balance(square), await sandbox.balance(titreo)]).toEqual([0, 0]);
    await first.cancelSession({ idempotencyKey: `cancel-${sessionId}`, sessionId });
    await reaches(SessionStatus.FAILED);
    expect([await sandbox.balance(square), await sandbox.balance(titreo)]).toEqual([2550, 1450]);
  });

  /** One of the merchant's own cards is issued and one imported. They are shown, found, debited and credited. */
  beforeAll(async () => {
    const cards = rig().first.service(cardApi.CardServiceService, cardApi);
    const { card } = await cards.issueCard({ idempotencyKey: 'issue-secret', amount: eur(3000) });
    const issued = await cards.revealCard({ cardId: card?.id });
    const imported = { number: '6035710000770011', pin: 'imported-pin' };
    async function* file(idempotencyKey: string): AsyncIterable<Partial<cardApi.ImportCardsRequest>> {
      yield { idempotencyKey, cards: [cardApi.ImportedCard.create({ ...imported, balance: eur(4000) })], last: true };
    }
    await cards.importCards(file('import-secret'));
    expect((await errorOf(cards.importCards(file('import-again')))).reason).toBe('INVALID_CARD');
    await cards.listCards({ query: issued.number });

    const giftCards = [issued, imported].map(({ number, pin }) => ({ provider: 'house', number, pin }));
    const session = await rig().pay({ giftCards, psp: VISA });
    await rig().first.refundSession({ ...about(session), all: true });
    await rig().reaches(session, SessionStatus.FULLY_REFUNDED);
    secrets.push(...giftCards.flatMap(({ number, pin }) => [number, pin]));
    sessionIds.push(session.id);
  });

  /** Waits until the text tells of these payments, so that an empty one cannot pass. */
  async function expectClean(read: () => string | Promise<string>, marks: readonly string[]): Promise<void> {
    const text = await eventually(async () => {
      const all = await read();
      expect(marks.filter((mark) => !all.includes(mark))).toEqual([]);
      return all;
    });
    expect(leaksIn(text, secrets)).toEqual([]);
  }

  it.each(['utf8', 'hex', 'base64', 'base64url'] as const)('would find a secret inside a %s value', (encoding) => {
    for (const secret of secrets) {
      for (const prefix of ['', '{', '{"']) {
        expect(leaksIn(Buffer.from(`${prefix}${secret}"}`).toString(encoding), [secret])).toEqual([secret]);
      }
    }
  });

  it('exports no card number, PIN or account in a span', () => {
    const exported = (): string =>
      rig()
        .collector.requests.map(({ body }) => body)
        .join('\n');
    return expectClean(exported, [
      ...sessionIds,
      'square refund',
      'titreo refund',
      'GIFT_CARD_NOT_FOUND',
      'INVALID_FIELD',
    ]);
  });

  it('logs none', () => {
    const { dir } = rig().stack;
    const logs = async (): Promise<string> => {
      const services = (await readdir(join(dir, 'logs'))).map((name) => join(dir, 'logs', name));
      const files = [...services, join(dir, 'postgres.log')];
      return (await Promise.all(files.map((file) => readFile(file, 'utf8')))).join('\n');
    };
    return expectClean(logs, [...sessionIds, 'square refund', 'titreo refund', 'GIFT_CARD_NOT_FOUND', 'INVALID_FIELD']);
  });

  it.each([
    [PAYMENTS_TOPIC, 'legato.session.failed'],
    [LEGS_TOPIC, 'cancel-'],
  ])('publishes none on %s', (topic, mark) => {
    const records = async (): Promise<string> =>
      (await rig().records(topic))
        .map(({ value, ...rest }) => JSON.stringify(rest) + Buffer.from(value).toString('latin1'))
        .join('\n');
    return expectClean(records, [...sessionIds, mark]);
  });

  it.each(SERVICE_NAMES)("stores none in %s's database", (name) => {
    const url = rig().mesh.databaseOf(name).DATABASE_URL ?? '';
    return expectClean(
      async () => {
        const { code, stdout, stderr } = await run(join(findPostgres() ?? '', 'pg_dump'), [url]);
        expect(code, stderr).toBe(0);
        const rows = await withDatabase(name, rig().mesh.databaseOf(name), ({ query }) =>
          query<{ body: Buffer }>('select body from instance', []),
        );
        return stdout + JSON.stringify(rows.map(({ body }) => unpack(body, DICTIONARY)));
      },
      name === 'gift-card' ? sessionIds.slice(ACCOUNTS.length) : sessionIds,
    );
  });
}
