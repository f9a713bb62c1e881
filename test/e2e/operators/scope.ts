/** Walks every RPC in the contracts and every route of the console, so a new one is tested without being listed. */
import {
  create,
  createFileRegistry,
  type DescMessage,
  fromBinary,
  fromJson,
  type JsonObject,
  ScalarType,
  toBinary,
  toJsonString,
} from '@bufbuild/protobuf';
import { FileDescriptorProtoSchema, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import * as grpc from '@grpc/grpc-js';
import { createApp } from '@legato/console/app';
import { Role } from '@legato/contracts/admin/key_service';
import * as cardApi from '@legato/contracts/cards';
import { FILE_DESCRIPTORS } from '@legato/contracts/descriptors';
import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { genericFile } from '../back-office.ts';
import { fieldsOf } from '../console-browser.ts';
import { about, eur, sessionOf, until } from '../harness.ts';
import { adminOf } from '../outcomes.ts';
import { payTraced } from '../stuck.ts';
import type { Desk } from './desk.ts';

/** What someone may have overheard, by the name of the field that takes it. */
type Ids = Record<
  | 'session_id'
  | 'leg_id'
  | 'case_id'
  | 'card_id'
  | 'operation_id'
  | 'order_reference'
  | 'reference'
  | 'idempotency_key'
  | 'trace',
  string
>;

const NOBODYS: Ids = {
  session_id: `ses_${'1'.repeat(32)}`,
  leg_id: `leg_${'1'.repeat(40)}`,
  case_id: `case_${'2'.repeat(24)}`,
  card_id: `card_${'5'.repeat(32)}`,
  operation_id: '33333333-3333-4333-8333-333333333333',
  order_reference: 'order-of-nobody',
  reference: 'gcact_of_nobody',
  idempotency_key: 'key-of-nobody',
  trace: '4'.repeat(32),
};

const file = FILE_DESCRIPTORS.map((text) => fromBinary(FileDescriptorProtoSchema, Buffer.from(text, 'base64')));
const METHODS = [...createFileRegistry(create(FileDescriptorSetSchema, { file }))].flatMap((type) =>
  type.kind === 'service' && type.typeName.startsWith('legato.') ? type.methods : [],
);
const ROUTES = createApp({ LEGATO_LISTEN: '127.0.0.1:1', LEGATO_SESSION: [] } as never, {} as never).routes.filter(
  ({ method, path }) => method !== 'ALL' && !path.startsWith('/sign-'),
);

const TODAY = new Date().toISOString().slice(0, 10);
const WORDS: Record<string, string> = {
  note: 'Mine',
  owner: 'me',
  name: 'square',
  provider: 'square',
  from: TODAY,
  to: TODAY,
};

/** The request with every field that is known by name filled in, and `id` or `q` in turn with each id. */
function filled(message: DescMessage, values: Record<string, string>): JsonObject {
  const fields = message.fields.flatMap((field): [string, JsonObject | string][] => {
    if (field.fieldKind === 'message' && field.message.name.endsWith('Request'))
      return [[field.name, filled(field.message, values)]];
    if (field.fieldKind === 'message' && field.name === 'amount')
      return [[field.name, { minorUnits: '100', currency: 'EUR' }]];
    const value = values[field.name];
    return field.fieldKind === 'scalar' && field.scalar === ScalarType.STRING && value ? [[field.name, value]] : [];
  });
  return Object.fromEntries(fields);
}

function requestsFor(message: DescMessage, ids: Ids): JsonObject[] {
  const takesAnyId = message.fields.some(({ name }) => name === 'id');
  const ofMerchant = message.fields.flatMap(({ name, fieldKind }) =>
    /^merchant(_ids?)?$/.test(name)
      ? {
          ...filled(message, { ...WORDS, idempotency_key: 'walk' }),
          [name]: fieldKind === 'list' ? ['local'] : 'local',
        }
      : [],
  );
  // With no key a request creates nothing, so the walker's own merchant stays as it is.
  const idempotency_key = message.fields.some(({ name }) => name.endsWith('_id') && name in ids)
    ? ids.idempotency_key
    : '';
  const named = (takesAnyId ? Object.values(ids) : ['']).map((id) =>
    filled(message, { ...WORDS, ...ids, id, idempotency_key }),
  );
  return [{}, filled(message, WORDS), ...named, ...ofMerchant] as JsonObject[];
}

async function walkRpcs(address: string, apiKey: string, ids: Ids): Promise<string[]> {
  const client = new grpc.Client(address, grpc.credentials.createInsecure());
  const metadata = new grpc.Metadata();
  metadata.set('authorization', `Bearer ${apiKey}`);
  const same = (bytes: Buffer): Buffer => bytes;
  const calls = METHODS.flatMap(({ parent, name, input, output }) =>
    requestsFor(input, ids).map(
      (json) =>
        new Promise<string>((resolve) => {
          const bytes = Buffer.from(toBinary(input, fromJson(input, json)));
          client.makeUnaryRequest(`/${parent.typeName}/${name}`, same, same, bytes, metadata, (error, reply) =>
            resolve(`${name}: ${reply ? toJsonString(output, fromBinary(output, reply)) : error?.message}`),
          );
        }),
    ),
  );
  return Promise.all(calls).finally(() => client.close());
}

async function walkPages(page: Page, ids: Ids): Promise<string[]> {
  const { csrf = '' } = await fieldsOf(page);
  const form = {
    ...WORDS,
    csrf,
    key: 'walk',
    version: '1',
    currency: 'EUR',
    amount: '1.00',
    operation: ids.operation_id,
    leg: `${ids.session_id} ${ids.leg_id}`,
    [`share:${ids.leg_id}`]: '1.00',
  };
  const seen: string[] = [];
  for (const { method, path } of ROUTES) {
    const fill = (id: string): string => path.replace(':leg', ids.leg_id).replace(':id', id).replace(/:\w+/g, 'square');
    const paths = path.includes(':id') ? [fill(ids.session_id), fill(ids.case_id), fill(ids.card_id)] : [fill('')];
    if (path === '/search') paths.push(...Object.values(ids).map((id) => `${path}?q=${id}`));
    else if (method === 'GET' && !path.includes(':')) paths.push(`${path}?merchant=local`);
    for (const one of paths) {
      const post = method === 'POST' && {
        method,
        form: path.includes(':') ? form : { ...form, amount: '' },
        headers: { origin: new URL(page.url()).origin, 'x-csrf-token': csrf },
      };
      const reply = await page.request.fetch(one, { ...post });
      seen.push(`${method} ${one}: ${reply.status()} ${(await reply.text()).replace(/console-[\da-f-]{36}/g, '')}`);
    }
  }
  return seen;
}

/** What was asked may be echoed, and a busy machine may make a service too slow for a search. */
const without = (ids: Ids, seen: string[]): string[] =>
  seen.map((text) =>
    Object.entries(ids).reduce(
      (rest, [name, id]) => rest.replaceAll(id, name),
      text.replace(/ It may be a provider.*? did not answer\./, ''),
    ),
  );

export function scopeTests(open: () => Desk): void {
  it('learns nothing of another merchant from any RPC or page, and changes nothing of theirs', async () => {
    const desk = open();
    const { grpc: address } = desk.stack.endpoints;
    const merchantIds = ['other'];
    const keys = await Promise.all([
      desk.newKey({ merchantIds }),
      desk.newKey({ merchantIds, role: Role.VIEWER }),
      desk.newKey({ merchantIds, role: Role.SUPPORT, refundLimits: [eur(10_000)] }),
    ]);
    const page = await desk.windowFor(keys[0]);
    async function walk(ids: Ids): Promise<string[]> {
      const seen = await walkPages(page, ids);
      for (const apiKey of keys) seen.push(...(await walkRpcs(address, apiKey, ids)));
      return without(ids, seen);
    }
    const before = await walk(NOBODYS);

    const card = await desk.giftCard(10_000);
    const paid = await payTraced(desk, { giftCards: [card] });
    await desk.sandbox.expire(card);
    const session = await desk.settled(desk.merchant.refundSession({ ...about(paid), amount: eur(100) }));
    const { id: leg_id = '', providerReference: reference = '', operations = [] } = session.legs[0] ?? {};
    const { id: case_id } = await until('the payment has a case', async () => {
      await desk.office.importFile(
        'square',
        genericFile(`s1,capture,${reference},EUR,99.00,0,${new Date(Date.now() - 60_000).toISOString()},`),
      );
      await desk.office.reconcile({ provider: 'square' });
      return (await desk.office.cases({ sessionId: session.id }))[0];
    });
    const cards = desk.operator.service(cardApi.CardServiceService, cardApi);
    const issued = await cards.issueCard({ idempotencyKey: 'theirs', merchantId: 'local', amount: eur(700) });
    const card_id = issued.card?.id ?? '';
    const { id: session_id, orderReference: order_reference, idempotencyKey: idempotency_key, traceId: trace } = paid;
    const ids = {
      session_id,
      leg_id,
      case_id,
      card_id,
      operation_id: operations[0]?.id ?? '',
      order_reference,
      reference,
      idempotency_key,
      trace,
    };
    const state = async (): Promise<unknown[]> => [
      await sessionOf(desk.operator.getSession({ sessionId: session_id })),
      await desk.office.getCase({ caseId: case_id }),
      await cards.listCards({ merchantIds: ['local'] }),
      (await adminOf(desk).listProviders({})).accounts.map(({ pausedBy }) => pausedBy),
    ];
    const untouched = await state();

    // Totals and errors too: every answer is as it was before the payment existed.
    const after = await walk(ids);
    expect(after.filter((text, index) => text !== before[index])).toEqual([]);
    expect(after.filter((text) => /order-[\da-f]{8}|ses_[\da-f]{32}|key_[\da-f]{16}/.test(text))).toEqual([]);
    expect(await state()).toEqual(untouched);
    await page.close();

    // The same walk does find the payment with a key for its own merchant.
    const own = await walkRpcs(address, await desk.newKey({ merchantIds: ['local'], role: Role.VIEWER }), ids);
    const telling = own.filter((text) => text.includes(session_id)).map((text) => text.split(':')[0]);
    expect(telling).toEqual(
      expect.arrayContaining(['Explain', 'GetSession', 'ListSessions', 'ListStuck', 'ListCases', 'GetCase']),
    );
  });
}
