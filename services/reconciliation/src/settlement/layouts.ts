/** Tells a file's layout from its header, and names the reports that cannot be used. */
import { adyenAccounting } from './adyen-accounting.ts';
import { adyen } from './adyen.ts';
import { keyOf } from './columns.ts';
import { generic } from './generic.ts';
import type { Layout } from './layout.ts';
import { SettlementError } from './line.ts';
import { paypalActivity } from './paypal-activity.ts';
import { paypal } from './paypal.ts';
import { stripeHistory } from './stripe-history.ts';
import { stripe } from './stripe.ts';

/** The first that recognises a header reads it. */
const LAYOUTS = [paypal, paypalActivity, stripeHistory, stripe, adyenAccounting, adyen, generic];

const STRIPE = 'the itemized payout reconciliation report, or the balance history';
const ADYEN = 'the settlement details report';

/** Each is known by columns that it has, and one that it lacks. */
// prettier-ignore
const UNUSABLE = [
  { has: ['reportingcategory', 'count'], lacks: 'balancetransactionid', is: 'a summary from Stripe, with no single transactions', instead: STRIPE },
  { has: ['category', 'netamount', 'currency'], lacks: 'gross', is: 'a summary from Stripe, with no single transactions', instead: STRIPE },
  { has: ['id', 'amount', 'amountrefunded'], lacks: 'net', is: "Stripe's list of payments, which has no line for a refund", instead: STRIPE },
  { has: ['id', 'amount', 'arrivaldateutc'], lacks: 'net', is: "Stripe's list of payouts, without what is in them", instead: STRIPE },
  { has: ['type', 'id', 'convertedamount', 'fees'], lacks: 'source', is: "Stripe's export of one payout, whose rows have no id of their own", instead: STRIPE },
  { has: ['pspreference', 'disputereason'], lacks: 'payablesc', is: "Adyen's dispute report, which has no settled amounts", instead: ADYEN },
  { has: ['pspreference', 'amount'], lacks: 'netcreditnc', is: "a list of payments from Adyen, which has no settled amounts", instead: ADYEN },
  { has: ['journaltype', 'netcreditnc'], lacks: 'pspreference', is: "Adyen's aggregate settlement report, with no single transactions", instead: ADYEN },
];

export function layoutOf(cells: readonly string[]): Layout | undefined {
  // UTF-16 without a byte-order mark, whose names would match once their NULs are dropped.
  if (cells[1]?.includes('\0')) return undefined;
  const keys = cells.map(keyOf);
  // Fewer names are a title, or a note such as "Booked at: January".
  if (keys.filter(Boolean).length < 3) return undefined;
  const unusable = UNUSABLE.find(({ has, lacks }) => has.every((key) => keys.includes(key)) && !keys.includes(lacks));
  if (unusable && !keys.includes('bookedat') && !keys.includes('payablesc')) {
    throw new SettlementError(`This is ${unusable.is}. Download ${unusable.instead} instead`);
  }
  return LAYOUTS.find((layout) => layout.recognises(keys));
}
