/** The providers that take part. To add one, name it here. */
import { DECLINED, VISA } from '../e2e/harness.ts';

export const PSPS = [{ name: 'stripe', accepted: VISA, declined: DECLINED, webhooks: true }] as const;

/** Without keys, a call that is cut off can be settled only by an operator. */
export const ISSUERS = [
  { name: 'square', keyed: true },
  { name: 'titreo', keyed: false },
] as const;

export const PROVIDER_NAMES = [...PSPS, ...ISSUERS].map(({ name }) => name);
