import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { baseUrlSetting, createHttpClient, jsonApi, MAX_REPLY_BYTES, secretSetting } from './http-client.ts';

const TIMEOUT_MS = 60_000;
const POST = { method: 'POST', path: '/pay', headers: {}, body: 'pin=1234' };

async function stub(respond: (response: ServerResponse, request: IncomingMessage) => unknown, scheme = 'http') {
  const seen: { method?: string; url?: string; headers: object; body: string }[] = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      seen.push({ method: request.method, url: request.url, headers: request.headers, body });
      respond(response, request);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}/prefix/`;
  const client = createHttpClient({ baseUrl, timeoutMs: TIMEOUT_MS });
  onTestFinished(async () => {
    await client.close();
    server.close().closeAllConnections();
  });
  return { client, seen, server };
}

afterEach(() => {
  vi.useRealTimers();
});

describe('exchange', () => {
  test('sends under the prefix, adds no header of its own, and returns any status', async () => {
    const { client, seen } = await stub((response) => response.writeHead(503, { 'retry-after': '1' }).end('occupé'));
    expect(await client.exchange({ ...POST, headers: { 'x-key': 'k' } })).toMatchObject({
      kind: 'reply',
      status: 503,
      headers: { 'retry-after': '1' },
      text: 'occupé',
    });
    expect(seen).toMatchObject([{ method: 'POST', url: '/prefix/pay', body: 'pin=1234' }]);
    expect(Object.keys(seen[0]!.headers).sort()).toEqual(['connection', 'content-length', 'host', 'x-key']);
  });

  test('keeps connections alive', async () => {
    const ports = new Set<number | undefined>();
    const { client } = await stub((response, request) => {
      ports.add(request.socket.remotePort);
      response.end();
    });
    for (let sent = 0; sent < 10; sent++) await client.exchange(POST);
    expect(ports.size).toBeLessThanOrEqual(2);
  });

  test('follows no redirect', async () => {
    const { client, seen } = await stub((response) => response.writeHead(307, { location: '/elsewhere' }).end());
    expect(await client.exchange(POST)).toMatchObject({ kind: 'reply', status: 307 });
    expect(seen).toHaveLength(1);
  });

  test.for<[string, (response: ServerResponse) => unknown, string]>([
    ['a closed connection', (response) => response.destroy(), 'UND_ERR_SOCKET'],
    ['a reset', (response) => response.socket?.resetAndDestroy(), 'ECONNRESET'],
    ['half a reply', (response) => response.write('{', () => response.destroy()), 'UND_ERR_SOCKET'],
    ['too large a reply', (response) => response.end(Buffer.alloc(MAX_REPLY_BYTES + 1)), 'reply_too_large'],
  ])('%s is lost, and not sent again', async ([, respond, code]) => {
    const { client, seen } = await stub(respond);
    expect(await client.exchange(POST)).toEqual({ kind: 'lost', code });
    await client.close();
    expect(seen).toHaveLength(1);
  });

  test('a time-out after the request left is lost', async () => {
    const { client } = await stub(() => vi.advanceTimersByTime(TIMEOUT_MS));
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    expect(await client.exchange(POST)).toEqual({ kind: 'lost', code: 'timeout' });
  });

  test('a time-out while connecting is not sent, even once the connection opens', async () => {
    const { client, seen, server } = await stub((response) => response.end());
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    const connected = once(server, 'connection');
    const exchange = client.exchange(POST);
    vi.advanceTimersByTime(TIMEOUT_MS);
    vi.useRealTimers();
    expect(await exchange).toEqual({ kind: 'not_sent', code: 'timeout' });
    await connected;
    await client.exchange({ ...POST, path: '/later' });
    await client.close();
    expect(seen.map(({ url }) => url)).toEqual(['/prefix/later']);
  });

  test('a refused connection is not sent', async () => {
    const { client, server } = await stub((response) => response.end());
    await once(server.close(), 'close');
    expect(await client.exchange(POST)).toEqual({ kind: 'not_sent', code: 'ECONNREFUSED' });
  });

  test('a failed TLS handshake is not sent', async () => {
    const { client } = await stub((response) => response.end(), 'https');
    expect(await client.exchange(POST)).toMatchObject({ kind: 'not_sent' });
  });

  test('a malformed request, or one after close, is not sent', async () => {
    const { client, seen } = await stub((response) => response.end());
    expect(await client.exchange({ ...POST, headers: { key: 'a\nb' } })).toEqual({
      kind: 'not_sent',
      code: 'UND_ERR_INVALID_ARG',
    });
    await client.close();
    expect(await client.exchange(POST)).toMatchObject({ kind: 'not_sent' });
    expect(seen).toEqual([]);
  });
});

describe('jsonApi', () => {
  test.for([
    ['GET', '/prefix/cards?a=x%2By&b=1', ''],
    ['POST', '/prefix/cards', '{"a":"x+y","b":1}'],
    ['DELETE', '/prefix/cards', '{"a":"x+y","b":1}'],
  ] as const)('%s', async ([method, url, body]) => {
    const { client, seen } = await stub((response) => response.end('{"ok":true}'));
    const answer = await jsonApi(client, { 'x-key': 'k' })({ method, path: '/cards', params: { a: 'x+y', b: 1 } });
    expect(answer).toEqual({ kind: 'reply', status: 200, body: { ok: true } });
    expect(seen).toMatchObject([{ method, url, body, headers: { 'x-key': 'k', 'content-type': 'application/json' } }]);
  });

  test('a reply that is not JSON keeps its status', async () => {
    const { client } = await stub((response) => response.writeHead(429).end('<html>'));
    expect(await jsonApi(client, {})({ method: 'GET', path: '/' })).toEqual({ kind: 'reply', status: 429 });
  });
});

test.for([
  ['https://provider.example/api', true],
  ['http://127.0.0.1:8000/stripe', true],
  ['http://localhost', true],
  ['http://[::1]:8000', true],
  ['http://provider.example', false],
  ['http://127.0.0.1.example', false],
  ['https://user:secret@provider.example', false],
  ['https://provider.example/?key=1', false],
  ['provider.example', false],
] as const)('base URL %s is valid: %s', ([url, valid]) => {
  expect(baseUrlSetting.safeParse(url).success).toBe(valid);
});

test.for(['', 'key\n', 'two words'])('%j is no secret', (secret) => {
  expect(secretSetting.safeParse(secret).success).toBe(false);
});
