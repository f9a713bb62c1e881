import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { type Clock, systemClock } from './clock.ts';
import { MemoryStore } from './memory.ts';
import { RefusedError, type RelayOptions, startRelay, withoutSuperseded } from './relay.ts';

const LEASE_MS = 9000;
const clock: Clock = { ...systemClock, now: () => Date.now() };
const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
let memory: MemoryStore<null, string>;
let bus: string[];

beforeEach(() => {
  vi.useFakeTimers({ now: 0 });
  memory = new MemoryStore((message) => message.charAt(0));
  bus = [];
});
afterEach(() => void vi.useRealTimers());

/** A message's first letter is its key. */
function post(...messages: string[]) {
  const same = { added: [], removed: [] };
  const instance = {
    id: `${memory.instances.size}`,
    version: 1,
    state: null,
    traceContext: {},
    firstTraceparent: undefined,
  };
  memory.commit([
    {
      instance,
      messages,
      wakeAt: undefined,
      journal: undefined,
      idempotencyRecord: undefined,
      tags: same,
      claims: same,
    },
  ]);
}

function relay(holder: string) {
  const outbox = memory.connect();
  const remove = vi.fn(outbox.remove);
  const publish = vi.fn<RelayOptions<string>['publish']>(async (batch) => {
    bus.push(...batch.map(({ message }) => message));
  });
  const onError = vi.fn();
  return {
    ...startRelay({ outbox: { ...outbox, remove }, publish, clock, holder, onError }),
    publish,
    remove,
    onError,
  };
}

it('publishes a backlog in order, in bounded batches', async () => {
  const messages = Array.from({ length: 2500 }, (_, n) => `a${n}`);
  post(...messages);
  const { publish } = relay('one');
  await pass(10);
  expect(bus).toEqual(messages);
  expect(publish.mock.calls.map(([batch]) => batch.length)).toEqual([1000, 1000, 500]);
  expect(memory.unpublished).toBe(0);
});

it('publishes before its next poll when nudged', async () => {
  const { nudge } = relay('one');
  await pass(0);
  post('a1');
  nudge();
  await pass(100);
  expect(bus).toEqual(['a1']);
});

it('keeps what the bus refused, and backs off despite nudges', async () => {
  post('a1');
  const { publish, nudge, onError } = relay('one');
  publish.mockRejectedValueOnce(new Error('Down'));
  await pass(0);
  post('a2');
  nudge();
  await pass(99);
  expect([bus, memory.unpublished]).toEqual([[], 2]);
  await pass(1);
  expect(bus).toEqual(['a1', 'a2']);
  expect(onError.mock.calls).toEqual([[new Error('Down')]]);
});

it('parks a refused message with the rest of its key, and sends them in order once they are taken', async () => {
  const others = Array.from({ length: 40 }, (_, n) => `b${n}`);
  post('a1', ...others.slice(0, 25), 'a2', 'a3', ...others.slice(25));
  const { publish, onError } = relay('one');
  let refused = 'a2';
  publish.mockImplementation(async (batch) => {
    const messages = batch.map(({ message }) => message);
    if (messages.includes(refused)) throw new RefusedError('Too large');
    bus.push(...messages);
  });
  await pass(30_000);
  expect(bus).toEqual(['a1', ...others]);
  expect(onError.mock.calls).toEqual([[new RefusedError('Too large'), '27']]);
  refused = '';
  await pass(35_000);
  expect(bus).toEqual(['a1', ...others, 'a2', 'a3']);
});

it('repeats what it published but could not remove', async () => {
  post('a1', 'a2');
  relay('one').remove.mockRejectedValueOnce(new Error('Down'));
  await pass(1000);
  expect(bus).toEqual(['a1', 'a2', 'a1', 'a2']);
  expect(memory.unpublished).toBe(0);
});

it('shares the keys with another relay', async () => {
  const both = [relay('one'), relay('two')];
  await pass(LEASE_MS);
  post('a1', 'b1', 'c1', 'd1');
  await pass(500);
  expect(bus.toSorted()).toEqual(['a1', 'b1', 'c1', 'd1']);
  expect(both.map(({ publish }) => publish.mock.calls[0]?.[0].length)).toEqual([2, 2]);
});

it('takes over from a relay that hangs, once its lease has ended', async () => {
  post('a1');
  relay('one').publish.mockReturnValue(new Promise(() => {}));
  relay('two');
  post('a2');
  await pass(LEASE_MS - 1);
  expect(bus).toEqual([]);
  await pass(LEASE_MS / 3);
  expect(bus).toEqual(['a1', 'a2']);
});

it('publishes a last batch when stopped, and hands over at once', async () => {
  const leaving = relay('one');
  await pass(0);
  post('a1');
  await leaving.stop();
  expect([bus, vi.getTimerCount()]).toEqual([['a1'], 0]);
  post('a2');
  relay('two');
  await pass(0);
  expect(bus).toEqual(['a1', 'a2']);
});

it('keeps the last state of each thing in a batch, and every other message, in order', () => {
  const batch = ['a1', 'event', 'b1', 'a2', 'event'];
  expect(withoutSuperseded(batch, (one) => (one === 'event' ? undefined : one[0]))).toEqual([
    'event',
    'b1',
    'a2',
    'event',
  ]);
});
