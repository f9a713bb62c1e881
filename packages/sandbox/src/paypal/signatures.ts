// Webhook signatures. Only the sandbox checks its own, so a keyed hash stands in for PayPal's RSA key.
import { createHmac } from 'node:crypto';
import { ok, type Params, type WireReply } from '../wire.ts';
import { dateOf } from './objects.ts';

export const WEBHOOK_ID = 'SANDBOXWEBHOOK';

const signatureOf = (...parts: readonly unknown[]): string =>
  createHmac('sha256', 'paypal sandbox').update(parts.join('|')).digest('hex');

export function signWebhook(body: string, now: number): Record<string, string> {
  const id = `transmission-${now}`;
  return {
    'paypal-auth-algo': 'SHA256withRSA',
    'paypal-cert-url': 'https://api.sandbox.paypal.com/v1/notifications/certs/CERT-sandbox',
    'paypal-transmission-id': id,
    'paypal-transmission-time': dateOf(now),
    'paypal-transmission-sig': signatureOf(id, dateOf(now), WEBHOOK_ID, body),
  };
}

export function verifySignature(params: Params): WireReply {
  const { transmission_id, transmission_time, transmission_sig, webhook_id, webhook_event } = params;
  const expected = signatureOf(transmission_id, transmission_time, webhook_id, JSON.stringify(webhook_event));
  return ok({ verification_status: transmission_sig === expected ? 'SUCCESS' : 'FAILURE' });
}
