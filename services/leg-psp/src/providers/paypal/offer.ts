/** What a checkout may offer PayPal. It is checked before any money moves, and without a call. */
import type { Address } from '@legato/contracts/order';
import type { Offer, Vetting } from '../psp.ts';

/** PayPal's own pattern, less the method `paypal` and the tokens that are plainly Stripe's. */
export const VAULT_ID = /^(?!paypal$|(?:pm|ctoken|tok|src|card)_)[\w-]{1,255}$/;

/** PayPal refuses an address in these countries without the part. It has the last word on the others. */
const NEED_POSTAL_CODE = new Set('AR AT AU BE BR CA CH CN DE DK ES FR GB IT JP MX NL NO PL SE SG US'.split(' '));
const NEED_REGION = new Set('AR BR CA CN ID IN JP MX TH US'.split(' '));

/** The buyer logs in and approves. Any other payment method is the id of a wallet in PayPal's vault. */
export const needsApproval = ({ paymentMethod }: Offer): boolean => paymentMethod === 'paypal';

export function canApprove({ returnUrl, nativeActions = false }: Offer): boolean {
  return nativeActions || URL.canParse(returnUrl);
}

/** One with no street, such as a country that is given for tax, is not a place to ship to. */
export function shippingOf({ order }: Offer): Address | undefined {
  const address = order?.buyer?.shippingAddress;
  return address?.line1 ? address : undefined;
}

/** The name of a field that PayPal needs, and the address lacks. */
export function gapIn({ city, postalCode, region, country }: Address): string | undefined {
  if (!city) return 'city';
  if (!postalCode && NEED_POSTAL_CODE.has(country)) return 'postal_code';
  return !region && NEED_REGION.has(country) ? 'region' : undefined;
}

export function vet(offer: Offer): Vetting {
  const invalid = (field: string, description: string): Vetting => ({ result: 'invalid', field, description });
  if (offer.paymentData) {
    return invalid('psp.payment_data', 'is not taken by PayPal: for its buttons, give the payment_method "paypal"');
  }
  if (offer.savePaymentMethod) return invalid('psp.save_payment_method', 'is not supported at PayPal');
  if (!needsApproval(offer) && !VAULT_ID.test(offer.paymentMethod)) {
    return invalid('psp.payment_method', 'must be "paypal", or the id of a wallet in PayPal\'s vault');
  }
  if (needsApproval(offer) && !canApprove(offer)) {
    return invalid('psp.return_url', 'is required for the buyer to approve at PayPal, unless native_actions is set');
  }
  const shipTo = shippingOf(offer);
  const gap = shipTo && gapIn(shipTo);
  return gap
    ? invalid(`buyer.shipping_address.${gap}`, 'is required by PayPal in this country')
    : { result: 'accepted' };
}
