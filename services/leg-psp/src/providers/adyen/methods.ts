/** The payment methods that Legato takes through Adyen. Any other is refused, since it is not known whether it holds. */
import { DAY } from '@legato/machine';

export interface Method {
  /** The fields of `paymentMethod` that are passed on. */
  readonly fields: readonly string[];
  /** Those of them that a new payment method must have. */
  readonly required?: readonly string[];
  /** It has no hold. */
  readonly takesAtOnce?: true;
  /** Adyen authorizes it first, and captures it by itself a little later. */
  readonly capturedLater?: true;
  readonly eurosOnly?: true;
  readonly needsLines?: true;
  /** 3-D Secure is mandatory. */
  readonly needsBrowser?: true;
  /** Only Drop-in can show its action. */
  readonly needsNativeActions?: true;
  /** How long it may stay pending with nothing asked of the buyer. */
  readonly mayTakeMs?: number;
}

const CARD_FIELDS = ['encryptedCardNumber', 'encryptedExpiryMonth', 'encryptedExpiryYear'];

export const CARD: Method = {
  fields: [
    ...CARD_FIELDS,
    'encryptedSecurityCode',
    'encryptedPassword',
    'storedPaymentMethodId',
    'holderName',
    'brand',
    'fundingSource',
    'threeDS2SdkVersion',
  ],
  required: CARD_FIELDS,
};

const KLARNA: Method = { fields: ['subtype'], needsLines: true };
const IN_EUROS_AT_ONCE = { takesAtOnce: true, eurosOnly: true } as const;

export const METHODS: ReadonlyMap<string, Method> = new Map([
  ['scheme', CARD],
  ['applepay', { fields: ['applePayToken', 'fundingSource'], required: ['applePayToken'] }],
  [
    'googlepay',
    {
      fields: ['googlePayToken', 'googlePayCardNetwork', 'fundingSource', 'threeDS2SdkVersion'],
      required: ['googlePayToken'],
    },
  ],
  ['ideal', { ...IN_EUROS_AT_ONCE, fields: ['issuer'] }],
  [
    'bcmc',
    { ...IN_EUROS_AT_ONCE, fields: [...CARD_FIELDS, 'holderName', 'brand'], required: CARD_FIELDS, needsBrowser: true },
  ],
  ['bcmc_mobile', { ...IN_EUROS_AT_ONCE, fields: [], needsNativeActions: true }],
  ['klarna', KLARNA],
  ['klarna_account', KLARNA],
  ['klarna_paynow', KLARNA],
  [
    'sepadirectdebit',
    {
      ...IN_EUROS_AT_ONCE,
      fields: ['iban', 'ownerName'],
      required: ['iban', 'ownerName'],
      capturedLater: true,
      mayTakeMs: 14 * DAY,
    },
  ],
]);

/** A plain token has no type, and is a stored card. */
export function methodOf({ methodType = '' }: { readonly methodType?: string | undefined }): Method {
  return METHODS.get(methodType) ?? CARD;
}
