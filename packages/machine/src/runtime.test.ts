import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { type Clock, systemClock } from './clock.ts';
import { type Change, type Machine, NOTHING } from './machine.ts';
import { MemoryStore, type Via } from './memory.ts';
import { OverloadError, type RuntimeOptions, startRuntime } from './runtime.ts';

/** A counter that can also ring a bell, and rings again if nobody answers in time. */
interface Toy {
  state: { status: 'IDLE' | 'RINGING' | 'ANSWERED' | 'STUCK'; count: number; dueAt: number };
  input: 'add' | 'order' | 'ring' | 'answer' | 'reset' | 'jam' | 'throw';
  event: string;
  call: 'ring';
  refusal: 'EMPTY';
}

const TIMEOUT_MS = 2000;
const WAKE_LEASE_MS = 5000;

const machine: Machine<Toy> = {
  decide(state = { status: 'IDLE', count: 0, dueAt: 0 }, input, { now }) {
    const change = (next: Partial<Toy['state']>, ...calls: 'ring'[]): Change<Toy> => {
      const notes = [{ kind: 'transition', text: input }] as const;
      return { type: 'change', state: { ...state, ...next }, notes, events: [input], calls };
    };
    switch (input) {
      case 'add':
        return change({ count: state.count + 1 });
      case 'reset':
        return state.count > 0 ? change({ count: 0 }) : { type: 'refusal', refusal: 'EMPTY' };
      case 'order':
        return change({ status: 'RINGING', dueAt: now });
      case 'ring':
        return state.status === 'RINGING' ? change({ dueAt: now + TIMEOUT_MS }, 'ring') : NOTHING;
      case 'answer':
        return state.status === 'RINGING' ? change({ status: 'ANSWERED' }) : NOTHING;
      case 'jam':
        return change({ status: 'STUCK' });
      case 'throw':
        throw new Error('A bug');
    }
  },
  next: ({ status, dueAt }) => (status === 'RINGING' || status === 'STUCK' ? { at: dueAt, input: 'ring' } : undefined),
};

const clock: Clock = { ...systemClock, now: () => Date.now() };
const API = { origin: 'API' } as const;
const ANSWER = { origin: 'PROVIDER_REPLY', input: 'answer' } as const;
const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);
const never = () => new Promise<never>(() => {});
let memory: MemoryStore<Toy['state'], string>;
const stored = (id = 'a') => memory.instances.get(id)?.state;

beforeEach(() => {
  vi.useFakeTimers({ now: 0 });
  memory = new MemoryStore((message) => message);
});
afterEach(() => void vi.useRealTimers());

function gate() {
  let open!: () => void;
  return { opened: new Promise<void>((resolve) => (open = resolve)), open };
}

function replica({
  via,
  gatherMs,
  reply = async () => ANSWER,
}: { via?: Via; gatherMs?: number; reply?: () => Promise<typeof ANSWER> } = {}) {
  const store = memory.connect(via);
  const commit = vi.fn(store.commit);
  const load = vi.fn(store.load);
  const perform = vi.fn<RuntimeOptions<Toy, string>['perform']>(reply);
  const onError = vi.fn();
  const runtime = startRuntime<Toy, string>({
    machine,
    store: { ...store, commit, load },
    clock,
    newId: () => 'id',
    perform,
    toMessages: (events) => events,
    gatherMs,
    onError,
  });
  const send = (input: Toy['input'], id = 'a') => runtime.apply(id, input, API);
  return { ...runtime, send, commit, load, perform, onError };
}

const commitsWait =
  (until: Promise<void>): Via =>
  async (call, commits) => {
    if (commits) await until;
    return call();
  };

describe('the write path', () => {
  it('puts what arrives during one commit into the next', async () => {
    const disk = gate();
    const { send, commit } = replica({ via: commitsWait(disk.opened) });
    const sent = [];
    for (const id of 'abcd') {
      sent.push(send('add', id));
      await pass(1);
    }
    disk.open();
    await Promise.all(sent);
    expect(commit.mock.calls.map(([writes]) => writes.map(({ instance }) => instance.id).join(''))).toEqual([
      'a',
      'bcd',
    ]);
  });

  it('lets writes gather after a commit of several, but not after a lone one', async () => {
    const { send, commit } = replica({ gatherMs: 5 });
    await send('add', 'a');
    await Promise.all([send('add', 'b'), send('add', 'c')]);
    for (const id of 'de') {
      void send('add', id);
      await pass(3);
    }
    expect(commit.mock.calls.map(([writes]) => writes.length)).toEqual([1, 2, 2]);
  });

  it('overwrites no acknowledged write with a cached version that a failover has lost', async () => {
    const [one, other] = [replica(), replica()];
    await one.send('add');
    const survivor = memory.instances.get('a')!;
    await one.send('reset');
    memory.instances.set('a', survivor);
    await other.send('add');
    await one.send('add');
    expect(stored()?.count).toBe(3);
  });

  it('parks an instance whose timer step keeps throwing, and wakes the others', async () => {
    const { send, onError } = replica();
    await send('add');
    const instance = {
      ...memory.instances.get('a')!,
      version: 2,
      state: { status: 'STUCK', count: 0, dueAt: 0 } as const,
    };
    const same = { added: [], removed: [] };
    const rest = { journal: undefined, idempotencyRecord: undefined, messages: [], tags: same, claims: same };
    memory.commit([{ ...rest, instance, follows: instance.stamp, wakeAt: 0 }]);
    await pass(60_000);
    expect(onError.mock.calls.map(([, id]) => id)).toEqual(['a', 'a', 'a', 'a']);
    await send('order', 'b');
    await pass(20_000);
    expect([onError.mock.calls.length, stored('b')?.status]).toEqual([5, 'ANSWERED']);
  });

  it('fails a bad input alone', async () => {
    const { send } = replica();
    const results = await Promise.allSettled([send('add'), send('throw'), send('add'), send('jam', 'b')]);
    expect(results).toMatchObject([
      { status: 'fulfilled' },
      { reason: { message: 'A bug' } },
      { status: 'fulfilled' },
      { reason: { message: 'b keeps asking for a step that gets it nowhere' } },
    ]);
    expect([stored()?.count, stored('b')]).toEqual([2, undefined]);
  });

  it('commits an input and its follow-ups as one version', async () => {
    await replica({ reply: never }).send('order');
    expect(memory.instances.get('a')).toMatchObject({ version: 1, state: { dueAt: TIMEOUT_MS } });
    expect(memory.journals.get('a')).toMatchObject([{ notes: [{ text: 'order' }, { text: 'ring' }] }]);
    expect(memory.unpublished).toBe(2);
  });

  it('changes nothing under a key that is taken', async () => {
    const { apply } = replica();
    const idempotencyRecord = () => ({
      scope: 's',
      key: 'k',
      fingerprint: '',
      expiresAt: 9,
      reply: () => new Uint8Array(),
    });
    await apply('a', 'add', { ...API, idempotencyRecord });
    expect(await apply('a', 'add', { ...API, idempotencyRecord })).toEqual({ type: 'key_taken' });
    expect(stored()?.count).toBe(1);
  });
});

describe('calls', () => {
  it('are made only after the commit', async () => {
    const disk = gate();
    const { send, perform, commit } = replica({ via: commitsWait(disk.opened) });
    void send('order');
    await pass(100);
    expect([commit.mock.calls.length, perform.mock.calls.length]).toEqual([1, 0]);
    disk.open();
    await pass(0);
    expect(perform).toHaveBeenCalledOnce();
    expect(stored()?.status).toBe('ANSWERED');
  });

  it('are left to the time-out when a commit lands but is not acknowledged', async () => {
    const { send, perform, commit } = replica();
    commit.mockImplementationOnce(async (writes) => {
      memory.commit(writes);
      throw new Error('Connection lost');
    });
    await expect(send('order')).rejects.toThrow('Connection lost');
    await pass(TIMEOUT_MS - 1);
    expect(perform).not.toHaveBeenCalled();
    await pass(1);
    expect(stored()?.status).toBe('ANSWERED');
  });

  it('have their result kept while the store is down', async () => {
    const { send, perform, commit } = replica();
    const down = new Error('Down');
    commit.mockImplementationOnce(async (writes) => memory.commit(writes));
    commit.mockRejectedValueOnce(down).mockRejectedValueOnce(down);
    await send('order');
    await pass(TIMEOUT_MS - 1);
    expect(stored()?.status).toBe('ANSWERED');
    expect(perform).toHaveBeenCalledOnce();
  });

  it('are reported when they throw, and made again on the trace context of the request', async () => {
    const { apply, perform, onError } = replica();
    const traceContext = { traceparent: 'trace' };
    perform.mockRejectedValueOnce(new Error('Reset'));
    await apply('a', 'order', { ...API, traceContext, isRequest: true });
    await pass(TIMEOUT_MS);
    expect(onError.mock.calls).toEqual([[new Error('Reset'), 'a']]);
    expect(perform.mock.calls.map(([, commit]) => commit)).toMatchObject([
      { origin: 'API', traceContext, woken: false },
      { origin: 'TIMER', traceContext, woken: true },
    ]);
  });
});

describe('two replicas', () => {
  it('lose no update when they race', async () => {
    const both = [replica(), replica()];
    await Promise.all(both.flatMap(({ send }) => Array.from({ length: 10 }, () => send('add'))));
    expect(stored()?.count).toBe(20);
    expect(both.flatMap(({ commit }) => commit.mock.calls).length).toBeGreaterThan(20);
  });

  it('never refuse on a cached state', async () => {
    const [one, two] = [replica(), replica()];
    await one.send('add');
    await one.send('reset');
    await two.send('add');
    expect(await one.send('reset')).toMatchObject({ type: 'changed' });
    expect(await two.send('reset')).toEqual({ type: 'refusal', refusal: 'EMPTY' });
  });

  it('make a due call once between them', async () => {
    const both = [replica({ reply: never }), replica({ reply: never })] as const;
    await both[0].send('order');
    await pass(2 * TIMEOUT_MS - 1);
    expect(both.flatMap(({ perform }) => perform.mock.calls)).toHaveLength(2);
  });

  it('take over from one that died holding a lease, once it has ended', async () => {
    let writes = 0;
    const dying = replica({ reply: never, via: async (call, commits) => (commits && ++writes > 1 ? never() : call()) });
    await dying.send('order');
    await pass(TIMEOUT_MS);
    const heir = replica();
    await pass(WAKE_LEASE_MS - 1);
    expect(heir.perform).not.toHaveBeenCalled();
    await pass(1);
    expect(heir.perform).toHaveBeenCalledOnce();
    expect(stored()?.status).toBe('ANSWERED');
  });

  it("see each other's commits through a watch", async () => {
    const [one, two] = [replica(), replica()];
    await one.send('add');
    const watched = one.watch(one.peek('a')!, ({ count }) => count === 2, 60_000);
    await two.send('add');
    await pass(1000);
    expect(await watched).toMatchObject({ version: 2 });
  });

  it("are not polled for while a watch hears its own replica's commits", async () => {
    const [one, two] = [replica(), replica()];
    await one.send('add');
    one.load.mockClear();
    const watched = one.watch(one.peek('a')!, ({ count }) => count === 12, 60_000);
    for (let added = 0; added < 10; added++) await pass(150).then(() => one.send('add'));
    expect(one.load).not.toHaveBeenCalled();

    await two.send('add');
    await pass(200);
    expect(await watched).toMatchObject({ version: 12 });
  });
});

describe('overload', () => {
  it.each([
    { of: 'one instance', taken: 501, idOf: () => 'a' },
    { of: 'the process', taken: 20_000, idOf: (n: number) => `i${n % 100}` },
  ])('of $of is refused at once, and passes', async ({ taken, idOf }) => {
    const disk = gate();
    const { send } = replica({ via: commitsWait(disk.opened) });
    const waiting = Array.from({ length: taken }, (_, n) => send('add', idOf(n)));
    await expect(send('add')).rejects.toBeInstanceOf(OverloadError);
    disk.open();
    await Promise.all(waiting);
    expect(await send('add')).toMatchObject({ type: 'changed' });
  });

  it('ends a write that always loses', async () => {
    const { send, commit } = replica();
    commit.mockResolvedValue(['stale']);
    await expect(send('add')).rejects.toBeInstanceOf(OverloadError);
  });
});

describe('stop', () => {
  async function calling() {
    const provider = gate();
    const runtime = replica({ reply: () => provider.opened.then(() => ANSWER) });
    await runtime.send('order');
    return { ...runtime, answer: provider.open, stopped: vi.fn() };
  }

  it('waits until the calls under way are recorded, and leaves no timer', async () => {
    const { stop, stopped, answer, watch, peek } = await calling();
    const watched = watch(peek('a')!, () => false, 600_000);
    void stop().then(() => stopped(stored()?.status));
    await pass(10 * TIMEOUT_MS);
    answer();
    await pass(0);
    expect(stopped.mock.calls).toEqual([['ANSWERED']]);
    expect(await watched).toMatchObject({ version: 2 });
    expect(vi.getTimerCount()).toBe(0);
  });

  it('leaves follow-ups to another replica', async () => {
    const leaving = replica();
    await leaving.stop();
    await leaving.send('order');
    expect(leaving.perform).not.toHaveBeenCalled();
    replica();
    await pass(0);
    expect(stored()?.status).toBe('ANSWERED');
  });

  it('resolves for everyone who asked', async () => {
    const { stop, stopped, answer } = await calling();
    void stop().then(stopped);
    void stop().then(stopped);
    await pass(0);
    answer();
    await pass(0);
    expect(stopped).toHaveBeenCalledTimes(2);
  });
});
