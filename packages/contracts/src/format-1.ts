/** Format 1 kept money in fields that changed in place. This reads its past as movements and promises. */
import { sum } from '@legato/money';
import { type Books, type Movement, type OperationKind, type Purpose, ROUTES } from '@legato/money/books';
import {
  type Concern,
  isUnfinished,
  type LegSnapshot,
  type OperationSnapshot,
  type OperationStatus,
  type Transition,
} from './leg.ts';

export interface Repayment {
  readonly id: string;
  readonly purpose: Purpose;
  readonly amount: number;
  readonly status: string;
  readonly settledOutside: boolean;
  readonly external: boolean;
}

export interface PastOperation {
  readonly id: string;
  readonly kind: OperationKind;
  readonly status: OperationStatus;
  readonly amount: number;
  readonly reference?: string | undefined;
  readonly promiseId?: string | undefined;
  readonly createdAt: number;
  readonly closedAt: number;
}

export interface Past {
  readonly createdAt: number;
  readonly operations: readonly PastOperation[];
  readonly repayments: readonly Repayment[];
  readonly clawbacks: readonly {
    readonly reference: string;
    readonly takeBack: boolean;
    readonly amount: number;
    readonly won: boolean;
    readonly lost?: boolean;
  }[];
  readonly transitions: readonly Transition[];
  /** Some of the hold is left. */
  readonly isHeld: boolean;
}

/** A movement takes the origin of the leg's first step at or after its time, since format 1 kept none for it. */
export function booksOf({
  createdAt,
  operations,
  repayments,
  clawbacks,
  transitions,
  isHeld,
}: Past): Pick<Books, 'movements' | 'promises'> {
  const movements: Movement[] = [];
  const lastAt = (test: (step: Transition) => boolean): number =>
    transitions.findLast(test)?.at ?? transitions.at(-1)?.at ?? createdAt;
  function book(kind: keyof typeof ROUTES, amount: number, at: number, facts: Partial<Movement> = {}): void {
    const [from, to] = ROUTES[kind];
    const origin = transitions.find((step) => step.at >= at)?.origin ?? 'PROVIDER_REPLY';
    if (amount > 0) movements.push({ number: movements.length + 1, kind, from, to, amount, at, origin, ...facts });
  }

  const done = operations.filter(({ status }) => status === 'SUCCEEDED');
  const total = (wanted: OperationKind): number => sum(done, ({ kind, amount }) => (kind === wanted ? amount : 0));
  for (const { id: operationId, kind, amount, reference, promiseId, closedAt } of done) {
    const facts = { operationId, reference: reference || undefined, promiseId };
    if (kind === 'CAPTURE') book('HOLD', amount - total('AUTHORIZE'), closedAt);
    if (kind === 'AUTHORIZE') book('HOLD', amount, closedAt, facts);
    else if (kind === 'CAPTURE' || kind === 'DEBIT' || kind === 'REFUND') book(kind, amount, closedAt, facts);
  }
  const release = done.find(({ kind }) => kind === 'RELEASE');
  const releasedAt =
    (release ?? done.find(({ kind }) => kind === 'CAPTURE'))?.closedAt ?? lastAt(({ kind }) => kind === 'STATUS');
  if (!isHeld) book('RELEASE', total('AUTHORIZE') - total('CAPTURE'), releasedAt, { operationId: release?.id });
  for (const { id: promiseId, amount } of repayments.filter(({ settledOutside }) => settledOutside))
    book(
      'PAID_OUTSIDE',
      amount,
      lastAt(({ origin }) => origin === 'OPERATOR'),
      { promiseId, origin: 'OPERATOR' },
    );

  // One chargeback may have been reported as a dispute and as a take-back.
  let disputed = sum(clawbacks, ({ takeBack, won, amount }) => (takeBack || won ? 0 : amount));
  for (const { reference, takeBack, amount, won } of clawbacks) {
    const overlap = takeBack && !won ? Math.min(disputed, amount) : 0;
    const at = lastAt(({ kind }) => kind === (takeBack ? 'CAPTURE_REVERSED' : 'DISPUTED'));
    disputed -= overlap;
    book('DISPUTE', amount - overlap, at, { reference });
    if (won) book('DISPUTE_WON', amount, at, { reference });
  }

  for (const { reference } of clawbacks.filter(({ lost }) => lost)) {
    const opening = movements.find((one) => one.kind === 'DISPUTE' && one.reference === reference);
    if (opening) book('DISPUTE_LOST', opening.amount, opening.at, { reference });
  }

  // Format 1 had decided what each repayment came to, so nothing in its past may count towards one again: what was
  // refunded at the provider comes first, and every dispute is earlier. What it rejected stays rejected, but for a
  // refund that failed during a dispute, which is due again if that is won.
  const isSuspended = (id: string): boolean =>
    clawbacks.some(({ won, takeBack }) => !won && !takeBack) &&
    operations.some((one) => one.promiseId === id && one.status === 'REFUSED');
  const rank = ({ external, status }: Repayment): number => (external ? Number(status === 'FAILED') : 2);
  const promises = repayments
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ id, purpose, amount, status, external }) => ({
      id,
      purpose,
      amount: status === 'REJECTED' && !isSuspended(id) ? 0 : amount,
      external,
      afterMovement: movements.length,
      at: operations.find(({ promiseId }) => promiseId === id)?.createdAt ?? lastAt(({ refundId }) => refundId === id),
    }));
  return { movements, promises };
}

/** Format 1 showed the rest of a refund that was too large as owed, and an operator may be paying it by now. */
export function reasonOf<Reason extends string>(
  reason: Reason | undefined,
  { promiseId, amount }: Pick<PastOperation, 'promiseId' | 'amount'>,
  repayments: readonly Repayment[],
): Reason | 'provider_refused' | undefined {
  const isLessened = repayments.some((one) => one.id === promiseId && one.amount < amount);
  return isLessened && reason === 'exceeds_refundable' ? 'provider_refused' : reason;
}

type OperationV1 = Omit<OperationSnapshot, 'phase'> & { readonly reason: string; readonly escalated: boolean };

type Added = 'movements' | 'promises' | 'unbooked' | 'checking' | 'concerns' | 'clientAction' | 'savedPaymentMethod';

export interface SnapshotV1
  extends Omit<LegSnapshot, Added | 'operations' | 'clawbacks'>, Pick<Past, 'repayments' | 'clawbacks'> {
  readonly operations: readonly OperationV1[];
  readonly concern?: Concern | undefined;
}

/** A snapshot did not say which repayment a refund served. Its amount and its status tell, or make no difference. */
function linked({ operations, repayments }: SnapshotV1): OperationV1[] {
  const links = new Map<OperationV1, string>();
  function link(repayment: Repayment, fits: (operation: OperationV1) => boolean): boolean {
    const found = operations.findLast(
      (one) => one.kind === 'REFUND' && !links.has(one) && (one.sends === 0 || !repayment.external) && fits(one),
    );
    return found !== undefined && !!links.set(found, repayment.id);
  }
  const unlinked = repayments.toReversed().filter((repayment) => {
    const { status, amount, settledOutside } = repayment;
    if (status === 'REJECTED' || settledOutside) return !settledOutside;
    const fits = (one: OperationV1): boolean =>
      status === 'SUCCEEDED'
        ? one.status === status
        : isUnfinished(one) && (one.escalated && one.status !== 'PENDING') === (status === 'FAILED');
    return !link(repayment, (one) => one.amount === amount && fits(one)) && status === 'FAILED';
  });
  for (const repayment of unlinked)
    link(repayment, (one) => !isUnfinished(one) && one.status !== 'SUCCEEDED' && one.amount >= repayment.amount);
  return operations.map((operation) => ({ ...operation, promiseId: links.get(operation) }));
}

export function upgradeSnapshot(old: SnapshotV1): LegSnapshot {
  const { repayments: _, concern, ...kept } = old;
  const operations = linked(old);
  const isDoubt = operations.some(({ kind, escalated }) => escalated && kind === 'REFUND');
  const kind =
    concern?.kind !== 'MONEY_OWED'
      ? concern?.kind
      : isDoubt
        ? 'OUTCOME_UNKNOWN'
        : old.mayHold
          ? 'STILL_HELD'
          : 'MONEY_OWED';
  return {
    ...kept,
    ...booksOf({ ...old, operations, isHeld: old.mayHold }),
    operations: operations.map(({ reason, escalated, ...one }) => ({
      ...one,
      phase: { is: one.status, escalated, reason: reasonOf(reason || undefined, one, old.repayments) },
    })),
    clawbacks: old.clawbacks.map(({ reference, takeBack, amount, won }) => ({
      references: [reference],
      takeBack,
      amount,
      won,
      at: 0,
    })),
    concerns: concern && kind ? [{ ...concern, kind }] : [],
    unbooked: [],
    checking: false,
    clientAction: '',
    savedPaymentMethod: '',
  };
}
