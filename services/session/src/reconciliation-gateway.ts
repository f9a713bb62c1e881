/** Passes ReconciliationService on, since API keys are checked here alone. */
import { ReconciliationServiceService as rpc, Stuck, StuckKind } from '@legato/contracts/reconciliation';
import { fromMs } from '@legato/contracts/time';
import { HOUR, SECOND } from '@legato/machine';
import type { PostgresStore } from '@legato/machine/postgres';
import type { Access } from '@legato/platform/access';
import { MAY_ACT, MAY_LOOK } from '@legato/platform/admin';
import type { Peer } from '@legato/platform/grpc/peer';
import type { Handler, Handlers } from '@legato/platform/grpc/server';
import { isUnanswered, UNANSWERED_TAG } from './rules/machine.ts';
import type { Session } from './rules/session.ts';

type Rpc = typeof rpc;

export function reconciliationGateway(peer: Peer, store: PostgresStore<Session>): Handlers<Rpc> {
  const pass = <Name extends keyof Rpc>(name: Name, access: Access, timeoutMs = 5 * SECOND): Handlers<Rpc>[Name] => {
    const handle: Handler<never, unknown>['handle'] = (request, { principal, activity }) =>
      peer.call(rpc[name], request, { timeoutMs, parent: activity.traceparent, onBehalfOf: principal.name });
    return { access, handle } as Handlers<Rpc>[Name];
  };

  return {
    reconcile: pass('reconcile', MAY_ACT, 6 * HOUR),
    importSettlement: pass('importSettlement', MAY_ACT, HOUR),
    withdrawImport: pass('withdrawImport', MAY_ACT, HOUR),
    listImports: pass('listImports', MAY_LOOK),
    rebuildView: pass('rebuildView', MAY_ACT, 6 * HOUR),
    assignCase: pass('assignCase', MAY_ACT),
    resolveCase: pass('resolveCase', MAY_ACT),
    listCases: pass('listCases', MAY_LOOK),
    getCase: pass('getCase', MAY_LOOK),
    getIndicators: pass('getIndicators', MAY_LOOK),
    listStuck: {
      access: MAY_LOOK,
      async handle(request, { activity }) {
        const reply = await peer.call(rpc.listStuck, request, { timeoutMs: 5 * SECOND, parent: activity.traceparent });
        if (request.kind !== StuckKind.UNSPECIFIED && request.kind !== StuckKind.OUTCOME_UNKNOWN) return reply;
        const sessions = await store.page({ tags: [UNANSWERED_TAG], limit: request.limit || 100 });
        return { ...reply, payments: [...reply.payments, ...sessions.flatMap(({ state }) => unansweredIn(state))] };
      },
    },
  };
}

/** A leg whose owner does not answer publishes nothing, so only its session knows that it is stuck. */
function unansweredIn({ id, orderReference, currency, legs }: Session): Stuck[] {
  return legs.filter(isUnanswered).map(({ id: legId, tender, amount, commandedAt }) =>
    Stuck.create({
      kind: StuckKind.OUTCOME_UNKNOWN,
      sessionId: id,
      legId,
      orderReference,
      provider: tender.account,
      amount: { minorUnits: BigInt(amount), currency },
      since: fromMs(commandedAt),
      remedy: `The ${tender.kind === 'PSP' ? 'leg-psp' : 'gift-card'} service does not answer. Bring it back; the session keeps calling.`,
    }),
  );
}
