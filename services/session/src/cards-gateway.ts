/** Passes CardService on to the gift-card service, for no other merchants than the key's own. */
import { CardServiceService as rpc } from '@legato/contracts/cards';
import type { InputOf, ResponseOf } from '@legato/contracts/service';
import { HOUR, SECOND } from '@legato/machine';
import { type Access, maySee, merchantsFor, type Principal } from '@legato/platform/access';
import { Failure } from '@legato/platform/failure';
import type { Peer } from '@legato/platform/grpc/peer';
import type { CallContext, Handler, Handlers } from '@legato/platform/grpc/serving';

type Rpc = typeof rpc;
type Owned = { readonly merchantId: string };
type OnCard = 'getCard' | 'topUpCard' | 'setCardBlocked' | 'replaceCard' | 'revealCard';

const MAY_CHANGE = ['MERCHANT', 'OPERATOR'] as const;
const MAY_READ = [...MAY_CHANGE, 'VIEWER', 'SUPPORT'] as const;
const ID_OR_LAST_FOUR = /^(card_\w+|\w{4})?$/;
const SUMS_MS = 30 * SECOND;

export function cardsGateway(peer: Peer): Handlers<Rpc> {
  const forward = <Method extends Rpc[keyof Rpc]>(
    method: Method,
    request: InputOf<Method>,
    { principal, activity }: CallContext,
    timeoutMs = 5 * SECOND,
  ): Promise<ResponseOf<Method>> =>
    peer.call(method, request, { timeoutMs, parent: activity.traceparent, onBehalfOf: principal.name });

  /** For a card that the key may not see it gives one of the key's own merchants, who has no such card. */
  async function ownerOf({ merchantId, cardId }: Owned & { cardId: string }, call: CallContext): Promise<string> {
    const [first = '', ...others] = merchantsFor(call.principal, merchantId ? [merchantId] : []);
    if (others.length === 0) return first;
    const { card } = await forward(rpc.getCard, { merchantId: '', cardId, beforeEntry: 1 }, call);
    return card && others.includes(card.merchantId) ? card.merchantId : first;
  }

  const onCard = (name: OnCard, access: Access): Handler<Owned & { cardId: string }, never> => ({
    access,
    scoped: true,
    handle: async (request, call) =>
      forward(rpc[name], { ...request, merchantId: await ownerOf(request, call) } as never, call) as Promise<never>,
  });
  const reveal = onCard('revealCard', MAY_CHANGE);
  const [changing, reading] = [
    { access: MAY_CHANGE, scoped: true },
    { access: MAY_READ, scoped: true },
  ];

  return {
    getCard: onCard('getCard', MAY_READ),
    topUpCard: onCard('topUpCard', MAY_CHANGE),
    setCardBlocked: onCard('setCardBlocked', MAY_CHANGE),
    replaceCard: onCard('replaceCard', MAY_CHANGE),
    revealCard: {
      ...changing,
      async handle(request, call) {
        if (call.principal.key?.revealsCards) return reveal.handle(request, call);
        const message = 'This key may not see card numbers. Make one that may: legato keys create --reveals-cards';
        throw new Failure('PERMISSION_DENIED', 'PERMISSION_DENIED', message);
      },
    },
    issueCard: {
      ...changing,
      handle: async (request, call) => forward(rpc.issueCard, own(request, call.principal), call),
    },
    importCards: {
      ...changing,
      handle(messages, call) {
        async function* all(): typeof messages {
          for await (const message of messages) yield own(message, call.principal);
        }
        return forward(rpc.importCards, all(), call, HOUR);
      },
    },
    listCards: {
      ...reading,
      async handle(request, call) {
        // Trying whole numbers would let a key that may only look find out a card's.
        if (!MAY_CHANGE.some((role) => role === call.principal.role) && !ID_OR_LAST_FOUR.test(request.query)) {
          throw new Failure(
            'PERMISSION_DENIED',
            'PERMISSION_DENIED',
            'This key finds a card by its id or last four digits.',
          );
        }
        return forward(
          rpc.listCards,
          { ...request, merchantIds: merchantsFor(call.principal, request.merchantIds) },
          call,
        );
      },
    },
    getCardTotals: {
      ...reading,
      async handle(request, call) {
        const { totals } = await forward(rpc.getCardTotals, own(request, call.principal), call, SUMS_MS);
        return { totals: totals.filter(({ merchantId }) => maySee(call.principal, merchantId)) };
      },
    },
    listCardDays: {
      ...reading,
      async handle(request, call) {
        const { days } = await forward(rpc.listCardDays, own(request, call.principal), call, SUMS_MS);
        return { days: days.filter(({ merchantId }) => maySee(call.principal, merchantId)) };
      },
    },
  };
}

/** Names the merchant where the key has only one. */
function own<Request extends Owned>(request: Request, principal: Principal): Request {
  const [only = '', other] = merchantsFor(principal, request.merchantId ? [request.merchantId] : []);
  return { ...request, merchantId: other === undefined ? only : '' };
}
