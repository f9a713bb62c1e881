/** The stored cases. */
import type { Cause, JournalEntry } from '@legato/machine';
import type { Journals, Kind } from '@legato/machine/postgres';
import { sha256 } from '@legato/platform/access';
import { noSuchCase } from '@legato/platform/admin';
import { Failure } from '@legato/platform/failure';
import type { Host } from '@legato/platform/host';
import { type Case, type CaseInput, caseMachine, type Finding, isOpen, sessionTag } from './rules/case.ts';

export type StoredCase = Case & {
  readonly id: string;
  /** Its leg's, where it has one. */
  readonly merchantId: string;
};

export interface CaseFilter extends Partial<Pick<Case, 'kind' | 'family' | 'account' | 'sessionId' | 'reference'>> {
  readonly closed?: boolean;
  readonly merchantIds?: readonly string[];
  readonly offset?: number;
  readonly limit: number;
}

export interface Cases extends Pick<Journals, 'redactJournal'> {
  /** True if that opened a case, or changed an open one. */
  readonly raise: (finding: Finding) => Promise<boolean>;
  /** True if that closed it. */
  readonly agree: (id: string) => Promise<boolean>;
  readonly act: (id: string, input: CaseInput, operator: string) => Promise<StoredCase>;
  readonly get: (id: string) => Promise<StoredCase & { readonly history: readonly JournalEntry[] }>;
  readonly list: (filter: CaseFilter) => Promise<StoredCase[]>;
}

const CASES: Kind<Case> = { kind: 'case' };
const OWN: Cause = { origin: 'RECONCILIATION' };

const MERCHANT = `coalesce((select merchant_id from leg where leg.id = state ->> 'legId'), '')`;

const ONE = `select id, state, ${MERCHANT} as "merchantId" from instance where id = ? and kind = 'case'`;

const LIST = `
  select id, state, ${MERCHANT} as "merchantId" from tag join instance on id = instance_id
  where name = ? and (status in ('OPEN', 'INCIDENT')) = ? and state::jsonb @> ?::jsonb
    and (? or ${MERCHANT} = any(?::text[]))
  order by case when status in ('OPEN', 'INCIDENT') then
      array_position('{CRITICAL,HIGH,MEDIUM,LOW}', state ->> 'severity') * 1e14 + (state ->> 'openedAt')::float8
    else -(state ->> 'changedAt')::float8 end, id
  offset ? limit ?`;

/** A difference that is seen twice gets the same id, and so is one case. */
export function caseIdOf({
  account,
  subject,
}: {
  account: string;
  subject: Pick<Finding['subject'], 'type' | 'id'>;
}): string {
  return `case_${sha256(`${account}\n${subject.type}\n${subject.id}`).toString('hex', 0, 12)}`;
}

export function openCases(host: Host, owner: string): Cases {
  const { runtime, store } = host.run(CASES, {
    machine: caseMachine,
    perform: (call) => call,
    toMessages: () => [],
  });

  async function select(sql: string, values: unknown[]): Promise<StoredCase[]> {
    const rows = await host.database.query<{ id: string; state: Case; merchantId: string }>(sql, values);
    return rows.map(({ state, ...ids }) => ({ ...state, ...ids }));
  }

  async function read(id: string): Promise<StoredCase> {
    const [found] = await select(ONE, [id]);
    if (!found) throw noSuchCase();
    return found;
  }

  return {
    async raise(finding) {
      const result = await runtime.apply(caseIdOf(finding), { type: 'found', finding, owner }, OWN);
      return result.type === 'changed' && isOpen(result.instance.state);
    },
    agree: async (id) => (await runtime.apply(id, { type: 'agreed' }, OWN)).type === 'changed',
    async act(id, input, actor) {
      const result = await runtime.apply(id, input, { origin: 'OPERATOR', actor });
      if (result.type !== 'refusal' || result.refusal !== 'CASE_CLOSED') return read(id);
      const by = (await store.journal(id)).at(-1)?.actor ?? 'Legato';
      throw new Failure(
        'FAILED_PRECONDITION',
        'CASE_CLOSED',
        `The case was closed by ${by}, so this was not recorded.`,
      );
    },
    redactJournal: store.redactJournal,
    get: async (id) => ({ ...(await read(id)), history: await store.journal(id) }),
    list({ closed = false, sessionId, merchantIds = [], offset = 0, limit, ...fields }) {
      const tag = sessionId ? sessionTag(sessionId) : closed ? 'closed' : 'open';
      return select(LIST, [tag, !closed, JSON.stringify(fields), merchantIds.length === 0, merchantIds, offset, limit]);
    },
  };
}
