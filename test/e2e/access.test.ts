import { once } from 'node:events';
import { createRequire } from 'node:module';
import * as grpc from '@grpc/grpc-js';
import { loadSync, type ServiceDefinition } from '@grpc/proto-loader';
import { loadSecrets, pairToken } from '@legato/cli/local/secrets';
import { type Client, LegatoError, SessionServiceService } from '@legato/client';
import * as adminApi from '@legato/contracts/admin/admin_service';
import { ExplainServiceService } from '@legato/contracts/admin/explain_service';
import * as keyApi from '@legato/contracts/admin/key_service';
import { AuditServiceService } from '@legato/contracts/audit-service';
import {
  LegServiceService,
  RoutingServiceService,
  TenderServiceService,
  VaultServiceService,
} from '@legato/contracts/leg-service';
import { ReconciliationServiceService } from '@legato/contracts/reconciliation';
import { protoPath as HEALTH_PROTO } from 'grpc-health-check';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  about,
  CHALLENGED,
  errorOf,
  eur,
  type Harness,
  newOrder,
  sessionOf,
  startHarness,
  until,
  VISA,
} from './harness.ts';

const { MERCHANT, OPERATOR, VIEWER } = keyApi.Role;
const ANYONE = [MERCHANT, OPERATOR, VIEWER];
const RPCS = {
  ...SessionServiceService,
  ...keyApi.KeyServiceService,
  ...adminApi.AdminServiceService,
  ...ExplainServiceService,
  ...ReconciliationServiceService,
};
type Rpc = keyof typeof RPCS;

/** A new RPC does not compile until it has a line here. */
const ALLOWED: Record<Rpc, keyApi.Role[]> = {
  pay: [MERCHANT],
  createSession: [MERCHANT],
  addGiftCard: [MERCHANT],
  setPspLeg: [MERCHANT],
  removeLeg: [MERCHANT],
  updateAmount: [MERCHANT, OPERATOR],
  submitSession: [MERCHANT],
  confirmAction: [MERCHANT],
  captureSession: [MERCHANT, OPERATOR],
  checkGiftCard: [MERCHANT],
  reauthorizeSession: [MERCHANT, OPERATOR],
  cancelSession: [MERCHANT, OPERATOR],
  refundSession: [MERCHANT, OPERATOR],
  retryLeg: [OPERATOR],
  resolveLeg: [OPERATOR],
  previewRefund: ANYONE,
  eraseSession: [MERCHANT, OPERATOR],
  getSession: ANYONE,
  awaitSession: ANYONE,
  listSessions: ANYONE,
  getCaller: ANYONE,
  createKey: [OPERATOR],
  listKeys: [OPERATOR],
  revokeKey: [OPERATOR],
  getReadings: [OPERATOR, VIEWER],
  listDeadLetters: [OPERATOR, VIEWER],
  listProviders: [OPERATOR, VIEWER],
  replayDeadLetter: [OPERATOR],
  dismissDeadLetter: [OPERATOR],
  assignDeadLetter: [OPERATOR],
  previewResolution: [OPERATOR],
  setProviderPaused: [OPERATOR],
  explain: [OPERATOR, VIEWER],
  listCases: [OPERATOR, VIEWER],
  getCase: [OPERATOR, VIEWER],
  listStuck: [OPERATOR, VIEWER],
  getIndicators: [OPERATOR, VIEWER],
  reconcile: [OPERATOR],
  importSettlement: [OPERATOR],
  listImports: [OPERATOR, VIEWER],
  withdrawImport: [OPERATOR],
  assignCase: [OPERATOR],
  resolveCase: [OPERATOR],
  rebuildView: [OPERATOR],
};
const NAMES = Object.keys(RPCS) as Rpc[];

let shop: Harness;
beforeAll(async () => {
  shop = await startHarness({ webhooks: false });
});
afterAll(() => shop.stop());

function newKey(role: keyApi.Role, merchantId = role === MERCHANT ? 'other' : '') {
  return shop.keys.createKey({ name: 'test', role, merchantId });
}

/** The status of an empty request, sent with no client of ours in between. */
function statusOf(address: string, path: string, key?: string): Promise<string> {
  const client = new grpc.Client(address, grpc.credentials.createInsecure());
  const metadata = new grpc.Metadata();
  if (key !== undefined) metadata.set('authorization', `Bearer ${key}`);
  const same = (bytes: Buffer) => bytes;
  return new Promise<string>((resolve) => {
    client.makeUnaryRequest(path, same, same, Buffer.alloc(0), metadata, (error) =>
      resolve(grpc.status[error?.code ?? grpc.status.OK]),
    );
  }).finally(() => client.close());
}

async function rpcsAnswering(status: string, key?: string): Promise<Rpc[]> {
  const found = await Promise.all(NAMES.map((name) => statusOf(shop.stack.endpoints.grpc, RPCS[name].path, key)));
  return NAMES.filter((_, index) => found[index] === status);
}

describe('every RPC', () => {
  it.each([
    ['no key', undefined],
    ['a malformed key', 'secret'],
    ['a key that was never made', `lgt_${'A'.repeat(43)}`],
  ])('refuses %s', async (_, key) => {
    expect(await rpcsAnswering('UNAUTHENTICATED', key)).toEqual(NAMES);
  });

  it.each(ANYONE)('admits or refuses %s as it should', async (role) => {
    const { secret } = await newKey(role);

    expect(await rpcsAnswering('UNAUTHENTICATED', secret)).toEqual([]);
    expect(await rpcsAnswering('PERMISSION_DENIED', secret)).toEqual(
      NAMES.filter((name) => !ALLOWED[name].includes(role)),
    );
  });

  it('refuses a key that has been revoked', async () => {
    const { key, secret } = await newKey(OPERATOR);
    const client = shop.clientWith(secret);
    await client.listSessions({});
    await shop.keys.revokeKey({ keyId: key?.id });
    await until(
      'the key is refused',
      async () => (await client.listSessions({}).catch((e) => e)) instanceof LegatoError,
    );

    expect(await rpcsAnswering('UNAUTHENTICATED', secret)).toEqual(NAMES);
  });

  it.each([
    ['leg-psp', { ...LegServiceService, ...AuditServiceService, ...RoutingServiceService }],
    ['gift-card', { ...LegServiceService, ...AuditServiceService, ...VaultServiceService }],
    ['reconciliation', ReconciliationServiceService],
  ] as const)('of %s refuses an API key, and no key', async (service, own) => {
    const address = `127.0.0.1:${shop.stack.ports[service][0]}`;
    for (const { path } of [...Object.values(own), ...Object.values(adminApi.AdminServiceService)]) {
      expect(await statusOf(address, path), path).toBe('UNAUTHENTICATED');
      expect(await statusOf(address, path, shop.stack.endpoints.operatorKey), path).toBe('UNAUTHENTICATED');
    }
  });
});

describe('a service', () => {
  const OF_LEGS = { ...LegServiceService, ...AuditServiceService, ...adminApi.AdminServiceService };
  const SERVED = {
    session: RPCS,
    'leg-psp': { ...OF_LEGS, ...RoutingServiceService, ...TenderServiceService },
    'gift-card': { ...OF_LEGS, ...VaultServiceService },
    reconciliation: { ...ReconciliationServiceService, ...adminApi.AdminServiceService },
  };
  const AUDIT = [...Object.keys(AuditServiceService).filter((name) => name !== 'rehearse'), 'getReadings'];

  it.each([
    ['SESSION_RECONCILIATION', 'session', ['getReadings']],
    ['RECONCILIATION_LEG_PSP', 'leg-psp', AUDIT],
    ['RECONCILIATION_GIFT_CARD', 'gift-card', AUDIT],
    ['SESSION_RECONCILIATION', 'leg-psp', []],
    ['SESSION_RECONCILIATION', 'gift-card', []],
    ['SESSION_LEG_PSP', 'session', []],
    ['SESSION_LEG_PSP', 'gift-card', []],
    ['RECONCILIATION_GIFT_CARD', 'reconciliation', []],
  ] as const)('with the token of %s may call at %s only %j', async (pair, service, allowed) => {
    const token = pairToken(loadSecrets(shop.stack.dir), `LEGATO_TOKENS_${pair}`);
    const admitted = [];
    for (const [name, { path }] of Object.entries(SERVED[service])) {
      const status = await statusOf(`127.0.0.1:${shop.stack.ports[service][0]}`, path, token);
      if (status !== 'UNAUTHENTICATED' && status !== 'PERMISSION_DENIED') admitted.push(name);
    }
    expect(admitted).toEqual(allowed);
  });
});

describe('another merchant', () => {
  let other: Client;
  beforeAll(async () => {
    other = shop.clientWith((await newKey(MERCHANT)).secret);
  });

  const WITHOUT_SESSION = ['pay', 'createSession', 'checkGiftCard', 'listSessions'];
  const onSession = (Object.keys(SessionServiceService) as (keyof SessionServiceService)[]).filter(
    (name) => ALLOWED[name].includes(MERCHANT) && !WITHOUT_SESSION.includes(name),
  );

  it.each(onSession)('cannot tell a session from none through %s', async (name) => {
    const session = await shop.pay({ psp: VISA });
    const fields = { legId: session.legs[0]?.id, amount: eur(100), giftCard: await shop.giftCard(100), psp: VISA };
    const theirs = await errorOf(other[name]({ ...fields, ...about(session) }));
    const none = await errorOf(other[name]({ ...fields, ...about({ id: 'ses_missing' }) }));

    expect(theirs).toMatchObject({ code: 'NOT_FOUND', reason: none.reason, message: none.message });
    expect(await shop.settled({ session })).toEqual(session);
    expect(await shop.pspBooks(session)).toEqual({ held: 0, captured: 10_000, refunded: 0 });
  });

  it('has its own idempotency keys, order references and list', async () => {
    const order = newOrder();
    const ours = await shop.create(order);
    const theirs = await sessionOf(other.createSession(order));
    const { orderReference } = order;

    expect(theirs.merchantId).toBe('other');
    expect((await other.listSessions({})).sessions).toEqual([theirs]);
    expect((await shop.merchant.listSessions({ orderReference })).sessions).toEqual([ours]);
    expect((await shop.operator.listSessions({ orderReference })).sessions).toEqual([theirs, ours]);
  });
});

it("shows the buyer's action URL to the merchant alone", async () => {
  const { id: sessionId, legs } = await shop.pay({ psp: CHALLENGED });
  expect(legs[0]?.actionUrl).toContain(shop.stack.endpoints.sandbox);

  for (const client of [shop.operator, shop.clientWith((await newKey(VIEWER)).secret)]) {
    const seen = await sessionOf(client.getSession({ sessionId }));
    expect(seen.legs).toMatchObject([{ requiresAction: true, actionUrl: '' }]);
  }
});

describe.each(['session', 'leg-psp', 'gift-card'] as const)('with no key, %s', (service) => {
  function open(proto: string, name: string) {
    const Stub = grpc.makeClientConstructor(loadSync(proto, { enums: String })[name] as ServiceDefinition, name);
    return new Stub(`127.0.0.1:${shop.stack.ports[service][0]}`, grpc.credentials.createInsecure());
  }

  it('reports its health', async () => {
    const health = open(HEALTH_PROTO, 'grpc.health.v1.Health');
    const reply = await new Promise((resolve) =>
      health.Check?.({}, (error: unknown, value: unknown) => resolve(error ?? value)),
    );
    health.close();

    expect(reply).toEqual({ status: 'SERVING' });
  });

  it('lists its services', async () => {
    const proto = createRequire(import.meta.url).resolve(
      '@grpc/reflection/build/proto/grpc/reflection/v1/reflection.proto',
    );
    const reflection = open(proto, 'grpc.reflection.v1.ServerReflection');
    const stream = reflection.ServerReflectionInfo?.();
    stream.end({ listServices: '*' });
    const [reply] = await once(stream, 'data');
    reflection.close();

    const name = service === 'session' ? 'legato.session.v1.SessionService' : 'legato.leg.v1.LegService';
    expect(reply.listServicesResponse.service).toContainEqual({ name });
  });
});
