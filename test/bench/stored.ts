/** Fills the databases with copies of one finished payment, row for row, under ids of their own. */
import type { Arena } from './arena.ts';
import { readBodies, rewriteBodies } from './bodies.ts';

const BATCH = 100_000;

/** Sorts before every real id, as an older payment's would, and is as random at its end. */
const NEW_ID = `lpad(to_hex(n), 12, '0') || left(md5(n::text), 20)`;

const SAMPLES = 50;

export interface Ids {
  readonly id: string;
  readonly order: string;
  readonly trace: string;
}

const idsOf = (from: number, to: number, step = 1): string => `
  select ${NEW_ID} as id, md5('order' || n)::uuid::text as order, md5('trace' || n) as trace
  from generate_series(${from}, ${to}, ${step}) n offset 0`;

interface Model {
  state: { id: string; orderReference: string; legs: { summary: { providerReference: string } }[] };
  firstTraceparent: string;
}

/** SQL cannot rewrite a compressed body, so most copies keep the model's. It returns some that have their own. */
export async function fillWithCopies(arena: Arena, count: number): Promise<Ids[]> {
  const [json] = (await readBodies(arena, 'session', "status = 'COMPLETED' limit 1")).values();
  if (!json) throw new Error('There is no payment to copy');
  const { state, firstTraceparent } = JSON.parse(json) as Model;
  const [id, order, trace] = [state.id.slice('ses_'.length), state.orderReference, firstTraceparent.slice(3, 35)];
  const [gift = '', card = ''] = state.legs.map(({ summary }) => summary.providerReference);
  const fresh = (column: string): string =>
    `replace(replace(replace(replace(replace(${column}::text, '${id}', c.id), '${order}', c.order), '${trace}', c.trace), '${gift}', 'gcact_' || c.trace), '${card}', 'pi_' || c.trace)`;
  const copy = (table: string, columns: string, key: string): string =>
    `with t as materialized (select * from ${table} where ${key} >= 'leg_${id}' and ${key} < 'leg_${id}g' or ${key} = 'ses_${id}')
     insert into ${table} overriding system value select ${columns.replace(/\*(\w+)/g, (_, name: string) => fresh(`t.${name}`))} from COPIES c, t`;

  const machine = [
    copy('instance', '*id, kind, version, format, status, null, null, null, null, null, stamp, 0, body', 'id'),
    copy('tag', '*name, *instance_id', 'instance_id'),
  ];
  const legs = [
    ...machine,
    copy(
      'leg',
      '*id, *session_id, merchant_id, *order_reference, account, status, amount, currency, created_at, updated_at',
      'id',
    ),
    copy(
      'movement',
      '*leg_id, number, *session_id, merchant_id, account, kind, source, destination, amount, currency, *reference, operation_id, reverses, provider_at, booked_at, origin',
      'leg_id',
    ),
  ];
  const statements = {
    session: [
      ...machine,
      copy(
        'session',
        '*id, merchant_id, *order_reference, status, amount, currency, providers, created_at, updated_at',
        'id',
      ),
      copy('receipt', '*key, scope, *instance_id, fingerprint, reply, expires_at', 'instance_id'),
      copy('claim', '*name, *instance_id', 'instance_id'),
    ],
    'leg-psp': legs,
    'gift-card': [
      ...legs,
      "insert into vault select 'vault_' || c.id, key_id, sealed, created_at from COPIES c, (select * from vault limit 1) t",
    ],
    reconciliation: [
      copy(
        'leg',
        '*id, version, *session_id, *order_reference, account, currency, status, capture_id, merchant_id',
        'id',
      ),
      copy(
        'expectation',
        'md5(c.id || t.id)::uuid, *leg_id, account, kind, *reference, currency, expected, expected, true, started_at, at, null, left(alias, 3) || left(c.trace, 12)',
        'leg_id',
      ),
      copy('alias', 'md5(c.id || t.digest)::uuid, *leg_id', 'leg_id'),
      copy(
        'entry',
        "nextval('entry_position_seq'), at, number, *source, day, kind, merchant, account, *session, *order_reference, *reference, postings",
        'source',
      ),
    ],
  };

  for (let from = 1; from <= count; from += BATCH) {
    const copies = `(${idsOf(from, Math.min(count, from + BATCH - 1))})`;
    await Promise.all(
      Object.entries(statements).map(async ([service, list]) => {
        for (const sql of list) await arena.query(service, sql.replace('COPIES', copies));
      }),
    );
  }
  await Promise.all(Object.keys(statements).map((service) => arena.query(service, 'vacuum analyze')));
  await arena.query('session', 'checkpoint');

  const samples = await arena.query<Ids>('session', idsOf(1, count, Math.ceil(count / SAMPLES)));
  for (const own of samples) {
    const where = `id = 'ses_${own.id}' or id between 'leg_${own.id}' and 'leg_${own.id}g'`;
    const renamed = (body: string): string =>
      body
        .replaceAll(id, own.id)
        .replaceAll(order, own.order)
        .replaceAll(trace, own.trace)
        .replaceAll(card, `pi_${own.trace}`);
    for (const service of ['session', 'leg-psp', 'gift-card']) await rewriteBodies(arena, service, where, renamed);
  }
  return samples;
}
