/** Printing for a person, or JSON alone with --json. */
import { type Money, type Session, toMs } from '@legato/client';
import { formatMoney } from '@legato/money';

export interface Printing {
  readonly json?: boolean;
}

export function print({ json }: Printing, data: unknown, text: () => string): void {
  console.log(json ? JSON.stringify(data) : printable(text()));
}

/** Progress and hints. They never mix with the JSON. */
export function say(message: string): void {
  console.error(printable(message));
}

/** Text that came from outside cannot move the cursor or retitle the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '�');
}

/** How to call this program again, as it was called now. */
export const LEGATO: string = process.env.npm_package_name === 'legato' ? 'npm run -s legato --' : 'legato';

export function money(amount: Money | undefined): string {
  return amount ? formatMoney({ minorUnits: Number(amount.minorUnits), currency: amount.currency }) : '';
}

/** In UTC, to the second. */
export function time(at: Session['createdAt']): string {
  return at ? new Date(toMs(at)).toISOString().replace(/\.\d+/, '') : '';
}

/** `COMPLETED` for `SESSION_STATUS_COMPLETED`. */
export function bare(value: string): string {
  return value.replace(/^(\w+?_(STATUS|KIND|FORMAT|ACTION)|ORIGIN|PARTY|ROLE|FAMILY|SEVERITY)_/, '');
}

export function table(rows: readonly (readonly string[])[], indent = ''): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  );
  const pad = (cell: string, column: number): string =>
    /^-?[\d.]+ [A-Z]{3}$/.test(cell) ? cell.padStart(widths[column] ?? 0) : cell.padEnd(widths[column] ?? 0);
  return rows.map((row) => indent + row.map(pad).join('  ').trimEnd()).join('\n');
}

export function listing(headings: readonly string[], rows: readonly (readonly string[])[], none: string): string {
  return rows.length > 0 ? table([headings, ...rows]) : none;
}

export function describeSession(session: Session): string {
  const unlessZero = (label: string, amount: Money | undefined): string =>
    amount?.minorUnits ? `${label} ${money(amount)}` : '';
  const legs = session.legs.map((leg) => [
    leg.id,
    `${leg.provider}${leg.lastFour && ` …${leg.lastFour}`}`,
    money(leg.amount),
    bare(leg.status),
    [
      leg.failureReason,
      unlessZero('refunded', leg.refunded),
      unlessZero('owes', leg.owedToBuyer),
      unlessZero('in doubt', leg.inDoubt),
      unlessZero('still held', leg.stillHeld),
      ...leg.replacementCardIds.map((id) => `new card ${id}`),
      leg.savedPaymentMethod && `saved as ${leg.savedPaymentMethod}`,
      leg.actionUrl || leg.clientAction,
    ]
      .filter(Boolean)
      .join(', '),
  ]);
  const head = `${session.id}  ${session.orderReference}  ${money(session.amount)}  ${bare(session.status)}`;
  const isPartial = session.captureTotal?.minorUnits !== session.amount?.minorUnits;
  const sofar = isPartial && unlessZero('  captured so far:', session.captureTotal);
  return [head, sofar, table(legs, '  ')].filter(Boolean).join('\n');
}
