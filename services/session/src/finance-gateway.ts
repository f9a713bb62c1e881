/** Passes FinanceService on, since API keys are checked here alone. */
import { FinanceServiceService as rpc, Period } from '@legato/contracts/finance';
import { SECOND } from '@legato/machine';
import { merchantsFor } from '@legato/platform/access';
import { MAY_ACT, MAY_LOOK } from '@legato/platform/admin';
import type { Peer, PeerCall } from '@legato/platform/grpc/peer';
import type { CallContext, Handlers } from '@legato/platform/grpc/serving';

const as = ({ principal, activity }: CallContext): PeerCall => ({
  timeoutMs: 30 * SECOND,
  parent: activity.traceparent,
  onBehalfOf: principal.name,
});

function narrowed<Request extends { period: Period | undefined }>(
  request: Request,
  { principal }: CallContext,
): Request {
  const merchantIds = merchantsFor(principal, request.period?.merchantIds);
  return { ...request, period: Period.create({ ...request.period, merchantIds }) };
}

/** Payouts and closed days concern every merchant, so a key that is limited to some does not reach them. */
export function financeGateway({ call }: Peer): Handlers<typeof rpc> {
  return {
    getReport: {
      access: MAY_LOOK,
      scoped: true,
      handle: async (request, context) => call(rpc.getReport, narrowed(request, context), as(context)),
    },
    exportJournal: {
      access: MAY_LOOK,
      scoped: true,
      handle: async (request, context) => call(rpc.exportJournal, narrowed(request, context), as(context)),
    },
    listPayouts: { access: MAY_LOOK, handle: (request, context) => call(rpc.listPayouts, request, as(context)) },
    getPayout: { access: MAY_LOOK, handle: (request, context) => call(rpc.getPayout, request, as(context)) },
    closeBooks: { access: MAY_ACT, handle: (request, context) => call(rpc.closeBooks, request, as(context)) },
  };
}
