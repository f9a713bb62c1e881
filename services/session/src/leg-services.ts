/** The session's two ways of hearing from the leg services, and its one way of calling them. */
import type { LegKind, Terms, VaultedCard } from '@legato/contracts/leg';
import { commandToWire, snapshotFromWire } from '@legato/contracts/leg-codec';
import {
  LegServiceService,
  LegSnapshot,
  type ReadCardsRequest,
  VaultServiceService,
} from '@legato/contracts/leg-service';
import { Origin } from '@legato/contracts/session';
import { type Committed, MINUTE, type Reply, type Runtime, SECOND } from '@legato/machine';
import type { Peer } from '@legato/platform/grpc/peer';
import type { RecordHandler } from '@legato/platform/letters/consuming';
import { errorText } from '@legato/platform/letters/inbox';
import type { Trace } from '@legato/platform/publishing';
import type { Telemetry } from '@legato/platform/telemetry';
import { LRUCache } from 'lru-cache';
import { sessionLabels } from './labels.ts';
import { CONTACT_LEASE_MS } from './rules/machine.ts';
import type { Drive, Session, SessionInput, SessionShape } from './rules/session.ts';

export interface LegServices {
  readonly drive: (call: Drive, commit: Committed<Session>) => Promise<Reply<SessionInput>>;
  readonly readCards: (request: ReadCardsRequest, trace: Trace) => Promise<VaultedCard[]>;
  readonly termsOf: (merchantId: string, account: string, currency: string, trace: Trace) => Promise<Terms>;
}

const READ_TIMEOUT_MS = 12 * SECOND;

export function legServices(peers: Readonly<Record<LegKind, Peer>>): LegServices {
  const terms = new LRUCache<string, Terms>({ max: 10_000, ttl: MINUTE });

  return {
    async drive({ legId, kind, commands }, { state, thread, origin, woken }) {
      const { traceparent: parent, idempotencyKey = '' } = thread;
      const { leg } = await peers[kind].call(
        LegServiceService.drive,
        { legId, commands: commands.map(commandToWire), idempotencyKey, origin: Origin[origin] },
        {
          timeoutMs: CONTACT_LEASE_MS,
          parent,
          link: woken ? parent : undefined,
          attributes: sessionLabels(state, thread, legId),
        },
      );
      if (!leg) throw new Error(`The reply about ${legId} is empty`);
      return { input: { type: 'snapshot', snapshot: snapshotFromWire(leg) }, origin, thread, monotonic: true };
    },

    async readCards(request, trace) {
      if (request.cards.length === 0) return [];
      const options = { ...trace, timeoutMs: READ_TIMEOUT_MS };
      return (await peers.GIFT_CARD.call(VaultServiceService.readCards, request, options)).cards;
    },

    async termsOf(merchantId, account, currency, trace) {
      const key = `${merchantId} ${account} ${currency}`;
      const request = { merchantId, account, currency };
      const found =
        terms.get(key) ??
        (await peers.PSP.call(LegServiceService.getTerms, request, { ...trace, timeoutMs: READ_TIMEOUT_MS })).terms;
      if (!found) throw new Error(`The reply about ${account} is empty`);
      if (!terms.has(key)) terms.set(key, found);
      return found;
    },
  };
}

/** Snapshots from Kafka. Most repeat a reply that has been applied already, and cost no round trip. */
export function snapshotHandler(runtime: Runtime<SessionShape>, telemetry: Telemetry): RecordHandler {
  return async ({ topic, headers, value }) => {
    let snapshot;
    try {
      snapshot = snapshotFromWire(LegSnapshot.decode(value));
    } catch (error) {
      return { result: 'dead', error: `It is not a leg snapshot: ${errorText(error)}` };
    }
    const { sessionId: id, orderReference, legId } = snapshot;
    const idempotencyKey = headers['legato-idempotency-key'];
    const activity = telemetry.begin(`process ${topic}`, {
      kind: 'CONSUMER',
      parent: headers.traceparent,
      attributes: { ...sessionLabels({ id, orderReference }, { idempotencyKey }, legId), 'messaging.system': 'kafka' },
    });
    try {
      const thread = { traceparent: activity.traceparent, idempotencyKey };
      const result = await runtime.apply(
        id,
        { type: 'snapshot', snapshot },
        { origin: 'POLL', thread, monotonic: true },
      );
      activity.end({ status: result.type });
      return result.type === 'refusal' ? { result: 'dead', error: result.refusal.message } : { result: 'done' };
    } catch (error) {
      activity.end({ status: 'failed', failed: true, log: 'warn', error });
      throw error;
    }
  };
}
