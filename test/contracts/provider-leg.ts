/** One payment, driven through the port alone. */
import { randomUUID } from 'node:crypto';
import type { Money } from '@legato/money';
import { verbFor } from '@legato/operations/dispatcher';
import type {
  OperationKind,
  Outcome,
  Payment,
  Report,
  Request,
  SentOperation,
  Verdict,
} from '@legato/operations/provider';
import { expect, vi } from 'vitest';
import type { Delivery, Subject } from './provider-bench.ts';

export const eventually = <T>(check: () => Promise<T>): Promise<T> =>
  vi.waitFor(check, { timeout: 15_000, interval: 25 });

export class Leg {
  /** The operation that first touches the buyer's money. */
  readonly opening: 'AUTHORIZE' | 'DEBIT';
  payment: Payment<unknown>;
  readonly #subject: Subject;

  constructor(subject: Subject, amount: Money, tender: unknown) {
    this.#subject = subject;
    this.opening = subject.provider.authorize ? 'AUTHORIZE' : 'DEBIT';
    const id = randomUUID().replaceAll('-', '');
    const ids = { legId: `leg_${id}`, sessionId: `ses_${id}`, orderReference: 'order-1' };
    this.payment = { ...ids, amount, tender, reference: undefined, startedAt: Date.now(), operations: [] };
  }

  /** Notes a new operation, without sending it. */
  begin(kind: OperationKind, amount = this.payment.amount.minorUnits): SentOperation {
    const operation = { id: randomUUID(), kind, amount, reference: undefined, sentAt: Date.now(), inDoubt: true };
    this.payment = { ...this.payment, operations: [...this.payment.operations, operation] };
    return operation;
  }

  request({ id, amount }: SentOperation): Request<unknown> {
    const { payment } = this;
    return { operationId: id, amount: { ...payment.amount, minorUnits: amount }, payment, mayStillLand: false };
  }

  async send(operation: SentOperation): Promise<Outcome> {
    const verb = verbFor(this.#subject.provider, operation);
    if (!verb) throw new Error(`${this.#subject.name} has no ${operation.kind}`);
    const outcome = await verb(this.request(operation));
    if (outcome.result === 'succeeded')
      this.payment = { ...this.payment, reference: this.payment.reference ?? outcome.reference };
    return outcome;
  }

  /** Sends it, and if it is pending waits for the webhook that ends it. */
  async finish(operation: SentOperation): Promise<Outcome> {
    const outcome = await this.send(operation);
    return outcome.result === 'pending' ? this.told(operation) : outcome;
  }

  async succeed(kind: OperationKind, amount?: number): Promise<void> {
    const operation = this.begin(kind, amount);
    const outcome = await this.finish(operation);
    const about = `${kind} of ${operation.amount} ${this.payment.amount.currency}: ${JSON.stringify(outcome)}`;
    if (outcome.result !== 'succeeded') throw new Error(about);
    if (outcome.amount && kind !== 'RELEASE') expect(outcome.amount, about).toEqual(this.request(operation).amount);
    if (outcome.stillHeld) await this.succeed('RELEASE', outcome.stillHeld);
  }

  async pay(): Promise<void> {
    await this.succeed(this.opening);
    if (this.opening === 'AUTHORIZE') await this.succeed('CAPTURE');
  }

  /** The final verdict on an operation, from a webhook whose signature holds. With `result`, waits for that one. */
  told(operation: SentOperation, result?: Verdict['result']): Promise<Verdict> {
    const { deliveries, name } = this.#subject;
    const { legId, reference = legId } = this.payment;
    return eventually(async () => {
      for (const delivery of deliveries
        .filter(({ raw }) => raw.includes(legId) || raw.includes(reference))
        .toReversed()) {
        const verdict = (await this.#reportsIn(delivery))
          .flatMap((report) => verdictOn(operation, report) ?? [])
          .find((found) => (result ? found.result === result : found.result !== 'pending'));
        if (verdict) return verdict;
      }
      throw new Error(`No webhook of ${name} has ended the ${operation.kind}`);
    });
  }

  /** A webhook that tells too little causes a look-up. */
  async #reportsIn({ raw, headers }: Delivery): Promise<readonly Report[]> {
    const { webhooks, lookUp } = this.#subject.provider;
    const events = (await webhooks?.verify(raw, headers, Date.now())) ?? [];
    const reports = events.flatMap(({ body }) => webhooks?.read(body)?.reports ?? []);
    const finding = reports.some(({ about }) => about === 'changed') ? await lookUp?.call(this.payment) : undefined;
    return finding?.result === 'found' ? finding.reports : reports;
  }
}

function verdictOn({ id, kind }: SentOperation, report: Report): Verdict | undefined {
  if (report.about === 'hold_ended' && kind === 'RELEASE') return { result: 'succeeded' };
  if (report.about !== 'operation' || report.kind !== kind) return undefined;
  return (report.operationId ?? id) === id ? report.verdict : undefined;
}

/** A leg that is ready for its opening operation. Unless `funded`, the provider will turn it down. */
export async function openLeg(subject: Subject, amount: Money, funded = true): Promise<Leg> {
  const leg = new Leg(subject, amount, await tenderFor(subject, amount, funded));
  if (subject.provider.prepare) await leg.succeed('PREPARE');
  return leg;
}

async function tenderFor({ name, provider, control }: Subject, amount: Money, funded: boolean): Promise<unknown> {
  if (!provider.read) return { paymentMethod: funded ? 'sandbox_ok' : 'sandbox_refused', returnUrl: '' };
  const { number, pin } = await control.issue(name, amount.minorUnits - (funded ? 0 : 1), amount.currency);
  const reading = await provider.read({ number, pin });
  if (reading.result !== 'found') throw new Error(`A new card in ${amount.currency} was read as ${reading.result}`);
  if (funded) expect(reading.balance).toEqual(amount);
  return { number, pin, reference: reading.reference };
}
