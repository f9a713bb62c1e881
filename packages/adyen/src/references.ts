/**
 * Our `reference` on every request: `LEG.XY.OPERATION`. It is the only text of ours that a webhook's signature covers.
 * It names the leg, since the payment's id is not known after a lost reply. It names the kind, since what is done in
 * the Customer Area echoes the payment's reference, and must not pass for the authorization.
 */
import type { Request } from '@legato/operations/provider';

/** They may share a merchant account, and then each endpoint hears of all. */
export type Product = 'card' | 'gift' | 'terminal';

const PRODUCTS: Readonly<Record<Product, string>> = { card: 'C', gift: 'G', terminal: 'T' };
const KINDS = {
  AUTHORIZE: 'A',
  INCREMENT: 'I',
  RENEW: 'N',
  DEBIT: 'D',
  CAPTURE: 'C',
  /** One of several captures. */
  PART: 'P',
  RELEASE: 'V',
  /** The release of what captures have left. */
  REMAINDER: 'W',
  REFUND: 'R',
  REVERSAL: 'T',
} as const;

/** Adyen takes 80 characters, which is just enough for a leg's id and a UUID without its dashes. */
const UUID = /^(\w{8})-(\w{4})-(\w{4})-(\w{4})-(\w{12})$/;
const BARE_UUID = /^(\w{8})(\w{4})(\w{4})(\w{4})(\w{12})$/;

export type Purpose = keyof typeof KINDS;

export function ourReference(
  product: Product,
  purpose: Purpose,
  { payment, operationId }: Omit<Request<unknown>, 'amount' | 'mayStillLand'>,
): string {
  const id = operationId.replace(UUID, '$1$2$3$4$5');
  return `${payment.legId}.${PRODUCTS[product]}${KINDS[purpose]}.${id}`;
}

export interface Echo {
  readonly legId: string;
  readonly isFor: (product: Product) => boolean;
  /** Undefined where the reference is that of another kind of operation. */
  readonly operationId: (purpose: Purpose) => string | undefined;
}

/** Undefined for a reference that is not Legato's. */
export function readReference(reference: string): Echo | undefined {
  const [, legId, productLetter, kindLetter, id] = /^(leg_\w+)\.([CGT])([A-Z])\.([\w-]+)$/.exec(reference) ?? [];
  if (legId === undefined) return undefined;
  return {
    legId,
    isFor: (product) => PRODUCTS[product] === productLetter,
    operationId: (purpose) => (KINDS[purpose] === kindLetter ? id?.replace(BARE_UUID, '$1-$2-$3-$4-$5') : undefined),
  };
}
