/** The entries that follow from a leg. */
import type { LegSnapshot } from '@legato/contracts/leg';
import { balancesOf } from '@legato/money/balances';
import { type Custody, gained, type Movement, NEW_CARD, type RefundPromise } from '@legato/money/books';
import { type Entry, netted, type Parties, type Role, type RunningTotal, transfer } from './entry.ts';

export interface Debt extends RunningTotal {
  /** Of the leg. */
  readonly version: number;
}

function partiesOf({ merchantId, account, sessionId, orderReference }: LegSnapshot): Parties {
  return { merchant: merchantId, account, session: sessionId, orderReference };
}

/** Money that goes back for a rollback was never a sale, so it is no refund. */
function roleFor(promise: RefundPromise | undefined): Role {
  return promise?.purpose === 'REFUND' ? 'refunds' : 'receivable';
}

function roleAt(place: Custody, movement: Movement, leg: LegSnapshot): Role {
  switch (place) {
    case 'MERCHANT':
      return 'clearing';
    case 'DISPUTED':
      return 'disputed';
    // A hold is still the buyer's money, so neither it nor its release makes an entry.
    case 'HELD':
    case 'BUYER':
      if (gained('DISPUTED', movement) !== 0) return 'disputes';
      return roleFor(leg.promises.find(({ id }) => id === movement.promiseId));
    case 'OUTSIDE':
      return movement.reference === NEW_CARD ? 'giftCards' : 'outside';
  }
}

/**
 * An entry is named by its movement's kind and amount, and not by its number: a leg that was restored from a backup
 * learns of the same money again, but in another order.
 */
export function entriesOf(leg: LegSnapshot): Entry[] {
  const { legId, currency } = leg;
  const counts = new Map<string, number>();
  return leg.movements.flatMap((movement) => {
    const { from, to, amount, reverses = 0 } = movement;
    const [debit, credit] = [roleAt(to, movement, leg), roleAt(from, movement, leg)];
    if (debit === credit) return [];

    const kind = (
      movement.kind === 'CORRECTION' ? `${leg.movements[reverses - 1]?.kind}_corrected` : movement.kind
    ).toLowerCase();
    const source = `${legId}/${kind}/${amount}`;
    const number = (counts.get(source) ?? 0) + 1;
    counts.set(source, number);
    const balances = balancesOf({ movements: [movement], promises: [], operations: [], unbooked: [] });
    return {
      ...partiesOf(leg),
      source,
      number,
      kind,
      at: Math.min(movement.providerAt ?? Infinity, movement.at),
      reference: movement.reference ?? '',
      postings: transfer(debit, credit, currency, amount),
      figures: (['taken', 'returned', 'clawedBack'] as const)
        .filter((figure) => balances[figure] !== 0)
        .map((figure) => [figure, currency, balances[figure]] as const),
    };
  });
}

/** What the buyer is owed now. When it is paid it falls to nothing, and the payment's own entry takes its place. */
export function debtOf(leg: LegSnapshot): Debt | undefined {
  if (leg.promises.length === 0) return undefined;
  const owed = balancesOf(leg).promises.filter(({ status }) => status === 'FAILED');
  return {
    ...partiesOf(leg),
    source: `${leg.legId}/owed`,
    version: leg.version,
    kind: 'owed',
    at: Math.max(leg.createdAt, leg.transitions.at(-1)?.at ?? 0, leg.movements.at(-1)?.at ?? 0),
    reference: leg.providerReference,
    postings: netted(owed.flatMap(({ promise, due }) => transfer(roleFor(promise), 'owed', leg.currency, due))),
  };
}
