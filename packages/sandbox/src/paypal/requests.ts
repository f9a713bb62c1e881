// What PayPal demands of a request: the limits of its schemas, and the rules that its descriptions add.
import { fromDecimal, type Money, sum } from '@legato/money';
import { z } from 'zod';
import { InvalidRequest, type Params } from '../wire.ts';
import { CURRENCIES, paypalError, WITHOUT_DECIMALS } from './objects.ts';

export function reject(status: 400 | 404 | 422, issue: string): never {
  throw new InvalidRequest(paypalError(status, issue));
}

/** PayPal counts a character outside ASCII as more than one. */
const text = (max: number, min = 1): z.ZodString =>
  z
    .string()
    .min(min)
    .refine((value) => Buffer.byteLength(value) <= max);
const link = z
  .url()
  .max(2048)
  .regex(/^[!-~]+$/);

const money = z.object({ currency_code: z.string().length(3), value: text(32).regex(/^-?(\d+|\d*\.\d+)$/) });
export type WireMoney = z.infer<typeof money>;

const address = z
  .object({
    address_line_1: text(300, 0),
    address_line_2: text(300, 0),
    admin_area_2: text(120, 0),
    admin_area_1: text(300, 0),
    postal_code: text(60, 0),
  })
  .partial()
  .extend({ country_code: z.string().regex(/^([A-Z]{2}|C2)$/) });

const item = z.object({
  name: text(127),
  quantity: z.string().regex(/^[1-9]\d{0,9}$/),
  unit_amount: money,
  tax: money.optional(),
  sku: text(127, 0).optional(),
  url: link.optional(),
  image_url: link.regex(/^https:.*\.(jpg|jpeg|gif|png)$/i).optional(),
});

const CHARGES = ['item_total', 'tax_total', 'shipping', 'handling', 'insurance'] as const;
const REBATES = ['shipping_discount', 'discount'] as const;

const purchaseUnit = z
  .object({
    reference_id: text(256),
    custom_id: text(127),
    invoice_id: text(127),
    description: text(127),
    soft_descriptor: text(22),
    items: z.array(item),
    shipping: z.object({ name: z.object({ full_name: text(300) }), address }).partial(),
  })
  .partial()
  .extend({
    amount: money.extend({ breakdown: z.record(z.enum([...CHARGES, ...REBATES]), money.optional()).optional() }),
  });
type PurchaseUnit = z.infer<typeof purchaseUnit>;

const wallet = z
  .object({
    email_address: z.email({ pattern: z.regexes.html5Email }).max(254),
    name: z.object({ given_name: text(140).optional(), surname: text(140) }),
    address,
    experience_context: z
      .object({
        return_url: z.url(),
        cancel_url: z.url(),
        locale: z.string().regex(/^[a-z]{2}(-[A-Z][a-z]{3})?(-([A-Z]{2}|\d{3}))?$/),
        user_action: z.enum(['CONTINUE', 'PAY_NOW']),
        shipping_preference: z.enum(['GET_FROM_FILE', 'NO_SHIPPING', 'SET_PROVIDED_ADDRESS']),
      })
      .partial(),
    // PayPal would authorize such an order at once. The sandbox does not.
    vault_id: z.never(),
  })
  .partial();

const order = z.object({
  intent: z.literal('AUTHORIZE'),
  purchase_units: z.tuple([purchaseUnit]),
  payment_source: z.object({ paypal: wallet }).optional(),
});

export const authorization = z.object({
  payment_source: z.object({ paypal: z.object({ vault_id: text(255).regex(/^[\w-]+$/) }) }).optional(),
});
export const capture = z.object({
  amount: money.optional(),
  final_capture: z.boolean().default(false),
  invoice_id: text(127).optional(),
});
export const reauthorization = z.object({ amount: money.optional() });
export const refund = z.object({ amount: money, custom_id: text(127), invoice_id: text(127) }).partial();

const ISSUES: Readonly<Record<string, string>> = {
  too_small: 'INVALID_STRING_LENGTH',
  custom: 'INVALID_STRING_LENGTH',
  invalid_format: 'INVALID_PARAMETER_SYNTAX',
};

export function read<Body>(schema: z.ZodType<Body>, params: Params): Body {
  const parsed = schema.safeParse(params, { reportInput: true });
  if (parsed.success) return parsed.data;
  const { code = '', input } = parsed.error.issues[0] ?? {};
  return reject(400, input === undefined ? 'MISSING_REQUIRED_PARAMETER' : (ISSUES[code] ?? 'INVALID_PARAMETER_VALUE'));
}

function readMoney({ currency_code: currency, value }: WireMoney): Money {
  if (!CURRENCIES.has(currency)) reject(422, 'INVALID_CURRENCY_CODE');
  if (WITHOUT_DECIMALS.has(currency) && value.includes('.')) reject(422, 'DECIMALS_NOT_SUPPORTED');
  return fromDecimal(value, currency) ?? reject(422, 'DECIMAL_PRECISION');
}

export function readAmount(wire: WireMoney): Money {
  const amount = readMoney(wire);
  return amount.minorUnits > 0 ? amount : reject(422, 'CANNOT_BE_ZERO_OR_NEGATIVE');
}

export function readOrder(params: Params): { unit: PurchaseUnit; wallet?: z.infer<typeof wallet>; total: Money } {
  const {
    purchase_units: [unit],
    payment_source: source,
  } = read(order, params);
  const total = readAmount(unit.amount);
  checkSums(unit, total);
  checkAddress(source?.paypal.address);
  const shipTo = unit.shipping?.address;
  checkAddress(shipTo);
  if (source?.paypal.experience_context?.shipping_preference === 'SET_PROVIDED_ADDRESS' && !shipTo) {
    reject(422, 'MISSING_SHIPPING_ADDRESS');
  }
  if (shipTo && (!shipTo.address_line_1 || (WITH_STATES.has(shipTo.country_code) && !shipTo.admin_area_1))) {
    reject(422, 'SHIPPING_ADDRESS_INVALID');
  }
  return { unit, wallet: source?.paypal, total };
}

function checkSums({ amount: { breakdown }, items = [] }: PurchaseUnit, total: Money): void {
  function part(wire: WireMoney | undefined): number {
    if (!wire) return 0;
    const { minorUnits, currency } = readMoney(wire);
    if (currency !== total.currency) reject(422, 'MULTI_CURRENCY_ORDER');
    return minorUnits < 0 ? reject(422, 'CANNOT_BE_NEGATIVE') : minorUnits;
  }
  for (const [each, all] of [
    ['unit_amount', 'item_total'],
    ['tax', 'tax_total'],
  ] as const) {
    if (!items.some((line) => line[each])) continue;
    const stated = breakdown?.[all] ?? reject(422, `${all.toUpperCase()}_REQUIRED`);
    if (part(stated) !== sum(items, (line) => part(line[each]) * Number(line.quantity))) {
      reject(422, `${all.toUpperCase()}_MISMATCH`);
    }
  }
  if (!breakdown) return;
  const net = sum(CHARGES, (name) => part(breakdown[name])) - sum(REBATES, (name) => part(breakdown[name]));
  if (net !== total.minorUnits) reject(422, 'AMOUNT_MISMATCH');
}

/** PayPal's own lists are longer. */
const WITH_POSTAL_CODES = new Set(['AU', 'CA', 'DE', 'ES', 'FR', 'GB', 'IT', 'JP', 'NL', 'US']);
const WITH_STATES = new Set(['CA', 'US']);

function checkAddress(given: z.infer<typeof address> | undefined): void {
  if (!given) return;
  if (!given.admin_area_2) reject(422, 'CITY_REQUIRED');
  if (!given.postal_code && WITH_POSTAL_CODES.has(given.country_code)) reject(422, 'POSTAL_CODE_REQUIRED');
}
