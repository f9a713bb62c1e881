/** The order that Legato creates at PayPal, with what the merchant told of it, cut to PayPal's limits. */
import type { Address, Buyer, Line } from '@legato/contracts/order';
import { type Money, sum } from '@legato/money';
import type { Payment } from '@legato/operations/provider';
import type * as sdk from '@paypal/paypal-server-sdk';
import type { PspTender } from '../psp.ts';
import { toPayPal } from './amounts.ts';
import { customIdOf } from './objects.ts';
import { gapIn, needsApproval, shippingOf } from './offer.ts';

/** In the query of the address to which a buyer returns who has turned the payment down. */
export const CANCELED = 'paypal_canceled';

const ASCII_EMAIL = /^[\w.!#$%&'*+/=?^`{|}~-]{1,64}@[a-z\d-]+(\.[a-z\d-]+)+$/i;
const IMAGE_URL = /^https:\/\/[\w./-]+\.(jpe?g|gif|png)$/;

/**
 * It never names a vault id: with one, creating the order would also place the hold.
 * Undefined where the amount has no exact equivalent at PayPal.
 */
export function orderBody({ legId, orderReference, amount, tender }: Payment<PspTender>): sdk.OrderRequest | undefined {
  const total = toPayPal(amount);
  if (!total) return undefined;
  const { description = '', statementDescriptor = '', lines = [], buyer } = tender.order ?? {};
  const { items, breakdown } = itemize(lines, amount) ?? {};
  const shipTo = shippingOf(tender);
  const unit: sdk.PurchaseUnitRequest = {
    amount: { ...total, breakdown },
    items,
    customId: customIdOf(legId),
    referenceId: cut(orderReference, 256),
    // PayPal refuses an invoice id that it has seen, and one order may need a second attempt.
    invoiceId: [cut(orderReference, 118), legId.slice(-8)].join('-'),
    description: cut(description, 127),
    softDescriptor: cut(statementDescriptor.normalize('NFKD').replaceAll(/[^a-z\d .*-]/gi, ''), 22),
    // A saved wallet's id is not vetted, so its address may be one that PayPal would refuse.
    shipping:
      shipTo && !gapIn(shipTo)
        ? { name: fullNameOf(shipTo.name || buyer?.name), address: addressOf(shipTo) }
        : undefined,
  };
  return {
    intent: 'AUTHORIZE' as sdk.CheckoutPaymentIntent,
    purchaseUnits: [unit],
    paymentSource: needsApproval(tender)
      ? { paypal: { ...(buyer && payerOf(buyer)), experienceContext: experienceOf(tender) } }
      : undefined,
  };
}

/** On one line, and counted in bytes, since PayPal takes fewer characters outside ASCII. Undefined if it is empty. */
function cut(text: string, maxBytes: number): string | undefined {
  const line = text.replaceAll(/\s+/g, ' ').trim();
  return line.slice(0, new TextEncoder().encodeInto(line, new Uint8Array(maxBytes)).read) || undefined;
}

/**
 * The lines are of the whole order, and PayPal wants them to add up to its share. Of goods for 100.00 with 40.00 on a
 * gift card, 40.00 is shown as a discount. Undefined where a price has no exact equivalent, as a fraction of a forint.
 */
function itemize(
  lines: readonly Line[],
  { minorUnits: share, currency }: Money,
): { items: sdk.ItemRequest[]; breakdown: sdk.AmountBreakdown } | undefined {
  const money = (minorUnits: number): sdk.Money | undefined => toPayPal({ minorUnits, currency });
  // PayPal takes no negative price, so the merchant's own discounts fall into the difference too.
  const goods = lines.filter(({ unitAmount }) => unitAmount >= 0);
  const items: sdk.ItemRequest[] = [];
  for (const { name, quantity, unitAmount, unitTax, sku, url, imageUrl } of goods) {
    const [net, tax] = [money(unitAmount - unitTax), money(unitTax)];
    if (!net || !tax) return undefined;
    items.push({
      name: cut(name, 127) ?? 'Item',
      quantity: String(quantity),
      unitAmount: net,
      tax,
      sku: cut(sku, 127),
      url: linkOf(url),
      imageUrl: IMAGE_URL.test(imageUrl) ? imageUrl : undefined,
    });
  }
  if (items.length === 0) return undefined;
  const gross = sum(goods, ({ quantity, unitAmount }) => quantity * unitAmount);
  const taxes = sum(goods, ({ quantity, unitTax }) => quantity * unitTax);
  const breakdown = {
    itemTotal: money(gross - taxes),
    taxTotal: money(taxes),
    discount: gross > share ? money(gross - share) : undefined,
    handling: gross < share ? money(share - gross) : undefined,
  };
  return { items, breakdown };
}

function linkOf(url: string): string | undefined {
  const { href, protocol } = URL.parse(url) ?? {};
  return href && protocol?.startsWith('http') && href.length <= 2048 ? href : undefined;
}

function fullNameOf(name = ''): sdk.ShippingName | undefined {
  return name ? { fullName: cut(name, 300) } : undefined;
}

function addressOf({ line1, line2, city, region, postalCode, country }: Address): sdk.Address {
  return {
    addressLine1: cut(line1, 300),
    addressLine2: cut(line2, 300),
    adminArea2: cut(city, 120),
    adminArea1: cut(region, 300),
    postalCode: cut(postalCode, 60),
    countryCode: country,
  };
}

/** It only fills in PayPal's forms, so a part that PayPal would refuse is left out. */
function payerOf({ email, name, billingAddress }: Buyer): sdk.PaypalWallet {
  const space = name.lastIndexOf(' ');
  return {
    emailAddress: ASCII_EMAIL.test(email) && email.length <= 254 ? email : undefined,
    name: name
      ? { givenName: cut(name.slice(0, space + 1), 140), surname: cut(name.slice(space + 1), 140) }
      : undefined,
    address: billingAddress && !gapIn(billingAddress) ? addressOf(billingAddress) : undefined,
  };
}

function experienceOf(tender: PspTender): sdk.PaypalWalletExperienceContext {
  const back = URL.parse(tender.returnUrl);
  const returnUrl = back?.href;
  back?.searchParams.set(CANCELED, 'true');
  const [, language, region] = /^([a-z]{2})(?:-[a-z]{4})?-([a-z]{2})\b/i.exec(tender.order?.buyer?.locale ?? '') ?? [];
  // The buyer may not choose an address at PayPal, since it would never reach the merchant.
  const shipping = shippingOf(tender) ? 'SET_PROVIDED_ADDRESS' : 'NO_SHIPPING';
  return {
    returnUrl,
    cancelUrl: back?.href,
    locale: language && region && `${language.toLowerCase()}-${region.toUpperCase()}`,
    // The approval is the buyer's last word.
    userAction: 'PAY_NOW' as sdk.PaypalExperienceUserAction,
    shippingPreference: shipping as sdk.PaypalWalletContextShippingPreference,
  };
}
