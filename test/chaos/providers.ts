/** The providers that take part. To add one, name it here. */
import { DECLINED, VISA } from '../e2e/harness.ts';

const tokensAt = (provider: string): Record<'accepted' | 'declined', typeof VISA> => ({
  accepted: { provider, paymentMethod: 'sandbox_ok' },
  declined: { provider, paymentMethod: 'sandbox_refused' },
});

/** One with no look-up tells its outcomes by webhook alone, so its webhooks are never dropped for good. */
export const PSPS = [
  { name: 'stripe', accepted: VISA, declined: DECLINED, lookUp: true },
  { name: 'adyen', ...tokensAt('adyen'), lookUp: false },
  { name: 'paypal', ...tokensAt('paypal'), lookUp: true },
] as const;

/** Without keys, a call that is cut off can be settled only by an operator. */
export const ISSUERS = [
  { name: 'square', keyed: true },
  { name: 'titreo', keyed: false },
  { name: 'adyen-gift', keyed: true },
] as const;

export const PROVIDER_NAMES = [...PSPS, ...ISSUERS].map(({ name }) => name);
