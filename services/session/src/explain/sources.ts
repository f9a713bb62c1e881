import type { LegKind } from '@legato/contracts/leg';
import type { InputOf, ResponseOf, Service } from '@legato/contracts/service';
import { type Runtime, SECOND } from '@legato/machine';
import type { PostgresStore } from '@legato/machine/postgres';
import { Failure } from '@legato/platform/failure';
import type { Peer } from '@legato/platform/grpc/peer';
import type { FindSessions, FindTraced } from '../listing.ts';
import type { Session, SessionShape } from '../rules/session.ts';
import type { FindLines } from './evidence.ts';

export interface Sources {
  readonly runtime: Runtime<SessionShape>;
  readonly store: PostgresStore<Session>;
  readonly findSessions: FindSessions;
  readonly findTraced: FindTraced;
  readonly findLines: FindLines;
  readonly legPeers: Readonly<Record<LegKind, Peer>>;
  readonly reconciliation: Peer;
}

/** Someone is waiting at a terminal, and half an answer now is worth more than a whole one later. */
const TIMEOUT_MS = 1.5 * SECOND;

/** Asks other services on behalf of one explanation, and remembers which did not answer. */
export class Enquiry {
  readonly missing = new Set<string>();

  async ask<Method extends Service[string]>(
    peer: Peer,
    method: Method,
    request: InputOf<Method>,
  ): Promise<ResponseOf<Method> | undefined> {
    if (this.missing.has(peer.name)) return undefined;
    try {
      return await peer.call(method, request, { timeoutMs: TIMEOUT_MS, parent: undefined });
    } catch (error) {
      if (!(error instanceof Failure && error.code === 'NOT_FOUND')) this.missing.add(peer.name);
      return undefined;
    }
  }
}
