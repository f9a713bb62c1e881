/** One stack through three starts, on days 0, 40 and 50. The tests follow one another. */
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loopback } from '@legato/cli/local/ports';
import type { IssuedCard } from '@legato/cli/sandbox-control';
import { Party, type Session } from '@legato/client';
import * as adminApi from '@legato/contracts/admin/admin_service';
import { Role } from '@legato/contracts/admin/key_service';
import { DAY, systemClock } from '@legato/machine';
import type { Environment } from '@legato/platform/config';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { errorOf, eur, type Harness, startHarness, until, VISA } from './harness.ts';
import { adminOf, atStripe, becomes, paymentOf, refund } from './outcomes.ts';
import { altered, openStripeSide } from './stripe-side.ts';

const [OLD_KEY, NEW_KEY] = ['old-key'.padEnd(32, '-'), 'new-key'.padEnd(32, '-')];
const [OLD_TOKEN, NEW_TOKEN] = ['old-token'.padEnd(32, '-'), 'new-token'.padEnd(32, '-')];

/** A split payment, and two webhooks about it. */
interface Day {
  readonly card: IssuedCard;
  readonly session: Session;
  readonly processedId: string;
  readonly deadId: string;
}

let dir: string;
let shop: Harness;
let old: Day;
let recent: Day;

const start = async (env: Environment) => void (shop = await startHarness({ dir, webhooks: false, env }));

/** The clock runs on from there. Vitest's own would fall behind on a busy machine, as it counts ticks. */
function skipDays(days: number): void {
  const earlier = Date;
  const now = () => earlier.now() + days * DAY;
  const later = new Proxy(earlier, {
    construct: (target, args) => Reflect.construct(target, args.length > 0 ? args : [now()]),
    get: (target, name) => (name === 'now' ? now : Reflect.get(target, name)),
  });
  vi.stubGlobal('Date', later);
  vi.spyOn(systemClock, 'now').mockImplementation(now);
}

async function trade(): Promise<Day> {
  const stripe = await openStripeSide(shop);
  const card = await shop.giftCard(4000);
  const session = await shop.pay({ giftCards: [card], psp: VISA });
  const event = await stripe.event(
    'refund.created',
    await atStripe(shop, 'refunds', paymentOf(session), { amount: 1 }),
  );
  const [processed, dead] = [await stripe.deliver(event), await stripe.deliver(altered(event, { amount: 'plenty' }))];
  stripe.close();
  await becomes(shop, session, { refunded: eur(1) });
  return { card, session, processedId: processed.id, deadId: dead.id };
}

function callLegWith(token: string): Promise<unknown> {
  const client = shop.clientWith(token, loopback(shop.stack.ports['gift-card'][0]));
  return client.service(adminApi.AdminServiceService, adminApi).listProviders({});
}

beforeAll(async () => {
  dir = await mkdtemp(join(tmpdir(), 'legato-upkeep-'));
  await start({ LEGATO_VAULT_KEYS: OLD_KEY, LEGATO_TOKENS_SESSION_GIFT_CARD: OLD_TOKEN });
  old = await trade();
  skipDays(40);
  recent = await trade();
});
afterAll(async () => {
  await shop.stop();
  vi.unstubAllGlobals();
  vi.restoreAllMocks();
  await rm(dir, { recursive: true });
});

describe('with the new secrets before the old', () => {
  beforeAll(async () => {
    await shop.stop();
    await start({
      LEGATO_VAULT_KEYS: `${NEW_KEY},${OLD_KEY}`,
      LEGATO_TOKENS_SESSION_GIFT_CARD: `${NEW_TOKEN},${OLD_TOKEN}`,
    });
  });

  it('accepts both service tokens', async () => {
    for (const token of [OLD_TOKEN, NEW_TOKEN]) await expect(callLegWith(token)).resolves.toHaveProperty('accounts');
  });

  it('reports that nothing is left under the old vault key', async () => {
    const url = `http://${loopback(shop.stack.ports['gift-card-metrics'][0])}/metrics`;
    const check = async () => expect(await (await fetch(url)).text()).toMatch(/^legato_vault_old_key_rows\S* 0$/m);
    await vi.waitFor(check, { timeout: 30_000, interval: 250 });
  });
});

describe('with the old secrets dropped, and card details kept for 30 days', () => {
  beforeAll(async () => {
    await shop.stop();
    skipDays(10);
    await start({
      LEGATO_VAULT_KEYS: NEW_KEY,
      LEGATO_TOKENS_SESSION_GIFT_CARD: NEW_TOKEN,
      LEGATO_VAULT_RETENTION_DAYS: '30',
    });
  });

  it('refuses the old service token', async () => {
    expect((await errorOf(callLegWith(OLD_TOKEN))).code).toBe('UNAUTHENTICATED');
  });

  it('refunds a card that was stored under the old vault key', async () => {
    await refund(shop, recent.session, 4000);
    expect(await shop.balances(recent.card)).toEqual([4000]);
  });

  it('owes the refund of a card whose details are purged', async () => {
    await refund(shop, old.session, 4000);
    await becomes(shop, old.session, { owedToBuyer: eur(4000), waitingOn: Party.OPERATOR });
    expect(await shop.balances(old.card)).toEqual([0]);
  });

  it('purges an old processed webhook, and keeps recent ones and dead ones', async () => {
    const admin = adminOf(shop);
    // Replaying a letter that is not dead only reads it.
    expect((await errorOf(admin.replayDeadLetter({ letterId: old.processedId }))).reason).toBe('LETTER_NOT_FOUND');
    const { letter } = await admin.replayDeadLetter({ letterId: recent.processedId });
    expect(letter?.status).toBe(adminApi.LetterStatus.DONE);
    const { letters } = await admin.listDeadLetters({});
    expect(letters.map(({ id }) => id).sort()).toEqual([old.deadId, recent.deadId].sort());
  });

  it("rotates an API key: both see the merchant's payments, until the old one is revoked", async () => {
    const sessionId = recent.session.id;
    const oldKey = (await shop.keys.listKeys({})).keys.find(({ role }) => role === Role.MERCHANT);
    const { secret } = await shop.keys.createKey({ name: 'next', role: Role.MERCHANT, merchantId: 'local' });
    const next = shop.clientWith(secret);
    for (const client of [shop.merchant, next])
      expect((await client.getSession({ sessionId })).session?.id).toBe(sessionId);

    await shop.keys.revokeKey({ keyId: oldKey?.id });
    const refusal = () =>
      shop.merchant.getSession({ sessionId }).then(
        () => false,
        (error: unknown) => error,
      );
    expect(await until('the old key is refused', refusal)).toMatchObject({ code: 'UNAUTHENTICATED' });
    expect((await next.getSession({ sessionId })).session?.id).toBe(sessionId);
  });
});
