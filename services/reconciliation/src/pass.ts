/** One pass over one account: turns differences into cases, and has their legs look again. */
import type { LegSnapshot, ProviderRecord } from '@legato/contracts/leg';
import { formatMoney } from '@legato/money';
import pLimit from 'p-limit';
import { caseIdOf, type Cases } from './cases.ts';
import type { Lines } from './lines.ts';
import type { Account } from './owners.ts';
import type { Family, Finding, Subject } from './rules/case.ts';
import { differenceIn, isInFlux } from './rules/difference.ts';
import { recordOf } from './rules/record.ts';
import type { Line } from './settlement/line.ts';
import type { StoredExpectation, View, Window } from './view.ts';

export interface Books {
  readonly view: View;
  readonly lines: Lines;
  readonly cases: Cases;
}

/** Past this something is wrong as a whole, and one more case says so. */
export const MAX_CASES = 2000;
const CALLS_AT_ONCE = 16;
/** A provider's clock, and its whole seconds, may put a movement just outside the window. */
const EDGE_MS = 60_000;

export class Pass {
  listed = 0;
  opened = 0;
  readonly #books: Books;
  readonly #account: Account;
  readonly #limit = pLimit(CALLS_AT_ONCE);
  /** What happened after this may not have reached the other side yet. */
  readonly #quietSince: number;

  constructor(books: Books, account: Account) {
    this.#books = books;
    this.#account = account;
    this.#quietSince = Date.now() - account.lagMs;
  }

  /** The provider's listing against Legato, both ways. */
  async compareListing({ from, to }: Window): Promise<void> {
    const { view, cases } = this.#books;
    const { name, listing } = this.#account;
    const open = new Set((await cases.list({ account: name, limit: 10 * MAX_CASES })).map(({ id }) => id));
    for await (const records of listing({ from: from - EDGE_MS, to: to + EDGE_MS })) {
      this.listed += records.length;
      const doubtful = new Set(await view.tickOff(name, records));
      await this.#limit.map(records, async (record) => {
        const id = caseIdOf({ account: name, subject: subjectOf(record) });
        const agrees = !doubtful.has(record) || (await this.#examine(record));
        if (agrees && open.has(id)) await cases.agree(id);
      });
    }

    for (const expectation of await view.unlisted(name, { from, to: Math.min(to, this.#quietSince) }, MAX_CASES + 1)) {
      const summary = `Legato has ${describe(expectation)}, but the provider does not list it.`;
      await this.#raise({
        ...about(expectation, 'unlisted'),
        kind: 'STATE_DIFFERS',
        family: 'NO_COUNTERPART',
        summary,
      });
    }
  }

  /** The settlement lines booked in the window against Legato, and Legato against all of the account's files. */
  async compareLines(window: Window): Promise<void> {
    const { view, lines } = this.#books;
    const { name, settlementMs } = this.#account;
    await lines.pairRefunds(name, window);
    for (let page: Line[] = []; this.opened <= MAX_CASES;) {
      page = await lines.unmatched(name, window, page.at(-1));
      if (page.length === 0) break;
      await this.#limit.map(
        page.flatMap((line) => recordOf(line) ?? []),
        (record) => this.#examine(record),
      );
      // Their legs may have reached the view, or learnt of them, since they were stored.
      await lines.rematch(name, page);
    }

    const contradicting = (await lines.contradicting(name, window)).flatMap((line) => recordOf(line) ?? []);
    await this.#limit.map(contradicting, (record) => this.#examine(record));

    const coverage = await lines.coverage(name);
    if (!coverage) return;
    const due = { from: coverage.from, to: Math.min(coverage.to, Date.now() - settlementMs) };
    const unsettled = (): Promise<StoredExpectation[]> => view.unsettled(name, due, MAX_CASES + 1);
    // A leg may learn its reference long after its line was stored, as from an operator.
    const references = (await unsettled()).map(({ reference }) => reference);
    if (references.length === 0) return;
    await lines.rematch(name, await lines.naming(name, references));
    for (const expectation of await unsettled()) {
      const { settled, currency } = expectation;
      const found =
        settled === 0
          ? 'no settlement file has it'
          : `its lines add up to ${formatMoney({ minorUnits: settled, currency })}`;
      const kind = settled === 0 ? 'MISSING_FROM_SETTLEMENT' : 'AMOUNT_DIFFERS';
      await this.#raise({
        ...about(expectation, 'unsettled'),
        kind,
        summary: `Legato has ${describe(expectation)}, but ${found}.`,
      });
    }
  }

  /** Compares payouts with their lines. Returns a sentence for each that cannot be compared. */
  async tieOut(payouts: readonly string[], { mayStartMidway = false } = {}): Promise<string[]> {
    const { lines } = this.#books;
    const { name, settlementMs } = this.#account;
    const wholeFrom = mayStartMidway ? ((await lines.coverage(name))?.from ?? Infinity) + settlementMs : 0;
    const unchecked: string[] = [];
    for (const { payout, currency, paidAt, paidOut, hasLines, left } of await lines.payouts(name, payouts)) {
      if (left === 0) continue;
      const money = (minorUnits: number): string => formatMoney({ minorUnits, currency });
      const total = `Its lines come to ${money(paidOut + left)} after fees and adjustments`;
      const skip = (why: string): unknown => unchecked.push(`The payout ${payout} is unchecked. ${why}`);
      if (paidAt === null) skip(`${total}, but no file has the payout itself. Compare that with the bank's statement.`);
      else if (!hasLines) skip('No line belongs to it, as when it was made by hand.');
      else if (paidAt < wholeFrom) skip('Some of its lines may be older than the first file.');
      else {
        await this.#raise({
          subject: { type: 'payout', id: `${currency} ${payout}` },
          kind: 'PAYOUT_DIFFERS',
          reference: payout,
          amount: { minorUnits: left, currency },
          summary: `${total}, but ${money(paidOut)} was paid out.`,
        });
      }
    }
    return unchecked;
  }

  noteBrokenTotals(digest: string, fileName: string, findings: readonly string[]): Promise<unknown> {
    return this.#raise({
      subject: { type: 'notice', id: digest },
      kind: 'BROKEN_TOTAL',
      reference: fileName,
      summary: findings.join(' '),
    });
  }

  /** True if the leg accounts for the record. The view may lag, so the leg's owner is asked. */
  async #examine(record: ProviderRecord): Promise<boolean> {
    const account = this.#account;
    if (this.opened > MAX_CASES) return false;
    const leg =
      (await account.leg(record.legId || record.payment || record.reference)) ??
      (record.operationId ? await account.leg(record.operationId) : undefined);
    const difference = differenceIn(leg, record);
    if (!difference) return true;
    if (record.at > this.#quietSince) return false;
    if (!leg && account.shared && !record.legId) return false;
    if (leg && isInFlux(leg, this.#quietSince)) {
      // This may be just the word that it is waiting for.
      await account.reconsider(leg.legId, { record });
      return false;
    }

    await this.#raise({
      ...difference,
      subject: subjectOf(record),
      family: difference.kind === 'STATE_DIFFERS' ? await this.#familyOf(record, leg) : undefined,
      reference: record.reference,
      legId: leg?.legId ?? record.legId,
      sessionId: leg?.sessionId,
      amount: { minorUnits: record.amount, currency: record.currency },
    });
    const healed = leg && (await account.reconsider(leg.legId, { record }));
    if (healed) await this.#books.view.hear(healed);
    return false;
  }

  async #familyOf({ kind, reference, payment, silent }: ProviderRecord, leg: LegSnapshot | undefined): Promise<Family> {
    const { notifies, hasUnprocessedWebhook } = this.#account;
    const name = kind === 'HOLD' || kind === 'CAPTURE' ? leg?.providerReference || payment : reference;
    if (notifies && (await hasUnprocessedWebhook(name))) return 'LOST_IN_PROCESSING';
    return notifies && !silent ? 'NEVER_NOTIFIED' : 'SILENT_CHANGE';
  }

  async #raise(finding: Omit<Finding, 'account'>): Promise<void> {
    const { cases } = this.#books;
    const account = this.#account.name;
    if (this.opened > MAX_CASES || !(await cases.raise({ ...finding, account }))) return;
    if (++this.opened !== MAX_CASES + 1) return;
    await cases.raise({
      account,
      subject: { type: 'notice', id: new Date().toISOString().slice(0, 10) },
      kind: 'TOO_MANY_DIFFERENCES',
      reference: '',
      summary: `A pass stopped at ${MAX_CASES} differences. Find their common cause; each further run takes the next ones.`,
    });
  }
}

/** A listing and a file name a capture differently, but its payment alike. */
function subjectOf(record: ProviderRecord): Subject {
  const { kind, payment, reference } = record;
  const id = kind === 'HOLD' || kind === 'CAPTURE' ? payment || reference : reference;
  return { type: 'sighting', id: `${kind} ${id}`, sighting: record };
}

function about(
  expectation: StoredExpectation,
  type: 'unlisted' | 'unsettled',
): Omit<Finding, 'account' | 'kind' | 'summary'> {
  const { id, reference, legId, sessionId, expected, currency } = expectation;
  return { subject: { type, id }, reference, legId, sessionId, amount: { minorUnits: Math.abs(expected), currency } };
}

function describe({ kind, expected, currency }: StoredExpectation): string {
  if (expected === 0) return `a ${kind.toLowerCase()} that was undone`;
  return `a ${kind.toLowerCase()} of ${formatMoney({ minorUnits: Math.abs(expected), currency })}`;
}
