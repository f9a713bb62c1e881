import { DAY } from '@legato/machine';
import { sum } from '@legato/money';
import { balancesOf } from '@legato/money/balances';
import { type Custody, gained } from '@legato/money/books';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { GIFT_CARD_LIFE } from '../../../../services/gift-card/src/life.ts';
import { PSP_LIFE } from '../../../../services/leg-psp/src/life.ts';
import type { Report } from '../provider.ts';
import * as s from './leg.fixture.ts';
import { AMOUNT, eur, type Step } from './leg.fixture.ts';
import { type ClawbackReport, PAST_RETENTION } from './leg.ts';

/** Its provider cannot be asked, so each webhook is all that there is to go on. */
const paid = (...steps: Step[]) =>
  s.given(
    PSP_LIFE,
    { ...s.PSP, lookUp: undefined },
    s.answer({ result: 'succeeded', reference: 'pay_1' }),
    s.capture(),
    s.succeeds,
    ...steps,
  );
const refunded = s.answer({ result: 'succeeded', reference: 're_1' });
const refundFailed = (fields = {}) =>
  s.about('REFUND', { result: 'refused', reason: 'provider_refused', reference: 're_1', ...fields }, 5);
const stage = (state: ClawbackReport['state'], at: number, fields: Partial<ClawbackReport> = {}) =>
  ({ ...s.dispute(AMOUNT, state), at, ...fields }) as Report;
const kinds = ({ leg }: s.Scenario) => leg.movements.map(({ kind, amount }) => `${kind} ${amount}`);

describe('a promised refund that fails during a dispute', () => {
  const suspended = () => paid(s.refund(AMOUNT), refunded, s.webhook(stage('OPEN', 1)), s.webhook(refundFailed()));

  it('is owed again when the merchant wins', () => {
    const scenario = suspended().when(s.webhook(stage('WON', 9)));
    expect([scenario.snapshot.owed, scenario.leg.transitions.at(-2)?.kind]).toEqual([AMOUNT, 'REFUND_FAILED']);
    expect(kinds(scenario).slice(2)).toEqual(['REFUND 6000', 'DISPUTE 6000', 'REFUND_FAILED 6000', 'DISPUTE_WON 6000']);
  });

  it('is paid by the dispute when the merchant loses', () => {
    expect(suspended().when(s.webhook(stage('LOST', 9))).snapshot).toMatchObject({
      owed: 0,
      clawedBack: AMOUNT,
      waitingOn: 'NOBODY',
    });
  });

  it('is sent by itself after a win if it had never been sent', () => {
    const scenario = paid(s.webhook(stage('OPEN', 1)), s.refund(AMOUNT));
    expect([scenario.promises, scenario.refundsSent]).toEqual([['SUSPENDED 6000'], []]);
    expect(scenario.when(s.webhook(stage('WON', 2))).refundsSent).toEqual([AMOUNT]);
  });
});

it('pays in full a refund that was promised after a dispute of another part', () => {
  expect(paid(s.webhook(s.dispute(2000, 'LOST')), s.refund(1000)).refundsSent).toEqual([1000]);
});

it('keeps a refund in doubt while the provider may retry it, and owes it afterwards', () => {
  const scenario = paid(s.refund(AMOUNT), refunded);
  scenario.when(
    s.webhook(refundFailed({ mayBeRetriedUntil: scenario.now + DAY })),
    s.retry,
    s.command(s.resolution(AMOUNT)),
  );
  expect([scenario.snapshot.inDoubt, scenario.snapshot.owed, scenario.refundsSent]).toEqual([AMOUNT, 0, [AMOUNT]]);
  expect(scenario.when(s.nextTimer).snapshot).toMatchObject({ inDoubt: 0, owed: AMOUNT });
});

it('takes "nothing is left to refund" for doubt, until an operator says that it is wrong', () => {
  const scenario = paid(s.refund(AMOUNT), s.answer({ result: 'refused', reason: 'exceeds_refundable' }));
  expect(scenario.snapshot).toMatchObject({ inDoubt: AMOUNT, owed: 0, waitingOn: 'OPERATOR' });
  expect(scenario.when(s.resolveOperation(false)).snapshot).toMatchObject({ inDoubt: 0, owed: AMOUNT });
});

describe.each([
  ['another currency', { minorUnits: 4949, currency: 'USD' }],
  ['a larger amount', eur(AMOUNT + 1)],
])('a chargeback in %s', (_, amount) => {
  const heldBack = () => paid(s.webhook(stage('OPEN', 1, { amount })), s.refund(AMOUNT));

  it('holds refunds back', () => {
    const { snapshot, refundsSent } = heldBack();
    expect([snapshot.owed, snapshot.inDoubt, snapshot.unbooked.length, refundsSent]).toEqual([0, AMOUNT, 1, []]);
  });

  it('frees them when it is won', () => {
    expect(heldBack().when(s.webhook(stage('WON', 2, { amount }))).refundsSent).toEqual([AMOUNT]);
  });

  it('counts for what an operator says, in its later stages too', () => {
    const scenario = heldBack().when(
      s.command(s.resolution(5000, 'dp_1', true)),
      s.webhook(stage('LOST', 2, { amount })),
    );
    expect([scenario.snapshot.clawedBack, scenario.snapshot.inDoubt, scenario.refundsSent]).toEqual([5000, 0, [1000]]);
  });
});

describe('a card whose issuer has no look-up, no keys and no cap', () => {
  const policy = { ...s.ISSUER, lookUp: undefined, keyRetentionMs: 0, readsBalance: true };
  const start = {
    ...s.START,
    value: { ...s.START.value, card: { fingerprint: 'card', balance: AMOUNT + 500, readAt: 0 } },
  } as typeof s.START;
  const debited = (...steps: Step[]) =>
    new s.Scenario(GIFT_CARD_LIFE, policy).when(s.command(start), s.succeeds, ...steps);
  const holds = (balance: number) => s.finds({ about: 'balance', amount: eur(balance) });

  it.each([500, 0])('is credited when it holds %i', (balance) => {
    expect(debited(s.undo, holds(balance)).asked).toEqual(['send DEBIT', 'look up', 'send REFUND']);
  });

  it.each([
    [true, [], 'CANCELED'],
    [false, [AMOUNT], 'CANCELING'],
  ])(
    'is not credited when it holds more, until an operator says whether it was refunded (%s)',
    (wasRefunded, sent, status) => {
      const scenario = debited(s.undo, holds(AMOUNT + 500));
      expect([scenario.snapshot.inDoubt, scenario.snapshot.owed, scenario.refundsSent]).toEqual([AMOUNT, 0, []]);
      scenario.when(
        s.command(s.resolution(0, 'card-balance', wasRefunded)),
        ...(wasRefunded ? [] : [holds(AMOUNT + 500)]),
      );
      expect([scenario.refundsSent, scenario.leg.status]).toEqual([sent, status]);
    },
  );

  it.each([
    [0, 0, [AMOUNT]],
    [300, AMOUNT, []],
    [AMOUNT, AMOUNT, []],
  ])('is credited only if empty when it was never read, as in format 1 (%i)', (balance, inDoubt, sent) => {
    const scenario = new s.Scenario(GIFT_CARD_LIFE, policy).when(
      s.command(s.START),
      s.succeeds,
      s.undo,
      holds(balance),
    );
    expect([scenario.snapshot.inDoubt, scenario.refundsSent]).toEqual([inDoubt, sent]);
  });

  it('stays in doubt for what a first refund at the issuer does not explain', () => {
    const scenario = debited(s.undo, holds(AMOUNT + 500), s.command(s.resolution(AMOUNT - 15, 'card-balance', true)));
    expect([scenario.snapshot.inDoubt, scenario.refundsSent]).toEqual([15, []]);
    scenario.when(s.command(s.resolution(15, 'card-balance', true)));
    expect([scenario.leg.status, scenario.refundsSent]).toEqual(['CANCELED', []]);
  });
});

it('keeps a doubt about a card whose money has since been spent, and gives up reading one that cannot be read', () => {
  const policy = { ...s.ISSUER, lookUp: undefined, keyRetentionMs: 0, readsBalance: true };
  const start = {
    ...s.START,
    value: { ...s.START.value, card: { fingerprint: 'card', balance: AMOUNT, readAt: 0 } },
  } as typeof s.START;
  const debited = (...steps: Step[]) =>
    new s.Scenario(GIFT_CARD_LIFE, policy).when(s.command(start), s.succeeds, ...steps);
  const holds = (balance: number) => s.finds({ about: 'balance', amount: eur(balance) });
  expect(debited(s.check, holds(AMOUNT), s.check, holds(0), s.undo).snapshot).toMatchObject({
    inDoubt: AMOUNT,
    returning: 0,
  });

  const fails: Step = (one) =>
    one.feed({ type: 'answer', call: one.leg.call!, answer: { result: 'unknown', code: 'timeout' } });
  const { snapshot, refundsSent } = debited(s.undo, s.toRest(fails, fails));
  expect([snapshot.owed, refundsSent]).toEqual([AMOUNT, []]);
});

it('knows a dispute that a file names otherwise than its webhooks do', () => {
  const row =
    (state: 'LIVE' | 'UNDONE', at: number): Step =>
    (scenario) =>
      scenario.feed({
        type: 'look_again',
        record: {
          kind: 'CLAWBACK',
          state,
          at,
          payment: 'pay_1',
          reference: 'row_1',
          legId: '',
          operationId: '',
          amount: 2000,
          currency: 'EUR',
          silent: false,
        },
      });
  const opened = s.webhook(stage('OPEN', 1, { amount: eur(2000) }));
  expect(paid(row('LIVE', 2), opened).snapshot.clawedBack).toBe(2000);
  expect(paid(opened, row('UNDONE', 2)).snapshot.clawedBack).toBe(0);
});

it('books what an operator says that a refund in another currency came to', () => {
  const foreign = s.about(
    'REFUND',
    { result: 'succeeded', reference: 're_1', amount: { minorUnits: 4949, currency: 'USD' } },
    9,
  );
  const scenario = paid(
    s.refund(AMOUNT),
    s.answer({ result: 'refused', reason: 'provider_refused', reference: 're_1' }),
    s.webhook(foreign),
  );
  scenario.when(s.command(s.resolution(5000, scenario.leg.unbooked[0]?.id, true)), s.webhook(foreign));
  expect([scenario.snapshot.inDoubt, scenario.refundsSent]).toEqual([0, [5000, 1000]]);
});

it('owes a rollback whose credit was reversed', () => {
  const policy = {
    ...s.ISSUER,
    lookUp: undefined,
    keyRetentionMs: 0,
    reverse: { windowMs: DAY, kinds: ['REFUND' as const] },
  };
  const { snapshot, refundsSent } = s.given(PSP_LIFE, policy, s.succeeds, s.undo, s.timesOut, s.nextTimer, s.succeeds);
  expect([snapshot.owed, refundsSent]).toEqual([AMOUNT, [AMOUNT]]);
});

it('stops asking about a card that the vault has given up', () => {
  const purged: Step = (scenario) =>
    scenario.feed({ type: 'answer', call: scenario.leg.call!, answer: PAST_RETENTION });
  const { asked, snapshot } = s.given(GIFT_CARD_LIFE, s.ISSUER, s.succeeds, s.refund(1000), s.toRest(purged, purged));
  expect([asked, snapshot.owed]).toEqual([['send DEBIT', 'send REFUND', 'look up'], 1000]);
});

describe('reports in any order, and any number of times', () => {
  const part = fc.integer({ min: 1, max: 1500 });
  const stages = fc.constantFrom<ClawbackReport['state'][]>(
    ['OPEN'],
    ['OPEN', 'WON'],
    ['OPEN', 'LOST'],
    ['OPEN', 'WON', 'LOST'],
    ['OPEN', 'WON', 'OPEN'],
  );

  /** One true history of a payment of which 15.00 has been refunded through Legato. */
  const histories = fc
    .record({
      stages,
      disputed: part,
      bare: fc.boolean(),
      listed: fc.boolean(),
      takenBack: fc.boolean(),
      dashboard: part,
      ownFails: fc.boolean(),
      dashboardFails: fc.boolean(),
    })
    .map(({ stages: states, disputed, bare, listed, takenBack, dashboard, ownFails, dashboardFails }): Report[] => {
      const refund = (reference: string, amount: number, fails: boolean): Report[] => [
        s.about('REFUND', { result: 'succeeded', reference, amount: eur(amount) }, 1),
        ...(fails ? [refundFailed({ reference, amount: eur(amount) })] : []),
      ];
      const amount = eur(disputed);
      return [
        ...states.map((state, index) =>
          stage(state, index + 1, {
            amount,
            ...(bare && index > 0 && { reference: undefined }),
            refundReferences: listed ? ['re_listed'] : [],
          }),
        ),
        ...(listed ? refund('re_listed', disputed, false) : []),
        ...(takenBack ? [stage('LOST', 1, { kind: 'TAKE_BACK', reference: 'pay_1', amount })] : []),
        ...refund('re_1', 1500, ownFails),
        ...refund('re_dashboard', dashboard, dashboardFails),
        { about: 'hold_ended' },
      ];
    });
  const orders = histories.chain((reports) =>
    fc.tuple(fc.constant(reports), fc.shuffledSubarray([...reports, ...reports], { minLength: 2 * reports.length })),
  );

  function hear(reports: readonly Report[]) {
    const scenario = paid(s.refund(1500), refunded);
    for (const report of reports) {
      const before = scenario.leg.movements;
      expect(scenario.when(s.webhook(report)).leg.movements.slice(0, before.length)).toEqual(before);
    }
    return scenario.leg;
  }

  it('give the same figures, from movements that balance and never change', () => {
    const property = fc.property(orders, ([reports, shuffled]) => {
      const leg = hear(shuffled);
      const { promises: _, questions: __, ...figures } = balancesOf(leg);
      expect(balancesOf(hear(reports))).toMatchObject(figures);

      const at = (place: Custody) => sum(leg.movements, (movement) => gained(place, movement));
      const { held, kept, owed, inDoubt, returning, returned, clawedBack } = figures;
      expect([at('HELD'), at('MERCHANT'), at('BUYER') + at('DISPUTED')]).toEqual([
        held,
        kept + owed + inDoubt + returning,
        returned + clawedBack - AMOUNT,
      ]);
      expect(at('DISPUTED')).toBeGreaterThanOrEqual(0);
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
