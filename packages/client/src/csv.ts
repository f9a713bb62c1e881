/** The operator's lists as CSV, in which nobody's text can become a spreadsheet formula. */
import type { Letter } from '@legato/contracts/admin/admin_service';
import type { Case, Stuck } from '@legato/contracts/reconciliation';
import type { Money, Session } from '@legato/contracts/session';
import { toMs } from '@legato/contracts/time';
import { toDecimal } from '@legato/money';
import Papa from 'papaparse';

/** Papa's own pattern misses a formula after spaces, and takes a negative amount for one. */
const FORMULA = /^(?!-\d+(\.\d+)?$)(\s*[=+\-@＝＋－＠]|[\t\r\n])/;

/** Every cell is quoted, so a spreadsheet that splits at semicolons finds no new cell inside one. */
export function toCsv(headings: readonly string[], rows: readonly (readonly string[])[]): string {
  return `${Papa.unparse([headings, ...rows], { escapeFormulae: FORMULA, quotes: true })}\r\n`;
}

/** What a spreadsheet would take for a number or a date, unless it is a short whole number, which survives that. */
const NUMERIC = /^(?![1-9]\d{0,10}$)\.?\d[\d.,:/ eE+-]*$/;

/** One cell that a spreadsheet shows as it is written, leading zeros and all. For files too long to build as rows. */
export function textCell(text: string): string {
  const kept = NUMERIC.test(text) ? `="${text}"` : FORMULA.test(text) ? `'${text}` : text;
  return `"${kept.includes('"') ? kept.replaceAll('"', '""') : kept}"`;
}

export function casesCsv(cases: readonly Case[]): string {
  return tabulate(cases, {
    case: (one) => one.id,
    kind: (one) => word(one.kind),
    family: (one) => word(one.family),
    severity: (one) => word(one.severity),
    status: (one) => word(one.status),
    provider: (one) => one.provider,
    reference: (one) => one.reference,
    session: (one) => one.sessionId,
    leg: (one) => one.legId,
    amount: (one) => decimal(one.amount),
    currency: (one) => one.amount?.currency ?? '',
    owner: (one) => one.owner,
    opened_at: (one) => iso(one.openedAt),
    due_at: (one) => iso(one.dueAt),
    summary: (one) => one.summary,
    merchant: (one) => one.merchantId,
  });
}

export function stuckCsv(payments: readonly Stuck[]): string {
  return tabulate(payments, {
    kind: (one) => word(one.kind),
    session: (one) => one.sessionId,
    leg: (one) => one.legId,
    order: (one) => one.orderReference,
    provider: (one) => one.provider,
    amount: (one) => decimal(one.amount),
    currency: (one) => one.amount?.currency ?? '',
    since: (one) => iso(one.since),
    case: (one) => one.caseId,
    remedy: (one) => one.remedy,
    merchant: (one) => one.merchantId,
  });
}

export function sessionsCsv(sessions: readonly Session[]): string {
  return tabulate(sessions, {
    session: (one) => one.id,
    merchant: (one) => one.merchantId,
    order: (one) => one.orderReference,
    status: (one) => word(one.status),
    providers: (one) => [...new Set(one.legs.map(({ provider }) => provider))].join(' '),
    currency: (one) => one.amount?.currency ?? '',
    amount: (one) => decimal(one.amount),
    captured: (one) => decimal(one.captured),
    refunded: (one) => decimal(one.refunded),
    owed_to_buyer: (one) => decimal(one.owedToBuyer),
    in_doubt: (one) => decimal(one.inDoubt),
    still_held: (one) => decimal(one.stillHeld),
    failure_reason: (one) => one.legs.findLast((leg) => leg.failureReason)?.failureReason ?? '',
    created_at: (one) => iso(one.createdAt),
    updated_at: (one) => iso(one.updatedAt),
  });
}

export function lettersCsv(letters: readonly Letter[]): string {
  return tabulate(letters, {
    letter: (one) => one.id,
    service: (one) => one.service,
    source: (one) => one.source,
    received_at: (one) => iso(one.receivedAt),
    error: (one) => one.error,
    merchant: (one) => one.merchantId,
    session: (one) => one.sessionId,
    owner: (one) => one.owner,
    last_action: (one) => one.history.at(-1)?.text ?? '',
    last_action_by: (one) => one.history.at(-1)?.actor ?? '',
  });
}

function tabulate<Item>(items: readonly Item[], columns: Readonly<Record<string, (item: Item) => string>>): string {
  const rows = items.map((item) => Object.values(columns).map((cell) => cell(item)));
  return toCsv(Object.keys(columns), rows);
}

function word(value: string): string {
  return value.replace(/^(\w+?_(KIND|STATUS)|FAMILY|SEVERITY)_(UNSPECIFIED)?/, '');
}

function decimal(amount: Money | undefined): string {
  return amount ? toDecimal({ minorUnits: Number(amount.minorUnits), currency: amount.currency }) : '';
}

function iso(time: Stuck['since']): string {
  return time ? new Date(toMs(time)).toISOString() : '';
}
