import { beforeAll, describe, expect, it } from 'vitest';
import { missingForMesh } from '@legato/cli/local/programs';
import { SERVICE_NAMES } from '@legato/cli/services';
import type { Entry } from '@legato/sandbox';
import { ISSUERS, PROVIDER_NAMES } from './providers.ts';
import { type Run, runChaos } from './run.ts';
import { type Evidence, judge } from './verdict.ts';

describe.skipIf(missingForMesh().length > 0 && !process.env.CI)('a short run of chaos', () => {
  let run: Run;
  beforeAll(async () => {
    // Payments must resume, but how fast is for `npm run chaos` to judge, on a machine that is otherwise idle.
    run = await runChaos({ seconds: 40, seed: 1, resumeLimitMs: Infinity });
  });

  const broken = (changes: Partial<Evidence>) =>
    judge({ ...run.evidence, ...changes }, 'attended').map(({ rule }) => rule);

  it('keeps the promise', () => {
    expect(run.summary.findings, `Logs: ${run.summary.logs}`).toEqual([]);
  });

  it('kills every kind of process, freezes one, and moves money at every provider', () => {
    const { killsOf, freezes, paidWithoutKafka } = run.summary;
    expect(Object.keys(killsOf).toSorted()).toEqual([...SERVICE_NAMES, 'kafka', 'postgres'].toSorted());
    expect(freezes).toBeGreaterThan(0);
    expect(paidWithoutKafka).toBeGreaterThan(0);
    for (const name of PROVIDER_NAMES) expect(run.evidence.books.get(name), name).not.toEqual([]);
  });

  it.each<[string, string, (debit: Entry) => Entry[]]>([
    ['made twice', 'nothing twice', (debit) => [debit, debit]],
    ['a cent larger', 'nothing lost', (debit) => [{ ...debit, amount: debit.amount + 1 }]],
    ['of no session', 'no stray money', (debit) => [debit, { ...debit, payment: 'other', key: 'other' }]],
  ])('reports a debit %s', (_, rule, tamper) => {
    const { books } = run.evidence;
    const { name } = ISSUERS[0];
    const entries = (books.get(name) ?? []).flatMap((entry, index) => (index === 0 ? tamper(entry) : [entry]));
    expect(broken({ books: new Map(books).set(name, entries) })).toContain(rule);
  });

  it('reports a last event that never arrived', () => {
    const { events, made, sessions } = run.evidence;
    const id = sessions[0]?.id ?? '';
    const fewer = (events.get(id) ?? []).filter(({ sequence }) => sequence !== made.get(id));
    expect(broken({ events: new Map(events).set(id, fewer) })).toEqual(['events in order']);
  });
});
