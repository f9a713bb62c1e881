import Stripe from 'stripe';
import type { Webhooks } from '@legato/operations/webhooks';
import { readEvent, trimEvent } from './events.ts';

const TOLERANCE_SECONDS = 300;

/** Either secret will do, so that one can be rotated. */
export function createWebhooks(secrets: readonly string[]): Webhooks {
  return {
    async verify(raw, headers, now) {
      const signature = headers['stripe-signature'] ?? '';
      for (const secret of secrets) {
        const event = trimEvent(signedEvent(raw, signature, secret, now));
        if (event) return [event];
      }
      return undefined;
    },
    read: readEvent,
  };
}

/** The SDK's error is dropped: it carries the whole payload, and can quote the end of the secret. */
function signedEvent(raw: Buffer, signature: string, secret: string, now: number): unknown {
  try {
    return Stripe.webhooks.constructEvent(raw, signature, secret, TOLERANCE_SECONDS, undefined, now);
  } catch {
    return undefined;
  }
}
