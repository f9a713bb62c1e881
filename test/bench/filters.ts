/**
 * Times each filter of ListSessions. The table that it searches is filled with a year of varied sessions. A session's
 * state is read by its primary key alone, so only those that a page returns get one.
 */
import { connect, fromMs, type ListSessionsRequest, type Money, type Part, SessionStatus } from '@legato/client';
import { DAY } from '@legato/machine';
import type { Arena } from './arena.ts';
import { rewriteBodies } from './bodies.ts';
import { percentile } from './load.ts';

const CALLS = 10;
const NOW = Date.now();

const eur = (minorUnits: number): Money => ({ minorUnits: BigInt(minorUnits), currency: 'EUR' });
const ago = (days: number): ListSessionsRequest['createdAfter'] => fromMs(NOW - days * DAY);
const agoSql = (days: number): string => `to_timestamp(${(NOW - days * DAY) / 1000})`;

/** Each with the same in SQL, which says what it has to return. */
const FILTERS: Readonly<Record<string, readonly [Part<ListSessionsRequest>, string]>> = {
  none: [{}, 'true'],
  largeMerchant: [{ merchantId: 'm0' }, `merchant_id = 'm0'`],
  smallMerchant: [{ merchantId: 'm97' }, `merchant_id = 'm97'`],
  commonStatus: [{ status: SessionStatus.FAILED }, `status = 'FAILED'`],
  rareStatus: [{ status: SessionStatus.ROLLING_BACK }, `status = 'ROLLING_BACK'`],
  commonProvider: [{ provider: 'square' }, `'square' = any(providers)`],
  rareProvider: [{ provider: 'nexo' }, `'nexo' = any(providers)`],
  unusedProvider: [{ provider: 'fednow' }, `'fednow' = any(providers)`],
  exactAmount: [{ minAmount: eur(4999), maxAmount: eur(4999) }, `currency = 'EUR' and amount = 4999`],
  largeAmount: [{ minAmount: eur(900_000) }, `currency = 'EUR' and amount >= 900000`],
  unusedCurrency: [{ minAmount: { minorUnits: 0n, currency: 'JPY' } }, `currency = 'JPY'`],
  oldDay: [
    { createdAfter: ago(301), createdBefore: ago(300) },
    `created_at >= ${agoSql(301)} and created_at < ${agoSql(300)}`,
  ],
  longAgo: [{ createdBefore: ago(300) }, `created_at < ${agoSql(300)}`],
  changedToday: [{ updatedAfter: ago(1) }, `updated_at >= ${agoSql(1)}`],
  failedOfSmallMerchant: [
    { merchantId: 'm97', status: SessionStatus.FAILED },
    `merchant_id = 'm97' and status = 'FAILED'`,
  ],
  everything: [
    {
      merchantId: 'm1',
      status: SessionStatus.FAILED,
      provider: 'adyen',
      minAmount: eur(5000),
      createdAfter: ago(200),
      createdBefore: ago(100),
    },
    `merchant_id = 'm1' and status = 'FAILED' and 'adyen' = any(providers) and currency = 'EUR' and amount >= 5000
       and created_at >= ${agoSql(200)} and created_at < ${agoSql(100)}`,
  ],
};

/** A few large merchants and many small ones, with one payment in ten failed. */
const fill = (count: number): string => `
  select setseed(0);
  insert into session (id, merchant_id, order_reference, status, amount, currency, providers, created_at, updated_at)
  select 'ses_' || lpad(to_hex(at), 12, '0') || left(md5(n::text), 20), 'm' || floor(100 * random() ^ 4), md5('order' || n),
    case when s < 0.0001 then 'ROLLING_BACK' when s < 0.1 then 'FAILED' when s < 0.15 then 'FULLY_REFUNDED' else 'COMPLETED' end,
    floor(100 * 10 ^ (2 * random() + 2 * random() ^ 8)), case when random() < 0.9 then 'EUR' else 'USD' end,
    case when p < 0.0005 then '{nexo}' when p < 0.3 then '{square,stripe}' when p < 0.5 then '{adyen}' else '{stripe}' end::text[],
    to_timestamp(at / 1000.0), to_timestamp(least(${NOW}, at + random() ^ 20 * ${30 * DAY}) / 1000.0)
  from (
    select n, (${NOW - 365 * DAY} + n::float8 / ${count} * ${365 * DAY})::bigint as at, random() as s, random() as p
    from generate_series(1, ${count}) n
  ) rows`;

export async function timeFilters(arena: Arena, count: number): Promise<object> {
  const [model] = await arena.query<{ id: string }>(
    'session',
    `select id from session where status = 'COMPLETED' limit 1`,
  );
  if (!model) throw new Error('There is no payment to copy');
  await arena.query('session', fill(count));
  await arena.query('session', 'vacuum analyze');
  const client = connect({ address: arena.stack.endpoints.grpc, apiKey: arena.stack.endpoints.operatorKey });

  const results: Record<string, { found: number; p50: number; max: number }> = {};
  for (const [name, [request, where]] of Object.entries(FILTERS)) {
    const page = `select id from session where ${where} order by id desc limit 50`;
    const expected = (await arena.query<{ id: string }>('session', page)).map(({ id }) => id);
    await arena.query(
      'session',
      `insert into instance (id, kind, version, format, status, body)
       select p.id, kind, version, format, status, body
       from unnest('{${expected.join()}}'::text[]) p(id), instance m where m.id = '${model.id}' on conflict do nothing`,
    );
    await rewriteBodies(arena, 'session', `id = any('{${expected.join()}}')`, (json, id) =>
      json.replaceAll(model.id, id),
    );
    const times: number[] = [];
    while (times.length < CALLS) {
      const start = performance.now();
      const { sessions } = await client.listSessions(request);
      times.push(performance.now() - start);
      if (sessions.map(({ id }) => id).join() !== expected.join()) throw new Error(`${name} returned other sessions`);
    }
    results[name] = {
      found: expected.length,
      p50: Math.round(percentile(times, 0.5)),
      max: Math.round(Math.max(...times)),
    };
  }
  client.close();
  return { sessions: count, slowestMs: Math.max(...Object.values(results).map(({ max }) => max)), filters: results };
}
