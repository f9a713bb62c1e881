/** Takes one session's personal data out of every service. Each step is safe to repeat. */
import { ErasureServiceService, type EraseRequest } from '@legato/contracts/erasure-service';
import type { LegKind } from '@legato/contracts/leg';
import { withoutPersonalData, withoutReason } from '@legato/contracts/personal-data';
import { RefundSessionResponse } from '@legato/contracts/session-service';
import { type Note, type Runtime, SECOND } from '@legato/machine';
import type { Database, Journals } from '@legato/machine/postgres';
import { ERASED, lettersAbout, PRUNED, redactProse } from '@legato/platform/erasing';
import type { Peer } from '@legato/platform/grpc/peer';
import { traceIdOf } from '@legato/platform/trace-id';
import { toFailure } from '../failures.ts';
import { notErasable, secretsOf } from '../rules/erasure.ts';
import { traceTag } from '../rules/machine.ts';
import type { Session, SessionShape } from '../rules/session.ts';

export interface Job {
  /** `shed` and `prune` leave card details to the vault's own retention, so that age alone stops no refund. */
  readonly step: 'erase' | 'shed' | 'prune';
  /** Who asked. Empty for retention. */
  readonly actor: string;
}

export interface Eraser {
  /** Throws FAILED_PRECONDITION, having changed nothing, if any service still needs the data. */
  readonly check: (session: Session) => Promise<void>;
  readonly run: (session: Session, job: Job) => Promise<Session>;
}

export type Peers = Readonly<Record<LegKind | 'RECONCILIATION', Peer>>;

const CALL = { timeoutMs: 10 * SECOND, parent: undefined };

/** Records and tags are indexed by name, and the journal has each request's key and trace. */
const REPLIES = 'select key, scope, reply from receipt where instance_id = ? and key = any(?::text[])';
const UNTAG = 'delete from tag where instance_id = ? and name = any(?::text[])';
const WHOLE = 2 ** 31;

export function createEraser(
  database: Database,
  runtime: Runtime<SessionShape>,
  journals: Journals,
  peers: Peers,
): Eraser {
  const { query } = database;

  async function askOthers(session: Session, step: Job['step'] | 'check'): Promise<void> {
    const common = { sessionId: session.id, checkOnly: step === 'check', prune: step === 'prune' };
    const requests: [Peer, EraseRequest][] = [
      [peers.PSP, { ...common, ...shareOf(session, 'PSP', step === 'erase') }],
      [peers.GIFT_CARD, { ...common, ...shareOf(session, 'GIFT_CARD', step === 'erase') }],
      [peers.RECONCILIATION, { ...common, legIds: [], vaultTokens: [] }],
    ];
    for (const [peer, request] of requests) await peer.call(ErasureServiceService.erase, request, CALL);
  }

  /** The records stay, or a repeat of a refund would be made again. */
  async function redactReplies(id: string, keys: readonly string[]): Promise<void> {
    for (const { key, scope, reply } of await query<{ key: string; scope: string; reply: Buffer }>(REPLIES, [
      id,
      keys,
    ])) {
      const { session, refund } = RefundSessionResponse.decode(reply);
      const blank = { session: session && withoutPersonalData(session), refund: refund && withoutReason(refund) };
      const bytes = Buffer.from(RefundSessionResponse.encode(blank).finish());
      await query('update receipt set reply = ? where key = ? and scope = ?', [bytes, key, scope]);
    }
  }

  function refuseUnlessAtRest(session: Session): void {
    const refusal = notErasable(session);
    if (refusal) throw toFailure(refusal);
  }

  return {
    async check(session) {
      refuseUnlessAtRest(session);
      await lettersAbout(database, [session.id]);
      await askOthers(session, 'check');
    },

    async run(session, { step, actor }) {
      const { id } = session;
      refuseUnlessAtRest(session);
      const deleteLetters = await lettersAbout(database, [id]);
      await askOthers(session, step);
      const cause = actor ? ({ origin: 'OPERATOR', actor } as const) : ({ origin: 'TIMER' } as const);
      const result = await runtime.apply(id, { type: 'erase' }, { ...cause, traceContext: {} });
      if (result.type === 'refusal') throw toFailure(result.refusal);

      const requests = (await journals.journal(id, WHOLE)).map(({ traceContext }) => traceContext);
      await redactReplies(
        id,
        requests.flatMap(({ idempotencyKey }) => idempotencyKey ?? []),
      );
      await deleteLetters();
      if (step === 'prune') {
        await query(UNTAG, [id, requests.map(({ traceparent }) => traceTag(traceIdOf(traceparent) ?? ''))]);
        await journals.pruneJournal(id, PRUNED);
      } else await journals.redactJournal(id, redact);
      return ('instance' in result && result.instance?.state) || session;
    },
  };
}

/** What one leg service holds of the session. */
function shareOf(session: Session, kind: LegKind, withCards: boolean): Pick<EraseRequest, 'legIds' | 'vaultTokens'> {
  const legs = session.legs.filter(({ tender }) => tender.kind === kind);
  const secrets = [...legs.flatMap(({ tender }) => secretsOf(tender)), ...(session.unusedSecrets ?? [])];
  const tokens = [
    kind === 'PSP' ? session.detailsToken : undefined,
    ...secrets.filter((one) => one.kind === kind).flatMap(({ token, dataToken }) => [dataToken, withCards && token]),
  ];
  return {
    legIds: legs.filter(({ issued }) => issued > 0).map(({ id }) => id),
    vaultTokens: [...new Set(tokens.flatMap((token) => token || []))],
  };
}

function redact(note: Note): Note {
  if ('text' in note) return redactProse(note, /^Note: /);
  return note[0] === 'note' ? ['note', ERASED] : note;
}
