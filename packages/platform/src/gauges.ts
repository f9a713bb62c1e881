/** Values that a service reads when asked: for OpenTelemetry, and for the console. */
import type { Reading } from '@legato/contracts/reconciliation';
import type { Meter } from '@opentelemetry/api';

const GAUGES = {
  'legato.owed.amount': 'Money owed to buyers, in minor units',
  'legato.owed.oldest_age': 'Seconds for which the oldest of it has been owed',
  'legato.in_doubt.amount': 'Money whose outcome has been unknown for longer than is normal, in minor units',
  'legato.still_held.amount': 'Holds that would not release, in minor units',
  'legato.unfinished.oldest_age': 'Seconds since the oldest unfinished leg entered its state',
  'legato.stuck.count': 'Payments that have been in a state for longer than is normal',
  'legato.cases.open': 'Reconciliation cases that are open',
  'legato.cases.incidents': 'Cases that are open past their due date, or critical',
  'legato.settlement.gap': 'Captures less settlement lines, in minor units, on the latest business day that is due',
  'legato.reconciliation.age': 'Seconds since the last scheduled run finished',
  'legato.dead_letters.count': 'Dead letters that are neither replayed nor dismissed',
  'legato.dead_letters.oldest_age': 'Seconds since the oldest of them arrived',
  'legato.vault.old_key_rows': 'Secrets that are still encrypted under a key other than the first',
  'legato.outbox.oldest_age': 'Seconds for which the oldest unpublished record has waited',
  'legato.parked.count': 'Timer steps that keep failing, and records that Kafka refuses',
  'legato.consumer.lag': 'Kafka records that the service has yet to read, according to the broker',
  'legato.consumer.stalled_age':
    'Seconds for which records have waited with no progress, or the broker has been silent',
  'legato.consumer.gaps': 'Losses of unread records that are not yet repaired, or are less than an hour old',
};

export type GaugeName = keyof typeof GAUGES;
export type Source = () => Promise<readonly Reading[]> | readonly Reading[];

export function reading(name: GaugeName, value: number, labels: Record<string, string> = {}): Reading {
  return { name, value, labels };
}

export interface Gauges {
  /** A source may add readings that are no gauge. Those are for the console alone. */
  readonly add: (source: Source) => void;
  readonly read: () => Promise<Reading[]>;
}

export function createGauges(meter: Meter): Gauges {
  const sources: Source[] = [];
  const read = async (): Promise<Reading[]> => (await Promise.all(sources.map(async (source) => source()))).flat();
  const gauges = new Map(
    Object.entries(GAUGES).map(([name, description]) => [name, meter.createObservableGauge(name, { description })]),
  );
  const stale = meter.createObservableGauge('legato.gauges.stale', {
    description: '1 if the gauges could not be read, and so show their last values',
  });
  const series = new Map<string, Reading>();

  meter.addBatchObservableCallback(
    async (observer) => {
      // The SDK would answer a failed read with the old values, and no sign of it.
      const current = await read().catch(() => undefined);
      observer.observe(stale, current ? 0 : 1);
      // A series that has gone reads zero. Left out, it would keep its last value, and its alert.
      if (current) for (const [key, last] of series) series.set(key, { ...last, value: 0 });
      for (const one of current ?? []) series.set(JSON.stringify([one.name, one.labels]), one);
      for (const { name, value, labels } of series.values()) {
        const gauge = gauges.get(name);
        if (gauge) observer.observe(gauge, value, labels);
      }
    },
    [stale, ...gauges.values()],
  );
  return { add: (source) => void sources.push(source), read };
}
