import type { Mesh } from '@legato/cli/local/mesh';
import { loopback } from '@legato/cli/local/ports';
import { missingForMesh } from '@legato/cli/local/programs';
import type { IssuedCard } from '@legato/cli/sandbox-control';
import { type Client, decodeEvent, type LegatoEvent, PAYMENTS_TOPIC, SessionStatus } from '@legato/client';
import { readTopic } from '@legato/platform/bus/kafka/index';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { compileCommand } from './compiled.ts';
import { type Harness, newOrder, sessionOf, startHarness, until, VISA } from './harness.ts';
import { books } from './outcomes.ts';

const SHOPPERS = 2;
const MAX_PAYMENTS = 3000;
const PATIENCE_MS = 60_000;
const TEST_TIMEOUT_MS = 300_000;

interface Paid {
  readonly id: string;
  readonly card: IssuedCard;
}

describe.skipIf(missingForMesh().length > 0 && !process.env.CI)('three replicas and three brokers', () => {
  let shop: Harness;
  let mesh: Mesh;
  let client: Client;

  beforeAll(async () => {
    const { main, remove } = await compileCommand();
    const replicas = { session: 3, 'leg-psp': 3, 'gift-card': 3, reconciliation: 3, kafka: 3 };
    shop = await startHarness({ mesh: true, main, replicas });
    const { endpoints, ports } = shop.stack;
    mesh = shop.stack.mesh as Mesh;
    client = shop.clientWith(endpoints.merchantKey, `ipv4:${ports.session.map(loopback).join()}`);
    return remove;
  });
  afterAll(() => shop.stop());

  /** Shoppers pay one order after another before, during and after the mishap. Any call that fails fails the test. */
  async function underLoad(mishap: (morePayments: () => Promise<unknown>) => Promise<void>): Promise<Paid[]> {
    const paid: Paid[] = [];
    const failures: unknown[] = [];
    const closing = new AbortController();

    async function shopper(): Promise<void> {
      while (!closing.signal.aborted && paid.length < MAX_PAYMENTS) {
        const card = await shop.giftCard(4000);
        const { id } = await sessionOf(client.pay({ ...newOrder(), giftCards: [card], psp: VISA }));
        expect((await sessionOf(client.awaitSession({ sessionId: id }))).status).toBe(SessionStatus.COMPLETED);
        paid.push({ id, card });
      }
    }
    function morePayments(): Promise<unknown> {
      const wanted = paid.length + 6;
      return until('more payments complete', () => paid.length >= wanted || failures.length > 0, PATIENCE_MS);
    }

    const shoppers = Array.from({ length: SHOPPERS }, () => shopper().catch((error) => void failures.push(error)));
    try {
      await morePayments();
      await mishap(morePayments);
      await morePayments();
    } finally {
      closing.abort();
      await Promise.all(shoppers);
    }
    expect(failures).toEqual([]);
    return paid;
  }

  async function expectNothingLost(paid: readonly Paid[]): Promise<void> {
    for (const session of paid) {
      expect(await shop.pspBooks(session)).toEqual(books({ captured: 6000 }));
      expect(await shop.balances(session.card)).toEqual([0]);
    }
    await vi.waitFor(
      async () => {
        const events: LegatoEvent[] = [];
        for await (const record of readTopic({ brokers: mesh.broker.brokers, topic: PAYMENTS_TOPIC, follow: false }))
          events.push(decodeEvent(record));
        for (const { id } of paid) {
          const own = events.filter(({ session }) => session.id === id);
          const sequences = [...new Set(own.map(({ sequence }) => Number(sequence)))];
          expect(own.map(({ type }) => type)).toContain('legato.session.completed');
          expect(sequences).toEqual(sequences.map((_, index) => index + 1));
        }
      },
      { timeout: PATIENCE_MS, interval: 500 },
    );
  }

  it('fails no call while every replica is restarted', { timeout: TEST_TIMEOUT_MS }, async () => {
    const before = mesh.replicas.map(({ pid }) => pid());
    const paid = await underLoad(async (morePayments) => {
      // One replica of each service at a time, as when all four are deployed together.
      for (const wave of [0, 1, 2]) {
        const going = mesh.replicas.filter((_, index) => index % 3 === wave);
        await Promise.all(going.map((replica) => replica.restart('SIGTERM')));
        await morePayments();
      }
    });

    expect(mesh.replicas.filter(({ pid }) => !before.includes(pid()))).toHaveLength(12);
    await expectNothingLost(paid);
  });

  it('loses no event when a broker is killed and stays away', { timeout: TEST_TIMEOUT_MS }, async () => {
    await expectNothingLost(await underLoad(() => mesh.broker.kill(0)));
  });
});
