/** Legato, as one user may call it. */
import { type CallOptions, type Client, connect, type Stub } from '@legato/client';
import * as admin from '@legato/contracts/admin/admin_service';
import * as explain from '@legato/contracts/admin/explain_service';
import * as keys from '@legato/contracts/admin/key_service';
import * as finance from '@legato/contracts/finance';
import * as cards from '@legato/contracts/cards';
import * as reconciliation from '@legato/contracts/reconciliation';
import { identityFor } from '@legato/platform/tls';
import type { Settings } from './settings.ts';

export interface Api {
  readonly sessions: Client;
  readonly admin: Stub<admin.AdminServiceService>;
  readonly cards: Stub<cards.CardServiceService>;
  readonly explain: Stub<explain.ExplainServiceService>;
  readonly finance: Stub<finance.FinanceServiceService>;
  readonly keys: Stub<keys.KeyServiceService>;
  readonly reconciliation: Stub<reconciliation.ReconciliationServiceService>;
}

export type WithApi = <Result>(apiKey: string, job: (api: Api) => Promise<Result>) => Promise<Result>;

/** For reads: a person would rather hear at once that a service is down. */
export const ONCE: CallOptions = { retry: false };

const TIMEOUT_MS = 10_000;

export function apiAt(settings: Settings): WithApi {
  const replicas = settings.LEGATO_SESSION;
  const address = `${replicas.length > 1 ? 'ipv4:' : ''}${replicas.join()}`;
  const [identity] = replicas.map((replica) => identityFor(replica, settings));
  const tls = identity?.ca ? { ca: identity.ca } : identity !== undefined;

  return async (apiKey, job) => {
    const sessions = connect({ address, apiKey, tls, timeoutMs: TIMEOUT_MS });
    try {
      return await job({
        sessions,
        admin: sessions.service(admin.AdminServiceService, admin),
        cards: sessions.service(cards.CardServiceService, cards),
        explain: sessions.service(explain.ExplainServiceService, explain),
        finance: sessions.service(finance.FinanceServiceService, finance),
        keys: sessions.service(keys.KeyServiceService, keys),
        reconciliation: sessions.service(reconciliation.ReconciliationServiceService, reconciliation),
      });
    } finally {
      sessions.close();
    }
  };
}
