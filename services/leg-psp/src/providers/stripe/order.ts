/** The order's details in Stripe's fields, cut to its limits so that none of them can fail a payment. */
import type { Buyer, Line } from '@legato/contracts/order';
import { type Money, sum } from '@legato/money';
import type Stripe from 'stripe';
import { toStripe } from './amounts.ts';

type Create = Stripe.PaymentIntentCreateParams;
type LineItem = Stripe.PaymentIntentCreateParams.AmountDetails.LineItem;
type Item = Pick<Line, 'name' | 'quantity' | 'unitAmount' | 'unitTax' | 'sku'>;

const MAX_LINES = 200;
const MAX_NAME = 255;
const MAX_PRODUCT_CODE = 12;
const MAX_DESCRIPTOR = 22;
const MIN_WHOLE_DESCRIPTOR = 5;

/** Undefined for no text, since to Stripe an empty value means "unset". */
export function cut(text: string | undefined, longest: number): string | undefined {
  return text ? Array.from(text).slice(0, longest).join('') : undefined;
}

/** Stripe refuses a whole descriptor on any intent that could take a card. */
export function descriptor(text: string = '', takesCards: boolean): Partial<Create> {
  const plain = text.normalize('NFKD').replace(/[^ -~]|[<>\\'"*]/g, '');
  const fitted = plain.trim().slice(0, MAX_DESCRIPTOR).trim();
  if (!/[a-z]/i.test(fitted)) return {};
  if (takesCards) return { statement_descriptor_suffix: fitted };
  return fitted.length < MIN_WHOLE_DESCRIPTOR ? {} : { statement_descriptor: fitted };
}

/** Stripe takes no address without a name. */
export function shipping(buyer: Buyer | undefined): Create['shipping'] {
  const address = buyer?.shippingAddress;
  const name = address?.name || buyer?.name;
  if (!address || !name) return undefined;
  return {
    name,
    phone: buyer.phone || undefined,
    address: {
      line1: address.line1 || undefined,
      line2: address.line2 || undefined,
      city: address.city || undefined,
      state: address.region || undefined,
      postal_code: address.postalCode || undefined,
      country: address.country || undefined,
    },
  };
}

/**
 * Stripe demands that the lines add up to the amount, and has no negative ones. So the order's discounts, and what
 * gift cards pay, become one discount. Undefined where a price has no exact equivalent at Stripe.
 */
export function amountDetails(lines: readonly Line[], { minorUnits, currency }: Money): Create['amount_details'] {
  const goods = lines.filter(({ unitAmount }) => unitAmount >= 0);
  const total = Math.max(totalOf(goods), minorUnits);
  const listed = goods.slice(0, MAX_LINES - 1);
  const rest = { name: 'Other items', quantity: 1, unitAmount: total - totalOf(listed), unitTax: 0, sku: '' };
  const items = rest.unitAmount > 0 ? [...listed, rest] : listed;

  const units = (amount: number): number => toStripe({ minorUnits: amount, currency }) ?? NaN;
  const discount = units(total - minorUnits);
  // With a discount, the tax of the whole order could be more than Stripe is asked for. It then stays in the prices.
  const line_items = items.map((item) => lineItem(discount > 0 ? { ...item, unitTax: 0 } : item, units));
  if (Number.isNaN(discount + sum(line_items, ({ unit_cost }) => unit_cost))) return undefined;
  return { line_items, discount_amount: discount || undefined };
}

function totalOf(items: readonly Item[]): number {
  return sum(items, ({ quantity, unitAmount }) => quantity * unitAmount);
}

function lineItem({ name, quantity, unitAmount, unitTax, sku }: Item, units: (amount: number) => number): LineItem {
  const tax = unitTax > 0 && unitTax <= unitAmount ? units(unitTax) : 0;
  return {
    product_name: cut(name, MAX_NAME) ?? 'Item',
    // A code that was cut short could be another product's.
    product_code: sku && sku.length <= MAX_PRODUCT_CODE ? sku : undefined,
    quantity,
    unit_cost: units(unitAmount) - tax,
    tax: tax > 0 ? { total_tax_amount: tax * quantity } : undefined,
  };
}
