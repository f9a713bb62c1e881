import type { Letter } from '@legato/platform/letters/letter';
import { expect, it } from 'vitest';
import { deliverNotice, type NoticeOptions, webhookSource } from './notices.ts';
import type { Report } from './provider.ts';

const CHARGEBACK: Report = {
  about: 'clawback',
  kind: 'DISPUTE',
  state: 'OPEN',
  amount: { minorUnits: 2000, currency: 'EUR' },
};

it.for([
  { report: CHARGEBACK, shared: false, result: 'failed' },
  { report: CHARGEBACK, shared: true, result: 'done' },
  { report: { about: 'changed' }, shared: false, result: 'done' },
] as const)(
  'ends as $result a $report.about that names no leg, where shared is $shared',
  async ({ report, shared, result }) => {
    const options: NoticeOptions = {
      readerOf: () => () => ({ reference: 'unheard-of', reports: [report] }),
      isShared: () => shared,
      store: { tagged: () => Promise.resolve([]) },
      runtime: undefined as never,
    };
    const letter = { source: webhookSource('psp'), body: '{}' } as Letter;
    // A delivery that fails is tried again, and then kept as a dead letter.
    expect(await deliverNotice(options, letter)).toMatchObject({ result });
  },
);
