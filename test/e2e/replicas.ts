/** Replicas of the PSP service's real runtime and inbox, which share stores in memory and call a stack's sandbox. */
import { randomUUID } from 'node:crypto';
import { PSP_LIFE } from '@legato/leg-psp/life';
import { deliverNotice, webhookSource } from '@legato/operations/notices';
import { connect } from '@legato/leg-psp/providers/stripe/index';
import { trimEvent } from '@legato/leg-psp/providers/stripe/events';
import { type Clock, HOUR, type Runtime, startRuntime, systemClock } from '@legato/machine';
import { MemoryStore } from '@legato/machine/memory';
import { callName, Dispatcher } from '@legato/operations/dispatcher';
import { type CallResult, type Leg, legMachine, type LegShape, policyOf } from '@legato/operations/rules';
import { type Inbox, startInbox } from '@legato/platform/letters/inbox';
import type { Delivery, Letter } from '@legato/platform/letters/letter';
import { SANDBOX_CREDENTIALS } from '@legato/sandbox';
import { type Harness, until, VISA } from './harness.ts';
import type { StripeEvent } from './stripe-side.ts';

/** Each stands between a replica and one piece of its work, which it can hold up or spoil. */
export interface Mishaps {
  readonly call?: (name: string, make: () => Promise<CallResult>) => Promise<CallResult>;
  readonly delivery?: (deliver: () => Promise<Delivery>) => Promise<Delivery>;
}

export interface Replica {
  readonly runtime: Runtime<LegShape>;
  readonly inbox: Inbox;
  /** Asks for 60.00 EUR to be authorized, then captured. */
  readonly pay: () => Promise<unknown>;
  readonly receive: (event: StripeEvent) => Promise<void>;
}

/** They work on one leg. `id` is its id, and that of its session. */
export interface Replicas {
  readonly id: string;
  readonly start: (mishaps?: Mishaps) => Replica;
  readonly leg: (what: string, test: (leg: Leg) => boolean) => Promise<Leg>;
  readonly letters: () => Letter[];
  readonly skip: (ms: number) => void;
  readonly stop: () => Promise<void>;
}

export function openReplicas(shop: Harness): Replicas {
  const id = `leg_${randomUUID()}`;
  const legs = new MemoryStore<Leg, never>(() => '');
  const letters = new MemoryStore<Letter, never>(() => '');
  const { secretKey, webhookSecret } = SANDBOX_CREDENTIALS.stripe;
  const baseUrl = `${shop.stack.endpoints.sandbox}/stripe`;
  const stripe = connect(
    { secretKey, webhookSecrets: [webhookSecret], baseUrl, multipleCaptures: false, increments: false },
    { timeoutMs: 10_000 },
  );
  const policy = policyOf(stripe, 'sandbox', { retryDelayMs: 20, slowPollMs: HOUR });
  const started: Replica[] = [];
  const errors: unknown[] = [];
  let skippedMs = 0;
  const clock: Clock = { ...systemClock, now: () => Date.now() + skippedMs };
  const hosting = { clock, pollMs: 20, onError: (error: unknown) => void errors.push(error) };

  function start({ call: around = (_, make) => make(), delivery = (deliver) => deliver() }: Mishaps = {}): Replica {
    const account = new Dispatcher(stripe, policy, 10, clock);
    const runtime = startRuntime<LegShape, never>({
      ...hosting,
      machine: legMachine(PSP_LIFE, () => policy),
      store: legs.connect(),
      newId: randomUUID,
      toMessages: () => [],
      async perform(call, { state: leg }) {
        const tender = { paymentMethod: leg.order.token, returnUrl: '' };
        const answer = await around(callName(leg, call), () => account.call(leg, call, tender));
        return { input: { type: 'answer', call, answer }, origin: 'PROVIDER_REPLY' };
      },
    });
    const notices = { runtime, store: legs.connect(), readerOf: () => stripe.webhooks?.read };
    const inbox = startInbox({
      ...hosting,
      store: letters.connect(),
      digest: (text) => text,
      deliver: (letter) => delivery(() => deliverNotice(notices, letter)),
    });
    const amount = 6000;
    const names = { sessionId: id, merchantId: 'local', orderReference: id, account: 'stripe' };
    const order = { ...names, currency: 'EUR', amount, token: VISA.paymentMethod, returnUrl: '', checkout: undefined };
    const commands = [
      { number: 1, origin: 'API', action: { $case: 'start', value: order } },
      { number: 2, origin: 'API', action: { $case: 'capture', value: { amount } } },
    ] as const;
    const replica: Replica = {
      runtime,
      inbox,
      pay: () => runtime.apply(id, { type: 'commands', commands }, { origin: 'API' }),
      receive: (event) => inbox.receive(webhookSource('stripe'), event.id, trimEvent(event)?.body ?? ''),
    };
    started.push(replica);
    return replica;
  }

  return {
    id,
    start,
    leg: (what, test) =>
      until(`the leg ${what}`, () => {
        const leg = legs.instances.get(id)?.state;
        return leg && test(leg) && leg;
      }),
    letters: () => [...letters.instances.values()].map(({ state }) => state),
    skip: (ms) => void (skippedMs += ms),
    async stop() {
      // An inbox that has died in a delivery never finishes stopping.
      for (const { inbox } of started) void inbox.runtime.stop();
      await Promise.all(started.map(({ runtime }) => runtime.stop()));
      await stripe.close();
      if (errors.length > 0) throw new AggregateError(errors, 'A replica met errors');
    },
  };
}

export function gate(): { readonly opened: Promise<void>; readonly open: () => void } {
  let open = (): void => undefined;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}
