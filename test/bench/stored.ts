/** Fills the databases with copies of one finished payment, row for row, under ids of their own. */
import type { Arena } from './arena.ts';

const BATCH = 100_000;

/** Sorts before every real id, as an older payment's would, and is as random at its end. */
const NEW_ID = `lpad(to_hex(n), 12, '0') || left(md5(n::text), 20)`;

export const storedIds = (n: number): string =>
  `select ${NEW_ID} as id, md5('order' || n)::uuid::text as order, md5('trace' || n) as trace from (select ${n} as n) one`;

export async function fillWithCopies(arena: Arena, count: number): Promise<void> {
  const [model] = await arena.query<{ id: string; order: string; trace: string; gift: string; card: string }>(
    'session',
    `select substr(id, 5) as id, state ->> 'orderReference' as order, substr(traceparent, 4, 32) as trace,
       state #>> '{legs,0,summary,providerReference}' as gift, state #>> '{legs,1,summary,providerReference}' as card
     from instance where status = 'COMPLETED' limit 1`,
  );
  if (!model) throw new Error('There is no payment to copy');
  const { id, order, trace, gift, card } = model;
  const fresh = (column: string): string =>
    `replace(replace(replace(replace(replace(${column}::text, '${id}', c.id), '${order}', c.order), '${trace}', c.trace), '${gift}', 'gcact_' || c.trace), '${card}', 'pi_' || c.trace)`;
  const copy = (table: string, columns: string, key: string): string =>
    `with t as materialized (select * from ${table} where ${key} >= 'leg_${id}' and ${key} < 'leg_${id}g' or ${key} = 'ses_${id}')
     insert into ${table} select ${columns.replace(/\*(\w+)/g, (_, name: string) => fresh(`t.${name}`))} from COPIES c, t`;

  const machine = [
    copy(
      'instance',
      '*id, kind, version, format, status, *state::json, *traceparent, *idempotency_key, *first_traceparent, null',
      'id',
    ),
    copy(
      'journal',
      '*instance_id, version, at, origin, actor, *traceparent, *idempotency_key, *notes::json',
      'instance_id',
    ),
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
        'md5(c.id || t.id), *leg_id, account, kind, *reference, currency, expected, expected, true, started_at, at',
        'leg_id',
      ),
      copy('alias', 'md5(c.id || t.id), *leg_id', 'leg_id'),
    ],
  };

  for (let from = 1; from <= count; from += BATCH) {
    const copies = `(select ${NEW_ID} as id, md5('order' || n)::uuid::text as order, md5('trace' || n) as trace
      from generate_series(${from}, ${Math.min(count, from + BATCH - 1)}) n offset 0)`;
    await Promise.all(
      Object.entries(statements).map(async ([service, list]) => {
        for (const sql of list) await arena.query(service, sql.replace('COPIES', copies));
      }),
    );
  }
  await Promise.all(Object.keys(statements).map((service) => arena.query(service, 'vacuum analyze')));
  await arena.query('session', 'checkpoint');
}
