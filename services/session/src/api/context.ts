import type { Instance, Runtime } from '@legato/machine';
import type { PostgresStore } from '@legato/machine/postgres';
import { maySee, type Principal } from '@legato/platform/access';
import type { Log } from '@legato/platform/log';
import type { Admission } from '../admission.ts';
import type { FindLines } from '../explain/evidence.ts';
import { toFailure } from '../failures.ts';
import type { Execute } from '../idempotency.ts';
import type { LegServices } from '../leg-services.ts';
import type { FindSessions } from '../listing.ts';
import { NO_SESSION } from '../rules/refusals.ts';
import type { Session, SessionShape } from '../rules/session.ts';

/** What the handlers of SessionService work with. */
export interface Api {
  readonly runtime: Runtime<SessionShape>;
  readonly store: PostgresStore<Session>;
  readonly findSessions: FindSessions;
  readonly execute: Execute;
  readonly legs: LegServices;
  readonly findLines: FindLines;
  readonly fingerprintKey: string;
  readonly admission: Admission;
  readonly log: Log;
}

/** Another merchant's session looks exactly like one that does not exist. */
export function visibleTo(principal: Principal, instance: Instance<Session> | undefined): Instance<Session> {
  if (instance && maySee(principal, instance.state.merchantId)) return instance;
  throw toFailure(NO_SESSION);
}
