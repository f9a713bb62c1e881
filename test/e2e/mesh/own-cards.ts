import { randomUUID } from 'node:crypto';
import { cards as api, SessionStatus, type Stub } from '@legato/client';
import type { IssuedCard } from '@legato/cli/sandbox-control';
import { beforeAll, expect, it } from 'vitest';
import { about, eur } from '../harness.ts';
import type { Rig } from './rig.ts';

export function ownCardTests(rig: () => Rig): void {
  const cards = (): Stub<api.CardServiceService> => rig().first.service(api.CardServiceService, api);

  async function issue(minorUnits: number): Promise<{ giftCard: IssuedCard; balance: () => Promise<unknown> }> {
    const cardId = (await cards().issueCard({ idempotencyKey: randomUUID(), amount: eur(minorUnits) })).card?.id;
    const { number, pin } = await cards().revealCard({ cardId });
    const balance = async (): Promise<unknown> => (await cards().getCard({ cardId })).card?.balance;
    return { giftCard: { provider: 'house', number, pin }, balance };
  }

  beforeAll(async () => {
    await rig().stack.stopSandbox();
    await expect(rig().sandbox.books('square')).rejects.toThrow('fetch failed');
  });

  it('issues a card, which pays an order and is refunded', async () => {
    const { giftCard, balance } = await issue(12_000);
    const session = await rig().pay({ giftCards: [giftCard] });
    expect([session.status, await balance()]).toEqual([SessionStatus.COMPLETED, eur(2000)]);
    const refunded = await rig().settled(rig().second.refundSession({ ...about(session), all: true }));
    expect([refunded.refunded, await balance()]).toEqual([eur(10_000), eur(12_000)]);
  });

  it('lets forty checkouts race for one card over two replicas, and pays as many as it covers', async () => {
    const { first, second, settled } = rig();
    const { giftCard, balance } = await issue(10_500);
    // All read the whole balance before any of them is submitted.
    const sessions = await Promise.all(
      Array.from({ length: 40 }, async () => {
        const session = await rig().create({ amount: eur(1000) });
        await first.addGiftCard({ ...about(session), giftCard });
        return session;
      }),
    );
    const ended = await Promise.all(
      sessions.map((one, n) => settled((n % 2 ? first : second).submitSession(about(one)))),
    );
    const reasons = ended
      .filter(({ status }) => status !== SessionStatus.COMPLETED)
      .map(({ legs }) => legs[0]?.failureReason);
    expect(reasons).toEqual(Array(30).fill('insufficient_funds'));
    expect(await balance()).toEqual(eur(500));
  });
}
