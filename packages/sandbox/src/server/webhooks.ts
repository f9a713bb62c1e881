import { isIPv4 } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Agent, request } from 'undici';
import type { Face } from '../face.ts';
import type { WireEvent } from '../wire.ts';
import type { Faults } from './faults.ts';

const CONNECTIONS = 16;
const TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 5000;
/** About ten minutes. */
const MAX_ATTEMPTS = 125;
const MAX_UNDELIVERED = 20_000;
const MAX_DIVERSIONS = 32;

export interface Webhooks {
  /** Retries already under way follow the new address. With none, events are dropped. */
  setTarget(url: string | undefined): void;
  /** The same, for the events whose body holds a text. They then go nowhere else. Only the latest few texts are kept. */
  divert(containing: string, url: string | undefined): void;
  send(event: WireEvent): void;
  close(): Promise<void>;
}

export function isLoopbackUrl(url: string): boolean {
  if (!URL.canParse(url)) return false;
  const { protocol, hostname } = new URL(url);
  const loopback =
    hostname === 'localhost' || hostname === '[::1]' || (isIPv4(hostname) && hostname.startsWith('127.'));
  return loopback && (protocol === 'http:' || protocol === 'https:');
}

function onLoopback(url: string | undefined): string | undefined {
  if (url !== undefined && !isLoopbackUrl(url)) throw new RangeError('Webhooks go to loopback HTTP addresses only');
  return url;
}

export function createWebhooks(
  sign: NonNullable<Face['signWebhook']>,
  { garbleWebhook: garble, webhookBody = (event) => event }: Face,
  faults: Faults,
): Webhooks {
  const dispatcher = new Agent({ connections: CONNECTIONS, headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
  let target: string | undefined;
  const diversions = new Map<string, string | undefined>();
  let undelivered = 0;

  function targetOf(body: string): string | undefined {
    for (const [text, url] of diversions) if (body.includes(text)) return url;
    return target;
  }

  async function isAccepted(url: string, body: string): Promise<boolean> {
    const headers = { 'content-type': 'application/json; charset=utf-8', ...sign(body, Date.now()) };
    try {
      const reply = await request(url, { method: 'POST', headers, body, dispatcher });
      await reply.body.dump();
      return reply.statusCode >= 200 && reply.statusCode < 300;
    } catch {
      return false;
    }
  }

  async function deliver(body: string, delayMs: number): Promise<void> {
    undelivered++;
    if (delayMs > 0) await sleep(delayMs, undefined, { ref: false });
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const url = targetOf(body);
      if (url === undefined || (await isAccepted(url, body))) break;
      await sleep(Math.min(FIRST_RETRY_MS * 2 ** attempt, LONGEST_RETRY_MS), undefined, { ref: false });
    }
    undelivered--;
  }

  return {
    setTarget(url) {
      target = onLoopback(url);
    },
    divert(containing, url) {
      diversions.set(containing, onLoopback(url));
      for (const oldest of [...diversions.keys()].slice(0, -MAX_DIVERSIONS)) diversions.delete(oldest);
    },
    send(event) {
      if ((target === undefined && diversions.size === 0) || undelivered >= MAX_UNDELIVERED) return;
      const fault = faults.take('webhook');
      if (fault?.kind === 'drop') return;
      const body = JSON.stringify(webhookBody(fault?.kind === 'garble' && garble ? garble(event) : event));
      void deliver(body, fault?.kind === 'delay' ? fault.delayMs : 0);
      if (fault?.kind === 'duplicate') void deliver(body, 0);
    },
    async close() {
      target = undefined;
      diversions.clear();
      await dispatcher.destroy();
    },
  };
}
