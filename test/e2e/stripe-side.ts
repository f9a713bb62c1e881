/** Stripe's side of a stack. It holds the sandbox's webhooks back, so that a test chooses which arrive, and when. */
import { createHash, createHmac, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { loopback } from '@legato/cli/local/ports';
import { type Letter, LetterStatus } from '@legato/contracts/admin/admin_service';
import { SANDBOX_CREDENTIALS } from '@legato/sandbox';
import { type Harness, until } from './harness.ts';
import { adminOf } from './outcomes.ts';

const { secretKey, webhookSecret } = SANDBOX_CREDENTIALS.stripe;

export interface StripeEvent {
  readonly id: string;
  readonly type: string;
  readonly data: { readonly object: Readonly<Record<string, unknown>> };
}

export interface StripeSide {
  readonly webhookUrl: string;
  /** Waits for the event of this type about a payment or a refund. */
  readonly event: (type: string, reference: string) => Promise<StripeEvent>;
  /** Sends an event to Legato, and waits until the letter with its id has been processed. */
  readonly deliver: (event: StripeEvent) => Promise<Letter>;
  /** Calls Stripe's API behind Legato's back. */
  readonly post: (path: string, params?: Record<string, string>) => Promise<void>;
  readonly close: () => void;
}

export async function openStripeSide(shop: Harness): Promise<StripeSide> {
  const held: StripeEvent[] = [];
  const server = createServer((request, response) => {
    void json(request).then((event) => {
      held.push(event as StripeEvent);
      response.end();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await shop.sandbox.call('PUT', 'webhooks/stripe', { url: `http://${loopback(port)}` });
  const webhookUrl = `http://${loopback(shop.stack.ports.webhooks[0])}/webhooks/stripe`;

  return {
    webhookUrl,
    event: (type, reference) =>
      until(`Stripe sends ${type} about ${reference}`, () =>
        held.find(
          ({ type: its, data }) => its === type && [data.object.id, data.object.payment_intent].includes(reference),
        ),
      ),
    async deliver(event) {
      const status = await send(webhookUrl, event);
      if (status !== 200) throw new Error(`The webhook was answered with ${status}`);
      const letterId = letterIdOf(event);
      // Replaying a letter that is not dead only reads it.
      return until(`${event.id} is processed`, async () => {
        const { letter } = await adminOf(shop).replayDeadLetter({ letterId });
        return letter?.status !== LetterStatus.WAITING && letter;
      });
    },
    async post(path, params) {
      const response = await fetch(`${shop.stack.endpoints.sandbox}/stripe/v1/${path}`, {
        method: 'POST',
        headers: { authorization: `Bearer ${secretKey}` },
        body: new URLSearchParams(params),
      });
      if (!response.ok) throw new Error(`Stripe answered ${response.status}: ${await response.text()}`);
    },
    close: () => server.close().closeAllConnections(),
  };
}

export function letterIdOf({ id }: StripeEvent): string {
  return `ltr_${createHash('sha256').update(`webhook:stripe\n${id}`).digest('hex').slice(0, 32)}`;
}

export function signature(event: StripeEvent, { secret = webhookSecret as string, ageSeconds = 0 } = {}): string {
  const time = Math.floor(Date.now() / 1000) - ageSeconds;
  return `t=${time},v1=${createHmac('sha256', secret)
    .update(`${time}.${JSON.stringify(event)}`)
    .digest('hex')}`;
}

/** Returns the HTTP status. */
export async function send(url: string, event: StripeEvent, signed = signature(event)): Promise<number> {
  const headers = { 'stripe-signature': signed };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(event) });
  await response.text();
  return response.status;
}

/** A copy that says something else, under a new id unless one is given. */
export function altered(event: StripeEvent, changes: object, id = `evt_${randomUUID()}`): StripeEvent {
  return { ...event, id, data: { object: { ...event.data.object, ...changes } } };
}
