/** Passes ReconciliationService on, since API keys are checked here alone. */
import {
  type ListStuckRequest,
  type ListStuckResponse,
  ReconciliationServiceService as rpc,
  type Stuck,
  StuckKind,
  type StuckTotal,
} from '@legato/contracts/reconciliation';
import { HOUR, SECOND } from '@legato/machine';
import type { PostgresStore } from '@legato/machine/postgres';
import { type Access, maySee, merchantsFor } from '@legato/platform/access';
import { MAY_ACT, MAY_LOOK } from '@legato/platform/admin';
import { Failure } from '@legato/platform/failure';
import type { Peer } from '@legato/platform/grpc/peer';
import type { Handler, Handlers } from '@legato/platform/grpc/serving';
import { STUCK_TAG } from './rules/machine.ts';
import type { Session } from './rules/session.ts';
import { stuckIn } from './stuck.ts';

type Rpc = typeof rpc;

const PAGE_SIZE = 1000;

export function reconciliationGateway(peer: Peer, store: PostgresStore<Session>): Handlers<Rpc> {
  const pass = <Name extends keyof Rpc>(name: Name, access: Access, timeoutMs = 5 * SECOND): Handlers<Rpc>[Name] => {
    const handle: Handler<never, unknown>['handle'] = (request, { principal, activity }) =>
      peer.call(rpc[name], request, { timeoutMs, parent: activity.traceparent, onBehalfOf: principal.name });
    return { access, handle } as Handlers<Rpc>[Name];
  };

  /** Another merchant's case, or one of no merchant, looks to a limited key like one that does not exist. */
  const onCase = <Name extends 'getCase' | 'assignCase' | 'resolveCase'>(
    name: Name,
    access: Access,
  ): Handlers<Rpc>[Name] => {
    const { handle } = pass(name, access) as Handler<unknown, unknown>;
    const check: Handler<{ caseId: string }, unknown>['handle'] = async (request, context) => {
      const options = { timeoutMs: 5 * SECOND, parent: context.activity.traceparent };
      const found = context.principal.key?.merchants && (await peer.call(rpc.getCase, request, options)).case;
      if (!maySee(context.principal, found?.merchantId ?? '')) {
        throw new Failure('NOT_FOUND', 'CASE_NOT_FOUND', 'There is no such case.');
      }
      return handle(request, context);
    };
    return { access, scoped: true, handle: check } as Handlers<Rpc>[Name];
  };

  return {
    reconcile: pass('reconcile', MAY_ACT, 6 * HOUR),
    importSettlement: pass('importSettlement', MAY_ACT, HOUR),
    withdrawImport: pass('withdrawImport', MAY_ACT, HOUR),
    listImports: pass('listImports', MAY_LOOK),
    rebuildView: pass('rebuildView', MAY_ACT, 6 * HOUR),
    assignCase: onCase('assignCase', MAY_ACT),
    resolveCase: onCase('resolveCase', MAY_ACT),
    listCases: {
      access: MAY_LOOK,
      scoped: true,
      handle: (request, { principal, activity }) =>
        peer.call(
          rpc.listCases,
          { ...request, merchantIds: merchantsFor(principal, request.merchantIds) },
          { timeoutMs: 5 * SECOND, parent: activity.traceparent },
        ),
    },
    getCase: onCase('getCase', MAY_LOOK),
    getIndicators: pass('getIndicators', MAY_LOOK),
    listStuck: {
      access: MAY_LOOK,
      scoped: true,
      async handle(asked, { principal, activity }) {
        const request = { ...asked, merchantIds: merchantsFor(principal, asked.merchantIds) };
        const reply = await peer.call(rpc.listStuck, request, { timeoutMs: 5 * SECOND, parent: activity.traceparent });
        if (request.pageToken) return reply;
        const own = await stuckSessions(store, request);
        return [...new Set(own.map(({ kind }) => kind))].reduce((all, kind) => including(all, kind, own), reply);
      },
    },
  };
}

async function stuckSessions(
  store: PostgresStore<Session>,
  { merchantIds, provider, kind }: ListStuckRequest,
): Promise<Stuck[]> {
  const found: Stuck[] = [];
  for (let before: string | undefined, isLast = false; !isLast;) {
    const sessions = await store.page({ tags: [STUCK_TAG], before, limit: PAGE_SIZE });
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

/** They all go on the first page, and into its total. */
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
