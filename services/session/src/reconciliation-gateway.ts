/** Passes ReconciliationService on, since API keys are checked here alone. */
import { ReconciliationServiceService as rpc } from '@legato/contracts/reconciliation';
import { HOUR, SECOND } from '@legato/machine';
import type { PostgresStore } from '@legato/machine/postgres';
import { type Access, maySee, merchantsFor } from '@legato/platform/access';
import { MAY_ACT, MAY_LOOK, noSuchCase } from '@legato/platform/admin';
import type { Peer } from '@legato/platform/grpc/peer';
import type { Handler, Handlers } from '@legato/platform/grpc/serving';
import type { Session } from './rules/session.ts';
import { withStuckSessions } from './stuck.ts';

type Rpc = typeof rpc;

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
      if (!maySee(context.principal, found?.merchantId ?? '')) throw noSuchCase();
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
        return request.pageToken ? reply : withStuckSessions(store, request, reply);
      },
    },
  };
}
