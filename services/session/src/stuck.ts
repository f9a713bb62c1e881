/** The ways of being stuck that only a session knows of, since no leg publishes them. */
import { wireMoney } from '@legato/contracts/money';
import {
  type ListStuckRequest,
  type ListStuckResponse,
  type Reading,
  Stuck,
  StuckKind,
  type StuckTotal,
} from '@legato/contracts/reconciliation';
import { REMEDIES } from '@legato/contracts/remedies';
import { fromMs } from '@legato/contracts/time';
import type { Database, PostgresStore } from '@legato/machine/postgres';
import { reading } from '@legato/platform/gauges';
import { captureTotal, hasLapsed, remaining } from './rules/legs.ts';
import { isUnanswered, isUnissued, LAPSED_TAG, STUCK_TAG } from './rules/machine.ts';
import { isForgotten } from './rules/reauthorizing.ts';
import { amountOf } from './rules/replacements.ts';
import type { Session, SessionLeg } from './rules/session.ts';

const PAGE_SIZE = 1000;

export function stuckIn(session: Session): Stuck[] {
  const { id: sessionId, merchantId, orderReference, currency, legs, replacements = [], cover } = session;
  const stuck = (kind: StuckKind, leg: SessionLeg | undefined, amount: number, since: number, remedy: string): Stuck =>
    Stuck.create({
      kind,
      sessionId,
      merchantId,
      orderReference,
      legId: leg?.id,
      provider: leg?.tender.account,
      amount: wireMoney(amount, currency),
      since: fromMs(since),
      remedy,
    });
  const silent = (service: string): string =>
    `The ${service} service does not answer. Bring it back; the session keeps calling.`;
  const lastPsp = legs.findLast(({ tender }) => tender.kind === 'PSP');
  const left = session.amount - captureTotal(session);
  return [
    ...legs
      .filter(isUnanswered)
      .map((leg) =>
        stuck(
          StuckKind.OUTCOME_UNKNOWN,
          leg,
          leg.amount,
          leg.commandedAt,
          silent(leg.tender.kind === 'PSP' ? 'leg-psp' : 'gift-card'),
        ),
      ),
    ...replacements.filter(isUnissued).map((one) =>
      stuck(
        StuckKind.OUTCOME_UNKNOWN,
        legs.find(({ id }) => id === one.shares[0]?.legId),
        amountOf(one),
        one.createdAt,
        'The gift-card service has not issued the new card. Check that it is up and has the merchant’s own issuer; the session keeps calling.',
      ),
    ),
    ...(cover && hasLapsed(session)
      ? [stuck(StuckKind.HOLD_LAPSED, lastPsp, remaining(session) || left, cover.since, REMEDIES.HOLD_LAPSED)]
      : []),
    ...(cover && isForgotten(session)
      ? [
          stuck(
            StuckKind.NEVER_CAPTURED,
            legs[0],
            left,
            cover.since,
            'Capture the session, or cancel it to give the gift cards their money back.',
          ),
        ]
      : []),
  ];
}

/** Reconciliation counts the other kinds, but to it a lapsed hold is only a leg that has ended. */
export async function countLapsed({ promptQuery }: Database): Promise<Reading[]> {
  const [row] = await promptQuery<{ count: number }>('select count(*)::int from tag where name = ?', [LAPSED_TAG]);
  return row?.count ? [reading('legato.stuck.count', row.count, { kind: 'hold_lapsed' })] : [];
}

/** Adds the stuck sessions to the first page of reconciliation's list. */
export async function withStuckSessions(
  store: PostgresStore<Session>,
  request: ListStuckRequest,
  reply: ListStuckResponse,
): Promise<ListStuckResponse> {
  const own = await stuckSessions(store, request);
  return [...new Set(own.map(({ kind }) => kind))].reduce((all, kind) => including(all, kind, own), reply);
}

async function stuckSessions(
  store: PostgresStore<Session>,
  { merchantIds, provider, kind }: ListStuckRequest,
): Promise<Stuck[]> {
  const found: Stuck[] = [];
  for (let before: string | undefined, isLast = false; !isLast;) {
    const sessions = await store.page({ tag: STUCK_TAG, before, limit: PAGE_SIZE });
    found.push(...sessions.flatMap(({ state }) => stuckIn(state)));
    before = sessions.at(-1)?.id;
    isLast = sessions.length < PAGE_SIZE;
  }
  return found.filter(
    (one) =>
      (merchantIds.length === 0 || merchantIds.includes(one.merchantId)) &&
      (!provider || provider === one.provider) &&
      (kind === StuckKind.UNSPECIFIED || kind === one.kind),
  );
}

function including(reply: ListStuckResponse, kind: StuckKind, own: readonly Stuck[]): ListStuckResponse {
  const listed = new Set(reply.payments.flatMap((one) => (one.kind === kind ? one.legId : [])));
  const more = own.filter((one) => one.kind === kind && !listed.has(one.legId));
  if (more.length === 0) return reply;
  const known = reply.totals.find((total) => total.kind === kind);
  const sums = new Map<string, bigint>();
  for (const { currency, minorUnits } of [...(known?.amounts ?? []), ...more.flatMap(({ amount }) => amount ?? [])])
    sums.set(currency, (sums.get(currency) ?? 0n) + minorUnits);
  const amounts = [...sums].map(([currency, minorUnits]) => ({ currency, minorUnits }));
  const total: StuckTotal = { kind, count: (known?.count ?? 0) + more.length, amounts };
  const totals = [...reply.totals.filter((other) => other !== known), total];
  return { ...reply, payments: [...reply.payments, ...more], totals };
}
