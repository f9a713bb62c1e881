/** What an operator does with the reconciliation service. */
import type { Part, Stub } from '@legato/client';
import * as api from '@legato/contracts/reconciliation';
import { type Harness, until } from './harness.ts';

const CHUNK_BYTES = 64 * 1024;

export interface BackOffice extends Stub<api.ReconciliationServiceService> {
  readonly importFile: (
    provider: string,
    text: string,
    options?: Part<api.ImportSettlementRequest>,
  ) => Promise<api.ImportSettlementResponse>;
  /** Has the sandbox settle what is due, and returns its file. */
  readonly settle: (provider: string, omit?: readonly string[]) => Promise<string>;
  readonly cases: (filter?: Part<api.ListCasesRequest>) => Promise<api.Case[]>;
  /** Open and closed. */
  readonly everyCase: () => Promise<api.Case[]>;
  /** A run over the last 24 hours, which has to finish at every account. */
  readonly run: () => Promise<{ opened: number; closed: number; listed: number }>;
}

export function backOffice({ operator, stack }: Harness): BackOffice {
  const service = operator.service(api.ReconciliationServiceService, api);
  const cases: BackOffice['cases'] = async (filter) => (await service.listCases({ pageSize: 1000, ...filter })).cases;
  return {
    ...service,
    cases,
    everyCase: async () => [...(await cases()), ...(await cases({ closed: true }))],
    importFile: (provider, text, options) => service.importSettlement(messagesOf(provider, text, undefined, options)),
    async settle(provider, omit = []) {
      const url = `${stack.endpoints.sandbox}/control/settlements/${provider}`;
      const response = await fetch(url, { method: 'POST', body: JSON.stringify({ omit }) });
      if (!response.ok) throw new Error(`The sandbox answered ${response.status}`);
      return response.text();
    },
    async run() {
      const { accounts } = await service.reconcile({}, { timeoutMs: 300_000 });
      const total = { opened: 0, closed: 0, listed: 0 };
      for (const { provider, error, casesOpened, casesClosed, listed } of accounts) {
        if (error) throw new Error(`The run at ${provider} failed: ${error}`);
        total.opened += casesOpened;
        total.closed += casesClosed;
        total.listed += listed;
      }
      return total;
    },
  };
}

export async function* messagesOf(
  provider: string,
  text: string,
  size = Buffer.byteLength(text),
  options: Part<api.ImportSettlementRequest> = {},
): AsyncIterable<Part<api.ImportSettlementRequest>> {
  const bytes = Buffer.from(text);
  yield { provider, fileName: `${provider}.csv`, size, ...options };
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) yield { chunk: bytes.subarray(at, at + CHUNK_BYTES) };
}

/** A difference is none until it is older than the account's lag. */
export function outlast(lagMs: number): Promise<unknown> {
  const end = Date.now() + lagMs;
  return until('the lag has passed', () => Date.now() > end);
}

/** Files give whole seconds, so a line shows that its file covers an earlier payment only if it has a later second. */
export function nextSecond(): Promise<unknown> {
  return outlast(1000 - (Date.now() % 1000));
}

/** Such as `STATE_DIFFERS/NEVER_NOTIFIED`. */
export function classOf({ kind, family }: api.Case): string {
  const name = kind.replace('CASE_KIND_', '');
  return family === api.Family.UNSPECIFIED ? name : `${name}/${family.replace('FAMILY_', '')}`;
}

export function genericFile(...rows: readonly string[]): string {
  return ['id,type,reference,currency,gross,fee,booked_at,payout', ...rows, ''].join('\n');
}
