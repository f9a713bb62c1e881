/** The real adapters, on the sandbox's models, over a wire that fails in every way. */
import type { Terms } from '@legato/contracts/leg';
import type { Issuer } from '@legato/gift-card/issuers/issuer';
import { createSquare } from '@legato/gift-card/issuers/square/adapter';
import { createTitreo } from '@legato/gift-card/issuers/titreo/adapter';
import type { Psp, WebhookEvent, Webhooks } from '@legato/leg-psp/providers/psp';
import { createStripe } from '@legato/leg-psp/providers/stripe/adapter';
import type { StripeApi } from '@legato/leg-psp/providers/stripe/api';
import { readEvent, trimEvent } from '@legato/leg-psp/providers/stripe/events';
import { HOUR, MINUTE, SECOND } from '@legato/machine';
import type { AmountLimits } from '@legato/operations/provider';
import type { Answer, JsonApi } from '@legato/platform/http-client';
import {
  createSquareModel,
  createStripeModel,
  createTitreoModel,
  type IssuerModel,
  type Params,
  type ProviderModel,
  type PspModel,
  type Twist,
  type WireRequest,
} from '@legato/sandbox/models';
import type { Process } from './scheduler.ts';
import { MAX_LATENESS_MS, type World } from './world.ts';

type Send = (request: WireRequest) => Promise<Answer>;

interface Outage {
  readonly until: number;
  readonly answer: Answer;
  /** Only look-ups fail, so the provider can still be made to act twice. */
  readonly lookUpsOnly: boolean;
}

const NOT_SENT: Answer = { kind: 'not_sent', code: 'ECONNREFUSED' };
const LOST: Answer = { kind: 'lost', code: 'ECONNRESET' };
const SERVER_ERROR: Answer = { kind: 'reply', status: 500, body: {} };
const LOCATION = 'SIMULATED';

export class Providers {
  readonly psps: Readonly<Record<string, PspModel>>;
  readonly issuers: Readonly<Record<string, IssuerModel>>;
  /** Every account's adapter, in a process that never dies. */
  readonly adapters: Readonly<Record<string, Psp | Issuer>>;
  readonly keyedIssuers = ['square'];
  /** Takes a webhook, and resolves once it has been acknowledged. */
  onWebhook: (account: string, event: WebhookEvent) => Promise<void> = () => Promise.resolve();
  readonly #world: World;
  readonly #outages = new Map<string, Outage>();

  constructor(world: World) {
    this.#world = world;
    this.psps = { stripe: createStripeModel({ holdLifeMs: world.shape.holdLifeMs }) };
    this.issuers = {
      square: createSquareModel({ locationId: LOCATION, keyRetentionMs: HOUR }),
      titreo: createTitreoModel(),
    };
    this.adapters = { ...this.pspsOf(world.outside), ...this.issuersOf(world.outside) };
  }

  model(account: string): ProviderModel {
    return (this.psps[account] ?? this.issuers[account]) as ProviderModel;
  }

  get models(): ProviderModel[] {
    return [...Object.values(this.psps), ...Object.values(this.issuers)];
  }

  termsOf(account: string, currency: string): Terms {
    const { limits, authorize, abilities } = this.adapters[account] as Psp;
    return {
      ...(limits(currency) as AmountLimits),
      holds: authorize !== undefined,
      partialCapture: abilities.partialCapture,
    };
  }

  challengeTokenOf(account: string): string | undefined {
    return account === 'stripe' ? 'pm_card_threeDSecure2Required' : undefined;
  }

  /** Returns what the redirect brings back. */
  finishChallenge(account: string, actionUrl: string, outcome: 'approve' | 'fail'): Record<string, string> {
    const model = this.psps[account] as PspModel;
    const payment = actionUrl.slice(actionUrl.lastIndexOf('/') + 1);
    const back = model.challenge(payment)?.returnUrl;
    model.finishChallenge(payment, outcome, this.#world.now);
    this.notify(account);
    return back ? Object.fromEntries(new URL(back).searchParams) : {};
  }

  pspsOf(process: Process): Record<string, Psp> {
    return { stripe: createStripe(stripeApi(this.#wire('stripe', process))) };
  }

  issuersOf(process: Process): Record<string, Issuer> {
    return {
      square: createSquare(jsonApi(this.#wire('square', process)), LOCATION),
      titreo: createTitreo(jsonApi(this.#wire('titreo', process))),
    };
  }

  readerOf(account: string): Webhooks['read'] | undefined {
    return account === 'stripe' ? readEvent : undefined;
  }

  /** Sends the events that a PSP has made since the last time. */
  notify(account: string): void {
    const world = this.#world;
    for (const made of this.psps[account]?.takeEvents() ?? []) {
      const event = world.strikes('webhook_lost') ? undefined : trimEvent(made);
      for (let copies = event ? 1 + Number(world.strikes('webhook_repeated')) : 0; event && copies > 0; copies--) {
        const delayMs = world.strikes('webhook_late') ? world.random.ms(20, 72 * HOUR) : world.random.int(0, 20);
        world.scheduler.after(delayMs, () => void this.onWebhook(account, event).catch(world.onError));
      }
    }
  }

  #wire(account: string, process: Process): Send {
    const world = this.#world;
    const { scheduler, random } = world;
    const model = this.model(account);
    return (request) =>
      new Promise((resolve) => {
        const answer = (reply: Answer, delayMs = 5): void => void process.after(delayMs, () => resolve(reply));
        const blocked = this.#blocked(account, model, request);
        if (blocked) return answer(blocked);

        const late = world.strikes('provider_request_late');
        // The connection breaks, and the request goes on without it.
        const cut = late && random.chance(0.5);
        if (cut) answer(LOST);
        scheduler.after(late ? random.ms(SECOND, MAX_LATENESS_MS) : random.int(2, 30), () => {
          const reply = this.#execute(account, model, request);
          if (process.alive && world.strikes('crash_in_call')) return world.crash(process, `in a call to ${account}`);
          if (this.#beginsOutage(account) || world.strikes('provider_reply_lost')) return answer(LOST);
          if (!cut) answer(reply, world.strikes('provider_reply_late') ? random.ms(SECOND, 2 * HOUR) : 5);
        });
      });
  }

  #blocked(account: string, model: ProviderModel, request: WireRequest): Answer | undefined {
    const world = this.#world;
    const outage = this.#outages.get(account);
    if (outage && world.now < outage.until && (!outage.lookUpsOnly || model.operationOf(request) === 'look_up')) {
      return outage.answer;
    }
    if (model.operationOf(request) === 'look_up' && world.strikes('look_up_failed')) return SERVER_ERROR;
    if (world.strikes('provider_unreachable')) return NOT_SENT;
    if (world.strikes('provider_error')) return SERVER_ERROR;
    return world.strikes('provider_request_lost') ? LOST : undefined;
  }

  /** An outage begins by swallowing a reply, which is its worst case. Some outlast every key. */
  #beginsOutage(account: string): boolean {
    const world = this.#world;
    if (!world.strikes('provider_outage')) return false;
    const lastsMs = world.random.ms(MINUTE, 40 * HOUR);
    const answer = world.random.pick([NOT_SENT, LOST, SERVER_ERROR]);
    this.#outages.set(account, { until: world.now + lastsMs, answer, lookUpsOnly: world.random.chance(0.3) });
    world.incident(`${account} is out for ${lastsMs} ms`);
    return true;
  }

  #execute(account: string, model: ProviderModel, request: WireRequest): Answer {
    const world = this.#world;
    const twist = this.#twist(model, request);
    const { status, body } = model.handle(request, world.now, twist);
    if (model.kind === 'psp') {
      const refund = twist === 'pending' ? model.entries.at(-1) : undefined;
      if (refund?.kind === 'refund') {
        world.scheduler.after(world.random.ms(SECOND, 600 * MINUTE), () => {
          model.finishRefund(refund.reference, world.random.chance(0.7) ? 'succeeded' : 'failed', world.now);
          this.notify(account);
        });
      }
      this.notify(account);
    }
    return { kind: 'reply', status, body };
  }

  #twist(model: ProviderModel, request: WireRequest): Twist | undefined {
    const world = this.#world;
    const operation = model.operationOf(request);
    if (operation === 'look_up') return undefined;
    if (world.strikes('provider_refusal')) return 'refuse';
    if (model.kind !== 'psp') return undefined;
    if (operation === 'refund' && world.strikes('refund_pending')) return 'pending';
    return world.strikes('provider_cached_error')
      ? world.random.pick(['cached_error', 'cached_error_applied'])
      : undefined;
  }
}

function jsonApi(send: Send): JsonApi {
  return ({ method, path, params = {} }) => send({ method, path, params: params as Params });
}

/** What Stripe's SDK would put on the wire. */
function stripeApi(send: Send): StripeApi {
  const get = (path: string, params: object): Promise<Answer> =>
    send({ method: 'GET', path, params: params as Params });
  const post = (path: string, params: object, idempotencyKey?: string): Promise<Answer> =>
    send({ method: 'POST', path, params: params as Params, idempotencyKey });
  return {
    createIntent: (params, key) => post('/v1/payment_intents', params, key),
    confirmIntent: (id, params, key) => post(`/v1/payment_intents/${id}/confirm`, params, key),
    captureIntent: (id, params, key) => post(`/v1/payment_intents/${id}/capture`, params, key),
    cancelIntent: (id, key) => post(`/v1/payment_intents/${id}/cancel`, {}, key),
    retrieveIntent: (id, params) => get(`/v1/payment_intents/${id}`, params),
    createRefund: (params, key) => post('/v1/refunds', params, key),
    listIntents: (params) => get('/v1/payment_intents', params),
    listRefunds: (params) => get('/v1/refunds', params),
    listDisputes: (params) => get('/v1/disputes', params),
  };
}
