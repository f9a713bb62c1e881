import type { EntryKind } from './card.ts';

/** issued = spent + outstanding + expired. */
export interface Totals {
  readonly issued: bigint;
  readonly spent: bigint;
  readonly expired: bigint;
  readonly outstanding: bigint;
}

/** From entries, or from their sums by kind. A replacement moves out exactly what it moves in. */
export function totalsOf(entries: readonly { readonly kind: EntryKind; readonly amount: bigint }[]): Totals {
  const total = (...kinds: EntryKind[]): bigint =>
    entries.reduce((all, { kind, amount }) => (kinds.includes(kind) ? all + amount : all), 0n);
  return {
    issued: total('ISSUED', 'IMPORTED', 'ISSUED_FOR_LEG', 'TOPPED_UP'),
    spent: -total('DEBITED', 'CREDITED'),
    expired: -total('EXPIRED'),
    outstanding: entries.reduce((all, { amount }) => all + amount, 0n),
  };
}
