/** Counts the providers' reports, and those that the guard turned down. */
import { kindOf, SECOND, type Write } from '@legato/machine';
import type { Host } from '@legato/platform/host';
import { type Leg, legPhrases } from '../rules/index.ts';

const PHRASES = legPhrases('');

const ADD = `
  insert into tally select * from unnest(?::text[], ?::bigint[])
  on conflict (name) do update set count = tally.count + excluded.count`;

/** Returns what to call after each commit. The stored totals let the console add up every replica. */
export function tallyReports(host: Host): (write: Write<Leg, unknown>) => void {
  const { query } = host.database;
  const unsaved = new Map<string, number>();
  const counter = (name: string, description: string): ((provider: string, count: number) => void) => {
    const metric = host.telemetry.meter.createCounter(name, { description });
    return (provider, count) => {
      metric.add(count, { provider });
      if (count > 0) unsaved.set(name, (unsaved.get(name) ?? 0) + count);
    };
  };
  const received = counter('legato.reports.received', 'Replies, webhooks and look-ups that legs have taken in');
  const rejected = counter('legato.reports.rejected', 'Reports that the guard turned down');

  host.every(5 * SECOND, async () => {
    const counts = [[...unsaved.keys()], [...unsaved.values()]];
    if (unsaved.size === 0) return;
    unsaved.clear();
    await query(ADD, counts);
  });
  host.gauges.add(async () => {
    const rows = await query<{ name: string; value: number }>(
      "select name, count::float8 as value from tally where name like 'legato.%'",
      [],
    );
    return rows.map((row) => ({ ...row, labels: {} }));
  });

  return ({ instance, journal }) => {
    if (journal?.origin !== 'PROVIDER_REPLY' && journal?.origin !== 'WEBHOOK' && journal?.origin !== 'POLL') return;
    const { account } = instance.state.order;
    received(account, 1);
    rejected(account, journal.notes.filter((note) => kindOf(note, PHRASES) === 'rejected').length);
  };
}
