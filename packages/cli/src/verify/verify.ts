/** Makes test payments at one account, and says which of its adapter's assumptions held. */
import { exponentOf, type Money } from '@legato/money';
import type { Assumption, Trial } from './assumption.ts';
import { MOVING_MONEY, PAYMENT } from './moving-money.ts';
import { TestPayment } from './payment.ts';
import { Broken, CannotCheck, type Subject } from './subject.ts';
import { TELLING } from './telling.ts';

export interface CheckResult {
  readonly id: string;
  readonly assumption: string;
  readonly result: 'held' | 'failed' | 'not_checked';
  readonly detail: string;
}

export interface Verification {
  /** Nothing failed, and a payment went through. */
  readonly ok: boolean;
  readonly checks: readonly CheckResult[];
  /** The provider's ids of the test payments. */
  readonly payments: readonly string[];
  /** Test payments that could not be given back. */
  readonly leftOver: readonly string[];
}

export interface VerifyOptions {
  /** Hexadecimal digits that begin the id of every leg in this run. */
  readonly mark: string;
  readonly onResult?: (result: CheckResult) => void;
}

/** No two digits are alike, so a slip of the decimal point shows. */
const USUAL_MINOR_UNITS = 1234;

/** The checks take turns, as they may share one gift card or one terminal. */
export async function verify(subject: Subject, { mark, onResult }: VerifyOptions): Promise<Verification> {
  const usual = testAmount(subject.provider, subject.currency);
  if (!usual) throw new Error(`The provider does not take ${subject.currency}. Choose another --currency.`);
  const step = subject.provider.limits(usual.currency)?.multiple ?? 1;
  const payments: TestPayment[] = [];
  const trial: Trial = {
    ...subject,
    amountIn: (currency) => testAmount(subject.provider, currency),
    part: Math.floor((usual.minorUnits * 0.3) / step) * step,
    async open({ amount = usual, tender } = {}) {
      const payment = new TestPayment(subject, mark, amount, tender ?? subject.tender(amount));
      payments.push(payment);
      await payment.prepare();
      return payment;
    },
  };

  const checks: CheckResult[] = [];
  const references: string[] = [];
  const leftOver: string[] = [];
  for (const { id, claim, appliesTo, check } of [PAYMENT, ...MOVING_MONEY, ...TELLING]) {
    if (appliesTo && !appliesTo(subject)) continue;
    const canPay = id === PAYMENT.id || checks[0]?.result === 'held';
    const result = { id, assumption: claim, ...(canPay ? await judge(check, trial) : NO_PAYMENT) };
    checks.push(result);
    onResult?.(result);
    for (const payment of payments.splice(0)) {
      if (payment.state.reference) references.push(payment.state.reference);
      await payment.giveBack().catch((error: unknown) => {
        leftOver.push(`${payment.state.reference ?? payment.state.orderReference}: ${messageOf(error)}`);
      });
    }
  }
  const ok = checks[0]?.result === 'held' && checks.every(({ result }) => result !== 'failed');
  return { ok, checks, payments: references, leftOver };
}

const NO_PAYMENT = { result: 'not_checked', detail: 'It needs a payment that works' } as const;

async function judge(check: Assumption['check'], trial: Trial): Promise<Pick<CheckResult, 'result' | 'detail'>> {
  try {
    return { result: 'held', detail: await check(trial) };
  } catch (error) {
    return { result: error instanceof CannotCheck ? 'not_checked' : 'failed', detail: messageOf(error) };
  }
}

/** An adapter's own error may quote a request, so only its name is shown. */
function messageOf(error: unknown): string {
  if (error instanceof Broken || error instanceof CannotCheck) return error.message;
  return `A call threw ${error instanceof Error ? error.name : 'something'}`;
}

export function testAmount(provider: Pick<Subject['provider'], 'limits'>, currency: string): Money | undefined {
  const limits = provider.limits(currency);
  if (!limits) return undefined;
  // Four times the minimum, so that a part of it can be captured too.
  const wanted = Math.max(USUAL_MINOR_UNITS * 10 ** Math.max(0, exponentOf(currency) - 2), 4 * limits.minimum);
  return { minorUnits: Math.max(4, Math.ceil(wanted / limits.multiple)) * limits.multiple, currency };
}
