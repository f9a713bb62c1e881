/** The one function that adds up a leg's money. docs/architecture.md works through an example. */
import { adjustsHold, type Books, CERTAINTY, gained, type OperationFacts, type RefundPromise } from './books.ts';
import { sum } from './index.ts';

/** FAILED is owed. SUSPENDED waits for a dispute to end. REJECTED reached the buyer some other way, and MOVED is another leg's to pay. */
export type RefundStatus = 'PENDING' | 'SUCCEEDED' | 'FAILED' | 'IN_DOUBT' | 'SUSPENDED' | 'REJECTED' | 'MOVED';

export interface PromiseBalance {
  readonly promise: RefundPromise;
  readonly status: RefundStatus;
  /** The latest operation that tried to pay it. */
  readonly attempt: OperationFacts | undefined;
  /** What of it is for Legato to pay: all of it, less what reached the buyer some other way. */
  readonly amount: number;
  readonly paid: number;
  /** What no operation is paying, and no dispute suspends. */
  readonly due: number;
  readonly suspended: number;
  /** The part that a lost dispute, or a refund made at the provider, is taken to have paid. */
  readonly paidElsewhere: number;
}

export interface Balances {
  readonly held: number;
  /** Captured or debited, before anything went back. */
  readonly taken: number;
  /** What went back through the provider, and by other means. */
  readonly returned: number;
  readonly paidOutside: number;
  /** The part of those two that was for refunds, as opposed to rollbacks. */
  readonly refunded: number;
  /** Disputes that are open or lost, and take-backs. */
  readonly clawedBack: number;
  /** Taken money that nothing has a claim on. */
  readonly refundable: number;
  /** The part of that which no unbooked report puts in doubt. */
  readonly kept: number;
  /** What an unfinished authorization or debit is for, and an unfinished capture. */
  readonly opening: number;
  readonly capturing: number;
  /** The part of those two that is not in doubt. */
  readonly collecting: number;
  /** On its way back to the buyer. */
  readonly returning: number;
  /** Due, and certainly not gone back. */
  readonly owed: number;
  /** It may or may not have moved. */
  readonly inDoubt: number;
  /** A hold that would not release. */
  readonly stillHeld: number;
  readonly promises: readonly PromiseBalance[];
  /** The operations and unbooked reports whose outcome an operator may state. */
  readonly questions: readonly string[];
}

const isOver = ({ phase }: OperationFacts): boolean =>
  CERTAINTY[phase.is] === 'moved' || CERTAINTY[phase.is] === 'not_moved';
const awaitsOperator = ({ phase }: OperationFacts): boolean =>
  phase.escalated === true || phase.is === 'MAY_BE_RETRIED';
const isDoubtful = (operation: OperationFacts): boolean =>
  CERTAINTY[operation.phase.is] === 'doubtful' || awaitsOperator(operation);

/** An attempt that was dropped before it was sent is no failure. */
const hasFailed = ({ phase }: OperationFacts): boolean =>
  CERTAINTY[phase.is] === 'not_moved' && phase.reason !== 'canceled';

export function balancesOf(books: Books): Balances {
  const { movements, operations, unbooked } = books;
  let [held, taken, returned, paidOutside, clawedBack] = [0, 0, 0, 0, 0];
  for (const movement of movements) {
    const change = gained('MERCHANT', movement);
    held += gained('HELD', movement);
    paidOutside -= gained('OUTSIDE', movement);
    if (gained('DISPUTED', movement) !== 0) clawedBack -= change;
    else if (movement.promiseId) returned -= change;
    else taken += change;
  }
  const { promises, refundable } = shareOut(books, taken - returned - paidOutside - clawedBack);

  let [refunded, returning, owed, withheld, inDoubt] = [0, 0, 0, 0, 0];
  const questions = [...unbooked, ...operations.filter(awaitsOperator)].map(({ id }) => id);
  for (const { promise, status, attempt, paid, due } of promises) {
    if (promise.purpose === 'REFUND') refunded += paid;
    if (attempt && !isOver(attempt) && !isDoubtful(attempt)) returning += attempt.amount;
    if (status === 'FAILED') owed += due;
    else if (status === 'IN_DOUBT') withheld += due;
    else returning += due;
    if (attempt && wasFoundEmpty(attempt, due)) questions.push(attempt.id);
  }
  const authorized = sum(movements, ({ kind, amount }) => (kind === 'HOLD' ? amount : 0));
  let [opening, capturing, collecting] = [0, 0, 0];
  for (const operation of operations) {
    const { kind, amount } = operation;
    if (kind === 'INCREMENT' && held > 0 && isDoubtful(operation)) inDoubt += Math.max(0, amount - authorized);
    if (kind === 'PREPARE' || kind === 'RELEASE' || adjustsHold(operation) || isOver(operation)) continue;
    if (isDoubtful(operation)) inDoubt += amount;
    else if (kind !== 'REFUND') collecting += amount;
    if (kind === 'CAPTURE') capturing += amount;
    else if (kind !== 'REFUND') opening += amount;
  }
  const atStake = Math.max(0, Math.min(refundable, sum(unbooked, ({ stake }) => stake) - withheld));
  inDoubt += withheld + atStake;

  const release = operations.findLast(({ kind }) => kind === 'RELEASE');
  const stillHeld = release && (hasFailed(release) || awaitsOperator(release)) ? held : 0;
  const kept = refundable - atStake;
  return {
    held,
    taken,
    returned,
    paidOutside,
    refunded,
    clawedBack,
    refundable,
    kept,
    opening,
    capturing,
    collecting,
    returning,
    owed,
    inDoubt,
    stillHeld,
    promises,
    questions,
  };
}

/** The provider says that nothing is left to refund, and Legato knows of nothing that took it. */
function wasFoundEmpty(attempt: OperationFacts, due: number): boolean {
  return hasFailed(attempt) && attempt.phase.reason === 'exceeds_refundable' && due >= attempt.amount;
}

/** Money that reached the buyer, or may, without Legato sending it. */
interface OtherWay {
  readonly way: 'lost' | 'open' | 'refund';
  /** Whether it counts towards a promise. */
  readonly pays: (promise: RefundPromise) => boolean;
  left: number;
}

/**
 * A dispute or a dashboard refund pays the promises that were made before Legato heard of it. Among themselves such
 * reports come in any order, so any of them pays a dashboard refund that failed: that reading cannot pay twice.
 */
function otherWays(
  { movements, promises }: Books,
  unpaid: (promise: RefundPromise) => number,
  paid: (promise: RefundPromise) => number,
): OtherWay[] {
  const ways: OtherWay[] = [];
  const stages = movements.filter((movement) => gained('DISPUTED', movement) !== 0);
  for (const reference of new Set(stages.map((stage) => stage.reference))) {
    const own = stages.filter((stage) => stage.reference === reference);
    const { number = 0, amount } = own[0] ?? {};
    // A dispute that takes a take-back's place is the same money, and was heard of when that was.
    const replaced = stages.find((one) => one.number === number - 1 && one.kind === 'CORRECTION');
    const heardAt = replaced?.to === 'MERCHANT' && replaced.amount === amount ? (replaced.reverses ?? number) : number;
    const pays = ({ afterMovement }: RefundPromise): boolean => heardAt > afterMovement;
    ways.push({ way: 'lost', pays, left: sum(own, (stage) => gained('BUYER', stage)) });
    ways.push({ way: 'open', pays, left: sum(own, (stage) => gained('DISPUTED', stage)) });
  }
  for (const adopted of promises.filter(({ external }) => external)) {
    const heardAt = adopted.afterPromise ?? promises.indexOf(adopted);
    const isEarlier = (promise: RefundPromise): boolean => promises.indexOf(promise) < heardAt;
    // The unpaid part of a dashboard refund replaces earlier promises, so that it is owed only once.
    ways.unshift({ way: 'refund', pays: (promise) => !promise.external && isEarlier(promise), left: unpaid(adopted) });
    ways.push({
      way: 'refund',
      pays: (promise) => promise !== adopted && (promise.afterMovement === 0 || isEarlier(promise)),
      left: paid(adopted),
    });
  }
  return ways;
}

/** Gives what the merchant still has to the promises: first to those being paid, then to Legato's own, oldest first. */
function shareOut(books: Books, withMerchant: number): Pick<Balances, 'promises' | 'refundable'> {
  const { movements, promises, movedDebts = [], operations } = books;
  if (promises.length === 0) return { promises: [], refundable: Math.max(0, withMerchant) };

  const payments = new Map<string | undefined, number>();
  for (const one of movements) payments.set(one.promiseId, (payments.get(one.promiseId) ?? 0) + gained('BUYER', one));
  const paidOf = ({ id }: RefundPromise): number => payments.get(id) ?? 0;
  const attempts = new Map(operations.map((operation) => [operation.promiseId, operation]));
  // A promise may be paid in pieces, and an earlier one may come into doubt again.
  for (const operation of operations.filter((one) => one.promiseId && !isOver(one))) {
    const [promise, latest] = [
      promises.find(({ id }) => id === operation.promiseId),
      attempts.get(operation.promiseId),
    ];
    if (promise && latest && isOver(latest) && paidOf(promise) + operation.amount <= promise.amount)
      attempts.set(promise.id, operation);
  }
  const beingPaid = ({ id }: RefundPromise): number => {
    const attempt = attempts.get(id);
    return attempt && !isOver(attempt) ? attempt.amount : 0;
  };
  const movedOf = ({ id }: RefundPromise): number =>
    sum(movedDebts, ({ promiseId, amount }) => (promiseId === id ? amount : 0));
  // What the provider listed as a refund, and then as a dispute, was never a promise.
  const unpaid = (promise: RefundPromise): number =>
    attempts.get(promise.id)?.phase.reason === 'counted_as_dispute'
      ? 0
      : Math.max(0, promise.amount - paidOf(promise) - beingPaid(promise) - movedOf(promise));
  const ways = otherWays(books, unpaid, (promise) => paidOf(promise) + beingPaid(promise));
  let room = withMerchant - sum(promises, beingPaid);

  function balanceOf(promise: RefundPromise): PromiseBalance {
    const [attempt, paid] = [attempts.get(promise.id), paidOf(promise)];
    let rest = unpaid(promise);
    const take = (wanted: OtherWay['way'], always = false): number =>
      sum(rest > 0 ? ways : [], (other) => {
        const part = other.way === wanted && (always || other.pays(promise)) ? Math.min(rest, other.left) : 0;
        other.left -= part;
        rest -= part;
        return part;
      });
    const lost = take('lost');
    const paidElsewhere = take('refund') + lost;
    let suspended = take('open');
    const due = Math.min(rest, Math.max(0, room));
    room -= due;
    rest -= due;
    // The merchant does not have the rest, but may again if an earlier dispute is won.
    suspended += take('open', true);
    const amount = paid + beingPaid(promise) + due + suspended;
    const status = amount === 0 && movedOf(promise) > 0 ? 'MOVED' : statusOf(attempt, { paid, due, suspended }, books);
    return { promise, status, attempt, amount, paid, due, suspended, paidElsewhere };
  }
  const own = promises.map((promise) => (promise.external ? undefined : balanceOf(promise)));
  const balances = promises.map((promise, index) => own[index] ?? balanceOf(promise));
  return { promises: balances, refundable: Math.max(0, room) };
}

function statusOf(
  attempt: OperationFacts | undefined,
  { paid, due, suspended }: Pick<PromiseBalance, 'paid' | 'due' | 'suspended'>,
  { unbooked, operations, hasUnplacedRefund }: Books,
): RefundStatus {
  if (attempt && !isOver(attempt)) return awaitsOperator(attempt) ? 'IN_DOUBT' : 'PENDING';
  if (due === 0) return suspended > 0 ? 'SUSPENDED' : paid > 0 ? 'SUCCEEDED' : 'REJECTED';
  const isHeldBack = unbooked.length > 0 || (hasUnplacedRefund && operations.some(awaitsOperator));
  if (isHeldBack || (attempt && wasFoundEmpty(attempt, due))) return 'IN_DOUBT';
  // An attempt that was too large, for a reason that is known by now, is made again for what is left.
  if (!attempt || !hasFailed(attempt) || attempt.phase.reason === 'exceeds_refundable') return 'PENDING';
  return hasUnplacedRefund ? 'IN_DOUBT' : 'FAILED';
}

/** Its money has not gone back, or may not have, and nothing is under way. */
export const isUnpaid = ({ status }: PromiseBalance): boolean => status === 'FAILED' || status === 'IN_DOUBT';

/** Something is owed that the merchant never kept, so no other leg can stand in for it. */
export function owesRollback({ promises }: Balances): boolean {
  return promises.some(({ status, promise }) => status === 'FAILED' && promise.purpose !== 'REFUND');
}
