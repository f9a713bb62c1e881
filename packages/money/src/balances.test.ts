import { expect, it } from 'vitest';
import { balancesOf } from './balances.ts';

it('counts what a raise may have added to a hold as in doubt', () => {
  const hold = { number: 1, kind: 'HOLD', from: 'BUYER', to: 'HELD', amount: 600, at: 0, origin: 'API' } as const;
  const raise = { id: 'raise', kind: 'INCREMENT', amount: 900, phase: { is: 'UNKNOWN' } } as const;
  const books = { movements: [hold], promises: [], operations: [raise], unbooked: [] };
  expect(balancesOf(books)).toMatchObject({ held: 600, inDoubt: 300 });
});
