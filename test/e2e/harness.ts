/** A whole Legato with its sandbox, and what a test needs to pay with it and to see where the money went. */
import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { records } from '@legato/cli/commands/events';
import { type Stack, type StackOptions, startStack } from '@legato/cli/local/stack';
import { type IssuedCard, type SandboxControl, sandboxControl } from '@legato/cli/sandbox-control';
import {
  type Client,
  connect,
  type CreateSessionRequest,
  LegatoError,
  type LegatoEvent,
  type Money,
  onEvent,
  type Part,
  type PayRequest,
  type Session,
  type SessionStatus,
  type Stub,
} from '@legato/client';
import * as keyApi from '@legato/contracts/admin/key_service';
import { sum } from '@legato/money';
import type { Entry, Totals } from '@legato/sandbox';
import { emptyDatabase } from '../empty-database.ts';

export const VISA = { provider: 'stripe', paymentMethod: 'pm_card_visa' };
export const DECLINED = { provider: 'stripe', paymentMethod: 'pm_card_chargeDeclined' };
export const CHALLENGED = {
  provider: 'stripe',
  paymentMethod: 'pm_card_threeDSecure2Required',
  returnUrl: 'https://shop.example/return',
};

const TIMING = { retryDelayMs: 20, maxDelayMs: 200, pollMs: 100, slowPollMs: 500 };
const POLL_MS = 25;
const PATIENCE_MS = 30_000;

type Reply = { readonly session: Session | undefined };

export interface Harness {
  readonly stack: Stack;
  readonly merchant: Client;
  readonly operator: Client;
  readonly keys: Stub<keyApi.KeyServiceService>;
  readonly sandbox: SandboxControl;
  /** It is closed when the harness stops. */
  readonly clientWith: (apiKey: string, address?: string) => Client;
  /** A Square gift card in euros. `sandbox.issue` makes any other. */
  readonly giftCard: (balance: number) => Promise<IssuedCard>;
  readonly balances: (...cards: readonly IssuedCard[]) => Promise<number[]>;
  /** Opens a new order, of 100.00 EUR unless the request says otherwise. */
  readonly create: (request?: Part<CreateSessionRequest>) => Promise<Session>;
  /** Pays such an order, and waits until the providers have answered. */
  readonly pay: (request: Part<PayRequest>) => Promise<Session>;
  /** The session of a reply, once Legato waits on no provider for it. */
  readonly settled: (reply: Reply | Promise<Reply>) => Promise<Session>;
  readonly reaches: (session: Pick<Session, 'id'>, status: SessionStatus) => Promise<Session>;
  readonly entries: (provider: string) => Promise<Entry[]>;
  /** What Stripe's books show for one session, whatever else the stack has been doing. */
  readonly pspBooks: (session: Pick<Session, 'id'>) => Promise<Totals>;
  /** What has been published so far, in order and without repeats. */
  readonly events: (session?: Pick<Session, 'id'>) => Promise<LegatoEvent[]>;
  readonly stop: () => Promise<void>;
}

/** Embedded unless `mesh` or LEGATO_TEST_MESH is set. Without `dir` it lives in a temporary folder, which `stop` removes. */
export async function startHarness(options: StackOptions = {}): Promise<Harness> {
  const mesh = Boolean(process.env.LEGATO_TEST_MESH);
  const template = (options.mesh ?? mesh) ? undefined : await emptyDatabase();
  const timing = { ...TIMING, ...options.timing };
  const stack = await startStack({ randomPorts: true, mesh, template, ...options, timing });
  const { endpoints } = stack;
  const sandbox = sandboxControl(endpoints.sandbox);
  const clients: Client[] = [];

  function clientWith(apiKey: string, address = endpoints.grpc): Client {
    const client = connect({ address, apiKey });
    clients.push(client);
    return client;
  }
  const merchant = clientWith(endpoints.merchantKey);
  const operator = clientWith(endpoints.operatorKey);

  async function settled(reply: Reply | Promise<Reply>): Promise<Session> {
    return sessionOf(merchant.awaitSession({ sessionId: (await sessionOf(reply)).id }));
  }

  async function entries(provider: string): Promise<Entry[]> {
    return (await sandbox.call<{ entries: Entry[] }>('GET', `entries/${provider}`)).entries;
  }

  return {
    stack,
    merchant,
    operator,
    keys: operator.service(keyApi.KeyServiceService, keyApi),
    sandbox,
    clientWith,
    settled,
    entries,
    giftCard: (balance) => sandbox.issue('square', balance),
    balances: (...cards) => Promise.all(cards.map(sandbox.balance)),
    create: (request) => sessionOf(merchant.createSession({ ...newOrder(), ...request })),
    pay: (request) => settled(merchant.pay({ ...newOrder(), ...request })),
    reaches: ({ id }, status) =>
      until(`${id} is ${status}`, async () => {
        const session = await sessionOf(operator.getSession({ sessionId: id }));
        return session.status === status && session;
      }),
    async pspBooks({ id }) {
      const all = await entries('stripe');
      const payments = all.filter(({ metadata }) => metadata?.legato_session_id === id).map(({ payment }) => payment);
      const total = (kind: Entry['kind']): number =>
        sum(all, (entry) => (entry.kind === kind && payments.includes(entry.payment) ? entry.amount : 0));
      return {
        held: total('hold') - total('capture') - total('release'),
        captured: total('capture'),
        refunded: total('refund') - total('refund_failed'),
      };
    },
    async events(session) {
      const found: LegatoEvent[] = [];
      const take = onEvent(new Map(), (event) => found.push(event));
      for await (const record of await records(stack.dir, endpoints, false)) await take(record);
      return found.filter((event) => !session || event.session.id === session.id);
    },
    async stop() {
      for (const client of clients) client.close();
      await stack.stop();
    },
  };
}

export function eur(minorUnits: number): Money {
  return { minorUnits: BigInt(minorUnits), currency: 'EUR' };
}

/** The fields that open a new order of 100.00 EUR. */
export function newOrder(): { idempotencyKey: string; orderReference: string; amount: Money } {
  return { idempotencyKey: randomUUID(), orderReference: `order-${randomUUID()}`, amount: eur(10_000) };
}

/** The fields that name a session in a change, under a new key. */
export function about({ id }: Pick<Session, 'id'>): { idempotencyKey: string; sessionId: string } {
  return { idempotencyKey: randomUUID(), sessionId: id };
}

export async function sessionOf(reply: Reply | Promise<Reply>): Promise<Session> {
  const { session } = await reply;
  if (!session) throw new Error('The reply has no session');
  return session;
}

/** The error of a call that has to fail. */
export async function errorOf(call: Promise<unknown>): Promise<LegatoError> {
  try {
    await call;
  } catch (error) {
    if (error instanceof LegatoError) return error;
    throw error;
  }
  throw new Error('The call succeeded');
}

/** Polls until `look` gives something other than false or undefined. */
export async function until<Found>(
  what: string,
  look: () => Found | false | undefined | Promise<Found | false | undefined>,
  timeoutMs = PATIENCE_MS,
): Promise<Found> {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const found = await look();
    if (found !== false && found !== undefined) return found;
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}`);
    await delay(POLL_MS);
  }
}
