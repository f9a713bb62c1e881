/** What a request may tell the PSP about the order and its buyer. */
import type { OrderDetails } from '@legato/contracts/order';
import { MAX_MINOR_UNITS } from '@legato/money';
import { invalid, text } from '@legato/platform/failure';
import { z } from 'zod';
import { currency, omittedIfEmpty, url } from './fields.ts';

const MAX_LINES = 1000;
const MAX_QUANTITY = 1_000_000;

const words = (max: number): z.ZodString => text(0, max).trim();
const emptyOr = (format: z.ZodType, message: string, max = 255): z.ZodString =>
  words(max).refine((value) => value === '' || format.safeParse(value).success, message);
const filled = <Fields extends object>(fields: Fields | undefined): Fields | undefined =>
  fields && Object.values(fields).some(Boolean) ? fields : undefined;

const address = z
  .object({
    name: words(300),
    line1: words(300),
    line2: words(300),
    city: words(120),
    region: words(120),
    postalCode: words(60),
    country: z.string().trim().toUpperCase(),
  })
  .optional()
  .transform(filled)
  .refine((given) => !given || /^[A-Z]{2}$/.test(given.country), {
    path: ['country'],
    error: 'must be an ISO 3166-1 code of two letters',
  });

const buyer = z.object({
  id: words(255),
  email: emptyOr(z.email({ pattern: z.regexes.unicodeEmail }), 'must be an e-mail address'),
  name: words(300),
  phone: words(40),
  ip: emptyOr(z.union([z.ipv4(), z.ipv6()]), 'must be an IP address'),
  locale: emptyOr(
    z.string().regex(/^[a-z]{2,3}([-_]\w{2,8})*$/i),
    'must be a language tag, such as nl-BE',
    35,
  ).transform((tag) => tag.replaceAll('_', '-')),
  billingAddress: address,
  shippingAddress: address,
});

const signedMoney = z.object(
  { minorUnits: z.bigint().transform(Number).pipe(z.number().min(-MAX_MINOR_UNITS).max(MAX_MINOR_UNITS)), currency },
  'is required',
);

const line = z
  .object({
    name: text(1, 1000).trim(),
    quantity: z.number().min(1, 'must be at least 1').max(MAX_QUANTITY, `must be at most ${MAX_QUANTITY}`),
    unitAmount: signedMoney,
    unitTax: signedMoney.optional(),
    sku: words(255),
    url,
    imageUrl: url,
  })
  .refine(({ quantity, unitAmount }) => Math.abs(quantity * unitAmount.minorUnits) <= MAX_MINOR_UNITS, {
    path: ['quantity'],
    error: `times unit_amount must be at most ${MAX_MINOR_UNITS}`,
  })
  .refine(
    ({ unitAmount: { minorUnits: price }, unitTax }) => {
      const tax = unitTax?.minorUnits ?? 0;
      return tax >= Math.min(0, price) && tax <= Math.max(0, price);
    },
    { path: ['unitTax'], error: 'must be a part of unit_amount' },
  );

export const DETAIL_FIELDS = {
  description: omittedIfEmpty(text(0, 1000, { multiline: true }).trim()),
  statementDescriptor: omittedIfEmpty(words(255)),
  lines: omittedIfEmpty(z.array(line).max(MAX_LINES, `must have at most ${MAX_LINES} entries`)),
  buyer: buyer.optional().transform(filled),
};

type DetailFields = z.output<z.ZodObject<typeof DETAIL_FIELDS>>;

/** Undefined where the request has none. */
export function detailsIn(fields: DetailFields, orderCurrency: string): OrderDetails | undefined {
  const lines = fields.lines?.map(({ unitAmount, unitTax = { ...unitAmount, minorUnits: 0 }, ...rest }, index) => {
    if (unitAmount.currency === orderCurrency && unitTax.currency === orderCurrency)
      return { ...rest, unitAmount: unitAmount.minorUnits, unitTax: unitTax.minorUnits };
    throw invalid({ field: `lines[${index}]`, description: `must be in ${orderCurrency}, the order's currency` });
  });
  const { description, statementDescriptor } = fields;
  return filled({ description, statementDescriptor, lines, buyer: fields.buyer });
}
