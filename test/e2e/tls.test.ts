import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as grpc from '@grpc/grpc-js';
import { withDatabase } from '@legato/cli/databases';
import type { Mesh } from '@legato/cli/local/mesh';
import { freePort, loopback } from '@legato/cli/local/ports';
import { missingForMesh } from '@legato/cli/local/programs';
import type { IssuedCard } from '@legato/cli/sandbox-control';
import { type Client, connect, decodeEvent, PAYMENTS_TOPIC, type Session, SessionStatus } from '@legato/client';
import { startConsole } from '@legato/console';
import { AdminServiceClient, ListProvidersRequest } from '@legato/contracts/admin/admin_service';
import { readTopic } from '@legato/platform/bus/kafka/index';
import { Agent, request } from 'undici';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { type Certificates, makeCertificates } from './certificates.ts';
import { compileCommand } from './compiled.ts';
import { errorOf, type Harness, newOrder, sessionOf, startHarness, until, VISA } from './harness.ts';
import { atStripe, books, paymentOf } from './outcomes.ts';
import { openStripeSide, signature } from './stripe-side.ts';

const [TOKEN, PASSWORD] = [randomBytes(32).toString('hex'), randomBytes(16).toString('hex')];
const SASL = { mechanism: 'plain', username: 'legato', password: PASSWORD } as const;

describe.skipIf(missingForMesh().length > 0 && !process.env.CI)('the mesh with TLS', () => {
  let shop: Harness;
  let mesh: Mesh;
  let merchant: Client;
  let ours: Certificates;
  let foreign: Certificates;
  let ca: string;

  beforeAll(async () => {
    const { main, remove } = await compileCommand();
    const dir = mkdtempSync(join(tmpdir(), 'legato-tls-'));
    const inFile = (name: string, value: string) => (writeFileSync(join(dir, name), `${value}\n`), join(dir, name));
    [ours, foreign] = [makeCertificates(dir, 'ours'), makeCertificates(dir, 'foreign')];
    ca = readFileSync(ours.caFile, 'utf8');
    const env = {
      LEGATO_TLS_CA_FILE: ours.caFile,
      LEGATO_TLS_CERT_FILE: ours.certFile,
      LEGATO_TLS_KEY_FILE: ours.keyFile,
      LEGATO_KAFKA_CA_FILE: ours.caFile,
      LEGATO_KAFKA_SASL_FILE: inFile('sasl', JSON.stringify(SASL)),
      LEGATO_TOKENS_SESSION_LEG_PSP: undefined,
      LEGATO_TOKENS_SESSION_LEG_PSP_FILE: inFile('tokens', `leg-psp${TOKEN}`),
      LEGATO_TOKENS_SESSION_GIFT_CARD: `gift-card${TOKEN}`,
      LEGATO_VAULT_KEYS: undefined,
      LEGATO_VAULT_KEYS_FILE: inFile('vault', randomBytes(32).toString('hex')),
    };
    shop = await startHarness({ mesh: true, main, webhooks: false, env, tls: { ...ours, kafkaPassword: PASSWORD } });
    mesh = shop.stack.mesh as Mesh;
    merchant = connect({ address: shop.stack.endpoints.grpc, apiKey: shop.stack.endpoints.merchantKey, tls: { ca } });
    return () => (rmSync(dir, { recursive: true }), remove());
  });
  afterAll(() => (merchant.close(), shop.stop()));

  async function pay(giftCards: IssuedCard[] = []): Promise<Session> {
    const { id } = await sessionOf(merchant.pay({ ...newOrder(), giftCards, psp: VISA }));
    return sessionOf(merchant.awaitSession({ sessionId: id }));
  }

  async function eventTypes({ id }: Pick<Session, 'id'>, password = PASSWORD): Promise<string[]> {
    const address = { brokers: mesh.broker.brokers, ssl: { ca }, sasl: { ...SASL, password } };
    const types: string[] = [];
    for await (const record of readTopic({ ...address, topic: PAYMENTS_TOPIC, follow: false }))
      if (record.key === id) types.push(decodeEvent(record).type);
    return types;
  }

  const arrives = (session: Session, type: string) =>
    until(`${type} arrives`, async () => (await eventTypes(session)).includes(`legato.session.${type}`));

  /** The status of a call with the service token. */
  function callLeg(service: 'leg-psp' | 'gift-card', shown?: Certificates): Promise<grpc.status> {
    const [key, cert] = shown ? [readFileSync(shown.keyFile), readFileSync(shown.certFile)] : [];
    const credentials = grpc.credentials.createSsl(Buffer.from(ca), key, cert);
    const client = new AdminServiceClient(loopback(shop.stack.ports[service][0]), credentials);
    onTestFinished(() => client.close());
    const metadata = new grpc.Metadata();
    metadata.set('authorization', `Bearer ${service}${TOKEN}`);
    return new Promise((resolve) => {
      client.listProviders(ListProvidersRequest.create(), metadata, (error) => resolve(error?.code ?? grpc.status.OK));
    });
  }

  it('serves the console over HTTPS, with a cookie for HTTPS alone, and reaches the session service over TLS', async () => {
    const { id } = await pay();
    const tls = {
      LEGATO_TLS_CA_FILE: ours.caFile,
      LEGATO_TLS_CERT_FILE: ours.certFile,
      LEGATO_TLS_KEY_FILE: ours.keyFile,
    };
    const env = {
      ...tls,
      LEGATO_LISTEN: loopback(await freePort()),
      LEGATO_SESSION: shop.stack.endpoints.grpc,
      LEGATO_CONSOLE_SECRET: TOKEN,
    };
    const { url, stop } = await startConsole(env, join(shop.stack.dir, 'logs', 'tls-console.log'));
    const dispatcher = new Agent({ connect: { ca } });
    onTestFinished(() => dispatcher.close().then(stop));

    const headers = { origin: url, 'content-type': 'application/x-www-form-urlencoded' };
    const body = `key=${shop.stack.endpoints.operatorKey}`;
    const cookie = String(
      (await request(`${url}/sign-in`, { dispatcher, method: 'POST', headers, body })).headers['set-cookie'],
    );
    expect(cookie).toMatch(/^__Host-legato=.*; Secure/);
    const page = await request(`${url}/sessions/${id}`, { dispatcher, headers: { cookie: cookie.split(';')[0] } });
    expect(page.headers['strict-transport-security']).toContain('max-age');
    expect(await page.body.text()).toContain('Where the money is');
    await expect(request(`${url.replace('https', 'http')}/healthz`)).rejects.toThrow(/closed|reset|HTTP/i);
  });

  it('completes a payment, and publishes its events', async () => {
    const card = await shop.giftCard(4000);
    const session = await pay([card]);

    expect(session.status).toBe(SessionStatus.COMPLETED);
    expect(await shop.balances(card)).toEqual([0]);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 6000 }));
    await arrives(session, 'completed');
  });

  it('takes a webhook over HTTPS, whose news reaches the session through Kafka', async () => {
    const stripe = await openStripeSide(shop);
    const dispatcher = new Agent({ connect: { ca } });
    onTestFinished(() => (stripe.close(), dispatcher.close()));
    const session = await pay();
    const reference = await atStripe(shop, 'refunds', paymentOf(session), { amount: 2500 });
    const event = await stripe.event('refund.created', reference);

    const message = { method: 'POST', headers: { 'stripe-signature': signature(event) }, body: JSON.stringify(event) };
    const reply = await request(stripe.webhookUrl.replace('http:', 'https:'), { ...message, dispatcher });
    expect(await reply.body.text()).toBe('[accepted]');
    await arrives(session, 'refund_succeeded');
  });

  it.for(['leg-psp', 'gift-card'] as const)('%s demands our certificate as well as the token', async (service) => {
    expect(await callLeg(service, ours)).toBe(grpc.status.OK);
    expect(await callLeg(service)).toBe(grpc.status.UNAVAILABLE);
    expect(await callLeg(service, foreign)).toBe(grpc.status.UNAVAILABLE);
  });

  it('does not answer a caller in plain text', async () => {
    const error = await errorOf(shop.merchant.createSession(newOrder(), { retry: false }));
    expect(error).toMatchObject({ code: 'UNAVAILABLE', reason: '' });
  });

  it('encrypts every connection to PostgreSQL, and checks whose server it is', async () => {
    const url = mesh.postgres.url('session');
    const sql = `select distinct datname, ssl from pg_stat_ssl join pg_stat_activity using (pid)
      where backend_type = 'client backend' order by 1`;
    const connections = (DATABASE_URL: string) =>
      withDatabase('session', { DATABASE_URL }, ({ query }) => query(sql, []));

    const databases = ['gift_card', 'leg_psp', 'reconciliation', 'session'];
    expect(await connections(url)).toEqual(databases.map((datname) => ({ datname, ssl: true })));
    await expect(connections(url.replace('ours-ca', 'foreign-ca'))).rejects.toThrow(/certificate/);
  });

  it('is refused by Kafka with the wrong password', async () => {
    await expect(eventTypes({ id: '' }, 'wrong')).rejects.toThrow(/authentication failed/i);
  });
});
