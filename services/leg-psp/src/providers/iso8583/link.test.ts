import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { createServer as createTlsServer } from 'node:tls';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { decode, encode, type Message } from './codec.ts';
import { frame, frameReader } from './frames.ts';
import { layoutSetting } from './layout.ts';
import { createLink, type LinkOptions } from './link.ts';
import { singleSettings } from './settings.ts';

const layout = layoutSetting.parse({});
const bytesOf = (message: Message) => frame(encode(message, layout), layout);
const request = (stan: number) => ({ mti: '0100', fields: { 7: '0101000000', 11: `00000${stan}`, 41: 'T1' } });
const reply = (stan: number, code: string) => bytesOf({ mti: '0110', fields: { ...request(stan).fields, 39: code } });

/** A host that answers only network messages by itself, and a link to it. */
async function start(options: Partial<LinkOptions> = {}, pem?: string) {
  const host = { heard: [] as Message[], sockets: [] as Socket[], code: '00' };
  function serve(socket: Socket) {
    const read = frameReader(layout);
    host.sockets.push(socket);
    socket.on('error', () => socket.destroy());
    socket.on('data', (chunk: Buffer) => {
      for (const body of read(chunk)) {
        const { mti, fields } = decode(body, layout);
        host.heard.push({ mti, fields });
        if (mti === '0800') socket.write(bytesOf({ mti: '0810', fields: { ...fields, 39: host.code } }));
      }
    });
  }
  const server = pem
    ? createTlsServer({ key: pem, cert: pem, ca: pem, requestCert: true }, serve)
    : createServer(serve);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  let number = 0;
  const link = createLink({
    baseUrl: `${pem ? 'tls' : 'tcp'}://127.0.0.1:${(server.address() as AddressInfo).port}`,
    layout,
    terminalId: 'T1',
    echoMs: 60_000,
    timeoutMs: 20_000,
    serials: () => Promise.resolve({ number: ++number, at: 0, repeat: false }),
    ...options,
  });
  onTestFinished(() => {
    link.close();
    server.close();
  });
  const hears = (mti: string, count = 1) =>
    vi.waitFor(() => expect(host.heard.filter((message) => message.mti === mti)).toHaveLength(count), 10_000);
  return { host, link, hears, say: (...parts: Buffer[]) => host.sockets.at(-1)?.write(Buffer.concat(parts)) };
}

const answered = (code: string) => ({ kind: 'reply', message: { fields: { 39: code } } });

it('signs on once, matches replies in any order, and drops one that nobody waits for', async () => {
  const { host, link, hears, say } = await start();
  const answers = Promise.all([link.exchange(request(1)), link.exchange(request(2))]);
  await hears('0100', 2);
  say(reply(3, '00'), reply(2, '51'), bytesOf({ mti: '0800', fields: { 11: '9', 70: '301' } }), reply(1, '05'));
  expect(await answers).toMatchObject([answered('05'), answered('51')]);
  await hears('0810');
  expect(host.heard.map(({ mti, fields }) => fields[70] ?? mti)).toEqual(['001', '0100', '0100', '301']);
});

it('sends nothing after a refused sign-on, or that the layout cannot carry', async () => {
  const { host, link } = await start();
  host.code = '05';
  expect(await link.exchange(request(1))).toEqual({ kind: 'not_sent', code: 'sign_on_refused_05' });
  host.code = '00';
  expect(await link.exchange({ mti: '0100', fields: { 48: 'é' } })).toMatchObject({ kind: 'unfit' });
  expect(host.heard.map(({ mti }) => mti)).toEqual(['0800', '0800']);
});

it('drops the line at an oversized frame, and signs on again', async () => {
  const { link, hears, say } = await start();
  const first = link.exchange(request(1));
  await hears('0100');
  say(Buffer.from([0xff, 0xff]));
  expect(await first).toEqual({ kind: 'lost', code: 'malformed_reply' });
  const second = link.exchange(request(2));
  await hears('0100', 2);
  await hears('0800', 2);
  say(reply(2, '00'));
  expect(await second).toMatchObject(answered('00'));
});

it('drops the line when an echo fails', async () => {
  const { host, link, hears } = await start({ echoMs: 20 });
  const answer = link.exchange(request(1));
  await hears('0100');
  host.code = '91';
  expect(await answer).toEqual({ kind: 'lost', code: 'connection_closed' });
  expect(host.heard.at(-1)?.fields[70]).toBe('301');
});

it('takes plain TCP only on loopback', () => {
  const takes = (baseUrl: string) =>
    singleSettings.safeParse({ baseUrl, acquirerId: '1', merchantId: 'M', terminalId: 'T' }).success;
  expect(['tls://host.example:5000', 'tcp://127.0.0.1:5000'].map(takes)).toEqual([true, true]);
  expect(['tcp://host.example:5000', 'tls://host.example', 'tls://host.example:99999'].filter(takes)).toEqual([]);
});

const SELF_SIGNED =
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=host -addext subjectAltName=IP:127.0.0.1';
const made = spawnSync('openssl', SELF_SIGNED.split(' '), { encoding: 'utf8' });

describe.skipIf(made.error && !process.env.CI)('over TLS', () => {
  const pem = made.stdout;

  it('shows its certificate to a host that it trusts', async () => {
    const { link, hears, say } = await start({ tls: { ca: pem, cert: pem, key: pem } }, pem);
    const answer = link.exchange(request(1));
    await hears('0100');
    say(reply(1, '00'));
    expect(await answer).toMatchObject(answered('00'));
  });

  it('sends nothing to a host that it does not trust', async () => {
    const { host, link } = await start({ tls: { cert: pem, key: pem } }, pem);
    expect(await link.exchange(request(1))).toEqual({ kind: 'not_sent', code: 'DEPTH_ZERO_SELF_SIGNED_CERT' });
    expect(host.heard).toEqual([]);
  });
});
