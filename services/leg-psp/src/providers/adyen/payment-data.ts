/** Drop-in's `state.data`. It comes from the buyer's browser, so only the fields named here reach Adyen. */
import { parseJson } from '@legato/platform/http-client';
import { isValidIBAN } from 'ibantools';
import { z } from 'zod';
import { METHODS } from './methods.ts';

const text = (max: number): z.ZodString => z.string().max(max);
/** Drop-in gives an empty text, or null, for what the buyer left out. */
const optional = <Type extends z.ZodType>(type: Type): z.ZodOptional<z.ZodType<z.output<Type> | undefined>> =>
  z.preprocess((value) => (value === '' || value === null ? undefined : value), type.optional()).optional();

const ANALYTICS = ['checkoutAttemptId', 'sdkData'];
const RAW_CARD_FIELDS = ['number', 'cvc'];
const RAW_NUMBER = /^[\d -]+$/;

const paymentMethod = z.looseObject({ type: z.string() }).transform((given, context) => {
  const refuse = (message: string, field: string): never => {
    context.issues.push({ code: 'custom', message, path: [field], input: undefined });
    return z.NEVER;
  };
  const raw = RAW_CARD_FIELDS.find((field) => given[field]);
  if (raw) return refuse('must not be sent: Legato takes only encrypted card fields', raw);
  // The card form gives a Bancontact card as any other, and tells it only by its brand.
  const isBancontact = given.type === 'scheme' && given.brand === 'bcmc' && !given.storedPaymentMethodId;
  const type = isBancontact ? 'bcmc' : given.type;
  const method = METHODS.get(type);
  if (!method) return refuse(`must be one of ${[...METHODS.keys()].join(', ')}`, 'type');
  if (given.storedPaymentMethodId && type !== 'scheme')
    return refuse('is taken for cards only', 'storedPaymentMethodId');

  const kept: Record<string, string> & { type: string } = { type };
  for (const field of [...method.fields, ...ANALYTICS]) {
    const value = given[field] ?? '';
    if (typeof value !== 'string') return refuse('must be a string', field);
    if (field.startsWith('encrypted') && RAW_NUMBER.test(value)) return refuse('is not encrypted', field);
    if (value) kept[field] = field === 'iban' ? value.replaceAll(' ', '').toUpperCase() : value;
  }
  const missing = kept.storedPaymentMethodId ? undefined : method.required?.find((field) => !kept[field]);
  if (missing) return refuse('is required', missing);
  return kept.iban && !isValidIBAN(kept.iban) ? refuse('is not a valid IBAN', 'iban') : kept;
});

const stateData = z.object({
  paymentMethod: paymentMethod.optional(),
  browserInfo: optional(
    z.object({
      acceptHeader: z.string(),
      userAgent: z.string(),
      // An app has none of the rest.
      language: z.string().optional(),
      colorDepth: z.int().optional(),
      screenHeight: z.int().optional(),
      screenWidth: z.int().optional(),
      timeZoneOffset: z.int().optional(),
      javaEnabled: z.boolean().optional(),
      javaScriptEnabled: z.boolean().optional(),
    }),
  ),
  origin: optional(z.url({ protocol: /^https?$/ }).transform((url) => new URL(url).origin)),
  channel: optional(z.enum(['Web', 'iOS', 'Android'])),
  riskData: optional(z.object({ clientData: text(5000).optional() })),
  storePaymentMethod: optional(z.boolean()),
  installments: optional(z.object({ value: z.int().positive(), plan: z.string().optional() })),
  billingAddress: optional(
    z.object({
      street: text(3000).default(''),
      houseNumberOrName: text(3000).default(''),
      city: text(3000).default(''),
      postalCode: text(60).default(''),
      stateOrProvince: optional(text(120)),
      country: z.string().regex(/^[A-Z]{2}$/),
    }),
  ),
  shopperName: optional(z.object({ firstName: text(80), lastName: text(80) })),
  shopperEmail: optional(text(256).includes('@')),
  telephoneNumber: optional(text(64)),
  socialSecurityNumber: optional(text(50)),
});

export type StateData = z.output<typeof stateData>;

/** A text says what is wrong, and quotes none of the data. */
export function readStateData(json: string | undefined): StateData | string {
  if (json === undefined) return {};
  const { data, error } = stateData.safeParse(parseJson(json));
  const [issue] = error?.issues ?? [];
  return data ?? `is not Adyen's state.data (${issue?.path.join('.') || 'JSON'}: ${issue?.message})`;
}
