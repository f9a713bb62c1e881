/** The words of a leg's journal. The codes and the order of their values are stored, so they never change. */
import type { NoteIn, Phrases } from '@legato/machine';
import { formatMoney } from '@legato/money';

const because = (reason: string): string => reason && `, ${reason}`;

// oxlint-disable-next-line typescript/explicit-function-return-type, typescript/explicit-module-boundary-types -- the notes' types are read from it
export function legPhrases(currency: string) {
  const money = (minorUnits: number, other: string = currency): string => formatMoney({ minorUnits, currency: other });
  return {
    start: ['request', (amount: number, account: string) => `Collect ${money(amount)} through ${account}`],
    capture: ['request', (amount: number) => `Capture ${money(amount)}`],
    capture_part: ['request', (amount: number) => `Capture ${money(amount)} in all so far, and keep the rest held`],
    raise: ['request', (amount: number) => `Raise the share to ${money(amount)}`],
    renew: ['request', () => 'Have the hold confirmed again'],
    reduce: ['request', (amount: number) => `Keep only ${money(amount)}`],
    undo: ['request', () => 'Keep nothing'],
    confirm: ['request', () => 'The buyer is back from the action'],
    check: ['request', () => 'Check that the debit still stands'],
    refund: ['request', (amount: number) => `Refund ${money(amount)}`],
    retry: ['request', (operator: string) => `${operator} asks for a retry`],
    resolve: ['request', (operator: string, note: string) => `${operator} resolves: ${note}`],
    erased: ['request', () => 'Its personal data was erased'],
    look_again: ['request', () => 'Look again'],

    status: ['transition', (from: string, to: string, reason: string) => `${from} → ${to}${reason && `: ${reason}`}`],
    begun: ['transition', (kind: string, id: string, amount: number) => `${kind} ${id} is for ${money(amount)}`],
    phase: [
      'transition',
      (kind: string, id: string, phase: string, reason: string) => `${kind} ${id}: ${phase}${because(reason)}`,
    ],
    escalated: ['transition', (kind: string, id: string) => `${kind} ${id} is still in doubt: an operator is needed`],
    restored: [
      'transition',
      (kind: string, id: string) => `${kind} ${id} may have been sent after the backup was made`,
    ],
    promised: [
      'transition',
      (purpose: string, id: string, amount: number) => `${money(amount)} is to go back: ${purpose} ${id}`,
    ],
    moved: [
      'transition',
      (id: string, amount: number, legId: string) => `${money(amount)} of ${id} is now for ${legId} to pay`,
    ],
    promise: [
      'transition',
      (purpose: string, id: string, amount: number, status: string) =>
        `${purpose} ${id} of ${money(amount)}: ${status}`,
    ],

    send: [
      'call',
      (kind: string, id: string, count: number, code: string) =>
        `${kind} ${id}: send ${count}${code && `, under the same key, after ${code}`}`,
    ],
    resume: ['call', (kind: string, id: string) => `${kind} ${id}: asking how the buyer's action ended`],
    reverse: ['call', (kind: string, id: string, reason: string) => `${kind} ${id}: reversing, ${reason}`],
    answer: [
      'call',
      (kind: string, id: string, call: string, result: string, code: string) =>
        `${kind} ${id}: ${call} → ${result}${code && ` (${code})`}`,
    ],
    waiting: ['call', (kind: string, id: string) => `${kind} ${id}: only the provider or an operator can say more`],
    look_up: ['call', () => 'Looking the payment up'],
    found: ['call', (count: number) => `The look-up answered, with ${count} ${count === 1 ? 'fact' : 'facts'}`],
    look_up_failed: ['call', (code: string) => `The look-up failed (${code})`],

    changed: ['report', () => 'The provider says that the payment has changed'],
    settled: ['report', () => 'The capture has settled'],
    action_done: ['report', () => 'The buyer has finished the action'],
    reversal: [
      'report',
      (kind: string, id: string, state: string) => `The reversal of ${kind} ${id} ended as ${state}`,
    ],
    adopted: ['report', (kind: string) => `Adopting a ${kind} made at the provider`],
    hold_ended: ['report', () => 'No hold is left'],
    clawback: [
      'report',
      (kind: string, reference: string, amount: number, other: string, state: string) =>
        `${kind} ${reference} of ${money(amount, other)} is ${state}`,
    ],
    early: ['report', (report: string) => `Kept for later, as it came before what it follows from: ${report}`],
    unbooked: ['report', (id: string) => `${id} cannot be booked as it stands, so refunds are held back`],

    objection: [
      'rejected',
      (kind: string, id: string, result: string, why: string) => `${kind} ${id} is reported ${result}, but ${why}`,
    ],
    other_total: ['rejected', (amount: number) => `The provider's refunds add up to ${money(amount)}`],
    unknown_operation: ['rejected', (kind: string) => `An unknown ${kind} is reported to have succeeded`],
    not_adopted: [
      'rejected',
      (kind: string, reference: string) => `The ${kind} ${reference}, made elsewhere, does not fit the payment`,
    ],
    older_stage: [
      'rejected',
      (kind: string, reference: string, state: string, known: string) =>
        `${kind} ${reference} is ${state}, but it is already ${known}`,
    ],
    key_unsafe: [
      'rejected',
      (kind: string, id: string) => `${kind} ${id} may have taken effect, and its key is no longer safe`,
    ],
    owed_differs: [
      'rejected',
      (settled: number, owed: number) => `${money(settled)} was settled, but ${money(owed)} is owed by now`,
    ],
    booked_already: [
      'rejected',
      (id: string, reference: string) =>
        `${reference} was made at the provider and is booked already, so it is not operation ${id}`,
    ],
    not_in_doubt: ['rejected', (id: string) => `Operation ${id} is not waiting for an operator`],
    being_reversed: ['rejected', (id: string) => `Operation ${id} is being reversed right now: ask the provider again`],
  } as const satisfies Phrases;
}

export type LegNote = NoteIn<ReturnType<typeof legPhrases>>;
