/** The RPCs that change nothing. */
import { namesOf } from '@legato/contracts/enums';
import { wireMoney } from '@legato/contracts/money';
import { Session as SessionView, SessionStatus } from '@legato/contracts/session';
import type { SessionServiceService } from '@legato/contracts/session-service';
import type { Instance } from '@legato/machine';
import { type Access, merchantsFor } from '@legato/platform/access';
import { parse } from '@legato/platform/failure';
import type { CallContext, Handlers } from '@legato/platform/grpc/serving';
import { fillPage, type Page } from '@legato/platform/paging';
import { toFailure } from '../failures.ts';
import { sessionLabels } from '../labels.ts';
import { overRefundLimit } from '../rules/conditions.ts';
import { planRefund } from '../rules/refunds.ts';
import type { Session } from '../rules/session.ts';
import { shareView, viewOf } from '../view.ts';
import { type Api, visibleTo } from './context.ts';
import { REQUESTS } from './requests.ts';
import { readCards } from './tenders.ts';
import { isQuiet, onceQuiet } from './waiting.ts';

export type Query = 'getSession' | 'awaitSession' | 'listSessions' | 'previewRefund' | 'checkGiftCard';

const ANY_KEY: Access = ['MERCHANT', 'OPERATOR', 'VIEWER', 'SUPPORT'];
const statusName = namesOf(SessionStatus);

function show(session: Session, { principal }: CallContext): SessionView {
  return viewOf(session, { withActionUrl: principal.role === 'MERCHANT' });
}

function check(instance: Instance<Session> | undefined, { principal, activity }: CallContext): Instance<Session> {
  const visible = visibleTo(principal, instance);
  activity.label(sessionLabels(visible.state, visible.traceContext));
  activity.link(visible.firstTraceparent);
  return visible;
}

export function queries({
  runtime,
  store,
  findSessions,
  legs,
  admission,
}: Api): Pick<Handlers<SessionServiceService>, Query> {
  /** Straight from the store, so that a listing does not push live payments out of the cache. */
  function pageOf(ids: string[], context: CallContext): Promise<Page<SessionView>> {
    const load = async (some: string[]): Promise<(SessionView | undefined)[]> =>
      (await store.load(some)).map((one) => {
        if (one instanceof Error) throw one;
        return one && show(one.state, context);
      });
    return fillPage(ids, load, (view) => SessionView.encode(view).finish().length, context.signal);
  }

  return {
    getSession: {
      access: ANY_KEY,
      scoped: true,
      async handle(request, context) {
        const { sessionId } = parse(REQUESTS.getSession, request);
        return { session: show(check(await runtime.read(sessionId), context).state, context) };
      },
    },

    awaitSession: {
      access: ANY_KEY,
      scoped: true,
      async handle(request, context) {
        const { sessionId, timeout } = parse(REQUESTS.awaitSession, request);
        // A cached session is good enough to wait on, but never to answer with.
        const cached = runtime.peek(sessionId);
        const from = check(cached && !isQuiet(cached.state) ? cached : await runtime.read(sessionId), context);
        return { session: show(await onceQuiet(runtime, from, timeout), context) };
      },
    },

    listSessions: {
      access: ANY_KEY,
      scoped: true,
      async handle(request, context) {
        const { pageSize, pageToken, status, merchantId, ...filter } = parse(REQUESTS.listSessions, request);
        const ids = await findSessions(
          {
            ...filter,
            merchants: merchantsFor(context.principal, merchantId ? [merchantId] : []),
            status: status === SessionStatus.UNSPECIFIED ? undefined : statusName(status),
            before: pageToken,
          },
          pageSize + 1,
        );
        const { items: sessions, cutAfter } = await pageOf(ids.slice(0, pageSize), context);
        return { sessions, nextPageToken: cutAfter ?? (ids.length > pageSize ? (ids[pageSize - 1] ?? '') : '') };
      },
    },

    previewRefund: {
      access: ANY_KEY,
      scoped: true,
      async handle(request, context) {
        const { sessionId, size } = parse(REQUESTS.previewRefund, request);
        const { state } = check(await runtime.read(sessionId), context);
        const shares = planRefund(state, size);
        if ('reason' in shares) throw toFailure(shares);
        const { role, key } = context.principal;
        const refusal = role === 'SUPPORT' && overRefundLimit(state, key?.refundLimits ?? {}, shares);
        if (refusal) throw toFailure(refusal);
        return { session: show(state, context), shares: shares.map((share) => shareView(state, share)) };
      },
    },

    checkGiftCard: {
      access: ['MERCHANT'],
      gate: admission.gate,
      async handle(request, { principal: { merchantId = '' }, activity, signal }) {
        const { giftCard, buyer } = parse(REQUESTS.checkGiftCard, request);
        const payer = { merchantId, trace: { parent: activity.traceparent }, signal };
        const work = { merchantId, accounts: [giftCard.provider], weight: 1 };
        admission.requireRoom(work);
        const [offered] = await admission.hold(work, () =>
          readCards(legs, [giftCard], payer, { field: 'gift_card', buyer, tokenize: false }),
        );
        if (!offered) throw new Error('The gift-card service returned no card');
        const { balance, currency, lastFour } = offered.card;
        return { balance: wireMoney(balance, currency), lastFour };
      },
    },
  };
}
