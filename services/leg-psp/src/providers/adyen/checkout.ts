/** What the caller offers: checked before any money moves, and then made into Adyen's payment request. */
import type { NewPayment } from '@legato/adyen/api';
import type { Request } from '@legato/operations/provider';
import type { Offer, PspTender, Vetting } from '../psp.ts';
import { CARD, methodOf } from './methods.ts';
import { lineItems, shopperFields, statementOf } from './order.ts';
import { readStateData, type StateData } from './payment-data.ts';

/** `SHOPPER_REFERENCE:STORED_PAYMENT_METHOD_ID`, as Adyen finds a stored card by both, or one of the sandbox's. */
export const PLAIN_TOKEN: RegExp = /^(.+:[\w-]+|sandbox_\w+)$/;

const STORED_ID = /^([A-Za-z\d]{1,64}|sandbox_\w+)$/;
const SHOPPER_REFERENCE = /^.{3,256}$/;
const MAX_RETURN_URL = 1024;
const MAX_ORIGIN = 80;
const BROWSER_FIELDS = [
  'language',
  'colorDepth',
  'screenHeight',
  'screenWidth',
  'timeZoneOffset',
  'javaEnabled',
] as const;

const invalid = (field: string, description: string): Vetting => ({ result: 'invalid', field, description });

interface Means {
  readonly paymentMethod: NewPayment['paymentMethod'];
  readonly shopper: string | undefined;
}

/** Whose stored card it is never comes from the browser. */
function meansOf({ paymentMethod: token, customer }: Offer, { paymentMethod }: StateData): Means {
  if (paymentMethod) return { paymentMethod, shopper: customer };
  const colon = token.lastIndexOf(':');
  return {
    paymentMethod: { type: 'scheme', storedPaymentMethodId: token.slice(colon + 1) },
    shopper: colon > 0 ? token.slice(0, colon) : customer,
  };
}

export function vet(offer: Offer, currency: string): Vetting {
  const { customer, savePaymentMethod, order } = offer;
  const data = readStateData(offer.paymentData);
  if (typeof data === 'string') return invalid('psp.payment_data', data);
  if (!data.paymentMethod && !offer.paymentMethod) {
    return invalid('psp.payment_data', "is not Adyen's state.data (paymentMethod: is required)");
  }
  const { paymentMethod, shopper } = meansOf(offer, data);
  const { type: methodType = '', storedPaymentMethodId: storedId, subtype } = paymentMethod;
  const method = methodOf({ methodType });

  if (storedId !== undefined && !STORED_ID.test(storedId)) {
    return invalid(data.paymentMethod ? 'psp.payment_data' : 'psp.payment_method', 'names no card stored at Adyen');
  }
  if (customer && !SHOPPER_REFERENCE.test(customer)) return invalid('psp.customer', 'must have 3 to 256 characters');
  if (customer && customer !== shopper) return invalid('psp.customer', 'is not the shopper that the token names');
  if (!shopper && (savePaymentMethod || (storedId && !PLAIN_TOKEN.test(storedId)))) {
    return invalid('psp.customer', 'is required to save a card at Adyen, or to pay with a saved one');
  }
  if (savePaymentMethod && method !== CARD) return invalid('psp.save_payment_method', 'is taken for cards only');
  if (offer.returnUrl.length > MAX_RETURN_URL) {
    return invalid('psp.return_url', `must have at most ${MAX_RETURN_URL} characters`);
  }
  if (method.needsBrowser && !data.browserInfo) return invalid('psp.payment_data', `${methodType} needs browserInfo`);
  if (method.eurosOnly && currency !== 'EUR') return invalid('psp.payment_data', `${methodType} takes only EUR`);
  if ((method.needsNativeActions || subtype === 'sdk') && !offer.nativeActions) {
    return invalid('psp.native_actions', `is required, as only Drop-in can show the action of ${methodType}`);
  }
  if (method.needsLines && !order?.lines?.length) return invalid('lines', `are required for ${methodType}`);
  if (method.needsLines && !shopperFields(order?.buyer, data).countryCode) {
    return invalid('buyer.billing_address', `is required for ${methodType}`);
  }
  return { result: 'accepted', methodType, takesAtOnce: method.takesAtOnce };
}

type Fields = Partial<NewPayment> & Pick<NewPayment, 'paymentMethod'>;

/** Undefined where the payment data has gone. */
export function checkoutFields({ amount, payment }: Request<PspTender>): Fields | undefined {
  const { tender, orderReference } = payment;
  const { order } = tender;
  const data = readStateData(tender.paymentData);
  if (typeof data === 'string' || (!data.paymentMethod && !tender.paymentMethod)) return undefined;

  const { paymentMethod, shopper } = meansOf(tender, data);
  const isStored = paymentMethod.storedPaymentMethodId !== undefined;
  // A buyer who was asked, and left the box unticked, is not overruled.
  const saves = !isStored && tender.savePaymentMethod && data.storePaymentMethod !== false;
  const person = shopperFields(order?.buyer, data);
  const { riskData, installments, socialSecurityNumber } = data;
  return {
    paymentMethod,
    // Some accounts store every card that comes with a shopper.
    shopperReference: isStored || saves || methodOf(tender).needsLines ? shopper : undefined,
    shopperInteraction: isStored ? 'ContAuth' : 'Ecommerce',
    recurringProcessingModel: tender.offSession
      ? 'UnscheduledCardOnFile'
      : isStored || saves
        ? 'CardOnFile'
        : undefined,
    storePaymentMethod: saves || undefined,
    // A bare token's request never changes between versions, since it may be sent again under an old key.
    merchantOrderReference: order || tender.methodType ? orderReference : undefined,
    shopperStatement: statementOf(order?.statementDescriptor),
    lineItems: order?.lines?.length ? lineItems(order.lines, amount) : undefined,
    ...person,
    ...authenticationFields(data, person, tender),
    riskData: riskData?.clientData ? riskData : undefined,
    installments,
    socialSecurityNumber,
  };
}

/** Native 3-D Secure is asked for only with all that Adyen requires for it. A redirect needs the browser alone. */
function authenticationFields(data: StateData, person: Partial<NewPayment>, tender: PspTender): Partial<NewPayment> {
  const { browserInfo, channel = browserInfo && 'Web' } = data;
  if (!channel) return {};
  const origin = data.origin && data.origin.length <= MAX_ORIGIN ? data.origin : undefined;
  const hasDevice =
    channel !== 'Web' || (origin && BROWSER_FIELDS.every((field) => browserInfo?.[field] !== undefined));
  const hasContact = person.shopperEmail ?? (person.telephoneNumber && person.shopperIP);
  const isNative = tender.nativeActions && hasDevice && hasContact && person.billingAddress;
  const authenticationData = { threeDSRequestData: { nativeThreeDS: isNative ? 'preferred' : 'disabled' } } as const;
  return { browserInfo, channel, origin, authenticationData };
}
