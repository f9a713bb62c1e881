/** `legato explain`: where the money is, why it waits and what to do, before the history. */
import { OperationOutcome } from '@legato/client';
import * as api from '@legato/contracts/admin/explain_service';
import { StuckKind } from '@legato/contracts/reconciliation';
import { toMs } from '@legato/contracts/time';
import type { Command } from 'commander';
import { bare, LEGATO, money, print, table, time } from '../output.ts';
import { clientCommand, type Reach, withClient } from './connection.ts';

interface ExplainOptions extends Reach {
  readonly all?: boolean;
}

/** So that the answer is still on the screen when a payment has been retried all night. */
const RECENT_COMMITS = 12;

const PLACES: Readonly<Record<string, string>> = {
  [api.Place.WITH_BUYER]: 'with the buyer',
  [api.Place.IN_DOUBT]: 'IN DOUBT',
  [api.Place.COLLECTING]: 'being collected',
  [api.Place.HELD]: 'held',
  [api.Place.STILL_HELD]: 'STILL HELD',
  [api.Place.WITH_MERCHANT]: 'with the merchant',
  [api.Place.RETURNING]: 'on its way back',
  [api.Place.RETURNED]: 'given back',
  [api.Place.OWED]: 'OWED to the buyer',
  [api.Place.SETTLED_OUTSIDE]: 'settled outside Legato',
  [api.Place.CLAWED_BACK]: 'clawed back',
};

const PROPOSALS: Readonly<Partial<Record<OperationOutcome, string>>> = {
  [OperationOutcome.SUCCEEDED]: 'It succeeded.',
  [OperationOutcome.NOT_EXECUTED]: 'It was not executed.',
};

export function addExplainCommand(program: Command): void {
  const description =
    'Say where a payment’s money is, why it waits and what to do. Give a session, leg, refund, operation, trace or case id, ' +
    'an order reference, an idempotency key or a provider’s reference.';
  clientCommand(program, 'explain <id>', description)
    .option('--all', `the whole timeline (default: its last ${RECENT_COMMITS} entries)`)
    .action((id: string, options: ExplainOptions) =>
      withClient(options, 'operatorKey', async (client) => {
        const reply = await client.service(api.ExplainServiceService, api).explain({ id });
        print(options, api.ExplainResponse.toJSON(reply), () => describeExplanation(reply, options, Date.now()));
      }),
    );
}

export function describeExplanation(reply: api.ExplainResponse, options: ExplainOptions, now: number): string {
  const { session, waits, missing } = reply;
  return [
    heading(reply),
    session && section('Money', table(portions(reply, false), '  ') || '  No tender has been offered.'),
    reply.legs.some((leg) => leg.superseded) &&
      section("Earlier tenders, which are no part of the order's amount", table(portions(reply, true), '  ')),
    session?.legs.some((leg) => leg.movements.length > 0) && section('Movements (UTC)', table(movements(reply), '  ')),
    ...waits.map((wait) => describeWait(wait, reply, options, now)),
    waits.length === 0 &&
      (missing.length === 0
        ? `At rest: nothing waits${reply.otherSessions.length > 0 ? ' in this session' : ''}.`
        : 'Nothing is known to wait.'),
    missing.length > 0 &&
      `Missing: ${missing.join(' and ')} did not answer. Legs are as last heard of; journals or cases may be absent.`,
    reply.timeline.length > 0 && timeline(reply, options),
  ]
    .filter(Boolean)
    .join('\n\n');
}

const section = (title: string, body: string): string => `${title}\n${body}`;

function heading({ session, matchedAs, otherSessions: others }: api.ExplainResponse): string {
  if (!session) return `No session accounts for this money (found by ${matchedAs}).`;
  const { id, merchantId, orderReference, amount, status } = session;
  const head = `${id}  ${orderReference}  ${money(amount)}  ${bare(status)}  (found by ${matchedAs})  merchant ${merchantId}`;
  const rows = others.map((other) => {
    const troubles = Object.entries({
      OWES: other.owedToBuyer,
      'IN DOUBT': other.inDoubt,
      'STILL HELD': other.stillHeld,
    });
    const trouble = troubles.flatMap(([name, sum]) => (sum?.minorUnits ? `${name} ${money(sum)}` : [])).join(', ');
    return [other.id, other.merchantId, other.orderReference, money(other.amount), bare(other.status), trouble];
  });
  return others.length > 0 ? `${head}\n\n${section('It also matches', table(rows, '  '))}` : head;
}

/** Such as `#1 titreo`. Ids are long, so the Money section alone spells them out. */
function legName({ session }: api.ExplainResponse, legId: string): string {
  const index = session?.legs.findIndex(({ id }) => id === legId) ?? -1;
  return index < 0 ? '' : `#${index + 1} ${session?.legs[index]?.provider}`;
}

function portions(reply: api.ExplainResponse, superseded: boolean): string[][] {
  return reply.legs
    .filter((leg) => leg.superseded === superseded)
    .flatMap(({ legId, money: all, path }) => {
      const leg = reply.session?.legs.find(({ id }) => id === legId);
      const about = [legName(reply, legId), path.at(-1) ?? '', legId, leg?.providerReference ?? ''];
      return all.map(({ place, amount }, index) => [
        money(amount),
        PLACES[place] ?? place,
        ...(index === 0 ? about : about.slice(0, 1)),
      ]);
    });
}

function movements(reply: api.ExplainResponse): string[][] {
  const words = (value: string): string => bare(value).replace('CUSTODY_', '').replaceAll('_', ' ').toLowerCase();
  return (reply.session?.legs ?? [])
    .flatMap((leg) =>
      leg.movements.map((movement) => ({
        ...movement,
        legId: leg.id,
        at: movement.bookedAt ? toMs(movement.bookedAt) : 0,
      })),
    )
    .sort((a, b) => a.at - b.at)
    .map((one) => [
      time(one.bookedAt),
      legName(reply, one.legId),
      words(one.kind),
      money(one.amount),
      `${words(one.from)} → ${words(one.to)}`,
      one.providerReference,
    ]);
}

function describeWait(wait: api.Wait, reply: api.ExplainResponse, { dir }: Reach, now: number): string {
  const { legId, stuck, why, nextStep, nextAt, remedy, commands, actions, lastResort, givesUpAt } = wait;
  const state = stuck === StuckKind.UNSPECIFIED ? 'Waiting' : `Stuck: ${bare(stuck)}`;
  const when = nextAt ? `, at ${time(nextAt)} (${fromNow(toMs(nextAt) - now)})` : '';
  const rows = [
    ['Why', why],
    ...actions.flatMap(({ evidence }) => evidence.map(({ id, summary }) => ['Evidence', `${summary} (${id})`])),
    ...actions.flatMap(({ proposedOutcome }) => PROPOSALS[proposedOutcome] ?? []).map((text) => ['Proposed', text]),
    ['Legato will', nextStep ? nextStep + when : 'do nothing more by itself'],
    ...(givesUpAt ? [['Failing that', `${lastResort}, at about ${time(givesUpAt)}`]] : []),
    ...(remedy ? [['Remedy', remedy]] : []),
    ...commands.map((command, index) => [index === 0 ? 'Run' : 'or', runnable(command, dir)]),
  ];
  return section([state, legName(reply, legId)].filter(Boolean).join(', '), table(rows, '  '));
}

/** It calls this program as it was called now, and reaches the same stack. */
function runnable(command: string, dir: string | undefined): string {
  const quoted = (text: string): string => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`);
  return command.replace(/^legato/, LEGATO) + (dir === undefined ? '' : ` --dir ${quoted(dir)}`);
}

function fromNow(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (seconds <= 0) return 'now';
  if (seconds < 120) return `in ${seconds} s`;
  return seconds < 7200 ? `in ${Math.round(seconds / 60)} min` : `in ${Math.round(seconds / 3600)} h`;
}

/** A commit's time, lane and origin are given once, and each trace id once, below. */
function timeline(reply: api.ExplainResponse, { all }: ExplainOptions): string {
  const commits = commitsOf(reply.timeline);
  const shown = all ? commits : commits.slice(-RECENT_COMMITS);
  const traces = [...new Set(reply.timeline.flatMap(({ traceId }) => traceId || []))];
  const shorten = (text: string): string =>
    text
      .replaceAll(/\bleg_\w+/g, (id) => legName(reply, id) || id)
      .replaceAll(/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{8}([\da-f]{4})\b/g, '…$1');

  const rows = shown.flatMap((steps, commit) =>
    steps.map(({ at, service, legId, origin, actor, traceId, kind, text }, index) => {
      const what = `${kind === 'rejected' ? 'REJECTED: ' : ''}${shorten(text)}`;
      if (index > 0) return ['', '', '', '', what];
      const [day, clock = ''] = new Date(at ? toMs(at) : 0).toISOString().split(/[TZ]/);
      const isNewDay = day !== time(shown[commit - 1]?.[0]?.at).slice(0, 10);
      return [
        commit > 0 && isNewDay ? `${day} ${clock}` : clock,
        legName(reply, legId) || service,
        [bare(origin).toLowerCase(), actor].filter(Boolean).join(': '),
        traceId && `t${traces.indexOf(traceId) + 1}`,
        what,
      ];
    }),
  );
  const hidden = commits.length - shown.length;
  const earlier = hidden > 0 ? `; --all shows ${hidden} earlier entries` : '';
  return [
    `Timeline (UTC, from ${time(shown[0]?.[0]?.at).slice(0, 10)}${earlier})`,
    table(rows, '  '),
    ...traces.map((id, index) => `  t${index + 1} is the trace ${id}`),
  ].join('\n');
}

function commitsOf(steps: readonly api.Step[]): api.Step[][] {
  const commits = new Map<string, api.Step[]>();
  for (const step of steps) {
    const { at, service, legId, origin, actor, traceId } = step;
    const key = [at && toMs(at), service, legId, origin, actor, traceId].join();
    commits.set(key, [...(commits.get(key) ?? []), step]);
  }
  return [...commits.values()];
}
