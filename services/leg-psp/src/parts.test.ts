import {
  about,
  answer,
  capture,
  command,
  eur,
  given,
  PSP,
  refund,
  type Step,
  succeeds,
  timesOut,
  webhook,
} from '@legato/operations/rules/leg.fixture';
import { describe, expect, it } from 'vitest';
import { PSP_LIFE } from './life.ts';

const POLICY = { ...PSP, maxCaptures: 50, refundsPerCapture: true };
const part = (amount: number) => command({ $case: 'capturePart', value: { amount } });
const named = (reference: string) => answer({ result: 'succeeded', reference });
const amountsOf = ({ leg }: ReturnType<typeof given>, wanted: string) =>
  leg.operations.flatMap(({ kind, amount }) => (kind === wanted ? amount : []));

describe('a hold that is captured in parts', () => {
  it.each(['c1', undefined])('does not take a report of the first part (%s) for the second', (reference) => {
    const first = answer({ result: 'succeeded' });
    const report = webhook(about('CAPTURE', { result: 'succeeded', reference, amount: eur(2000) }));
    const { leg } = given(PSP_LIFE, POLICY, succeeds, part(2000), first, part(4000), timesOut, report);
    expect(leg.movements.filter(({ kind }) => kind === 'CAPTURE')).toHaveLength(1);
  });

  it('counts a refund between two parts against the first', () => {
    const pending = answer({ result: 'pending', reference: 're_1' });
    const scenario = given(
      PSP_LIFE,
      POLICY,
      succeeds,
      part(2500),
      named('c1'),
      refund(2000),
      pending,
      part(5000),
      named('c2'),
      refund(2400),
    );
    const captures = scenario.leg.operations.filter(({ kind }) => kind === 'CAPTURE').map(({ id }) => id);
    expect(scenario.leg.operations.flatMap(({ captureId }) => captureId ?? [])).toEqual(captures);
  });

  it('pays a refund in pieces, and none again while the provider may retry it', () => {
    const scenario = given(
      PSP_LIFE,
      POLICY,
      succeeds,
      part(2500),
      named('c1'),
      part(5000),
      named('c2'),
      refund(4000),
      named('re_1'),
      named('re_2'),
    );
    expect(amountsOf(scenario, 'REFUND')).toEqual([2500, 1500]);
    const failure = {
      result: 'refused',
      reason: 'provider_refused',
      reference: 're_1',
      mayBeRetriedUntil: 1e15,
    } as const;
    expect(amountsOf(scenario.when(webhook(about('REFUND', failure))), 'REFUND')).toEqual([2500, 1500]);
  });
});

describe('a capture that a look-up gives under another reference', () => {
  const listed = (reference: string, amount: number, capturedInAll?: number) =>
    webhook(about('CAPTURE', { result: 'succeeded', reference, amount: eur(amount), capturedInAll }));
  const taken = (...steps: Step[]) =>
    given(PSP_LIFE, { ...POLICY, lookUp: undefined }, succeeds, ...steps).leg.movements.flatMap(({ kind, amount }) =>
      kind === 'CAPTURE' ? amount : [],
    );

  it.each([undefined, 6000])(
    "is the one that is booked while the provider's total (%s) has room for no other",
    (total) => {
      expect(taken(capture, named('mistyped'), listed('c1', 6000, total))).toEqual([6000]);
    },
  );

  it('is a further one when the total has room, however often it is told', () => {
    const both = [listed('c1', 1000, 2000), listed('c2', 1000, 2000)];
    expect(taken(...both, ...both)).toEqual([1000, 1000]);
  });
});
