// The kinds of payment method, and the test tokens that stand for them.
import type { PaymentError } from './state.ts';

export interface Kind {
  /** It can be authorized now and captured later. */
  readonly holds: boolean;
  /** The buyer always leaves for the bank's or the lender's page. */
  readonly redirects?: true;
  /** It needs a mandate, and stays `processing` for days. */
  readonly isDirectDebit?: true;
  readonly currencies?: readonly string[];
}

// oxfmt-ignore
const KLARNA_CURRENCIES = ['aud', 'cad', 'chf', 'czk', 'dkk', 'eur', 'gbp', 'nok', 'nzd', 'pln', 'ron', 'sek', 'usd'];

export const KINDS = {
  card: { holds: true },
  link: { holds: true },
  klarna: { holds: true, redirects: true, currencies: KLARNA_CURRENCIES },
  ideal: { holds: false, redirects: true, currencies: ['eur'] },
  bancontact: { holds: false, redirects: true, currencies: ['eur'] },
  eps: { holds: false, redirects: true, currencies: ['eur'] },
  sepa_debit: { holds: false, isDirectDebit: true, currencies: ['eur'] },
} as const satisfies Record<string, Kind>;

export type MethodType = keyof typeof KINDS;
export const METHOD_TYPES = Object.keys(KINDS) as readonly MethodType[];

export function kindOf(type: MethodType): Kind {
  return KINDS[type];
}

/** What the buyer entered, and how their bank will answer. */
export interface Instrument {
  readonly type: MethodType;
  readonly wallet?: 'apple_pay' | 'google_pay';
  readonly answer: 'approve' | 'challenge' | PaymentError;
}

export const DECLINED: PaymentError = {
  type: 'card_error',
  code: 'card_declined',
  decline_code: 'generic_decline',
  message: 'The card was declined.',
};

const GOOD_CARD: Instrument = { type: 'card', answer: 'approve' };
const BAD_CARD: Instrument = { type: 'card', answer: DECLINED };
const CHALLENGED_CARD: Instrument = { type: 'card', answer: 'challenge' };

/** Unlike what Stripe.js makes, these and the test confirmation tokens work any number of times. */
export const TEST_METHODS: ReadonlyMap<string, Instrument> = new Map([
  ['sandbox_ok', GOOD_CARD],
  ['sandbox_refused', BAD_CARD],
  ['pm_card_visa', GOOD_CARD],
  ['pm_card_chargeDeclined', BAD_CARD],
  [
    'pm_card_chargeDeclinedInsufficientFunds',
    { type: 'card', answer: { ...DECLINED, decline_code: 'insufficient_funds' } },
  ],
  ['pm_card_threeDSecure2Required', CHALLENGED_CARD],
]);

export const TEST_TOKENS: ReadonlyMap<string, Instrument> = new Map([
  ['ctoken_sandbox_ok', GOOD_CARD],
  ['ctoken_sandbox_refused', BAD_CARD],
  ['ctoken_sandbox_3ds', CHALLENGED_CARD],
  ['ctoken_sandbox_apple_pay', { ...GOOD_CARD, wallet: 'apple_pay' }],
  ['ctoken_sandbox_google_pay', { ...GOOD_CARD, wallet: 'google_pay' }],
  ...METHOD_TYPES.filter((type) => type !== 'card').map(
    (type) => [`ctoken_sandbox_${type}`, { type, answer: 'approve' }] as const,
  ),
]);
