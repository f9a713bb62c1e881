import { LegServiceService } from '@legato/contracts/leg-service';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import type { Access, Principal } from '../access.ts';
import type { TlsConfig } from '../config.ts';
import { invalid } from '../failure.ts';
import { createLog } from '../log.ts';
import { startTelemetry } from '../telemetry.ts';
import { connectPeer } from './peer.ts';
import { createServer } from './server.ts';
import type { CallContext } from './serving.ts';

const telemetry = startTelemetry('test', createLog('test', 'fatal'));
afterAll(telemetry.stop);
const tls = {} as TlsConfig;
const SESSION: Principal = { role: 'SERVICE', service: 'session', name: 'legato', merchantId: undefined };
type Handle = (request: { tokens: string[] }, context: CallContext) => Promise<object>;

async function serving(handle: Handle, access: Access = ['session']) {
  const authenticate = (token: string) => (token === 'right' ? SESSION : undefined);
  const server = createServer({ listen: '127.0.0.1:0', tls, internal: true, authenticate, telemetry });
  server.add({ discardSecrets: LegServiceService.discardSecrets }, { discardSecrets: { access, handle } });
  onTestFinished(server.close);
  return { server, address: await server.listen() };
}

function calling(addresses: string[], token = 'right') {
  const peer = connectPeer({ name: 'leg', addresses, token, tls, telemetry });
  onTestFinished(peer.close);
  const call = (word: string, options = {}) =>
    peer.callShared(
      LegServiceService.discardSecrets,
      { tokens: [word] },
      { timeoutMs: 10_000, parent: undefined, ...options },
    );
  return Object.assign(call, { close: peer.close });
}

const never = ({ signal }: CallContext) => new Promise<object>((resolve) => signal.addEventListener('abort', resolve));

it('gives each call its own reply or error, and none waits for another', async () => {
  const { address } = await serving(async ({ tokens: [word] }, context) => {
    if (word === 'bad') throw invalid({ field: 'tokens', description: 'is wrong' });
    return word === 'slow' ? never(context) : {};
  });
  const call = calling([address]);
  void call('slow').catch(() => {});
  expect(await Promise.allSettled([call('bad'), call('good')])).toMatchObject([
    { reason: { reason: 'INVALID_FIELD', details: { violations: [{ field: 'tokens' }] } } },
    { value: {} },
  ]);
});

it.each([
  ['a wrong token', 'wrong', ['session']],
  ['a service that may not make the call', 'right', ['reconciliation']],
] as const)('runs nothing for %s', async (_, token, access) => {
  const handle = vi.fn(async () => ({}));
  const { address } = await serving(handle, access);
  await expect(calling([address], token)('any')).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  expect(handle).not.toHaveBeenCalled();
});

it('tells the handler when its caller leaves', async () => {
  const caller = new AbortController();
  const left = vi.fn();
  const why = invalid({ field: 'caller', description: 'left' });
  const { address } = await serving(
    (_, context) => (queueMicrotask(() => caller.abort(why)), never(context).finally(left)),
  );
  await expect(calling([address])('any', { signal: caller.signal })).rejects.toBe(why);
  await vi.waitFor(() => expect(left).toHaveBeenCalled(), { timeout: 10_000 });
});

it('spreads calls over the replicas, and leaves one that stops once it has answered', async () => {
  const reached = new Set<string>();
  let drained: Promise<void> | undefined;
  const stopping = await serving(async ({ tokens: [word] }) => {
    if (word === 'stop') drained ??= stopping.server.drain();
    reached.add('stopping');
    return {};
  });
  const other = await serving(async () => (reached.add('other'), {}));
  const call = calling([stopping.address, other.address]);
  const streamful = (word: string) => Promise.all(Array.from({ length: 64 }, () => call(word)));
  while (reached.size < 2) await streamful('any');
  while (!drained) await streamful('stop');
  await drained;
  reached.clear();
  for (let round = 0; round < 2; round++) await streamful('any');
  expect([...reached]).toEqual(['other']);
});

it('fails a waiting call when it is closed, and leaves no timer behind', async () => {
  const { server, address } = await serving(async () => ({}));
  server.close();
  const call = calling([address]);
  const waiting = call('any');
  call.close();
  await expect(waiting).rejects.toMatchObject({ code: 'UNAVAILABLE' });
  await new Promise((resolve) => setTimeout(resolve, 300));
});
