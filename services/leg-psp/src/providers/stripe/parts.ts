/** A hold that is raised, or captured in parts. Stripe shows only running totals, which are shared out here. */
import type { Report, SentOperation, Verdict } from '@legato/operations/provider';
import type { Intent } from './objects.ts';
import { captureVerdict, type Checkout, confirmReports, holdEndOf, isCaptured, remainderOf } from './reports.ts';

type OperationReport = Extract<Report, { about: 'operation' }>;

export const isInParts = (operations: readonly SentOperation[]): boolean =>
  operations.some(({ keepsHold }) => keepsHold);

export function intentReports(
  intent: Intent,
  checkout: Checkout,
  operations: readonly SentOperation[],
  at?: number,
): Report[] {
  return [
    ...incrementReports(intent, operations),
    ...confirmReports(intent, checkout, at),
    ...captureReports(intent, operations, at),
  ];
}

/** Each capture takes its share of what was received, oldest first. What is left over was captured elsewhere. */
export function partReports(intent: Intent, operations: readonly SentOperation[]): OperationReport[] {
  const { id, status, received } = intent;
  const captures = operations.filter(({ kind }) => kind === 'CAPTURE');
  const reports: OperationReport[] = [];
  const report = (verdict: Verdict, operationId?: string): void =>
    void reports.push({ about: 'operation', kind: 'CAPTURE', operationId, verdict });
  const made = (reference: string, minorUnits: number): Verdict => ({
    result: 'succeeded',
    reference,
    amount: { ...received, minorUnits },
    stillHeld: remainderOf(intent) ?? 0,
  });

  let left = received.minorUnits;
  for (const capture of [...captures.filter((one) => one.succeeded), ...captures.filter((one) => one.inDoubt)]) {
    if (capture.amount <= left) {
      report(made(capture.reference ?? id, capture.amount), capture.id);
      left -= capture.amount;
    } else if (status === 'processing') report({ result: 'pending', reference: id }, capture.id);
    else if (status !== 'requires_capture') {
      const reason = left > 0 ? 'captured_elsewhere' : 'hold_expired';
      report({ result: 'refused', reason, code: status, reference: id }, capture.id);
    }
  }
  if (left > 0) report(made(`${id}:${received.minorUnits}`, left));
  return reports;
}

function captureReports(intent: Intent, operations: readonly SentOperation[], at?: number): Report[] {
  const whole = isCaptured(intent) && !intent.method.takesAtOnce ? captureVerdict(intent) : undefined;
  if (!whole) return [];
  const reports: Report[] = isInParts(operations)
    ? partReports(intent, operations)
    : [{ about: 'operation', kind: 'CAPTURE', verdict: whole, at }];
  return intent.capturesLater && remainderOf(intent) === undefined ? [...reports, { about: 'hold_ended' }] : reports;
}

/** Undefined unless the hold has been raised to this total. */
export function incrementVerdict(intent: Intent, total: number): Verdict | undefined {
  const { id: reference, amount } = intent;
  if (amount.minorUnits !== total) return undefined;
  return { result: 'succeeded', reference, amount, holdEndsAt: holdEndOf(intent) };
}

/** Of several attempts at the same total, only one can have raised the hold. */
function incrementReports(intent: Intent, operations: readonly SentOperation[]): Report[] {
  const tried = operations.filter(({ kind, amount }) => kind === 'INCREMENT' && amount === intent.amount.minorUnits);
  const raised = tried.find(({ succeeded }) => succeeded) ?? tried.at(-1);
  const verdict = raised && incrementVerdict(intent, raised.amount);
  return verdict ? [{ about: 'operation', kind: 'INCREMENT', operationId: raised.id, verdict }] : [];
}
