/** Where each cent of a leg is. */
import type { Place } from '@legato/contracts/admin/explain_service';
import type { Name } from '@legato/contracts/enums';
import type { LegSnapshot, OperationSnapshot, RepaymentSnapshot } from '@legato/contracts/leg';
import { sum } from '@legato/money';
import type { SessionLeg } from '../rules/session.ts';

export type Whereabouts = Partial<Record<Name<typeof Place>, number>>;

export function isOpen({ status }: OperationSnapshot): boolean {
  return status === 'UNKNOWN' || status === 'SENDING' || status === 'PENDING';
}

export function whereaboutsOf({ amount, issued }: SessionLeg, leg: LegSnapshot | undefined): Whereabouts {
  // A leg that was told to start, and has not been heard of, may have done anything.
  if (!leg) return issued > 0 ? { IN_DOUBT: amount } : { WITH_BUYER: amount };

  const total = (test: (operation: OperationSnapshot) => boolean): number =>
    sum(leg.operations, (operation) => (test(operation) ? operation.amount : 0));
  const repaid = (test: (repayment: RepaymentSnapshot) => boolean): number =>
    sum(leg.repayments, (repayment) => (test(repayment) ? repayment.amount : 0));
  const opens = ({ kind }: OperationSnapshot): boolean => kind === 'AUTHORIZE' || kind === 'DEBIT';

  const asked = total(opens) || leg.amount;
  const inDoubt = total((one) => opens(one) && isOpen(one));
  const taken = total(({ kind, status }) => status === 'SUCCEEDED' && (kind === 'CAPTURE' || kind === 'DEBIT'));
  const held = leg.mayHold && leg.status !== 'PENDING' ? asked - taken : 0;
  // Until the provider answers a capture, the money may be held or taken.
  const capturing = Math.min(
    held,
    total((one) => one.kind === 'CAPTURE' && isOpen(one)),
  );
  const unpaid = repaid(({ status }) => status === 'FAILED');
  return {
    WITH_MERCHANT: taken - repaid(({ status }) => status !== 'REJECTED') - leg.clawedBack,
    HELD: held - capturing - (leg.owed - unpaid),
    IN_DOUBT: inDoubt + capturing,
    OWED: leg.owed,
    RETURNING: repaid(({ status }) => status === 'PENDING'),
    RETURNED: repaid(({ status, settledOutside }) => status === 'SUCCEEDED' && !settledOutside),
    SETTLED_OUTSIDE: repaid(({ settledOutside }) => settledOutside),
    CLAWED_BACK: leg.clawedBack,
    WITH_BUYER: asked - taken - held - inDoubt,
  };
}
