/** One test payment, driven through the provider port with no engine in between. */
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { formatMoney, type Money, sum } from '@legato/money';
import { verbFor, VERBS } from '@legato/operations/dispatcher';
import type {
  OperationKind,
  Outcome,
  Payment,
  Report,
  Request,
  SentOperation,
  Succeeded,
  Verdict,
} from '@legato/operations/provider';
import type { Delivery } from './inbox.ts';
import { Broken, CannotCheck, type Subject } from './subject.ts';

const FIRST_POLL_MS = 20;
const SLOWEST_POLL_MS = 2000;

export class TestPayment {
  /** The operation that first touches the buyer's money. */
  readonly opening: 'AUTHORIZE' | 'DEBIT';
  /** As the port wants it. Every operation stays in doubt, so that a look-up asks about each. */
  state: Payment<unknown>;
  readonly #subject: Subject;
  readonly #outcomes = new Map<string, Outcome>();
  /** Every send of an operation is the same request. */
  readonly #requests = new Map<string, Request<unknown>>();
  #openingBalance = 0;

  /** `mark` begins the leg's id, and so is in every webhook that echoes it. */
  constructor(subject: Subject, mark: string, amount: Money, tender: unknown) {
    const id = mark + randomUUID().replaceAll('-', '').slice(mark.length);
    this.#subject = subject;
    this.opening = subject.provider.authorize ? 'AUTHORIZE' : 'DEBIT';
    this.state = {
      legId: `leg_${id}`,
      sessionId: `ses_${id}`,
      orderReference: `legato-verify-${id.slice(0, 16)}`,
      amount,
      tender,
      reference: undefined,
      startedAt: Date.now(),
      operations: [],
    };
  }

  get amount(): number {
    return this.state.amount.minorUnits;
  }

  money(minorUnits: number): string {
    return formatMoney({ ...this.state.amount, minorUnits });
  }

  /** Does what comes before any money moves. */
  async prepare(): Promise<void> {
    this.#openingBalance = (await this.#subject.cards?.balanceOf(this.state.tender)) ?? 0;
    if (this.#subject.provider.prepare) await this.succeed(this.begin('PREPARE'));
  }

  /** Notes a new operation, without sending it. */
  begin(kind: OperationKind, amount = this.amount): SentOperation {
    const operation = { id: randomUUID(), kind, amount, reference: undefined, sentAt: Date.now(), inDoubt: true };
    const payment = (this.state = { ...this.state, operations: [...this.state.operations, operation] });
    const request = { operationId: operation.id, amount: { ...payment.amount, minorUnits: amount }, payment };
    this.#requests.set(operation.id, { ...request, mayStillLand: false });
    return operation;
  }

  requestOf({ id }: SentOperation): Request<unknown> {
    return this.#requests.get(id) as Request<unknown>;
  }

  /** Gives the provider's direct answer. */
  async send(operation: SentOperation): Promise<Outcome> {
    const verb = verbFor(this.#subject.provider, operation);
    if (!verb) throw new Broken(`The adapter has no ${VERBS[operation.kind]}`);
    const outcome = await verb(this.requestOf(operation));
    if (outcome.result === 'succeeded' || outcome.result === 'pending') {
      this.state = { ...this.state, reference: this.state.reference ?? outcome.reference };
    }
    if (this.#outcomes.get(operation.id)?.result !== 'succeeded') this.#outcomes.set(operation.id, outcome);
    return outcome;
  }

  /** Sends it, and if it is only accepted, waits to hear how it ended. */
  async finish(operation: SentOperation): Promise<Outcome> {
    const outcome = await this.send(operation);
    if (outcome.result !== 'pending') return outcome;
    if (outcome.actionUrl ?? outcome.clientAction) {
      throw new CannotCheck('The payment method waits for a buyer. Give one that needs no action, with --card');
    }
    if (outcome.mayTakeMs && operation.kind === this.opening) {
      throw new CannotCheck('The payment method may take days. Give one that answers at once, with --card');
    }
    const verdict = await this.hear(`the end of ${this.describe(operation)}`, (report) => verdictOn(operation, report));
    this.#outcomes.set(operation.id, verdict);
    return verdict;
  }

  async succeed(operation: SentOperation): Promise<Succeeded> {
    const outcome = await this.finish(operation);
    if (outcome.result === 'succeeded') return outcome;
    throw new Broken(`Expected ${this.describe(operation)} to succeed, but it ${describeOutcome(outcome)}`);
  }

  /** Takes the whole amount, and gives the outcome of the operation that took it. */
  async pay(): Promise<Succeeded> {
    const opened = await this.succeed(this.begin(this.opening));
    return this.opening === 'AUTHORIZE' ? this.succeed(this.begin('CAPTURE')) : opened;
  }

  /** Compares what is held and kept with the provider's books and the gift card's balance, where those can be read. */
  async expectMoney({ held = 0, kept = 0 }: { held?: number; kept?: number }): Promise<void> {
    const { books, cards } = this.#subject;
    const { reference = '', operations, tender } = this.state;
    const totals = await books?.([reference, ...operations.map(({ id }) => id)]);
    if (totals && (totals.held !== held || totals.captured - totals.refunded !== kept)) {
      const show = (onHold: number, taken: number): string =>
        `${this.money(onHold)} held and ${this.money(taken)} kept`;
      throw new Broken(
        `The books show ${show(totals.held, totals.captured - totals.refunded)}, not ${show(held, kept)}`,
      );
    }
    const spent = cards && this.#openingBalance - (await cards.balanceOf(tender));
    if (spent !== undefined && spent !== kept) {
      throw new Broken(`The card's balance is down by ${this.money(spent)}, not by ${this.money(kept)}`);
    }
  }

  /** The webhooks that name this payment, whether or not the adapter took them. */
  deliveries(): Delivery[] {
    const { legId, reference = legId } = this.state;
    return (this.#subject.inbox?.deliveries ?? []).filter(({ raw }) => raw.includes(legId) || raw.includes(reference));
  }

  async lookUp(): Promise<readonly Report[]> {
    const found = await this.#subject.provider.lookUp?.call(this.state);
    if (found && found.result !== 'found') throw new Broken(`A look-up ${describeOutcome(found)}`);
    return found?.reports ?? [];
  }

  /** Waits for a webhook or a look-up to bring a report that `pick` wants. */
  async hear<Found>(what: string, pick: (report: Report) => Found | undefined): Promise<Found> {
    const { inbox, provider, waitMs } = this.#subject;
    const onlyByWebhook = !provider.lookUp || provider.lookUp.omitsRefunds;
    if (!inbox && onlyByWebhook) throw new CannotCheck(`Only a webhook tells ${what}. Give --webhook-port`);
    const found = await within(waitMs, async () => {
      const told = this.deliveries().flatMap(({ notices }) => notices.flatMap(({ reports }) => reports));
      const first = (reports: readonly Report[]): Found | undefined => reports.map(pick).find(Boolean);
      return first(told) ?? first(await this.lookUp());
    });
    if (found) return found;
    const trouble = this.deliveries().find((delivery) => delivery.trouble)?.trouble;
    throw new Broken(
      `Nothing told ${what} within ${waitMs / 1000} s${trouble ? `. A webhook came, but ${trouble}` : ''}`,
    );
  }

  /** For an operation that was answered with a success, but has left nothing to give back. */
  forget({ id }: SentOperation): void {
    this.#outcomes.delete(id);
  }

  /** Gives back what the provider has said that it holds or keeps. Throws if it would not. */
  async giveBack(): Promise<void> {
    const opening = this.state.operations.find(({ kind }) => kind === this.opening);
    if (opening && this.#outcomes.get(opening.id)?.result === 'pending') return this.#abandon(opening);
    const moved = (...kinds: OperationKind[]): number =>
      sum(this.state.operations, ({ id, kind, amount }) => {
        const outcome = this.#outcomes.get(id);
        const counts = kinds.includes(kind) && (outcome?.result === 'succeeded' || outcome?.result === 'pending');
        return counts ? (outcome.amount?.minorUnits ?? amount) : 0;
      });
    const kept = moved('CAPTURE', 'DEBIT') - moved('REFUND');
    const isHeld = moved('AUTHORIZE') > 0 && moved('CAPTURE', 'RELEASE') === 0;
    if (kept > 0 || isHeld) {
      const operation = isHeld ? this.begin('RELEASE') : this.begin('REFUND', kept);
      const outcome = await this.send(operation);
      if (outcome.result !== 'succeeded' && outcome.result !== 'pending') {
        throw new Broken(`${this.describe(operation)} ${describeOutcome(outcome)}`);
      }
    }
    const unsure = this.state.operations.find(({ id }) => this.#outcomes.get(id)?.result === 'unknown');
    if (unsure) throw new Broken(`${this.describe(unsure)} may or may not have taken effect`);
  }

  async #abandon(opening: SentOperation): Promise<void> {
    const { reverse } = this.#subject.provider;
    const request = { ...this.requestOf(opening), payment: this.state };
    const outcome = reverse?.kinds.includes(opening.kind) ? await reverse.call(request) : undefined;
    if (outcome?.result !== 'succeeded') throw new Broken(`${this.describe(opening)} is still pending`);
  }

  describe({ kind, amount }: SentOperation): string {
    const name = { PREPARE: 'creation', AUTHORIZE: 'authorization' }[kind as string] ?? kind.toLowerCase();
    return `the ${name} of ${this.money(amount)}`;
  }
}

/** It ends a sentence that begins with the operation. */
export function describeOutcome(outcome: Outcome): string {
  switch (outcome.result) {
    case 'succeeded':
      return 'succeeded';
    case 'pending':
      return 'is pending';
    case 'refused':
      return `was refused (${[outcome.reason, outcome.code].filter(Boolean).join(', ')})`;
    case 'not_executed':
      return `was not executed (${outcome.reason}, ${outcome.code})`;
    case 'unknown':
      return `got no clear answer (${outcome.code})`;
  }
}

/** Asks, less and less often, until there is an answer or the time is up. */
export async function within<Found>(waitMs: number, ask: () => Promise<Found | undefined>): Promise<Found | undefined> {
  const deadline = Date.now() + waitMs;
  for (let pollMs = FIRST_POLL_MS; ; pollMs = Math.min(2 * pollMs, SLOWEST_POLL_MS)) {
    const found = await ask();
    if (found || Date.now() >= deadline) return found;
    await delay(Math.min(pollMs, deadline - Date.now()));
  }
}

function verdictOn({ id, kind }: SentOperation, report: Report): Verdict | undefined {
  if (report.about === 'hold_ended' && kind === 'RELEASE') return { result: 'succeeded' };
  if (report.about !== 'operation' || report.kind !== kind || report.verdict.result === 'pending') return undefined;
  return (report.operationId ?? id) === id ? report.verdict : undefined;
}
