/** Lets an operator reach every service's AdminService through one address and one key. */
import { AdminServiceService as rpc } from '@legato/contracts/admin/admin_service';
import { SECOND } from '@legato/machine';
import { type Admin, pageOf } from '@legato/platform/admin';
import { Failure } from '@legato/platform/failure';
import type { Peer, PeerCall } from '@legato/platform/grpc/peer';

const LOOK: PeerCall = { timeoutMs: 2 * SECOND, parent: undefined };
const act = (onBehalfOf: string): PeerCall => ({ timeoutMs: 5 * SECOND, parent: undefined, onBehalfOf });

type Shared = Omit<Admin, 'getReadings'>;

function remote({ call }: Peer): Shared {
  return {
    listDeadLetters: (request) => call(rpc.listDeadLetters, request, LOOK),
    assignDeadLetter: async (letterId, operator, owner) =>
      (await call(rpc.assignDeadLetter, { letterId, owner }, act(operator))).letter,
    listProviders: () => call(rpc.listProviders, {}, LOOK),
    replayDeadLetter: async (letterId, operator) =>
      (await call(rpc.replayDeadLetter, { letterId }, act(operator))).letter,
    dismissDeadLetter: async (letterId, operator, note) =>
      (await call(rpc.dismissDeadLetter, { letterId, note }, act(operator))).letter,
    setProviderPaused: async (name, paused, operator) =>
      (await call(rpc.setProviderPaused, { name, paused }, act(operator))).account,
  };
}

export function adminGateway(
  own: Admin,
  peers: readonly Peer[],
  merchantOf: (sessionId: string) => Promise<string | undefined>,
): Admin {
  const admins = [own, ...peers.map(remote)];
  const names = ['session', ...peers.map(({ name }) => name)];

  /** A list is still useful when a service is down, so long as it says which. */
  async function gather<Reply>(
    ask: (admin: Shared) => Promise<Reply>,
  ): Promise<{ replies: Reply[]; missing: string[] }> {
    const results = await Promise.allSettled(admins.map(ask));
    return {
      replies: results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : [])),
      missing: names.filter((_, index) => results[index]?.status === 'rejected'),
    };
  }

  /** Only the owner of a thing knows it; the others answer NOT_FOUND. */
  async function atOwner<Reply>(ask: (admin: Shared) => Promise<Reply>): Promise<Reply> {
    return Promise.any(admins.map(ask)).catch(({ errors }: AggregateError) => {
      throw errors.find((error) => !(error instanceof Failure && error.code === 'NOT_FOUND')) ?? errors[0];
    });
  }

  return {
    getReadings: own.getReadings,
    async listDeadLetters(request) {
      const { replies, missing } = await gather((admin) => admin.listDeadLetters(request));
      const hasMore = replies.some((reply) => reply.nextPageToken);
      const { letters, nextPageToken } = pageOf(
        replies.flatMap((reply) => reply.letters),
        hasMore,
      );
      const named = letters.map(async (letter) => {
        const merchantId = (letter.sessionId && (await merchantOf(letter.sessionId))) ?? '';
        return { ...letter, merchantId, sessionId: merchantId && letter.sessionId };
      });
      return { letters: await Promise.all(named), nextPageToken, missing };
    },
    async listProviders() {
      const { replies, missing } = await gather((admin) => admin.listProviders());
      return { accounts: replies.flatMap((reply) => reply.accounts), missing };
    },
    assignDeadLetter: (...args) => atOwner((admin) => admin.assignDeadLetter(...args)),
    replayDeadLetter: (...args) => atOwner((admin) => admin.replayDeadLetter(...args)),
    dismissDeadLetter: (...args) => atOwner((admin) => admin.dismissDeadLetter(...args)),
    setProviderPaused: (...args) => atOwner((admin) => admin.setProviderPaused(...args)),
  };
}
