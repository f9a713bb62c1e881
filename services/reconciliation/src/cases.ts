/** The stored cases. */
import type { Cause, Instance, JournalEntry } from '@legato/machine';
import type { Kind } from '@legato/machine/postgres';
import { sha256 } from '@legato/platform/access';
import { Failure } from '@legato/platform/failure';
import type { Host } from '@legato/platform/host';
import { type Case, type CaseInput, caseMachine, type Finding, isOpen, sessionTag } from './rules/case.ts';

export type StoredCase = Case & { readonly id: string };

export interface CaseFilter extends Partial<Pick<Case, 'kind' | 'family' | 'account' | 'sessionId' | 'reference'>> {
  readonly closed?: boolean;
  readonly offset?: number;
  readonly limit: number;
}

export interface Cases {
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

const LIST = `
  select id, state from tag join instance on id = instance_id
  where name = ? and (status in ('OPEN', 'INCIDENT')) = ? and state::jsonb @> ?::jsonb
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

  function found(instance: Pick<Instance<Case>, 'id' | 'state'> | undefined): StoredCase {
    if (!instance) throw new Failure('NOT_FOUND', 'CASE_NOT_FOUND', 'There is no such case.');
    return { ...instance.state, id: instance.id };
  }

  return {
    async raise(finding) {
      const result = await runtime.apply(caseIdOf(finding), { type: 'found', finding, owner }, OWN);
      return result.type === 'changed' && isOpen(result.instance.state);
    },
    agree: async (id) => (await runtime.apply(id, { type: 'agreed' }, OWN)).type === 'changed',
    async act(id, input, actor) {
      const result = await runtime.apply(id, input, { origin: 'OPERATOR', actor });
      return found('instance' in result ? result.instance : undefined);
    },
    get: async (id) => ({ ...found(await runtime.read(id)), history: await store.journal(id) }),
    async list({ closed = false, sessionId, offset = 0, limit, ...fields }) {
      const tag = sessionId ? sessionTag(sessionId) : closed ? 'closed' : 'open';
      return (
        await host.database.query<Instance<Case>>(LIST, [tag, !closed, JSON.stringify(fields), offset, limit])
      ).map(found);
    },
  };
}
