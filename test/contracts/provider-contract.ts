/** What the engine relies on in every provider. A test applies by verbs and abilities, and never by name. */
import type { ProviderRecord } from '@legato/contracts/leg';
import { HOUR } from '@legato/machine';
import { sum } from '@legato/money';
import type { OperationKind, Outcome, Verdict } from '@legato/operations/provider';
import type { Totals } from '@legato/sandbox';
import type { Face } from '@legato/sandbox/face';
import { FACES } from '@legato/sandbox/providers';
import { describe, expect, it } from 'vitest';
import type { Subject } from './provider-bench.ts';
import { eventually, type Leg, openLeg } from './provider-leg.ts';

const AMOUNT = 6000;
const PART = 2345;
const PART_ON_THE_WIRE = /(?<head>:"?23\.?4)5\b/;

/** One provider's tests take turns, as they share its faults and its books. */
export function providerContract(subject: Subject): void {
  describe('as a provider', { concurrent: false }, () => {
    movesMoney(subject);
    survivesFaults(subject);
    tellsWhatHappened(subject);
  });
}

/** Checks all that has moved on the books since it was made. */
type Moved = (change: Partial<Totals>) => Promise<void>;

interface Started {
  readonly leg: Leg;
  readonly currency: string;
  readonly watch: () => Promise<Moved>;
  readonly moved: Moved;
}

async function start(subject: Subject, funded = true): Promise<Started> {
  const { name, provider, control } = subject;
  const currency = provider.limits('EUR') ? 'EUR' : 'USD';
  const leg = await openLeg(subject, { minorUnits: AMOUNT, currency }, funded);
  async function watch(): Promise<Moved> {
    const before = await control.books(name, currency);
    return async ({ held = 0, captured = 0, refunded = 0 }: Partial<Totals>) =>
      expect(await control.books(name, currency)).toEqual({
        held: before.held + held,
        captured: before.captured + captured,
        refunded: before.refunded + refunded,
      });
  }
  return { leg, currency, watch, moved: await watch() };
}

function movesMoney(subject: Subject): void {
  const { authorize, reverse, abilities } = subject.provider;

  it('takes a payment, and refunds it whole', async () => {
    const { leg, moved } = await start(subject);
    await leg.pay();
    await moved({ captured: AMOUNT });
    await leg.succeed('REFUND');
    await moved({ captured: AMOUNT, refunded: AMOUNT });
  });

  it('refunds in parts, two of them equal', async () => {
    const { leg, moved } = await start(subject);
    await leg.pay();
    let refunded = 0;
    for (const part of [PART, PART, AMOUNT - 2 * PART]) {
      await leg.succeed('REFUND', part);
      refunded += part;
      await moved({ captured: AMOUNT, refunded });
    }
  });

  it('reports a refusal, which moves nothing', async () => {
    const { leg, moved } = await start(subject, false);
    const reason = expect.stringMatching(/^(card_declined|insufficient_funds)$/);
    expect(await leg.finish(leg.begin(leg.opening))).toMatchObject({ result: 'refused', reason });
    await moved({});
  });

  if (authorize)
    it('holds, and releases', async () => {
      const { leg, moved } = await start(subject);
      await leg.succeed('AUTHORIZE');
      await moved({ held: AMOUNT });
      await leg.succeed('RELEASE');
      await moved({});
    });

  if (abilities.partialCapture)
    it('captures a part, and leaves nothing held', async () => {
      const { leg, moved } = await start(subject);
      await leg.succeed('AUTHORIZE');
      await leg.succeed('CAPTURE', PART);
      await moved({ captured: PART });
    });

  if (reverse)
    it.for(['landed', 'never arrived'])('leaves nothing by reversing a payment that %s, or refuses', async (fate) => {
      const { leg, moved } = await start(subject);
      const before = await subject.control.books(subject.name, leg.payment.amount.currency);
      const operation = leg.begin(leg.opening);
      // It lacks the reference that only the reply brings.
      const request = leg.request(operation);
      if (fate === 'landed') await leg.send(operation);
      const outcomes = [await reverse.call(request), await reverse.call(request)];
      if (outcomes[0]?.result === 'refused') {
        expect([fate, leg.opening]).toEqual(['landed', 'DEBIT']);
        return moved({ captured: AMOUNT });
      }
      for (const { result } of outcomes) expect(['succeeded', 'pending']).toContain(result);
      const { held, captured, refunded } = await subject.control.books(subject.name, leg.payment.amount.currency);
      expect([held, captured - refunded]).toEqual([before.held, before.captured - before.refunded]);
    });
}

function survivesFaults(subject: Subject): void {
  const { name, kind: role, provider, control } = subject;
  const { keyRetentionMs, repeatable } = provider.abilities;
  const effects: [OperationKind, Partial<Totals>][] = !provider.authorize
    ? [['DEBIT', { captured: AMOUNT }]]
    : [
        ['AUTHORIZE', { held: AMOUNT }],
        ['CAPTURE', { held: -AMOUNT, captured: AMOUNT }],
        ['RELEASE', { held: -AMOUNT }],
      ];
  effects.push(['REFUND', { refunded: PART }]);

  describe.for(effects)('%s', ([kind, effect]) => {
    const bearsResend = keyRetentionMs > 0 || repeatable?.includes(kind);

    async function meet(fault: string): Promise<{ outcome: Outcome; resend: () => Promise<Outcome>; moved: Moved }> {
      const { leg, watch } = await start(subject);
      if (kind === 'REFUND') await leg.pay();
      else if (kind !== leg.opening) await leg.succeed(leg.opening);
      const moved = await watch();
      await control.fault(name, role === 'psp' && kind === 'DEBIT' ? 'authorize' : kind.toLowerCase(), fault);
      const operation = leg.begin(kind, kind === 'REFUND' ? PART : AMOUNT);
      return { outcome: await leg.send(operation), resend: () => leg.finish(operation), moved };
    }

    it(`is unknown when its reply is lost${bearsResend ? ', and resends take effect once' : ''}`, async () => {
      const { outcome, resend, moved } = await meet('lose_reply');
      expect(outcome).toMatchObject({ result: 'unknown' });
      await moved(effect);
      if (!bearsResend) return;
      expect([await resend(), await resend()]).toMatchObject([{ result: 'succeeded' }, { result: 'succeeded' }]);
      await moved(effect);
    });

    it("is unknown after an error of the provider's", async () => {
      const { outcome, moved } = await meet('error');
      expect(outcome).toMatchObject({ result: 'unknown' });
      await moved({});
    });

    it('is not refused by a rate limit', async () => {
      const { outcome, resend, moved } = await meet('rate_limit');
      expect(outcome).toMatchObject(outcome.result === 'unknown' ? {} : { result: 'not_executed', retry: true });
      await moved({});
      if (outcome.result === 'unknown' && !bearsResend) return;
      expect(await resend()).toMatchObject({ result: 'succeeded' });
      await moved(effect);
    });
  });
}

function tellsWhatHappened(subject: Subject): void {
  const { name, provider, control } = subject;
  const { lookUp, list, webhooks } = provider;

  if (lookUp)
    it('finds what is on the books, and not what never arrived', async () => {
      const { leg, moved } = await start(subject);
      await leg.pay();
      await leg.succeed('REFUND', PART);
      leg.begin('REFUND', 1);
      const finding = await lookUp.call(leg.payment);
      const reports = finding.result === 'found' ? finding.reports : [];
      const found = (...kinds: OperationKind[]): Verdict[] =>
        reports.flatMap((report) =>
          report.about === 'operation' && kinds.includes(report.kind) ? [report.verdict] : [],
        );
      expect(found('CAPTURE', 'DEBIT')).toMatchObject([{ result: 'succeeded', amount: { minorUnits: AMOUNT } }]);
      // A terminal knows only that it passed the refund on.
      const result = name === 'nexo' ? 'pending' : 'succeeded';
      expect(found('REFUND')).toMatchObject([{ result, amount: { minorUnits: PART } }]);
      await moved({ captured: AMOUNT, refunded: PART });
    });

  if (list)
    it('lists all that the books show as taken and given back', async () => {
      const { leg, currency } = await start(subject);
      await leg.pay();
      await leg.succeed('REFUND', PART);
      const { captured, refunded } = await control.books(name, currency);
      await eventually(async () => {
        const window = { from: leg.payment.startedAt - HOUR, to: Date.now() + 1000 };
        const seen: ProviderRecord[] = [];
        let cursor: string | undefined;
        do {
          const page = await list(window, cursor);
          if (page.result !== 'listed') throw new Error(`The listing failed: ${page.code}`);
          seen.push(...page.records);
          cursor = page.cursor;
        } while (cursor !== undefined);
        const total = (wanted: ProviderRecord['kind']): number =>
          sum(seen, ({ kind, state, amount }) => (kind === wanted && state === 'LIVE' ? amount : 0));
        expect({ captured: total('CAPTURE'), refunded: total('REFUND') }).toEqual({ captured, refunded });
      });
    });

  if (!webhooks) return;

  it('believes a webhook only as it was signed', async () => {
    const { leg } = await start(subject);
    await leg.pay();
    const refund = leg.begin('REFUND', PART);
    await leg.send(refund);
    expect(await leg.told(refund)).toMatchObject({ result: 'succeeded', amount: { minorUnits: PART } });
    const { raw, headers } = await eventually(() => {
      const delivery = subject.deliveries.find((one) => PART_ON_THE_WIRE.test(one.raw.toString()));
      return delivery ? Promise.resolve(delivery) : Promise.reject(new Error('No webhook states the amount'));
    });
    expect(await webhooks.verify(raw, headers, Date.now())).toHaveLength(1);
    const altered = Buffer.from(raw.toString().replace(PART_ON_THE_WIRE, '$<head>6'));
    expect(await webhooks.verify(altered, headers, Date.now())).toBeUndefined();
  });

  if ((FACES as Record<string, Face>)[name]?.operations.refund?.includes('pending'))
    it.for([
      { status: 'succeeded', result: 'succeeded', refunded: PART },
      { status: 'failed', result: 'refused', refunded: 0 },
    ] as const)('learns by webhook that a pending refund has $status', async ({ status, result, refunded }) => {
      const { leg, moved } = await start(subject);
      await leg.pay();
      await control.fault(name, 'refund', 'pending');
      const refund = leg.begin('REFUND', PART);
      expect(await leg.send(refund)).toMatchObject({ result: 'pending' });
      await control.call('POST', 'refunds/finish', { provider: name, reference: leg.payment.reference, status });
      await leg.told(refund, result);
      await moved({ captured: AMOUNT, refunded });
    });
}
