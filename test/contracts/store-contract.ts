/** What every implementation of the Store and Outbox ports must do. */
import { type JournalEntry, PARKED_MS } from '@legato/machine';
import { beforeEach, describe, expect, it } from 'vitest';
import { NOW, message, range, idempotencyRecord, type Subject, write } from './store-fixtures.ts';

const adds = (...added: string[]): { added: string[]; removed: string[] } => ({ added, removed: [] });
const removes = (...removed: string[]): { added: string[]; removed: string[] } => ({ added: [], removed });
const sorted = (shards: readonly number[]): number[] => shards.toSorted((a, b) => a - b);
const ENTRY: JournalEntry = {
  version: 1,
  at: NOW,
  origin: 'API',
  actor: 'shop',
  traceContext: { traceparent: 'trace', idempotencyKey: 'key' },
  notes: [{ kind: 'request', text: 'Create' }],
};

export function storeContract(open: () => Subject | Promise<Subject>): void {
  let { store, outbox, shards, journal } = {} as Subject;
  beforeEach(async () => void ({ store, outbox, shards, journal } = await open()));

  const posted = async (from = shards, limit = 1000, now = NOW): Promise<string[]> =>
    (await outbox.read(from, limit, now)).map(({ message }) => Buffer.from(message).toString());
  // Sorted, because SQL promises which rows are taken, not the order in which they come back.
  const due = async (now: number, limit = 100): Promise<string[]> =>
    (await store.claimDue(now, now + 500, limit)).instances.map(({ id }) => id).sort();

  describe('writes', () => {
    it('loads what was written, in the order asked', async () => {
      const state = { status: 'OPEN', detail: ['é🎁"\\?$1', Number.MAX_SAFE_INTEGER, null] };
      const instance = { id: 'a,"{?}', version: 1, state, traceContext: ENTRY.traceContext, firstTraceparent: 'first' };
      await store.commit([write('b', 1), write('', 1, { instance })]);
      const found = await store.load(['b', 'none', instance.id, 'b']);
      expect(found).toEqual([write('b', 1).instance, undefined, instance, write('b', 1).instance]);
    });

    it('takes only the next version', async () => {
      const results = [];
      for (const version of [2, 1, 1, 3, 2, 2]) results.push(...(await store.commit([write('a', version)])));
      expect(results).toEqual(['stale', 'committed', 'stale', 'stale', 'committed', 'stale']);
      expect(await store.load(['a'])).toEqual([write('a', 2).instance]);
    });

    it('refuses a write that follows another state of the same version', async () => {
      const stamped = (version: number, stamp: number, follows?: number): ReturnType<typeof write> =>
        write('a', version, { instance: { ...write('a', version).instance, stamp }, follows });
      await store.commit([stamped(1, 11)]);
      expect(await store.commit([stamped(2, 22, 10)])).toEqual(['stale']);
      expect(await store.commit([stamped(2, 22, 11)])).toEqual(['committed']);
      expect(await store.load(['a'])).toMatchObject([{ version: 2, stamp: 22 }]);
    });

    it('lets one of several racing writers win', async () => {
      for (const version of [1, 2]) {
        const racers = range(4).map((n) => write('a', version, { state: { status: `${n}` } }));
        const results = (await Promise.all(racers.map((racer) => store.commit([racer])))).flat();
        expect(results.toSorted((a, b) => String(a).localeCompare(String(b))).join()).toBe(
          'committed,stale,stale,stale',
        );
        expect(await store.load(['a'])).toEqual([racers[results.indexOf('committed')]?.instance]);
      }
    });

    it.each([
      { result: 'committed', version: 1, key: 'free', claim: 'free' },
      { result: 'stale', version: 2, key: 'free', claim: 'free' },
      { result: 'key_taken', version: 1, key: 'held', claim: 'free' },
      { result: 'claim_taken', version: 1, key: 'free', claim: 'held' },
    ])('keeps all of a write or none of it, whatever its neighbours: $result', async (given) => {
      await store.commit([write('holder', 1, { idempotencyRecord: idempotencyRecord('held'), claims: adds('held') })]);
      const full = write('m', given.version, {
        wakeAt: NOW,
        journal: ENTRY,
        filed: [ENTRY],
        messages: [message('k', 'full')],
        idempotencyRecord: idempotencyRecord(given.key),
        tags: adds('tag'),
        claims: adds(given.claim),
      });
      expect(await store.commit([write('z', 1), full, write('a', 1)])).toEqual([
        'committed',
        given.result,
        'committed',
      ]);

      const kept = given.result === 'committed';
      expect(await store.load(['a', 'z'])).toEqual([write('a', 1).instance, write('z', 1).instance]);
      expect(await store.load(['m'])).toEqual([kept ? full.instance : undefined]);
      expect(await journal('m')).toEqual(kept ? [ENTRY] : []);
      expect(await posted()).toEqual(kept ? ['full'] : []);
      expect((await store.idempotencyRecords([idempotencyRecord('free')], NOW))[0]?.key).toBe(
        kept ? 'free' : undefined,
      );
      expect(await store.tagged('tag', 9)).toEqual(kept ? ['m'] : []);
      expect(await store.claimant('free')).toBe(kept ? 'm' : undefined);
      expect(await due(NOW)).toEqual(kept ? ['m'] : []);
    });
  });

  describe('idempotency records', () => {
    it('returns each with its own bytes, and keeps scopes apart', async () => {
      const idempotencyRecords = [
        idempotencyRecord('k', { reply: () => Uint8Array.of(0, 255, 92) }),
        idempotencyRecord('k', { scope: 'other', reply: () => new Uint8Array() }),
      ];
      await store.commit(
        idempotencyRecords.map((one, n) => write(`${n}`, 1, { idempotencyRecord: one, messages: [message('k', 'x')] })),
      );
      const found = await store.idempotencyRecords([idempotencyRecord('none'), ...idempotencyRecords], NOW);
      expect(found.map((one) => one && [one.scope, one.fingerprint, one.expiresAt, [...one.reply()]])).toEqual([
        undefined,
        ['shop', 'print', NOW + 1000, [0, 255, 92]],
        ['other', 'print', NOW + 1000, []],
      ]);
    });

    it('gives a key to one write of a batch', async () => {
      const results = await store.commit(
        ['a', 'b'].map((id) => write(id, 1, { idempotencyRecord: idempotencyRecord('k') })),
      );
      expect(new Set(results)).toEqual(new Set(['committed', 'key_taken']));
    });

    it('frees a key once it is found to have expired', async () => {
      await store.commit([write('a', 1, { idempotencyRecord: idempotencyRecord('k') })]);
      expect(await store.idempotencyRecords([idempotencyRecord('k')], NOW + 999)).toMatchObject([{ key: 'k' }]);
      expect(await store.idempotencyRecords([idempotencyRecord('k')], NOW + 1000)).toEqual([undefined]);
      expect(await store.commit([write('b', 1, { idempotencyRecord: idempotencyRecord('k') })])).toEqual(['committed']);
    });
  });

  describe('names', () => {
    it('gives a claim to one instance until it lets go', async () => {
      const results = await store.commit(['a', 'b'].map((id) => write(id, 1, { claims: adds('order') })));
      expect(new Set(results)).toEqual(new Set(['committed', 'claim_taken']));
      const holder = results[0] === 'committed' ? 'a' : 'b';
      expect(await store.claimant('order')).toBe(holder);

      await store.commit([write(holder, 2, { claims: removes('order') })]);
      expect(await store.claimant('order')).toBeUndefined();
      await store.commit([write('c', 1, { claims: adds('order') })]);
      expect(await store.claimant('order')).toBe('c');
    });

    it('lists a tag highest first, by code point', async () => {
      await store.commit(['a', 'Z', 'c', 'b'].map((id) => write(id, 1, { tags: adds('red', 'red', 'big') })));
      await store.commit([write('b', 2, { tags: removes('red') })]);
      expect(await store.tagged('red', 9)).toEqual(['c', 'a', 'Z']);
      expect(await store.tagged('big', 2)).toEqual(['c', 'b']);
    });
  });

  describe('wake-ups', () => {
    it('takes the oldest that are due, and hides them until the lease ends', async () => {
      const times = { now: NOW, old: NOW - 10, oldest: NOW - 20, later: NOW + 1 };
      await store.commit([write('idle', 1), ...Object.entries(times).map(([id, wakeAt]) => write(id, 1, { wakeAt }))]);
      expect(await store.claimDue(NOW, NOW + 500, 1)).toEqual({
        instances: [write('oldest', 1).instance],
        nextAt: NOW + 1,
      });
      expect(await due(NOW)).toEqual(['now', 'old']);
      expect(await due(NOW + 499)).toEqual(['later']);
      expect(await due(NOW + 500)).toEqual(['now', 'old', 'oldest']);
    });

    it('works through a backlog oldest first', async () => {
      const ids = range(100).map((n) => `i${(n * 37) % 100}`);
      await store.commit(ids.map((id, n) => write(id, 1, { wakeAt: NOW - 100 + n })));
      for (const from of [0, 25, 50, 75]) expect(await due(NOW, 25)).toEqual(ids.slice(from, from + 25).sort());
    });

    it('lets a write replace or end a lease', async () => {
      await store.commit([write('a', 1, { wakeAt: NOW })]);
      await due(NOW);
      await store.commit([write('a', 2, { wakeAt: NOW + 7 })]);
      expect(await store.claimDue(NOW, NOW + 500, 9)).toEqual({ instances: [], nextAt: NOW + 7 });
      await store.commit([write('a', 3)]);
      expect(await store.claimDue(NOW + 999, NOW + 9999, 9)).toEqual({ instances: [], nextAt: undefined });
    });

    it('parks an instance that is woken again and again with no write, until there is one', async () => {
      await store.commit([write('a', 1, { wakeAt: NOW })]);
      for (const n of range(4)) expect(await due(NOW + 500 * n)).toEqual(['a']);
      expect(await due(NOW + PARKED_MS)).toEqual([]);
      expect(await due(NOW + 1500 + PARKED_MS)).toEqual(['a']);
      await store.commit([write('a', 2, { wakeAt: NOW })]);
      expect([await due(NOW), await due(NOW + 500)]).toEqual([['a'], ['a']]);
    });

    it('never gives one instance to two replicas', async () => {
      const ids = range(40).map((n) => `i${n}`);
      await store.commit(ids.map((id) => write(id, 1, { wakeAt: NOW })));
      const taken = await Promise.all(range(4).map(() => due(NOW, 15)));
      expect(taken.flat().sort()).toEqual(ids.sort());
    });
  });

  describe('outbox', () => {
    it('keeps each key in one shard, in commit order', async () => {
      const keys = range(8).map((n) => `k${n}`);
      for (const version of [1, 2, 3]) {
        const parts = (key: string): string[] => [`${key}:${version}a`, `${key}:${version}b`];
        await store.commit(
          keys.map((key) => write(key, version, { messages: parts(key).map((p) => message(key, p)) })),
        );
      }
      const byShard = await Promise.all(shards.map((shard) => posted([shard])));
      expect(byShard.filter((texts) => texts.length > 0).length).toBeGreaterThan(1);
      for (const key of keys) {
        const own = byShard.map((texts) => texts.filter((text) => text.startsWith(key)).map((text) => text.slice(3)));
        expect(own.filter((texts) => texts.length > 0)).toEqual([['1a', '1b', '2a', '2b', '3a', '3b']]);
      }
    });

    it('reads the oldest, and removes only what it is told to', async () => {
      await store.commit([write('a', 1, { messages: range(12).map((n) => message('k', `${n}`)) })]);
      const batch = await outbox.read(shards, 3, NOW);
      await outbox.remove(batch.slice(1).map(({ id }) => id));
      expect(await posted(shards, 3)).toEqual(['0', '3', '4']);
    });

    it('holds back a parked message and the rest of its key, and no other', async () => {
      await store.commit([write('a', 1, { messages: [message('k', 'k1'), message('l', 'l1')] })]);
      const [first] = await outbox.read(shards, 1, NOW);
      await outbox.park(first?.id ?? '', NOW + 100);
      await store.commit([write('a', 2, { messages: [message('k', 'k2'), message('l', 'l2')] })]);
      expect(await posted()).toEqual(['l1', 'l2']);
      expect(await posted(shards, 9, NOW + 100)).toEqual(['k1', 'l1', 'k2', 'l2']);
    });

    it('shares the shards without overlap', async () => {
      const lease = (holder: string): Promise<readonly number[]> => outbox.lease(holder, NOW, NOW + 100);
      expect(sorted(await lease('a'))).toEqual(shards);
      expect(await lease('b')).toEqual([]);
      const [a, b] = [await lease('a'), await lease('b')];
      expect(a).toHaveLength(shards.length / 2);
      expect(sorted([...a, ...b])).toEqual(shards);
      expect(sorted(await lease('a'))).toEqual(sorted(a));
    });

    it('never gives one shard to two racing relays', async () => {
      for (const now of [NOW, NOW + 1, NOW + 2]) {
        const held = (await Promise.all(['a', 'b', 'c'].map((holder) => outbox.lease(holder, now, now + 100)))).flat();
        expect(held.length).toBeGreaterThan(0);
        expect(new Set(held).size).toBe(held.length);
      }
    });

    it('hands shards over when a lease ends or is released', async () => {
      await outbox.lease('a', NOW, NOW + 100);
      expect(await outbox.lease('b', NOW + 99, NOW + 900)).toEqual([]);
      expect(sorted(await outbox.lease('b', NOW + 100, NOW + 900))).toEqual(shards);
      expect(await outbox.lease('a', NOW + 101, NOW + 900)).toEqual([]);
      await outbox.release('b');
      expect(sorted(await outbox.lease('a', NOW + 102, NOW + 900))).toEqual(shards);
    });
  });
}
