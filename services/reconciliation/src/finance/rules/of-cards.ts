/** The entries that follow from the merchant's own gift cards, a day at a time. */
import { type CardDay, CardEntryKind } from '@legato/contracts/cards';
import { type Role, type RunningTotal, transfer } from './entry.ts';

/** Debits, credits and cards that pay a refund are booked by their legs. */
const BOOKED: Partial<Record<CardEntryKind, readonly [kind: string, counterpart: Role]>> = {
  [CardEntryKind.ISSUED]: ['cards_issued', 'giftCardsIssued'],
  [CardEntryKind.IMPORTED]: ['cards_imported', 'giftCardsIssued'],
  [CardEntryKind.TOPPED_UP]: ['cards_topped_up', 'giftCardsIssued'],
  [CardEntryKind.EXPIRED]: ['cards_expired', 'giftCardsExpired'],
};

/** `sums` are those of the business day that begins `at`. It may span two of the issuer's days. */
export function totalsOf(sums: readonly CardDay[], at: number): RunningTotal[] {
  const totals = new Map<string, RunningTotal>();
  for (const { merchantId: merchant, kind: entryKind, amount } of sums) {
    const [kind, counterpart] = BOOKED[entryKind] ?? [];
    if (!kind || !counterpart || !amount) continue;
    const source = `${kind}/${merchant}/${new Date(at).toISOString().slice(0, 13)}`;
    const added = transfer(counterpart, 'giftCards', amount.currency, Number(amount.minorUnits));
    const postings = [...(totals.get(source)?.postings ?? []), ...added];
    totals.set(source, {
      source,
      kind,
      at,
      merchant,
      account: '',
      session: '',
      orderReference: '',
      reference: '',
      postings,
    });
  }
  return [...totals.values()];
}
