// The payment methods, each with what it demands of a request and how it then behaves.
import { asObject, InvalidRequest, type Params } from '../wire.ts';
import { adyenError, reject } from './checkout.ts';
import type { AdyenState, Course, Refusal } from './state.ts';
import { checkLines, missingFor3ds, type PaymentRequest, readPaymentRequest } from './validation.ts';

export const REFUSED: Refusal = ['2', 'Refused'];
const NO_FUNDS: Refusal = ['12', 'Not enough balance'];

/** Stored cards that every shopper has, and that need no other field. */
const TOKENS = new Map<string, Course>([
  ['sandbox_ok', {}],
  ['sandbox_refused', { refusal: REFUSED }],
  ['sandbox_no_funds', { refusal: NO_FUNDS }],
  ['sandbox_redirect', { step: 'redirect' }],
  ['sandbox_redirect_unasked', { step: 'redirect', authorizesUnasked: true }],
  ['sandbox_capture_fails', { captureFails: true }],
]);

/** As in Adyen's test environment, the holder's name chooses the result. */
const HOLDERS = new Map<string | undefined, Course>([
  ['DECLINED', { refusal: REFUSED }],
  ['CARD_EXPIRED', { refusal: ['6', 'Expired Card'] }],
  ['NOT_ENOUGH_BALANCE', { refusal: NO_FUNDS }],
  ['capture failed', { captureFails: true }],
]);

const ENROLLED_IN_3DS = new Set(['4917610000000000', '5454545454545454', '4212345678901237']);
const UATP = /^1\d{14}$/;
const MAX_RETURN_URL_LENGTH = 1024;

type Method = (request: PaymentRequest, fields: Readonly<Record<string, string>>, state: AdyenState) => Course;

function notEnabled(variant: string): never {
  const message = `Could not find an acquirer account for the provided txvariant (${variant}) and currency`;
  throw new InvalidRequest(adyenError(500, '905_1', message, 'configuration'));
}

function required(field: string): never {
  reject('130', `Required field '${field}' is not provided`);
}

/** The sandbox has no key, so it reads only the `test_` values that Adyen's test environment also takes. */
function decrypt(fields: Readonly<Record<string, string>>, name: string): string {
  return /^test_(\d+)$/.exec(fields[name] ?? required(name))?.[1] ?? reject('174', 'Unable to decrypt data');
}

function cardNumber(fields: Readonly<Record<string, string>>): string {
  if (fields.number) throw new InvalidRequest(adyenError(403, '010', 'Not allowed', 'security'));
  const number = decrypt(fields, 'encryptedCardNumber');
  if (!/^\d{12,19}$/.test(number)) reject('101', 'Invalid card number');
  for (const name of ['encryptedExpiryMonth', 'encryptedExpiryYear']) decrypt(fields, name);
  return number;
}

function storedNumber(request: PaymentRequest, id: string, { storedCards }: AdyenState): string {
  if (!request.recurringProcessingModel) required('recurringProcessingModel');
  const stored = storedCards.get(id);
  if (stored?.shopper === (request.shopperReference ?? required('shopperReference'))) return stored.number;
  reject('803', `PaymentDetail not found. Every shopper has ${[...TOKENS.keys()].join(', ')}`);
}

const card: Method = (request, fields, state) => {
  const { storedPaymentMethodId: id, encryptedSecurityCode, holderName } = fields;
  const number = id ? storedNumber(request, id, state) : cardNumber(fields);
  if (UATP.test(number)) notEnabled('uatp');
  if (encryptedSecurityCode && !/^7373?$/.test(decrypt(fields, 'encryptedSecurityCode'))) {
    return { refusal: ['24', 'CVC Declined'] };
  }
  const shopper = request.storePaymentMethod && !id ? request.shopperReference : undefined;
  if (shopper && !request.recurringProcessingModel) required('recurringProcessingModel');
  const course = { ...HOLDERS.get(holderName), ...(shopper && { cardToStore: { shopper, number } }) };
  if (!ENROLLED_IN_3DS.has(number)) return course;

  const isNative = request.authenticationData?.threeDSRequestData.nativeThreeDS === 'preferred';
  if (!isNative && !request.browserInfo) return { refusal: ['38', 'Authentication required'] };
  const missing = missingFor3ds(request, isNative);
  if (missing) reject('15_002', `Required field ${missing} missing for 3D Secure 2`);
  return { ...course, step: isNative ? 'fingerprint' : 'redirect' };
};

const wallet =
  (token: string): Method =>
  (_request, fields) =>
    (fields[token] ?? required(token)) === 'DECLINED' ? { refusal: REFUSED } : {};

const inEuros =
  (method: Method): Method =>
  (request, fields, state) =>
    asObject(request.amount)?.currency === 'EUR' ? method(request, fields, state) : notEnabled(fields.type ?? '');

const AT_THE_BANK = { hasNoHold: true, authorizesUnasked: true } as const;

const bancontact: Method = (request, fields) => {
  cardNumber(fields);
  const missing = missingFor3ds(request, false);
  if (missing) reject('15_002', `Required field ${missing} missing for 3D Secure 2`);
  return { ...AT_THE_BANK, step: 'post' };
};

const klarna: Method = (request) => {
  checkLines(request);
  if (!request.countryCode) required('countryCode');
  return { step: 'redirect', authorizesUnasked: true, needsLines: true };
};

const sepa: Method = (_request, { iban = required('iban'), ownerName = required('ownerName') }) => {
  if (!/^[A-Z]{2}\d{2}[A-Z\d]{11,30}$/.test(iban)) reject('161', 'Invalid iban');
  return { ...HOLDERS.get(ownerName), step: 'collection', authorizesUnasked: true };
};

const METHODS = new Map<string | undefined, Method>([
  ['scheme', card],
  ['applepay', wallet('applePayToken')],
  ['googlepay', wallet('googlePayToken')],
  ['ideal', inEuros(() => ({ ...AT_THE_BANK, step: 'redirect' }))],
  ['bcmc', inEuros(bancontact)],
  ['bcmc_mobile', inEuros(() => ({ ...AT_THE_BANK, step: 'qrCode' }))],
  ['klarna', klarna],
  ['klarna_account', klarna],
  ['klarna_paynow', klarna],
  ['sepadirectdebit', inEuros(sepa)],
]);

export function courseOf(state: AdyenState, params: Params): Course {
  const request = readPaymentRequest(params);
  const fields = request.paymentMethod ?? reject('14_006', "Required object 'paymentMethod' is not provided");
  const ofToken = TOKENS.get(fields.storedPaymentMethodId ?? '');
  if (ofToken) return ofToken;

  if ((request.returnUrl ?? '').length > MAX_RETURN_URL_LENGTH) reject('702', 'The returnUrl is too long');
  if (!/^.{3,256}$/s.test(request.shopperReference ?? 'none')) reject('217', 'Invalid shopperReference');
  const method = METHODS.get(fields.type);
  if (!method) throw new InvalidRequest(adyenError(500, '905', 'Payment details are not supported', 'configuration'));
  return { type: fields.type, ...method(request, fields, state) };
}
