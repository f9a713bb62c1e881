import { DAY } from '@legato/machine';
import { describe, expect, it } from 'vitest';
import { sessionMachine, STUCK_TAG } from './machine.ts';
import {
  after,
  ask,
  cancel,
  CARD,
  card,
  decide,
  eur,
  NOW,
  order,
  outcome,
  PSP,
  psp,
  says,
  SESSIONS,
} from './session.fixture.ts';
import type { Session } from './session.ts';

const DEADLINE = NOW + 7 * DAY;
const remind = () => ({ type: 'remind' }) as const;
const reauthorize = ask({ type: 'reauthorize', psp: undefined });
const told = ({ legs }: Session) => legs.map(({ commands }) => commands.map(({ action }) => action.$case).join(' '));

describe('the reminder', () => {
  it('comes once, a day before the deadline', () => {
    const held = after(SESSIONS.authorizing, says(PSP, 'HELD', { captureBefore: DEADLINE }));
    expect(outcome(decide(held, remind, DEADLINE - DAY - 1))).toBe('nothing');
    const reminded = decide(held, remind, DEADLINE - DAY);
    expect(reminded).toMatchObject({ events: [{ type: 'session.hold_expiring' }] });
    expect(outcome(decide('state' in reminded ? reminded.state : undefined, remind, DEADLINE))).toBe('nothing');
  });

  it('marks an order of gift cards alone as stuck after three days', () => {
    const paid = after(
      undefined,
      ask({ type: 'pay', order: order(), cards: [card(10_000)], psp: undefined }),
      says(CARD, 'CAPTURED'),
    );
    expect([sessionMachine.tags?.(paid), sessionMachine.next(paid)?.at]).toEqual([[], NOW + 3 * DAY]);
    const late = decide(paid, remind, NOW + 3 * DAY);
    expect('state' in late && sessionMachine.tags?.(late.state)).toEqual([STUCK_TAG]);
  });
});

describe('a saved method', () => {
  const authorizing = after(
    undefined,
    ask({ type: 'pay', order: order(), cards: [card(4000)], psp: { ...psp(), isSaved: true } }),
    says(CARD, 'CAPTURED'),
  );
  const held = after(
    authorizing,
    says(PSP, 'HELD', {
      movements: [{ number: 1, kind: 'HOLD', from: 'BUYER', to: 'HELD', amount: 6000, at: NOW, origin: 'API' }],
    }),
  );

  it('is authorized again only once the old hold is gone', () => {
    const releasing = after(held, reauthorize, says(CARD, 'CAPTURED'), says(PSP, 'RELEASING'));
    expect(told(releasing)).toEqual(['', '', '']);
    expect(told(after(releasing, says(PSP, 'RELEASED')))).toEqual(['', '', 'start']);
  });

  it('holds the rest where a hold allows one capture', () => {
    const first = after(held, ask({ type: 'capture', amount: eur(7000), keepHold: true }), says(CARD, 'CAPTURED'));
    expect(first.legs[PSP]?.commands).toMatchObject([{ action: { $case: 'capture', value: { amount: 3000 } } }]);
    const { legs } = after(first, says(PSP, 'CAPTURED', { amount: 3000 }));
    expect(legs[2]).toMatchObject({
      amount: 3000,
      asked: 'start',
      tender: { token: 'pm', checkout: { offSession: true } },
    });
  });

  it('is never charged more than the buyer agreed to', () => {
    const lapsed = after(held, says(PSP, 'RELEASED', { movements: held.legs[PSP]?.summary?.movements }));
    expect(outcome(decide(lapsed, reauthorize))).toBe('PROCESSING');
    expect(outcome(decide(after(lapsed, ask({ type: 'update_amount', amount: eur(10_001) })), reauthorize))).toBe(
      'AMOUNT_NOT_COVERED',
    );
  });
});

it('cancels an order whose capture an issuer has held up for too long', () => {
  const silent = (overdueAt: number) =>
    after(
      SESSIONS.checking,
      says(CARD, 'CAPTURED', {
        checking: true,
        concerns: [{ kind: 'OUTCOME_UNKNOWN', amount: 4000, since: 0, overdueAt }],
      }),
    );
  expect([NOW + 1, NOW].map((at) => outcome(decide(silent(at), cancel)))).toEqual([
    'ALREADY_COMMITTED',
    'ROLLING_BACK',
  ]);
});

it('does not count money that was captured at the provider while its own capture is in doubt', () => {
  const movements = [
    { number: 1, kind: 'CAPTURE', from: 'HELD', to: 'MERCHANT', amount: 6000, at: NOW, origin: 'WEBHOOK' },
  ] as const;
  const unused = { sends: 1, reference: '', code: '', resendUntil: 0, createdAt: NOW, closedAt: 0 };
  const operations = [
    { id: 'op_1', kind: 'CAPTURE', amount: 6000, status: 'UNKNOWN', phase: { is: 'UNKNOWN' }, ...unused },
  ] as const;
  expect(after(SESSIONS.capturing, says(PSP, 'HELD', { movements, operations })).status).toBe('PROCESSING');
});
