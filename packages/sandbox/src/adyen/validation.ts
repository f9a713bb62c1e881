// What Adyen demands of a request, in its schema or only in the descriptions there.
import { sum } from '@legato/money';
import { z } from 'zod';
import { asInteger, asObject, InvalidRequest, type Params } from '../wire.ts';
import { adyenError, reject } from './checkout.ts';

const text = (max: number): z.ZodString => z.string().max(max);

const address = z.strictObject({
  street: text(3000),
  houseNumberOrName: text(3000),
  city: text(3000),
  postalCode: text(10),
  stateOrProvince: text(3).optional(),
  country: z.string().regex(/^[A-Z]{2}$/),
});

function isPostal({ country, stateOrProvince, postalCode }: z.output<typeof address>): boolean {
  if (country === 'US' && !/^\d{1,5}$/.test(postalCode)) return false;
  return !['US', 'CA'].includes(country) || Boolean(stateOrProvince);
}
const NOT_POSTAL = 'needs a state in the US and Canada, and at most five digits as a US postal code';

const lineItem = z
  .strictObject({
    id: z.string(),
    sku: z.string(),
    description: text(10_000),
    quantity: z.int().positive(),
    amountIncludingTax: z.int(),
    amountExcludingTax: z.int(),
    taxAmount: z.int(),
    taxPercentage: z.int().nonnegative(),
    productUrl: z.string(),
    imageUrl: z.string(),
  })
  .partial();

const browserInfo = z
  .strictObject({
    acceptHeader: z.string(),
    userAgent: z.string(),
    language: z.string(),
    colorDepth: z.int(),
    screenHeight: z.int(),
    screenWidth: z.int(),
    timeZoneOffset: z.int(),
    javaEnabled: z.boolean(),
    javaScriptEnabled: z.boolean(),
  })
  .partial();

/** Adyen knows more fields. The sandbox refuses those that it would not act on as Adyen does. */
const paymentRequest = z
  .strictObject({
    amount: z.unknown(),
    merchantAccount: z.string(),
    reference: z.string(),
    returnUrl: z.string(),
    paymentMethod: z.record(z.string(), z.string()),
    additionalData: z.record(z.string(), z.string()),
    authenticationData: z.strictObject({
      threeDSRequestData: z.strictObject({ nativeThreeDS: z.enum(['preferred', 'disabled']) }),
    }),
    billingAddress: address.refine(isPostal, NOT_POSTAL),
    deliveryAddress: address
      .extend({ firstName: z.string().optional(), lastName: z.string().optional() })
      .refine(isPostal, NOT_POSTAL),
    browserInfo,
    captureDelayHours: z.int().min(0).max(672),
    channel: z.enum(['iOS', 'Android', 'Web']),
    countryCode: z.string().regex(/^[A-Z]{2}$/),
    installments: z.looseObject({ value: z.int() }),
    lineItems: z.array(lineItem),
    merchantOrderReference: text(1000),
    metadata: z.record(text(20), text(80)).refine((pairs) => Object.keys(pairs).length <= 20, 'has over 20 keys'),
    origin: text(80).regex(/^https?:\/\/[^/]+$/, 'must have no path, and no trailing slash'),
    recurringProcessingModel: z.enum(['CardOnFile', 'Subscription', 'UnscheduledCardOnFile']),
    riskData: z.strictObject({ clientData: text(5000) }),
    sessionValidity: z.iso.datetime({ offset: true }),
    shopperEmail: text(256).includes('@'),
    shopperIP: text(50),
    shopperInteraction: z.enum(['Ecommerce', 'ContAuth', 'Moto', 'POS']),
    shopperLocale: z.string().regex(/^[a-z]{2}[-_][A-Z]{2}$/),
    shopperName: z.strictObject({ firstName: text(80), lastName: text(80) }),
    shopperReference: z.string(),
    shopperStatement: text(10_000).regex(/^[\w .,'?+*/-]*$/),
    socialSecurityNumber: text(50),
    storePaymentMethod: z.boolean(),
    telephoneNumber: text(64),
  })
  .partial();

export type PaymentRequest = z.output<typeof paymentRequest>;

function parse<Shape>(schema: z.ZodType<Shape>, value: unknown): Shape {
  const { success, data, error } = schema.safeParse(value);
  if (success) return data;
  throw new InvalidRequest(adyenError(400, '702', z.prettifyError(error)));
}

export const readPaymentRequest = (params: Params): PaymentRequest => parse(paymentRequest, params);

/** Klarna's rule, for a payment and for any part of it that is captured or refunded. */
export function checkLines(params: Params): void {
  const lines = parse(z.array(lineItem).max(1000), params.lineItems ?? []);
  if (lines.length === 0) reject('130', "Required field 'lineItems' is not provided");
  if (lines.some((line) => !line.description || !line.quantity || line.amountIncludingTax === undefined)) {
    reject('130', 'Each line needs a description, a quantity and an amountIncludingTax');
  }
  const total = sum(lines, ({ quantity = 0, amountIncludingTax = 0 }) => quantity * amountIncludingTax);
  if (total !== asInteger(asObject(params.amount)?.value)) reject('137', 'The lineItems do not add up to the amount');
}

/** The first field that 3-D Secure needs and the request lacks. An app needs less than a browser. */
export function missingFor3ds(request: PaymentRequest, isNative: boolean): string | undefined {
  const { browserInfo: browser = {}, channel, origin, billingAddress, shopperEmail } = request;
  const isApp = channel === 'iOS' || channel === 'Android';
  const fields = browserInfo.keyof().options.slice(0, isApp ? 2 : -1);
  const needed = {
    ...(!(isApp && isNative) && Object.fromEntries(fields.map((field) => [`browserInfo.${field}`, browser[field]]))),
    ...(isNative && {
      channel,
      billingAddress,
      shopperEmail: shopperEmail ?? (request.telephoneNumber && request.shopperIP),
      ...(!isApp && { origin }),
    }),
  };
  return Object.entries(needed).find(([, value]) => value === undefined)?.[0];
}
