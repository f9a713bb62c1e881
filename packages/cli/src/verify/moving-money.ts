/** What an adapter assumes about the calls that move money. */
import { formatMoney } from '@legato/money';
import type { OperationKind, Outcome, SentOperation, Succeeded } from '@legato/operations/provider';
import type { Assumption, Trial } from './assumption.ts';
import { describeOutcome, type TestPayment } from './payment.ts';
import { Broken, CannotCheck, type Subject } from './subject.ts';

/** It has no decimals, so it shows an adapter that always multiplies by 100. */
const SECOND_CURRENCY = 'JPY';

const isResent = ({ provider: { abilities } }: Subject, kind: OperationKind): boolean =>
  abilities.keyRetentionMs > 0 || Boolean(abilities.repeatable?.includes(kind));

/** The other checks lean on this one. */
export const PAYMENT: Assumption = {
  id: 'payment',
  claim: 'A payment takes its amount',
  async check({ open }) {
    const payment = await open();
    expectAmount(payment, await payment.pay(), payment.amount);
    await payment.expectMoney({ kept: payment.amount });
    if (!payment.state.reference) throw new Broken('The provider gave no id for the payment');
    return `${payment.money(payment.amount)} as ${payment.state.reference}`;
  },
};

export const MOVING_MONEY: readonly Assumption[] = [
  { id: 'units', claim: 'Amounts are in the right units', check: units },
  { id: 'decline', claim: 'A decline is a refusal, and moves nothing', check: decline },
  { id: 'refund', claim: 'A payment can be refunded in parts', check: refund },
  {
    id: 'refund_cap',
    claim: 'Refunds cannot exceed their payment',
    // Elsewhere a refund may be just another transfer, and Legato never sends one twice.
    appliesTo: (subject) => isResent(subject, 'REFUND'),
    check: refundCap,
  },
  {
    id: 'payment_key',
    claim: 'A payment that is sent twice takes effect once',
    appliesTo: ({ provider }) => provider.abilities.keyRetentionMs > 0,
    check: paymentKey,
  },
  {
    id: 'refund_key',
    claim: 'A refund that is sent twice takes effect once',
    appliesTo: (subject) => isResent(subject, 'REFUND'),
    check: refundKey,
  },
  { id: 'release', claim: 'A release ends the hold', appliesTo: ({ provider }) => provider.authorize, check: release },
  {
    id: 'partial_capture',
    claim: 'A partial capture frees the rest',
    appliesTo: ({ provider }) => provider.authorize && provider.abilities.partialCapture,
    check: partialCapture,
  },
  {
    id: 'reversal',
    claim: 'A payment whose reply was lost can be reversed',
    appliesTo: ({ provider }) => provider.reverse?.kinds.includes(provider.authorize ? 'AUTHORIZE' : 'DEBIT'),
    check: reversal,
  },
];

/** An adapter with the wrong unit converts back just as wrongly, so only the provider's own books can tell. */
async function units({ open, amountIn, currency, books, cards }: Trial): Promise<string> {
  const shown: string[] = [];
  for (const code of new Set(cards ? [currency] : [currency, SECOND_CURRENCY])) {
    const amount = amountIn(code);
    if (!amount) continue;
    const payment = await open({ amount });
    const outcome = await payment.finish(payment.begin(payment.opening));
    // A test account need not take every currency that its provider does.
    if (code !== currency && (outcome.result === 'refused' || outcome.result === 'not_executed')) continue;
    if (outcome.result !== 'succeeded') throw new Broken(`${formatMoney(amount)} ${describeOutcome(outcome)}`);
    expectAmount(payment, outcome, payment.amount);
    await payment.expectMoney(afterOpening(payment));
    shown.push(`${formatMoney(amount)} for ${payment.state.reference}`);
  }
  if (!books) throw new CannotCheck(`See that the provider's dashboard shows ${shown.join(', and ')}`);
  return `The books show ${shown.join(', and ')}`;
}

async function decline({ open, declined, amountIn, currency }: Trial): Promise<string> {
  const amount = amountIn(currency);
  if (!declined || !amount) throw new CannotCheck('Give a payment method that is declined, with --declined-card');
  const payment = await open(await declined(amount));
  const operation = payment.begin(payment.opening);
  const outcome = await payment.finish(operation);
  if (outcome.result !== 'refused') {
    throw new Broken(`Expected ${payment.describe(operation)} to be refused, but it ${describeOutcome(outcome)}`);
  }
  await payment.expectMoney({});
  return `It ${describeOutcome(outcome)}`;
}

async function refund({ open, part }: Trial): Promise<string> {
  const payment = await open();
  await payment.pay();
  let kept = payment.amount;
  // Two are equal, since a provider may take the second for a duplicate.
  const parts = [part, part, kept - 2 * part];
  for (const amount of parts) {
    expectAmount(payment, await payment.succeed(payment.begin('REFUND', amount)), amount);
    await payment.expectMoney({ kept: (kept -= amount) });
  }
  return parts.map((amount) => payment.money(amount)).join(' + ');
}

async function refundCap({ open, part }: Trial): Promise<string> {
  const payment = await open();
  await payment.pay();
  await payment.succeed(payment.begin('REFUND', part));
  const kept = payment.amount - part;
  const outcome = await expectNoEffect(payment, payment.begin('REFUND'), `with ${payment.money(kept)} left`);
  await payment.expectMoney({ kept });
  return `One too large ${describeOutcome(outcome)}`;
}

async function paymentKey({ open }: Trial): Promise<string> {
  const payment = await open();
  const [creation] = payment.state.operations;
  if (creation) await expectReplay(payment, creation, payment.state.reference);
  const opening = payment.begin(payment.opening);
  await expectReplay(payment, opening, (await payment.succeed(opening)).reference);
  await payment.expectMoney(afterOpening(payment));
  if (payment.opening === 'AUTHORIZE') {
    const capture = payment.begin('CAPTURE');
    await expectReplay(payment, capture, (await payment.succeed(capture)).reference);
    await payment.expectMoney({ kept: payment.amount });
  }
  return `Every resend was answered as ${payment.state.reference}`;
}

async function refundKey({ open, part }: Trial): Promise<string> {
  const payment = await open();
  await payment.pay();
  const operation = payment.begin('REFUND', part);
  await expectReplay(payment, operation, (await payment.succeed(operation)).reference);
  const rest = payment.amount - part;
  await payment.expectMoney({ kept: rest });
  await payment.succeed(payment.begin('REFUND', rest));
  return `After two sends of ${payment.money(part)}, ${payment.money(rest)} was left to refund`;
}

async function release({ open }: Trial): Promise<string> {
  const payment = await open();
  await payment.succeed(payment.begin('AUTHORIZE'));
  await payment.expectMoney({ held: payment.amount });
  await payment.succeed(payment.begin('RELEASE'));
  await payment.expectMoney({});
  const outcome = await expectNoEffect(payment, payment.begin('CAPTURE'), 'after the release');
  return `A capture afterwards ${describeOutcome(outcome)}`;
}

async function partialCapture({ open, part }: Trial): Promise<string> {
  const payment = await open();
  await payment.succeed(payment.begin('AUTHORIZE'));
  const captured = await payment.succeed(payment.begin('CAPTURE', part));
  expectAmount(payment, captured, part);
  if (captured.stillHeld) await payment.succeed(payment.begin('RELEASE', captured.stillHeld));
  await payment.expectMoney({ kept: part });

  const rest = payment.begin('CAPTURE', payment.amount - part);
  const outcome = await payment.finish(rest);
  // An adapter may answer with the capture that there already is.
  const isTheFirst = outcome.result === 'succeeded' && outcome.amount?.minorUnits === part;
  if (isTheFirst) payment.forget(rest);
  else expectFailure(payment, rest, outcome, 'after a partial one');
  return `${payment.money(part)} was taken, and the other ${payment.money(rest.amount)} could not be`;
}

async function reversal({ open, provider }: Trial): Promise<string> {
  const payment = await open();
  const operation = payment.begin(payment.opening);
  await payment.succeed(operation);
  // The request is the one from before the reply, so it lacks the id that only the reply brings.
  const reverse = async (): Promise<Outcome> => (await provider.reverse?.call(payment.requestOf(operation))) as Outcome;
  const outcome = await reverse();
  if (outcome.result === 'refused' && payment.opening === 'DEBIT') {
    await payment.expectMoney({ kept: payment.amount });
    return 'The provider said that it was too late, so Legato would refund it';
  }
  if (outcome.result === 'pending') {
    const state = await payment.hear('the end of the reversal', (report) =>
      report.about === 'reversal' ? report.state : undefined,
    );
    if (state !== 'DONE') throw new Broken(`The reversal ended as ${state}`);
  } else if (outcome.result !== 'succeeded') {
    throw new Broken(`The reversal ${describeOutcome(outcome)}`);
  }
  const again = await reverse();
  if (again.result !== 'succeeded' && again.result !== 'pending') {
    throw new Broken(`Sent again, the reversal ${describeOutcome(again)}`);
  }
  await payment.expectMoney({});
  if (payment.opening === 'AUTHORIZE') await expectNoEffect(payment, payment.begin('CAPTURE'), 'after the reversal');
  payment.forget(operation);
  return `${payment.state.reference} was undone`;
}

function afterOpening({ opening, amount }: TestPayment): { held?: number; kept?: number } {
  return opening === 'AUTHORIZE' ? { held: amount } : { kept: amount };
}

function expectAmount(payment: TestPayment, { amount }: Succeeded, asked: number): void {
  if (amount && formatMoney(amount) !== payment.money(asked)) {
    throw new Broken(`The provider was asked to move ${payment.money(asked)}, and moved ${formatMoney(amount)}`);
  }
}

async function expectReplay(payment: TestPayment, operation: SentOperation, first: string | undefined): Promise<void> {
  const again = await payment.send(operation);
  const subject = `Sent again under its key, ${payment.describe(operation)}`;
  if (again.result !== 'succeeded' && again.result !== 'pending') {
    throw new Broken(`${subject} ${describeOutcome(again)}`);
  }
  if (first && again.reference && again.reference !== first) {
    throw new Broken(`${subject} was made twice: as ${first} and as ${again.reference}`);
  }
}

async function expectNoEffect(payment: TestPayment, operation: SentOperation, when: string): Promise<Outcome> {
  const outcome = await payment.finish(operation);
  expectFailure(payment, operation, outcome, when);
  return outcome;
}

/** An outage or a rate limit is no answer to the question. */
function expectFailure(payment: TestPayment, operation: SentOperation, outcome: Outcome, when: string): void {
  if (outcome.result === 'refused' || (outcome.result === 'not_executed' && !outcome.retry)) return;
  throw new Broken(`Expected ${payment.describe(operation)} to be refused ${when}, but it ${describeOutcome(outcome)}`);
}
