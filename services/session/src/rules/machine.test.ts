import { describe, expect, it } from 'vitest';
import { sessionMachine } from './machine.ts';
import {
  after,
  ask,
  cancel,
  capture,
  CARD,
  card,
  decide,
  eur,
  expire,
  HOLD_DEADLINE,
  legId,
  NOW,
  order,
  outcome,
  PSP,
  psp,
  repaid,
  resolve,
  retry,
  says,
  SESSIONS,
  type Step,
  submit,
  TTL_MS,
} from './session.fixture.ts';
import type { Request, Session, SessionInput } from './session.ts';
import { SESSION_MOVES } from './status.ts';

/** A new type of input or request does not compile until it is here, and then fails until it has a column. */
const INPUTS: Record<Request['type'] | Exclude<SessionInput['type'], 'request'>, Step> = {
  create: ask({ type: 'create', order: order() }),
  pay: ask({ type: 'pay', order: order(), cards: [card(4000)], psp: psp() }),
  add_gift_card: ask({ type: 'add_gift_card', card: card(1000, 'second') }),
  set_psp: ask({ type: 'set_psp', psp: psp() }),
  remove_leg: ask((session) => ({ type: 'remove_leg', legId: legId(session, CARD) })),
  update_amount: ask({ type: 'update_amount', amount: eur(3000) }),
  submit,
  confirm_action: ask((session) => ({ type: 'confirm_action', legId: legId(session, PSP), details: {} })),
  capture,
  reauthorize: ask({ type: 'reauthorize', psp: psp() }),
  cancel,
  refund: ask({ type: 'refund', size: { by: 'all' }, reason: '' }),
  retry_leg: retry,
  resolve_leg: resolve,
  // A newer word from the gift card, with its status as it was.
  snapshot: (session) => says(CARD, session?.legs[CARD]?.summary?.status ?? 'PENDING')(session),
  contact: (session) => ({ type: 'contact', legId: legId(session, CARD) }),
  expire,
  erase: () => ({ type: 'erase' }),
  remind: () => ({ type: 'remind' }),
  issue: () => ({ type: 'issue', replacementId: 'rpl_1' }),
  issued: () => ({ type: 'issued', replacementId: 'rpl_1', cardId: 'card_1' }),
};

/** A cell is the next status, the reason of a refusal, `=` (taken; same status), `x` (WRONG_STATE) or `nothing`. */
const GRIDS = [
  `
                 create   pay         add_gift_card      set_psp            remove_leg         update_amount
  none           CREATED  PROCESSING  SESSION_NOT_FOUND  SESSION_NOT_FOUND  SESSION_NOT_FOUND  SESSION_NOT_FOUND
  created        x        x           COLLECTING         COLLECTING         LEG_NOT_FOUND      =
  uncovered      x        x           =                  =                  =                  =
  covered        x        x           =                  =                  =                  =
  reopened       x        x           =                  =                  =                  AMOUNT_BELOW_DEBITED
  debiting       x        x           x                  x                  x                  x
  authorizing    x        x           x                  x                  x                  x
  challenged     x        x           x                  COLLECTING         x                  x
  held           x        x           x                  x                  x                  =
  checking       x        x           x                  x                  x                  x
  capturing      x        x           x                  x                  x                  x
  completed      x        x           x                  x                  x                  x
  part_refunded  x        x           x                  x                  x                  x
  refund_owed    x        x           x                  x                  x                  x
  refunded       x        x           x                  x                  x                  x
  rolling_back   x        x           x                  x                  x                  x
  failed         x        x           x                  x                  x                  x
  failed_owing   x        x           x                  x                  x                  x
  expired        x        x           x                  x                  x                  x
  expired_owing  x        x           x                  x                  x                  x`,
  `
                 submit              confirm_action      capture            cancel             refund
  none           SESSION_NOT_FOUND   SESSION_NOT_FOUND   SESSION_NOT_FOUND  SESSION_NOT_FOUND  SESSION_NOT_FOUND
  created        AMOUNT_NOT_COVERED  LEG_NOT_FOUND       x                  FAILED             x
  uncovered      AMOUNT_NOT_COVERED  LEG_NOT_FOUND       x                  FAILED             x
  covered        PROCESSING          NO_ACTION_REQUIRED  x                  FAILED             x
  reopened       AMOUNT_NOT_COVERED  NO_ACTION_REQUIRED  x                  ROLLING_BACK       x
  debiting       x                   NO_ACTION_REQUIRED  x                  ROLLING_BACK       x
  authorizing    x                   NO_ACTION_REQUIRED  x                  ROLLING_BACK       x
  challenged     x                   =                   x                  ROLLING_BACK       x
  held           x                   NO_ACTION_REQUIRED  =                  ROLLING_BACK       x
  checking       x                   NO_ACTION_REQUIRED  x                  ALREADY_COMMITTED  x
  capturing      x                   NO_ACTION_REQUIRED  x                  ALREADY_COMMITTED  x
  completed      x                   NO_ACTION_REQUIRED  x                  x                  =
  part_refunded  x                   NO_ACTION_REQUIRED  x                  x                  =
  refund_owed    x                   NO_ACTION_REQUIRED  x                  x                  =
  refunded       x                   NO_ACTION_REQUIRED  x                  x                  REFUND_TOO_LARGE
  rolling_back   x                   NO_ACTION_REQUIRED  x                  x                  x
  failed         x                   NO_ACTION_REQUIRED  x                  x                  x
  failed_owing   x                   NO_ACTION_REQUIRED  x                  x                  x
  expired        x                   NO_ACTION_REQUIRED  x                  x                  x
  expired_owing  x                   NO_ACTION_REQUIRED  x                  x                  x`,
  `
                 retry_leg          resolve_leg        snapshot           contact            expire
  none           SESSION_NOT_FOUND  SESSION_NOT_FOUND  SESSION_NOT_FOUND  SESSION_NOT_FOUND  SESSION_NOT_FOUND
  created        LEG_NOT_FOUND      LEG_NOT_FOUND      LEG_NOT_FOUND      LEG_NOT_FOUND      EXPIRED
  uncovered      NOTHING_OWED       NOTHING_OWED       LEG_NOT_FOUND      =                  EXPIRED
  covered        NOTHING_OWED       NOTHING_OWED       LEG_NOT_FOUND      =                  EXPIRED
  reopened       NOTHING_OWED       NOTHING_OWED       =                  =                  EXPIRED
  debiting       NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  authorizing    NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  challenged     NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  held           NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  checking       NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  capturing      NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  completed      NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  part_refunded  NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  refund_owed    =                  =                  =                  =                  nothing
  refunded       NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  rolling_back   NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  failed         NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  failed_owing   =                  =                  =                  =                  nothing
  expired        NOTHING_OWED       NOTHING_OWED       =                  =                  nothing
  expired_owing  =                  =                  =                  =                  nothing`,
  `
                 reauthorize        remind             issue              issued             erase
  none           SESSION_NOT_FOUND  SESSION_NOT_FOUND  SESSION_NOT_FOUND  SESSION_NOT_FOUND  SESSION_NOT_FOUND
  created        x                  nothing            nothing            nothing            NOT_AT_REST
  uncovered      x                  nothing            nothing            nothing            NOT_AT_REST
  covered        x                  nothing            nothing            nothing            NOT_AT_REST
  reopened       x                  nothing            nothing            nothing            NOT_AT_REST
  debiting       x                  nothing            nothing            nothing            NOT_AT_REST
  authorizing    x                  nothing            nothing            nothing            NOT_AT_REST
  challenged     x                  nothing            nothing            nothing            NOT_AT_REST
  held           =                  =                  nothing            nothing            NOT_AT_REST
  checking       x                  =                  nothing            nothing            NOT_AT_REST
  capturing      x                  nothing            nothing            nothing            NOT_AT_REST
  completed      x                  nothing            nothing            nothing            =
  part_refunded  x                  nothing            nothing            nothing            =
  refund_owed    x                  nothing            nothing            nothing            NOT_AT_REST
  refunded       x                  nothing            nothing            nothing            =
  rolling_back   x                  nothing            nothing            nothing            NOT_AT_REST
  failed         x                  nothing            nothing            nothing            =
  failed_owing   x                  nothing            nothing            nothing            NOT_AT_REST
  expired        x                  nothing            nothing            nothing            =
  expired_owing  x                  nothing            nothing            nothing            NOT_AT_REST`,
];

const ROWS: Record<string, Session | undefined> = { none: undefined, ...SESSIONS };

const CELLS = GRIDS.flatMap((grid) => {
  const [columns = [], ...rows] = grid
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/ +/));
  return rows.flatMap(([row = '', ...cells]) =>
    cells.map((cell, index) => [row, columns[index] as keyof typeof INPUTS, cell] as const),
  );
});

describe('every session against every input', () => {
  it('has one cell for each pair, and a row for each status', () => {
    const pairs = Object.keys(ROWS).flatMap((row) => Object.keys(INPUTS).map((input) => `${row} ${input}`));
    expect(CELLS.map(([row, input]) => `${row} ${input}`).sort()).toEqual(pairs.sort());
    expect(new Set(Object.values(SESSIONS).map(({ status }) => status))).toEqual(new Set(Object.keys(SESSION_MOVES)));
  });

  it.each(CELLS)('%s, %s: %s', (row, input, cell) => {
    const session = ROWS[row];
    const before = structuredClone(session);
    const expected = { '=': session?.status, x: 'WRONG_STATE' }[cell] ?? cell;
    expect(outcome(decide(session, INPUTS[input]))).toBe(expected);
    expect(session).toEqual(before);
  });
});

/** The commands that each leg has yet to acknowledge, such as "undo | capture". */
function orders({ legs }: Session): string {
  return legs.map(({ commands }) => commands.map(({ action }) => action.$case).join(' ') || '-').join(' | ');
}

describe('what the legs are told', () => {
  const { covered, debiting, authorizing, challenged, held, checking, capturing, reopened, completed } = SESSIONS;
  const pay = (tender = psp(), cards = [card(4000)]) =>
    after(undefined, ask({ type: 'pay', order: order(10_000, 'AUTOMATIC'), cards, psp: tender }));
  const automatic = after(pay(), says(CARD, 'CAPTURED'));
  const twoCards = pay(psp(), [card(4000), card(1000, 'second')]);
  const lateHold = after(
    reopened,
    says(PSP, 'HOLD_FAILED', { mayHold: true }),
    INPUTS.set_psp,
    submit,
    says(CARD, 'CAPTURED'),
  );
  const captureOf = (amount: number) => ask({ type: 'capture', amount: eur(amount) });

  it.each<[string, Session, Step, string, string]>([
    ['submitted', covered, submit, 'PROCESSING', 'start | -'],
    ['debited', debiting, says(CARD, 'CAPTURED'), 'PROCESSING', '- | start'],
    ['one of two debited', twoCards, says(CARD, 'CAPTURED'), 'PROCESSING', '- | start | -'],
    ['debit refused', debiting, says(CARD, 'DEBIT_FAILED'), 'COLLECTING', '- | -'],
    ['debit refused, another unknown', twoCards, says(CARD, 'DEBIT_FAILED'), 'PROCESSING', '- | start | -'],
    ['authorization refused', authorizing, says(PSP, 'HOLD_FAILED'), 'COLLECTING', '- | -'],
    ['buyer back', challenged, INPUTS.confirm_action, 'PROCESSING', '- | confirm'],
    ['held, manual capture', authorizing, says(PSP, 'HELD'), 'PROCESSING', '- | -'],
    ['held, automatic capture', automatic, says(PSP, 'HELD'), 'PROCESSING', '- | capture'],
    ['hold being released unasked', held, says(PSP, 'RELEASING'), 'PROCESSING', '- | -'],
    ['hold lost', held, says(PSP, 'RELEASED'), 'COLLECTING', '- | -'],
    ['an earlier hold remains', lateHold, says(CARD, 'CAPTURED'), 'PROCESSING', '- | - | -'],
    ['the earlier hold is gone', lateHold, says(PSP, 'HOLD_FAILED'), 'PROCESSING', '- | - | start'],
    ['capture of 70.00', held, captureOf(7000), 'PROCESSING', 'check | reduce'],
    ['card checked', checking, says(CARD, 'CAPTURED'), 'PROCESSING', '- | capture'],
    ['card still being checked', checking, says(CARD, 'CAPTURED', { checking: true }), 'PROCESSING', '- | -'],
    ['card found refunded', checking, says(CARD, 'REFUNDED', repaid(4000)), 'COLLECTING', 'undo | -'],
    ['submitted again', after(reopened, INPUTS.set_psp), submit, 'PROCESSING', 'check | - | -'],
    ['action left', challenged, INPUTS.set_psp, 'COLLECTING', '- | undo | -'],
    ['capture of 30.00', held, captureOf(3000), 'PROCESSING', 'reduce check | undo'],
    ['card checked for 30.00', after(held, captureOf(3000)), says(CARD, 'CAPTURED'), 'COMPLETED', '- | undo'],
    ['captured', capturing, says(PSP, 'CAPTURED'), 'COMPLETED', '- | -'],
    ['capture refused', capturing, says(PSP, 'CAPTURE_FAILED'), 'ROLLING_BACK', 'undo | -'],
    ['cancelled during a debit', debiting, cancel, 'ROLLING_BACK', 'start undo | -'],
    ['cancelled with a hold', held, cancel, 'ROLLING_BACK', 'undo | undo'],
    ['debited card removed', reopened, INPUTS.remove_leg, 'COLLECTING', 'undo | -'],
    ['expired with a debit', reopened, expire, 'EXPIRED', 'undo | -'],
    ['refunded', completed, INPUTS.refund, 'COMPLETED', 'refund | refund'],
  ])('%s', (_, session, step, status, told) => {
    const next = after(session, step);
    expect([next.status, orders(next)]).toEqual([status, told]);
  });

  it('does not complete when a card is refunded while a payment with no hold is pending', () => {
    const short = after(
      pay(psp({ holds: false })),
      says(CARD, 'CAPTURED'),
      says(CARD, 'REFUNDED', repaid(4000)),
      says(PSP, 'CAPTURED'),
    );
    expect([short.status, outcome(decide(short, cancel))]).toEqual(['COLLECTING', 'ROLLING_BACK']);
  });

  it('cannot cancel a payment with no hold once it is asked for', () => {
    const session = pay(psp({ holds: false }));
    expect(outcome(decide(session, cancel))).toBe('ROLLING_BACK');
    expect(outcome(decide(after(session, says(CARD, 'CAPTURED')), cancel))).toBe('ALREADY_COMMITTED');
  });
});

describe('time, repeats and strangers', () => {
  const { covered, authorizing, held } = SESSIONS;

  it.each<[string, Session, Step, number, string]>([
    ['expiry, early', covered, expire, NOW + TTL_MS - 1, 'nothing'],
    ['submit, just in time', covered, submit, NOW + TTL_MS - 1, 'PROCESSING'],
    ['submit, before a late timer', covered, submit, NOW + TTL_MS, 'WRONG_STATE'],
    ['capture, just in time', held, capture, HOLD_DEADLINE - 1, 'PROCESSING'],
    ['capture, at the deadline', held, capture, HOLD_DEADLINE, 'HOLD_EXPIRED'],
  ])('%s', (_, session, step, now, expected) => {
    expect(outcome(decide(session, step, now))).toBe(expected);
  });

  it('starts the TTL afresh on reopening', () => {
    const decision = decide(authorizing, says(PSP, 'HOLD_FAILED'), NOW + 5000);
    const next = decision.type === 'change' && sessionMachine.next(decision.state);
    expect(next).toEqual({ at: NOW + 5000 + TTL_MS, input: { type: 'expire' } });
  });

  it.each([0, 1])('ignores a snapshot of version %i once it has version 1', (version) => {
    expect(outcome(decide(held, says(PSP, 'PENDING', { version })))).toBe('nothing');
  });

  it.each(Object.entries(SESSIONS))('hides %s from another merchant', (_, session) => {
    const stranger: Step = () => ({ type: 'request', merchantId: 'other', request: { type: 'cancel' } });
    expect(outcome(decide(session, stranger))).toBe('SESSION_NOT_FOUND');
  });

  it('gives up the order only when failed or expired', () => {
    const free = Object.entries(SESSIONS).filter(([, session]) => sessionMachine.claim?.(session) === undefined);
    expect(free.map(([name]) => name)).toEqual(['failed', 'failed_owing', 'expired', 'expired_owing']);
  });
});
