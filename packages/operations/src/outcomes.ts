/** The outcomes that every adapter gives. Which of a provider's replies mean which is the adapter's to say. */
import type { FailureReason, NotExecuted, Unknown } from './provider.ts';

/** The provider certainly did nothing, and the same request may pass later. */
export function unavailable(code: string): NotExecuted {
  return { result: 'not_executed', reason: 'provider_unavailable', code, retry: true };
}

/** The provider certainly did nothing, and the request can never pass. */
export function invalid(reason: FailureReason, code: string): NotExecuted {
  return { result: 'not_executed', reason, code, retry: false };
}

export const UNREADABLE: Unknown = { result: 'unknown', code: 'unreadable_reply' };
