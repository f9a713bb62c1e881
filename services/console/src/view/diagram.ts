/** A leg's place on its state diagram. The states and moves are the leg service's own; only the seating is here. */
import type { LegExplanation } from '@legato/contracts/admin/explain_service';
import { html } from 'hono/html';
import { toneOf, words } from './format.ts';
import type { Html } from './parts.ts';

type Point = readonly [x: number, y: number];

const SEATS: Readonly<Record<string, Point>> = {
  PENDING: [0, 0],
  HELD: [1, 0],
  CAPTURED: [2, 0],
  REFUNDING: [3, 0],
  REFUNDED: [4, 0],
  REFUND_FAILED: [3.5, 1.3],
  CAPTURE_FAILED: [2, 1],
  CANCELING: [2, 1],
  HOLD_FAILED: [0, 2],
  DEBIT_FAILED: [0, 2],
  RELEASED: [1, 2],
  CANCELED: [1, 2],
  RELEASING: [2, 2],
  CANCEL_FAILED: [2.8, 2],
};
const [WIDTH, HEIGHT, COLUMN, ROW, TOP] = [116, 26, 180, 50, 42];

export function diagram({ moves, path }: LegExplanation, index: number): Html {
  const states = [...new Set(moves.flatMap(({ from, to }) => [from, to]))];
  const unseated = states.filter((state) => !SEATS[state]);
  const centre = (state: string): Point => {
    const [column, row] = SEATS[state] ?? [unseated.indexOf(state), 3];
    return [2 + WIDTH / 2 + column * COLUMN, TOP + row * ROW];
  };
  const here = path.at(-1) ?? '';

  const edges = moves
    .map((move) => ({ ...move, taken: path.some((state, at) => state === move.from && path[at + 1] === move.to) }))
    .sort((a, b) => Number(a.taken) - Number(b.taken))
    .map(
      ({ from, to, when, taken }) =>
        html`<path
          class="move ${taken && 'taken'}"
          d="${route(centre(from), centre(to), states.map(centre))}"
          marker-end="url(#tip${index})"
        >
          <title>${words(from)} → ${words(to)}: ${when}</title>
        </path>`,
    );
  const boxes = states.map((state) => {
    const [x, y] = centre(state);
    return html`<g class="${state === here ? `here ${toneOf(state)}` : path.includes(state) && 'been'}">
      <rect x="${x - WIDTH / 2}" y="${y - HEIGHT / 2}" width="${WIDTH}" height="${HEIGHT}" rx="13" />
      <text x="${x}" y="${y + 4}">${words(state)}</text>
    </g>`;
  });
  const size = `0 0 ${4 * COLUMN + WIDTH + 4} ${TOP + (unseated.length > 0 ? 3 : 2) * ROW + HEIGHT}`;
  return html`<svg class="diagram" viewBox="${size}" role="img" aria-label="${path.map(words).join(', then ')}">
    <marker
      id="tip${index}"
      viewBox="0 0 8 8"
      refX="8"
      refY="4"
      markerWidth="8"
      markerHeight="8"
      markerUnits="userSpaceOnUse"
      orient="auto"
    >
      <path d="M0 0L8 4L0 8z" />
    </marker>
    ${edges}${boxes}
  </svg>`;
}

/** Straight from rim to rim, or in an arc over a state that is in the way. */
function route([x1, y1]: Point, [x2, y2]: Point, others: readonly Point[]): string {
  if (y1 === y2 && others.some(([x, y]) => y === y1 && (x - x1) * (x - x2) < 0)) {
    const rim = y1 - HEIGHT / 2;
    return `M${x1} ${rim}Q${(x1 + x2) / 2} ${rim - 48} ${x2} ${rim}`;
  }
  const [dx, dy] = [x2 - x1, y2 - y1];
  const part = Math.min((WIDTH / 2 + 2) / Math.abs(dx), (HEIGHT / 2 + 2) / Math.abs(dy));
  return `M${x1 + dx * part} ${y1 + dy * part}L${x2 - dx * part} ${y2 - dy * part}`;
}
