/** The merged journals, with one lane for each service. */
import { type Leg, Origin } from '@legato/client';
import type { Step } from '@legato/contracts/admin/explain_service';
import { html } from 'hono/html';
import { counted, grouped, iso, words } from './format.ts';
import { badge, code, type Content, type Html, legName } from './parts.ts';

type Commit = [Step, ...Step[]];

interface Row {
  readonly commit: Commit;
  readonly repeats: Commit[];
}

const LONG_ID = /\b((?:leg|ref)_[\da-f]{32,}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})\b/;

export function timeline(steps: readonly Step[], legs: readonly Leg[], traceUrl: string | undefined): Html {
  const lanes = [...new Set(['session', ...steps.map(({ service }) => service)])];
  const folded = fold(commitsOf(steps));
  const rows = folded.map(({ commit, repeats }, index) => {
    const [{ at, service }] = commit;
    const day = iso(at).slice(0, 10);
    const isNewDay = day !== iso(folded[index - 1]?.commit[0].at).slice(0, 10);
    return html`<tr>
      <td>
        <time class="muted" datetime="${iso(at)}">${iso(at).slice(11, 23)}</time
        >${isNewDay && html`<small>${day}</small>`}
      </td>
      ${lanes.map((lane) => html`<td>${lane === service && [describe(commit, legs, traceUrl), more(repeats, legs, traceUrl)]}</td>`)}
    </tr>`;
  });
  return html`<table class="lanes">
    <thead>
      <tr>
        ${['UTC', ...lanes].map((lane) => html`<th scope="col">${lane}</th>`)}
      </tr>
    </thead>
    <tbody>
      ${rows}
    </tbody>
  </table>`;
}

function commitsOf(steps: readonly Step[]): Commit[] {
  const keyOf = ({ at, legId, origin, actor, traceId }: Step): string =>
    [iso(at), legId, origin, actor, traceId].join();
  const commits: Commit[] = [];
  for (const step of steps) {
    const last = commits.at(-1);
    if (last && keyOf(last[0]) === keyOf(step)) last.push(step);
    else commits.push([step]);
  }
  return commits;
}

/** Retries and polls that say nothing new go under the leg's last row that did. */
function fold(commits: readonly Commit[]): Row[] {
  const rows: Row[] = [];
  const lately = new Map<string, { row: Row; shapes: Set<string> }>();
  for (const commit of commits) {
    const [{ legId }] = commit;
    const shape = commit.map(({ text }) => text.replace(/\bsend \d+/, 'send')).join();
    const isRoutine = commit.every(({ kind }) => kind === 'call' || kind === 'rejected');
    const last = isRoutine ? lately.get(legId) : undefined;
    if (last?.shapes.has(shape)) {
      last.row.repeats.push(commit);
      continue;
    }
    const row = { commit, repeats: [] };
    rows.push(row);
    lately.set(legId, { row, shapes: (last?.shapes ?? new Set<string>()).add(shape) });
  }
  return rows;
}

function more(repeats: readonly Commit[], legs: readonly Leg[], traceUrl: string | undefined): Content {
  const clock = ([{ at }]: Commit): string => iso(at).slice(0, 19).replace('T', ' ');
  const last = repeats.at(-1);
  return (
    last &&
    html`<details>
      <summary>${counted(repeats.length, 'repeat')}, until ${clock(last)}</summary>
      ${repeats.map((commit) => [html`<small>${clock(commit)}</small>`, describe(commit, legs, traceUrl)])}
    </details>`
  );
}

function describe(commit: Commit, legs: readonly Leg[], traceUrl: string | undefined): Html {
  const [{ service, legId, origin, actor, traceId }] = commit;
  const has = (kind: string): boolean => commit.some((step) => step.kind === kind);
  const leg = legs.find(({ id }) => id === legId);
  const source = [leg && legName(leg), origin !== Origin.UNSPECIFIED && words(origin), actor].filter(Boolean);
  const lines = commit.map(({ kind, text }) =>
    kind === 'transition'
      ? html`<p><b>${abridged(text)}</b></p>`
      : html`<p>${kind === 'rejected' && badge(kind, 'warn')} ${abridged(text)}</p>`,
  );
  return html`<div class="commit ${has('rejected') ? 'warn' : has('transition') && 'info'}">
    ${lines}<small><span class="lane">${service} · </span>${source.join(' · ')} ${trace(traceId, traceUrl)}</small>
  </div>`;
}

/** Text in which each long id shows only its end, and the whole on hover. */
function abridged(text: string): Content {
  return grouped(text)
    .split(LONG_ID)
    .map((part, index) =>
      index % 2 === 0 ? part : html`<abbr title="${part}">${/^[a-z]+_/.exec(part)?.[0]}…${part.slice(-6)}</abbr>`,
    );
}

function trace(id: string, template: string | undefined): Content {
  if (!id) return '';
  if (!template) return html`· <span title="Trace ${id}">${code(id.slice(0, 8))}</span>`;
  const href = template.replaceAll('{traceId}', encodeURIComponent(id));
  return html`· <a href="${href}" rel="noreferrer" title="Trace ${id}">trace ${code(id.slice(0, 8))}</a>`;
}
