/** The indicators that follow from the view and the cases. */
import type { Reading } from '@legato/contracts/reconciliation';
import { SECOND } from '@legato/machine';
import type { Database } from '@legato/machine/postgres';
import { reading } from '@legato/platform/gauges';
import { type BusinessCalendar, lastDayBefore } from './calendar.ts';
import type { Lines } from './lines.ts';
import type { Account } from './owners.ts';

const CONCERNS = `
  select kind as concern, status, account, currency, sum(amount)::float8 as amount, min(since)::float8 as since,
    count(*) filter (where overdue_at <= ?)::int as stuck,
    coalesce(sum(amount) filter (where overdue_at <= ?), 0)::float8 as overdue
  from concern join leg on id = leg_id group by 1, 2, 3, 4`;

const CASES = `
  select lower(coalesce(state ->> 'family', 'none')) as family, state ->> 'kind' as kind, count(*)::int as open,
    count(*) filter (where status = 'INCIDENT' or state ->> 'severity' = 'CRITICAL')::int as incidents
  from tag join instance on id = instance_id where name = 'open' group by 1, 2`;

const GAP = `
  select currency, sum(expected - settled)::float8 as gap from expectation
  where account = ? and settled <> expected and kind = 'CAPTURE' and at >= ? and at < ? group by 1`;

const LAST_RUN = `select extract(epoch from now() - coalesce(max(finished_at), min(lease_until)))::float8 as age from run`;

interface Concern {
  readonly concern: string;
  readonly status: string;
  readonly account: string;
  readonly currency: string;
  readonly amount: number;
  readonly since: number;
  readonly stuck: number;
  readonly overdue: number;
}

export async function readIndicators(
  { query }: Database,
  lines: Lines,
  accounts: readonly Account[],
  calendar: BusinessCalendar,
): Promise<Reading[]> {
  const now = Date.now();
  const readings: Reading[] = [];
  for (const { concern, status, account, currency, amount, since, stuck, overdue } of await query<Concern>(CONCERNS, [
    now,
    now,
  ])) {
    const age = (now - since) / SECOND;
    readings.push(reading('legato.stuck.count', stuck, { kind: concern.toLowerCase() }));
    if (concern === 'MONEY_OWED') {
      readings.push(
        reading('legato.owed.amount', amount, { currency }),
        reading('legato.owed.oldest_age', age, { currency }),
      );
    } else {
      if (concern === 'STILL_HELD') readings.push(reading('legato.still_held.amount', amount, { currency }));
      if (concern === 'OUTCOME_UNKNOWN') readings.push(reading('legato.in_doubt.amount', overdue, { currency }));
      readings.push(reading('legato.unfinished.oldest_age', age, { state: status, provider: account }));
    }
  }
  for (const { family, kind, open, incidents } of await query<{
    family: string;
    kind: string;
    open: number;
    incidents: number;
  }>(CASES, [])) {
    readings.push(reading('legato.cases.open', open, { family }), reading('legato.cases.incidents', incidents));
    if (kind === 'MISSING_FROM_SETTLEMENT' || kind === 'REFUND_WITHOUT_CAPTURE') {
      readings.push(reading('legato.stuck.count', open, { kind: kind.toLowerCase() }));
    }
  }
  for (const { name: provider, settlementMs } of accounts) {
    const { from, to } = lastDayBefore(now - settlementMs, calendar);
    const gaps =
      (await lines.coverage(provider)) && (await query<{ currency: string; gap: number }>(GAP, [provider, from, to]));
    for (const { currency, gap } of gaps ?? [])
      readings.push(reading('legato.settlement.gap', gap, { provider, currency }));
  }
  const [run] = await query<{ age: number | null }>(LAST_RUN, []);
  return combine([...readings, reading('legato.reconciliation.age', Math.max(0, run?.age ?? 0))]);
}

/** Of readings with one name and the same labels, ages give their greatest and the rest their sum. */
export function combine(readings: readonly Reading[]): Reading[] {
  const series = new Map<string, Reading>();
  for (const one of readings) {
    const key = JSON.stringify([one.name, one.labels]);
    const before = series.get(key)?.value ?? 0;
    series.set(key, { ...one, value: one.name.endsWith('age') ? Math.max(before, one.value) : before + one.value });
  }
  return [...series.values()];
}
