/** Each indicator as it is now, over a chart of how it has been. */
import { toMs } from '@legato/client';
import type { Sample } from '@legato/contracts/reconciliation';
import { formatMoney, sum } from '@legato/money';
import type { GaugeName } from '@legato/platform/gauges';
import { html } from 'hono/html';
import { duration, grouped, type Tone } from './format.ts';
import type { Html } from './parts.ts';

interface Indicator {
  readonly name: GaugeName | 'legato.reports.received' | 'legato.reports.rejected';
  readonly title: string;
  readonly unit: 'money' | 'age' | 'count' | 'counter';
  readonly href: string;
  /** Its colour when it is not zero. */
  readonly tone: Tone;
}

const INDICATORS: readonly Indicator[] = [
  { name: 'legato.owed.amount', title: 'Owed to buyers', unit: 'money', href: '/owed', tone: 'bad' },
  { name: 'legato.in_doubt.amount', title: 'In doubt', unit: 'money', href: '/in-doubt', tone: 'warn' },
  { name: 'legato.still_held.amount', title: 'Still held', unit: 'money', href: '/still-held', tone: 'warn' },
  { name: 'legato.stuck.count', title: 'Stuck payments', unit: 'count', href: '/stuck', tone: 'warn' },
  { name: 'legato.cases.open', title: 'Open cases', unit: 'count', href: '/cases', tone: 'warn' },
  { name: 'legato.cases.incidents', title: 'Incidents', unit: 'count', href: '/cases', tone: 'bad' },
  { name: 'legato.dead_letters.count', title: 'Dead letters', unit: 'count', href: '/dead-letters', tone: 'warn' },
  { name: 'legato.owed.oldest_age', title: 'Oldest debt', unit: 'age', href: '/owed', tone: 'bad' },
  { name: 'legato.unfinished.oldest_age', title: 'Oldest unfinished leg', unit: 'age', href: '/stuck', tone: 'info' },
  { name: 'legato.settlement.gap', title: 'Settlement gap', unit: 'money', href: '/settlement', tone: 'warn' },
  { name: 'legato.reconciliation.age', title: 'Since reconciliation', unit: 'age', href: '/cases', tone: 'info' },
  {
    name: 'legato.dead_letters.oldest_age',
    title: 'Oldest dead letter',
    unit: 'age',
    href: '/dead-letters',
    tone: 'warn',
  },
  { name: 'legato.reports.received', title: 'Reports received', unit: 'counter', href: '/providers', tone: 'info' },
  { name: 'legato.reports.rejected', title: 'Reports rejected', unit: 'counter', href: '/providers', tone: 'info' },
  { name: 'legato.outbox.oldest_age', title: 'Outbox lag', unit: 'age', href: '', tone: 'info' },
  { name: 'legato.consumer.lag', title: 'Consumer lag', unit: 'count', href: '', tone: 'info' },
];

export function indicators(samples: readonly Sample[]): Html {
  const readings = samples.flatMap((sample) => sample.readings);
  const tiles = INDICATORS.flatMap((indicator) => {
    // Currencies are never added up: each has its own tile.
    const own = readings.filter(({ name }) => name === indicator.name && indicator.unit === 'money');
    const currencies = [...new Set(own.map(({ labels }) => labels.currency))];
    return (currencies.length > 0 ? currencies : [undefined]).map((currency) => tile(indicator, samples, currency));
  });
  return html`<div class="tiles">${tiles}</div>`;
}

function tile({ name, title, unit, href, tone }: Indicator, samples: readonly Sample[], currency?: string): Html {
  const values = samples.map(({ readings }) => {
    const own = readings.filter((one) => one.name === name && (!currency || one.labels.currency === currency));
    return unit === 'age' ? Math.max(0, ...own.map(({ value }) => value)) : sum(own, ({ value }) => value);
  });
  const show = (value: number): string => {
    if (currency) return grouped(formatMoney({ minorUnits: value, currency }));
    return unit === 'age' ? duration(value) : value.toLocaleString('en');
  };
  const now = values.at(-1) ?? 0;
  const times = samples.map(({ at }) => (at ? toMs(at) : 0));
  const span = duration(((times.at(-1) ?? 0) - (times[0] ?? 0)) / 1000);
  const body = html`<small>${title}${unit === 'counter' && ', in all'}</small>
    <b class="amount ${now !== 0 && tone !== 'info' && 'toned'}">${show(now)}</b>
    ${chart(times, values)}
    <small class="axis"
      ><span>${samples.length > 1 ? `${span} ago` : 'no history yet'}</span
      ><span>peak ${show(Math.max(...values))}</span></small
    >`;
  const classes = `card tile ${now === 0 ? 'plain' : tone}`;
  return href ? html`<a class="${classes}" href="${href}">${body}</a>` : html`<div class="${classes}">${body}</div>`;
}

function chart(times: readonly number[], values: readonly number[]): Html {
  const [start = 0] = times;
  const span = (times.at(-1) ?? 0) - start;
  const [low, high] = [Math.min(0, ...values), Math.max(1, ...values)];
  const x = (time: number): string => (span > 0 ? (100 * (time - start)) / span : 100).toFixed(1);
  const y = (value: number): string => ((40 * (high - value)) / (high - low)).toFixed(1);
  const points = values.map((value, index) => `${x(times[index] ?? 0)} ${y(value)}`);
  // In steps, since nothing is known of the time between two samples.
  const line = values.map((value, index) => `H${x(times[index] ?? 0)}V${y(value)}`).join('');
  return html`<svg class="chart" viewBox="0 0 100 40" preserveAspectRatio="none" aria-hidden="true">
    <path class="area" d="M${x(start)} ${y(0)}${line}V${y(0)}z" />
    <path d="M${points[0]}${line}" />
    <path class="now" d="M${points.at(-1)}h0" />
  </svg>`;
}
