/** The order and its buyer, in Adyen's fields and within their limits. */
import { roundToWire } from '@legato/adyen/amounts';
import type { NewPayment } from '@legato/adyen/api';
import { cut } from '@legato/adyen/verbs';
import type { Address, Buyer, Line } from '@legato/contracts/order';
import { type Money, sum } from '@legato/money';
import type { StateData } from './payment-data.ts';

type LineItem = NonNullable<NewPayment['lineItems']>[number];
type WireAddress = Readonly<NonNullable<NewPayment['billingAddress']>>;

/** Klarna takes 1,000, and two may be added here. */
const MAX_LINES = 998;
const MAX_LINE_TEXT = 255;
const MAX_NAME = 80;
/** Adyen takes more, but banks cut it there. */
const MAX_STATEMENT = 22;
const BASIS_POINTS = 10_000;

/** For an amount that is no article, so its tax is not known. */
export function plainLine(description: string, value: number): LineItem {
  return { description, quantity: 1, amountIncludingTax: value, amountExcludingTax: value };
}

/** They add up to `amount`, as Klarna demands, though gift cards may pay a part of the order. */
export function lineItems(lines: readonly Line[], { minorUnits, currency }: Money): LineItem[] {
  const wire = (value: number): number => roundToWire({ minorUnits: value, currency });
  const totalOf = (items: readonly LineItem[]): number =>
    sum(items, ({ quantity = 1, amountIncludingTax = 0 }) => quantity * amountIncludingTax);

  const all = lines.map(({ name, quantity, unitAmount, unitTax, sku, url, imageUrl }, index): LineItem => {
    const [gross, tax] = [wire(unitAmount), wire(unitTax)];
    return {
      id: String(index + 1),
      description: cut(name, MAX_LINE_TEXT),
      quantity,
      amountIncludingTax: gross,
      amountExcludingTax: gross - tax,
      taxAmount: tax,
      taxPercentage: gross === tax ? 0 : Math.abs(Math.round((tax * BASIS_POINTS) / (gross - tax))),
      sku: sku || undefined,
      productUrl: url || undefined,
      imageUrl: imageUrl || undefined,
    };
  });
  const rest = wire(minorUnits) - totalOf(all);
  return [
    ...all.slice(0, MAX_LINES),
    ...(all.length > MAX_LINES ? [plainLine('Further items', totalOf(all.slice(MAX_LINES)))] : []),
    ...(rest === 0 ? [] : [plainLine(rest < 0 ? 'Paid by other means' : 'Other charges', rest)]),
  ];
}

/** Accents are dropped, and then whatever a bank statement cannot show. */
export function statementOf(descriptor: string = ''): string | undefined {
  const allowed = descriptor.normalize('NFKD').replaceAll(/[^\w .,'?+*/-]/g, '');
  return cut(allowed.trim(), MAX_STATEMENT) || undefined;
}

/** What the caller says of the buyer wins over what the browser says. */
export function shopperFields(buyer: Buyer | undefined, data: StateData): Partial<NewPayment> {
  const { billingAddress: billing, shippingAddress: shipping } = buyer ?? {};
  const [language, region] = /^([a-z]{2})(?:-[a-z]{4})?-([a-z]{2})\b/i.exec(buyer?.locale ?? '')?.slice(1) ?? [];
  const delivery = shipping && addressOf(shipping);
  return {
    shopperEmail: buyer?.email || data.shopperEmail,
    shopperIP: buyer?.ip || undefined,
    shopperName: nameOf(buyer?.name) ?? data.shopperName,
    shopperLocale: language && `${language.toLowerCase()}-${region?.toUpperCase()}`,
    telephoneNumber: buyer?.phone || data.telephoneNumber,
    countryCode: (billing ?? data.billingAddress ?? shipping)?.country ?? region?.toUpperCase(),
    billingAddress: (billing && addressOf(billing)) ?? (data.billingAddress && withinLimits(data.billingAddress)),
    deliveryAddress: delivery && { ...delivery, ...nameOf(shipping.name) },
  };
}

function nameOf(name: string = ''): Readonly<NewPayment['shopperName']> {
  const [first, ...others] = name.split(/\s+/);
  return first ? { firstName: cut(first, MAX_NAME), lastName: cut(others.join(' ') || first, MAX_NAME) } : undefined;
}

/** Adyen wants the house number apart, which cannot be told reliably from an address line. */
function addressOf({ line1, line2, city, region, postalCode, country }: Address): WireAddress | undefined {
  if (!line1 || !city) return undefined;
  return withinLimits({ street: line1, houseNumberOrName: line2, city, postalCode, stateOrProvince: region, country });
}

/** An address that Adyen would refuse is left out, so that it does not fail the payment. */
function withinLimits({ stateOrProvince = '', ...address }: WireAddress): WireAddress | undefined {
  const { country } = address;
  const state = stateOrProvince && stateOrProvince.length <= 3 ? stateOrProvince.toUpperCase() : undefined;
  const postalCode = country === 'US' ? /^\d{5}/.exec(address.postalCode)?.[0] : address.postalCode;
  if (postalCode === undefined || postalCode.length > 10 || (!state && ['US', 'CA'].includes(country)))
    return undefined;
  return { ...address, postalCode, stateOrProvince: state };
}
