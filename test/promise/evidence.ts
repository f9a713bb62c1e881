/** What the checker is shown: the providers' books, what callers were told, and Legato's public face. */
import type { Money, Movement, Refund, Session } from '@legato/contracts/session';
import type { Entry } from '@legato/sandbox/models';

export interface SeenEvent {
  readonly sequence: number;
  /** Without the `legato.` prefix. */
  readonly type: string;
}

export interface SessionEvidence {
  /** As `GetSession` gives it now. */
  readonly session: Session;
  /** As a consumer got them, repeats included. */
  readonly events: readonly SeenEvent[];
  /** How many events the session has made. */
  readonly made: number;
}

/** How a reply to `Pay`, `SubmitSession` or `CaptureSession` shared the order out. */
export interface Split {
  readonly version: bigint;
  /** When the request was first sent. */
  readonly askedAt: number;
  /** By `tenderOf`. */
  readonly shares: ReadonlyMap<string, number>;
}

/** What the callers of one order know from the replies that they got. */
export interface Told {
  readonly currency: string;
  /** For each session, the amount that was last accepted. */
  readonly amounts: Map<string, number>;
  /** For each session, the other amounts that it may end at: a capture that kept the hold, or a raise not yet answered. */
  readonly mayEndAt: Map<string, Set<number>>;
  /** For each session, the highest `capture_total` that the merchant has seen, and so has shipped. */
  readonly shipped: Map<string, number>;
  /** For each session, how many captures were accepted. */
  readonly captures: Map<string, number>;
  readonly splits: Map<string, Split>;
  /** For each refund: the amount asked, unless all was, and each leg's share. */
  readonly refunds: Map<string, { readonly asked: number | undefined; readonly shares: ReadonlyMap<string, number> }>;
  /** For each leg, the movements that it showed when it was first promised a refund. */
  readonly shownBefore: Map<string, readonly Movement[]>;
  /** For each leg, what operators have said that they paid by other means. */
  readonly paidOutside: Map<string, number>;
  /** The debts that operators have asked to move, as `FROM TO AMOUNT`. */
  readonly moves: string[];
  /** The different replies that each idempotency key got. */
  readonly replies: Map<string, Set<string>>;
}

export interface BookEntry extends Entry {
  readonly provider: string;
}

export interface OrderEvidence {
  readonly order: string;
  readonly told: Told;
  readonly sessions: readonly SessionEvidence[];
  /** Every provider's, each in its own order. */
  readonly entries: readonly BookEntry[];
  /** The legs whose issuer Legato had no way to ask about a card. */
  readonly unaskable?: ReadonlySet<string>;
  /** What the merchant's own issuer has put on new cards. */
  readonly replaced?: number;
  /** The legs whose card has expired, and whose merchant wants such cards replaced. */
  readonly replaceable?: ReadonlySet<string>;
}

export const units = (money: Money | undefined): number => Number(money?.minorUnits ?? 0);

export const total = <Item>(items: Iterable<Item>, of: (item: Item) => number): number =>
  [...items].reduce((sum, item) => sum + of(item), 0);

export const isPaid = ({ status }: Session): boolean => /COMPLETED|REFUNDED/.test(status);
export const isOver = (session: Session): boolean => isPaid(session) || /FAILED|EXPIRED/.test(session.status);

/** After a failover or a reauthorization, other legs have the PSP's share. */
export const tenderOf = ({ id, kind }: Session['legs'][number]): string => (kind === 'LEG_KIND_PSP' ? 'PSP' : id);

export function nothingTold(currency = 'EUR'): Told {
  return {
    currency,
    amounts: new Map(),
    mayEndAt: new Map(),
    shipped: new Map(),
    captures: new Map(),
    moves: [],
    splits: new Map(),
    refunds: new Map(),
    shownBefore: new Map(),
    paidOutside: new Map(),
    replies: new Map(),
  };
}

export function recordReply({ replies }: Told, key: string, reply: string): void {
  replies.set(key, (replies.get(key) ?? new Set<string>()).add(reply));
}

export function recordSplit({ splits }: Told, { id, version, legs }: Session, askedAt: number): void {
  if (version < (splits.get(id)?.version ?? 0n)) return;
  const active = legs.filter(
    ({ withdrawn, status }) => !withdrawn && !/(HOLD|DEBIT|CAPTURE)_FAILED|ELED$|RELEASED/.test(status),
  );
  const shares = new Map<string, number>();
  for (const leg of active) shares.set(tenderOf(leg), (shares.get(tenderOf(leg)) ?? 0) + units(leg.amount));
  splits.set(id, { version, askedAt, shares });
}

export function recordMayEndAt({ mayEndAt }: Told, sessionId: string, amount: number): void {
  mayEndAt.set(sessionId, (mayEndAt.get(sessionId) ?? new Set<number>()).add(amount));
}

export function recordCapture(told: Told, sessionId: string, amount: number | undefined, keepHold: boolean): void {
  told.captures.set(sessionId, (told.captures.get(sessionId) ?? 0) + 1);
  if (amount && keepHold) recordMayEndAt(told, sessionId, amount);
  else if (amount) told.amounts.set(sessionId, amount);
}

/** It has ended at another amount than the last that was accepted, for a reason that the merchant gave it. */
export function hasOtherAmount({ amounts, mayEndAt, splits }: Told, { id, amount }: Session): boolean {
  const shared = total(splits.get(id)?.shares.values() ?? [], (share) => share);
  return (units(amount) !== amounts.get(id) || units(amount) !== shared) && !!mayEndAt.get(id)?.has(units(amount));
}

export function recordRefund(
  { refunds, shownBefore }: Told,
  { legs }: Session,
  { id, shares }: Refund,
  asked: number | undefined,
): void {
  for (const leg of legs.filter((one) => shares.some(({ legId }) => legId === one.id))) {
    // Replies may come in any order, and movements are only ever added.
    if (leg.movements.length < (shownBefore.get(leg.id)?.length ?? Infinity)) shownBefore.set(leg.id, leg.movements);
  }
  refunds.set(id, { asked, shares: new Map(shares.map(({ legId, amount }) => [legId, units(amount)])) });
}

export function recordPaidOutside({ paidOutside }: Told, legId: string, amount: number): void {
  paidOutside.set(legId, (paidOutside.get(legId) ?? 0) + amount);
}

/** Some rails have no room for a UUID's dashes. */
export function bare(key: string): string {
  return key.replaceAll('-', '');
}
