import { beforeAll, expect, it } from 'vitest';
import { eur } from '../harness.ts';
import { eventually, newPayment, type Payment, type Rig, watchBooks } from './rig.ts';

const ONE_PAYMENT = ['square debit 4000', 'stripe hold 6000', 'stripe capture 6000'];
const SHORT_TTL_SECONDS = 2;

export function idempotencyTests(rig: () => Rig): void {
  let order: Payment;
  let replies: Awaited<ReturnType<Rig['first']['pay']>>[];
  let moved: () => Promise<string[]>;

  beforeAll(async () => {
    const { first, second, sandbox, completed } = rig();
    // The card could pay many times over, so a second debit would not be hidden by an empty card.
    const card = { ...(await sandbox.issue('square', 200_000)), maxAmount: eur(4000) };
    order = newPayment([card]);
    moved = await watchBooks(rig());
    // Connected beforehand, so that the replicas really race.
    await Promise.all([first.listSessions({}), second.listSessions({})]);
    replies = await Promise.all(Array.from({ length: 50 }, (_, call) => (call % 2 ? first : second).pay(order)));
    await completed(replies[0]?.session?.id);
  });

  it('makes one charge and gives one answer for 50 concurrent calls across two replicas', async () => {
    expect(replies.filter(({ replayed }) => !replayed)).toHaveLength(1);
    for (const { session } of replies) expect(session).toEqual(replies[0]?.session);
    expect(await moved()).toEqual(ONE_PAYMENT);
  });

  it('refuses the key with another amount, on either replica', async () => {
    for (const client of [rig().first, rig().second]) {
      await expect(client.pay({ ...order, amount: eur(10_001) })).rejects.toMatchObject({
        code: 'INVALID_ARGUMENT',
        reason: 'IDEMPOTENCY_KEY_REUSED',
      });
    }
    expect(await moved()).toEqual(ONE_PAYMENT);
  });

  it('replays the key after both replicas are killed', async () => {
    await restartSessions(rig());
    for (const client of [rig().first, rig().second]) {
      expect(await client.pay(order)).toEqual({ ...replies[0], replayed: true });
    }
    expect(await moved()).toEqual(ONE_PAYMENT);
  });

  it('takes a request under an expired key as a new one', async () => {
    const { first, second, completed } = rig();
    await restartSessions(rig());
    const movedSince = await watchBooks(rig());
    const [brief, sentAt] = [newPayment(), Date.now()];
    const { id } = await completed((await first.pay(brief)).session?.id);

    // The same request is new, but its order is not: it is still not paid twice.
    await eventually(() =>
      expect(second.pay(brief)).rejects.toMatchObject({ reason: 'ORDER_HAS_SESSION', metadata: { session_id: id } }),
    );
    expect(Date.now()).toBeGreaterThanOrEqual(sentAt + SHORT_TTL_SECONDS * 1000);

    const reused = await second.pay({ ...newPayment(), idempotencyKey: brief.idempotencyKey, amount: eur(700) });
    expect(reused.replayed).toBe(false);
    await completed(reused.session?.id);
    expect(await movedSince()).toEqual([
      'stripe hold 10000',
      'stripe capture 10000',
      'stripe hold 700',
      'stripe capture 700',
    ]);
    // A key keeps the life that it was given.
    expect(await first.pay(order)).toEqual({ ...replies[0], replayed: true });
  });

  let restarted: Promise<void> | undefined;
  /** Once for both tests. The successors give new keys a short life. */
  function restartSessions({ mesh, setKeyTtlSeconds }: Rig): Promise<void> {
    return (restarted ??= setKeyTtlSeconds(SHORT_TTL_SECONDS).then(async () => {
      const sessions = mesh.replicas.filter(({ name }) => name === 'session');
      await Promise.all(sessions.map((replica) => replica.restart('SIGKILL')));
    }));
  }
}
