/** The public events: CloudEvents in binary mode. */
import { encode } from '@legato/contracts/encode';
import { PaymentEvent } from '@legato/contracts/payment-event';
import { LegStatus, Origin, type Session as SessionView } from '@legato/contracts/session';
import { PAYMENTS_TOPIC } from '@legato/contracts/topics';
import type { Committed } from '@legato/machine';
import type { OutboxMessage } from '@legato/machine/postgres';
import { toOutboxMessages } from '@legato/platform/publishing';
import { sessionLabels } from './labels.ts';
import type { Session, SessionEvent } from './rules/session.ts';
import { viewOf } from './view.ts';
import { historyLength } from './weight.ts';

const BLANK = PaymentEvent.create();
/** Events that each repeat the whole history grow quadratically, so a longer one than this is abridged. */
const MAX_HISTORY = 100;
const LATEST = 5;

function abridge(view: SessionView, legId: string | undefined, refundId: string | undefined): SessionView {
  return {
    ...view,
    legs: view.legs.map((leg) =>
      leg.id === legId
        ? { ...leg, operations: leg.operations.slice(-LATEST), movements: leg.movements.slice(-LATEST) }
        : { ...leg, operations: [], movements: [] },
    ),
    refunds: view.refunds.filter(({ id }) => id === refundId),
  };
}

export function toEventMessages(events: readonly SessionEvent[], commit: Committed<Session>): OutboxMessage[] {
  const { state: session, traceContext, woken } = commit;
  const view = viewOf(session, { withActionUrl: false });
  const abridged = historyLength(session) > MAX_HISTORY;
  // Protobuf messages merge by concatenation, so a whole session is encoded once for all the events of a commit.
  const shared = encode(PaymentEvent, { ...BLANK, session: abridged ? undefined : view });

  const variants = events.map(({ type, sequence, origin, legId, legStatus, refundId, cardId }) => {
    const value = encode(PaymentEvent, {
      session: abridged ? abridge(view, legId, refundId) : undefined,
      abridged,
      sequence: BigInt(sequence),
      origin: Origin[origin],
      idempotencyKey: traceContext.idempotencyKey ?? '',
      legId: legId ?? '',
      refundId: refundId ?? '',
      cardId: cardId ?? '',
      legStatus: LegStatus[legStatus ?? 'UNSPECIFIED'],
    });
    return { headers: { ce_id: `${session.id}-${sequence}`, ce_type: `legato.${type}` }, value, legId };
  });
  const headers = {
    ce_specversion: '1.0',
    ce_source: '/legato/session',
    ce_time: new Date(commit.at).toISOString(),
    ce_subject: session.id,
    'content-type': 'application/protobuf',
  };
  const { traceparent: parent } = traceContext;
  const trace = { parent, link: woken ? parent : undefined, attributes: sessionLabels(session, traceContext) };
  return toOutboxMessages({ topic: PAYMENTS_TOPIC, key: session.id, headers, value: shared }, trace, variants);
}
