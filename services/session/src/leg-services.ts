/** The session's two ways of hearing from the leg services, and its one way of calling them. */
import type { LegKind } from '@legato/contracts/leg';
import { commandToWire, snapshotFromWire } from '@legato/contracts/leg-codec';
import {
  type AcceptTenderRequest,
  type AcceptTenderResponse,
  type Candidate,
  type GetRouteRequest,
  LegServiceService,
  type ReadCardsRequest,
  ReplacementServiceService,
  RoutingServiceService,
  TenderServiceService,
  type VaultedCard,
  VaultServiceService,
} from '@legato/contracts/leg-service';
import type { OrderDetails } from '@legato/contracts/order';
import { Origin } from '@legato/contracts/session';
import { type Committed, MINUTE, type Reply, type Runtime, SECOND } from '@legato/machine';
import type { Peer } from '@legato/platform/grpc/peer';
import { legRecordHandler } from '@legato/platform/leg-records';
import type { RecordHandler } from '@legato/platform/letters/consuming';
import type { Trace } from '@legato/platform/publishing';
import type { Telemetry } from '@legato/platform/telemetry';
import { LRUCache } from 'lru-cache';
import { sessionLabels } from './labels.ts';
import { CONTACT_LEASE_MS } from './rules/machine.ts';
import { amountOf } from './rules/replacements.ts';
import type { Drive, Replacement, Session, SessionInput, SessionShape } from './rules/session.ts';

export interface LegServices {
  readonly perform: (call: Drive | Replacement, commit: Committed<Session>) => Promise<Reply<SessionInput>>;
  /** It throws NO_OWN_ISSUER unless the merchant can issue a card. */
  readonly checkReplacement: (merchantId: string, currency: string, trace: Trace) => Promise<unknown>;
  readonly readCards: (request: ReadCardsRequest, trace: Trace, signal: AbortSignal) => Promise<VaultedCard[]>;
  readonly discardSecrets: (kind: LegKind, tokens: string[]) => Promise<unknown>;
  readonly routeOf: (request: GetRouteRequest, trace: Trace) => Promise<readonly Candidate[]>;
  /** Returns the token. */
  readonly storeDetails: (details: OrderDetails, trace: Trace) => Promise<string>;
  readonly acceptTender: (request: AcceptTenderRequest, trace: Trace) => Promise<AcceptTenderResponse>;
}

const READ_TIMEOUT_MS = 12 * SECOND;

export function legServices(peers: Readonly<Record<LegKind, Peer>>): LegServices {
  const routes = new LRUCache<string, Candidate[]>({ max: 10_000, ttl: MINUTE });

  async function perform(call: Drive | Replacement, commit: Committed<Session>): Promise<Reply<SessionInput>> {
    const { state, traceContext, origin, woken } = commit;
    const { traceparent: parent, idempotencyKey = '' } = traceContext;
    const legId = 'legId' in call ? call.legId : (call.shares[0]?.legId ?? '');
    const attributes = sessionLabels(state, traceContext, legId);
    const options = { timeoutMs: CONTACT_LEASE_MS, parent, link: woken ? parent : undefined, attributes };
    if ('shares' in call) {
      const { id: sessionId, merchantId, currency } = state;
      const request = { id: call.id, merchantId, currency, amount: amountOf(call), sessionId, legId };
      const { cardId } = await peers.GIFT_CARD.call(ReplacementServiceService.issueReplacement, request, options);
      return { input: { type: 'issued', replacementId: call.id, cardId }, origin, traceContext };
    }
    const request = { legId, commands: call.commands.map(commandToWire), idempotencyKey, origin: Origin[origin] };
    const { leg } = await peers[call.kind].callShared(LegServiceService.drive, request, options);
    if (!leg) throw new Error(`The reply about ${legId} is empty`);
    return { input: { type: 'snapshot', snapshot: snapshotFromWire(leg) }, origin, traceContext, monotonic: true };
  }

  return {
    perform,

    checkReplacement: (merchantId, currency, trace) =>
      peers.GIFT_CARD.call(
        ReplacementServiceService.checkReplacement,
        { merchantId, currency },
        { timeoutMs: READ_TIMEOUT_MS, ...trace },
      ),

    async readCards(request, trace, signal) {
      if (request.cards.length === 0) return [];
      const options = { timeoutMs: READ_TIMEOUT_MS, signal, ...trace };
      return (await peers.GIFT_CARD.callShared(VaultServiceService.readCards, request, options)).cards;
    },

    discardSecrets: (kind, tokens) =>
      peers[kind].call(LegServiceService.discardSecrets, { tokens }, { timeoutMs: 30 * SECOND, parent: undefined }),

    async routeOf(request, trace) {
      const key = `${request.merchantId} ${request.name} ${request.currency}`;
      const known = routes.get(key);
      if (known) return known;
      const { candidates } = await peers.PSP.call(RoutingServiceService.getRoute, request, {
        ...trace,
        timeoutMs: READ_TIMEOUT_MS,
      });
      routes.set(key, candidates);
      return candidates;
    },

    async storeDetails(details, trace) {
      const options = { timeoutMs: READ_TIMEOUT_MS, ...trace };
      return (
        await peers.PSP.callShared(TenderServiceService.storeOrderDetails, { json: JSON.stringify(details) }, options)
      ).token;
    },

    acceptTender: (request, trace) =>
      peers.PSP.callShared(TenderServiceService.acceptTender, request, { timeoutMs: READ_TIMEOUT_MS, ...trace }),
  };
}

/** Snapshots from Kafka. Most repeat a reply that has been applied already, and cost no round trip. */
export function snapshotHandler(
  peers: Readonly<Record<LegKind, Peer>>,
  runtime: Runtime<SessionShape>,
  telemetry: Telemetry,
): RecordHandler {
  return legRecordHandler(peers, async (snapshot, { topic, headers }) => {
    const { sessionId: id, orderReference, legId } = snapshot;
    const idempotencyKey = headers['legato-idempotency-key'];
    const activity = telemetry.begin(`process ${topic}`, {
      kind: 'CONSUMER',
      parent: headers.traceparent,
      attributes: {
        'messaging.system': 'kafka',
        'messaging.operation.name': 'process',
        'messaging.destination.name': topic,
        ...sessionLabels({ id, orderReference }, { idempotencyKey }, legId),
      },
    });
    try {
      const traceContext = { traceparent: activity.traceparent, idempotencyKey };
      const result = await runtime.apply(
        id,
        { type: 'snapshot', snapshot },
        { origin: 'POLL', traceContext, monotonic: true },
      );
      activity.end({ status: result.type });
      return result.type === 'refusal' ? { result: 'dead', error: result.refusal.message } : { result: 'done' };
    } catch (error) {
      activity.end({ status: 'failed', failed: true, log: 'warn', error });
      throw error;
    }
  });
}
