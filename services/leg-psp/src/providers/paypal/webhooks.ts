/** PayPal itself checks each signature, so Legato fetches nothing from an address that a sender names. */
import type { Webhooks } from '@legato/operations/webhooks';
import { type Answer, parseJson } from '@legato/platform/http-client';
import { z } from 'zod';
import { readEvent, trimEvent } from './events.ts';
import { readReply } from './replies.ts';

/** Anyone can cause a check, and each counts against the account's rate limit. */
const MAX_CHECKS_AT_ONCE = 32;

const transmission = z.object({
  auth_algo: z.string().max(100),
  cert_url: z.url({ protocol: /^https$/, hostname: /\.paypal\.com$/ }).max(500),
  transmission_id: z.string().max(50),
  transmission_sig: z.string().max(500),
  transmission_time: z.string().max(100),
});
const verification = z.object({ verification_status: z.enum(['SUCCESS', 'FAILURE']) });

export function createWebhooks(webhookId: string, check: (body: string) => Promise<Answer>): Webhooks {
  let checks = 0;
  return {
    async verify(raw, headers) {
      const named = Object.keys(transmission.shape).map((name) => [name, headers[`paypal-${name.replace('_', '-')}`]]);
      const { data: signed } = transmission.safeParse(Object.fromEntries(named));
      const text = raw.toString();
      const event = trimEvent(parseJson(text));
      if (!signed || !event) return undefined;
      if (checks >= MAX_CHECKS_AT_ONCE) throw new Error(`${checks} PayPal webhooks are being checked already`);

      // The signature covers the bytes, so the event goes in as it came. It has parsed, so it is one JSON value.
      const fields = JSON.stringify({ ...signed, webhook_id: webhookId }).slice(1, -1);
      checks++;
      const answer = await check(`{${fields},"webhook_event":${text}}`).finally(() => checks--);
      if (answer.kind === 'reply' && answer.status === 400) return undefined;
      const reply = readReply(answer, verification);
      if (reply.result !== 'read') throw new Error(`PayPal did not check a webhook's signature: ${reply.code}`);
      return reply.value.verification_status === 'SUCCESS' ? [event] : undefined;
    },
    read: readEvent,
  };
}
