/** Bar charts of money. Each is of one currency, and has its figures in a table or beside it. */
import { wireMoney } from '@legato/contracts/money';
import { sum } from '@legato/money';
import { html } from 'hono/html';
import { money } from './format.ts';
import type { Html } from './parts.ts';

export interface Series {
  readonly name: string;
  /** A class that sets `--tone`. */
  readonly tone: string;
  /** One for each day. Negative ones hang below the axis. */
  readonly values: readonly number[];
}

export interface Bar {
  readonly name: string;
  readonly tone: string;
  readonly value: number;
}

const HUES = 7;
const MAX_LABELS = 8;

const shown = (value: number, currency: string): string => money(wireMoney(value, currency));

/** After the first few, all share one colour. */
export const hue = (index: number): string => `hue-${Math.min(index, HUES - 1)}`;

export const BARS_STYLE = `
.hue-0 { --tone: #4263eb } .hue-1 { --tone: #12a594 } .hue-2 { --tone: #9c5fd4 } .hue-3 { --tone: #3aa6e8 }
.hue-4 { --tone: #74a932 } .hue-5 { --tone: #d6609d } .hue-6 { --tone: #8a93a3 }
.days { display: block; width: 100%; height: 200px } .days rect, .bars rect, .key { fill: var(--tone) }
.days line { stroke: var(--edge); vector-effect: non-scaling-stroke } .days rect:hover { opacity: .7 }
.ticks text { fill: var(--muted); font-size: 11px } .ticks { display: block; width: 100%; height: 16px; overflow: visible }
.legend { gap: 4px 14px } .key { width: 10px; height: 10px; margin-right: 5px }
.halves { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); gap: 14px 40px; align-items: start }
.bars { display: grid; grid-template-columns: fit-content(35%) 1fr max-content; gap: 6px 12px; align-items: center }
.bars h3 { grid-column: 1 / -1 } .bars svg { width: 100%; height: 12px } .bars .amount { text-align: right }
.bars span { overflow-wrap: anywhere } .figures { row-gap: 12px }
@media (max-width: 720px) { .ticks text:nth-child(even) { display: none } }
`;

export function barsByDay(days: readonly string[], all: readonly Series[], currency: string): Html {
  const series = all.filter(({ values }) => values.some((value) => value !== 0));
  const reach = (side: number): number =>
    Math.max(0, ...days.map((_, day) => sum(series, ({ values }) => Math.max(0, side * (values[day] ?? 0)))));
  const [up, down] = [reach(1), reach(-1)];
  const y = (value: number): number => (100 * (up - value)) / (up + down || 1);

  const stacks = days.map((label, day) => {
    let [top, bottom] = [0, 0];
    return series.map(({ name, tone, values }) => {
      const value = values[day] ?? 0;
      const upper = value > 0 ? (top += value) : (bottom += value) - value;
      const height = y(0) - y(Math.abs(value));
      return (
        value !== 0 &&
        html`<rect
          class="${tone}"
          x="${day + 0.12}"
          width="0.76"
          y="${y(upper).toFixed(2)}"
          height="${height.toFixed(2)}"
        >
          <title>${label}, ${name}: ${shown(value, currency)}</title>
        </rect>`
      );
    });
  });
  const step = Math.ceil(days.length / MAX_LABELS);
  const ticks = days.map(
    (label, day) =>
      day % step === 0 &&
      html`<text x="${((100 * (day + 0.5)) / days.length).toFixed(2)}%" y="11" text-anchor="middle"
        >${label.slice(5)}</text
      >`,
  );
  const keys = series.map(
    ({ name, tone }) =>
      html`<small
        ><svg class="key ${tone}" aria-hidden="true"><rect width="10" height="10" rx="2" /></svg>${name}</small
      >`,
  );
  return html`<figure class="padded stack">
    <figcaption class="row legend">
      <small class="grow">By day. The highest bar is ${shown(up, currency)}.</small>${keys}
    </figcaption>
    <div>
      <svg
        class="days"
        viewBox="0 0 ${days.length} 100"
        preserveAspectRatio="none"
        role="img"
        aria-label="${currency} by day"
      >
        ${stacks}
        <line x2="${days.length}" y1="${y(0).toFixed(2)}" y2="${y(0).toFixed(2)}" />
      </svg>
      <svg class="ticks" aria-hidden="true">${ticks}</svg>
    </div>
  </figure>`;
}

export function barsByName(title: string, bars: readonly Bar[], currency: string): Html {
  const most = Math.max(1, ...bars.map(({ value }) => value));
  const rows = bars.map(
    ({ name, tone, value }) =>
      html`<span>${name}</span>
        <svg class="${tone}" aria-hidden="true">
          <rect width="${Math.max(0, (100 * value) / most).toFixed(2)}%" height="12" rx="2" />
        </svg>
        <span class="amount">${shown(value, currency)}</span>`,
  );
  return html`<div class="bars">
    <h3>${title}</h3>
    ${rows}
  </div>`;
}
