/** The real adapters, on the sandbox's models, over a wire that fails in every way. */
import type { Terms } from '@legato/contracts/leg';
import type { Issuer } from '@legato/gift-card/issuers/issuer';
import type { Psp } from '@legato/leg-psp/providers/psp';
import { DAY, HOUR, MINUTE, SECOND } from '@legato/machine';
import type { AmountLimits, Serial, Serials } from '@legato/operations/provider';
import type { BuyerAction } from '@legato/operations/rules';
import type { WebhookEvent } from '@legato/operations/webhooks';
import type { Answer } from '@legato/platform/http-client';
import type { Line } from '@legato/reconciliation/settlement/line';
import { readSettlement } from '@legato/reconciliation/settlement/read';
import type { ProviderModel, PspModel, Twist, WireRequest } from '@legato/sandbox/models';
import { HouseModel } from './rigs/house.ts';
import { RIGS } from './rigs/index.ts';
import type { Rig, Send } from './rigs/rig.ts';
import type { Process } from './scheduler.ts';
import { MAX_LATENESS_MS, type World } from './world.ts';

interface Outage {
  readonly until: number;
  readonly answer: Answer;
  /** Only look-ups fail, so the provider can still be made to act twice. */
  readonly lookUpsOnly: boolean;
}

const NOT_SENT: Answer = { kind: 'not_sent', code: 'ECONNREFUSED' };
const LOST: Answer = { kind: 'lost', code: 'ECONNRESET' };
const SERVER_ERROR: Answer = { kind: 'reply', status: 500, body: {} };

export const rigOf = (account: string): Rig => RIGS[account] as Rig;

const followUrl: NonNullable<Rig['act']> = (model, { actionUrl = '' }, outcome, now) => {
  const payment = actionUrl.slice(actionUrl.lastIndexOf('/') + 1);
  const back = model.challenge(payment)?.returnUrl;
  model.finishChallenge(payment, outcome, now);
  return back ? Object.fromEntries(new URL(back).searchParams) : {};
};

async function readInto(lines: Map<string, Line[]>, file: string): Promise<void> {
  async function* bytes(): AsyncIterable<Uint8Array> {
    yield Buffer.from(file);
  }
  await readSettlement(bytes, { timeZone: 'UTC' }, (batch) => {
    for (const line of batch) lines.set(line.reference, [...(lines.get(line.reference) ?? []), line]);
  });
}

export class Providers {
  /** The keys of the payments that wait for the buyer's bank. */
  readonly collecting = new Set<string | undefined>();
  /** Each account's adapter, in a process that never dies. */
  readonly adapters: Readonly<Record<string, Psp | Issuer>>;
  /** Each takes a webhook, and resolves once it has been acknowledged. */
  readonly receivers: ((account: string, event: WebhookEvent) => Promise<void>)[] = [];
  /** The keys of debits that landed later than their provider is trusted to execute a request. */
  readonly stalled = new Set<string>();
  /** The merchant's own cards. Replacements are issued here in every run. */
  readonly house: HouseModel;
  readonly #world: World;
  readonly #models = new Map<string, ProviderModel>();
  readonly #outages = new Map<string, Outage>();
  readonly #entriesSeen = new Map<string, number>();
  readonly #files = new Map<string, { entries: number; lines: Map<string, Line[]>; read: Promise<void> }>();
  readonly #serials = new Map<string, Serial>();

  constructor(world: World) {
    const { psps, issuers } = world.shape;
    this.#world = world;
    for (const account of [...psps, ...issuers]) this.#models.set(account, rigOf(account).createModel(world.shape));
    this.house = (this.#models.get('house') as HouseModel | undefined) ?? new HouseModel();
    this.adapters = this.connect([...psps, ...issuers], world.outside);
  }

  model(account: string): ProviderModel {
    return this.#models.get(account) as ProviderModel;
  }

  get models(): ProviderModel[] {
    return [...this.#models.values()];
  }

  connect<Adapter extends Psp | Issuer>(accounts: readonly string[], process: Process): Record<string, Adapter> {
    const serials: Serials = async (key) => {
      const known = this.#serials.get(key);
      const serial = known
        ? { ...known, repeat: true }
        : { number: this.#serials.size + 1, at: process.now(), repeat: false };
      this.#serials.set(key, serial);
      return serial;
    };
    const via = this.#world.via(process);
    const connect = (account: string): Adapter =>
      rigOf(account).connect(this.#wire(account, process), {
        serials,
        clock: process,
        model: this.model(account),
        via,
      }) as Adapter;
    return Object.fromEntries(accounts.map((account) => [account, connect(account)]));
  }

  /** Settles what is due, and returns the lines of every file so far, by payment. */
  async linesOf(account: string): Promise<ReadonlyMap<string, readonly Line[]>> {
    const model = this.model(account);
    const files = this.#files.get(account) ?? { entries: 0, lines: new Map<string, Line[]>(), read: Promise.resolve() };
    this.#files.set(account, files);
    if (files.entries < model.entries.length) {
      files.entries = model.entries.length;
      const file = model.settle(this.#world.now);
      files.read = files.read.then(() => readInto(files.lines, file));
    }
    await files.read;
    return files.lines;
  }

  limitsOf(account: string, currency: string): AmountLimits {
    return this.adapters[account]?.limits(currency) as AmountLimits;
  }

  termsOf(account: string, currency: string): Terms {
    const { authorize, abilities } = this.adapters[account] as Psp;
    const failoverOn = ['provider_unavailable', 'no_answer', 'provider_refused'];
    return {
      ...this.limitsOf(account, currency),
      holds: authorize !== undefined,
      partialCapture: abilities.partialCapture,
      failoverOn,
    };
  }

  /** Returns what the redirect brings back. */
  finishChallenge(account: string, action: BuyerAction, outcome: 'approve' | 'fail'): Record<string, string> {
    const { act = followUrl } = rigOf(account);
    const details = act(this.model(account) as PspModel, action, outcome, this.#world.now);
    this.notify(account);
    return details;
  }

  /** Sends the events that a provider has made since the last time. */
  notify(account: string): void {
    const world = this.#world;
    const { random } = world;
    this.#awaitLapses(account);
    for (const made of this.model(account).takeEvents?.() ?? []) {
      const lost = world.strikes('webhook_lost');
      const { lookUp } = this.adapters[account] as Psp;
      // A terminal's refund is told in no other way, so its webhook is only lost until its last retry.
      if (lost && !lookUp?.omitsRefunds && (lookUp || random.chance(0.5))) continue;
      for (const event of rigOf(account).webhooks?.trim(made) ?? []) {
        for (let copies = 1 + Number(world.strikes('webhook_repeated')); copies > 0; copies--) {
          const delayMs = lost
            ? random.ms(DAY, 20 * DAY)
            : world.strikes('webhook_late')
              ? random.ms(20, 72 * HOUR)
              : random.int(0, 20);
          for (const receive of this.receivers)
            world.scheduler.after(delayMs, () => void receive(account, event).catch(world.onError));
        }
      }
    }
  }

  /** Nothing else would make a provider that is never polled tell that a hold has lapsed. */
  #awaitLapses(account: string): void {
    const world = this.#world;
    const model = this.model(account);
    if (model.kind !== 'psp' || this.adapters[account]?.lookUp) return;
    const fresh = model.entries.slice(this.#entriesSeen.get(account));
    this.#entriesSeen.set(account, model.entries.length);
    if (!fresh.some(({ kind }) => kind === 'hold')) return;
    world.scheduler.after(world.shape.holdLifeMs, () => {
      model.advance(world.now);
      this.notify(account);
    });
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

        if (rigOf(account).stalls && model.operationOf(request) === 'debit' && world.strikes('debit_stalls')) {
          scheduler.after(random.int(11 * MINUTE, 12 * MINUTE), () => {
            this.#execute(account, model, request);
            this.stalled.add(model.entries.findLast(({ kind }) => kind === 'debit')?.key ?? '');
          });
          return answer(LOST);
        }
        const late = world.strikes('provider_request_late');
        // The connection breaks, and the request goes on without it.
        const cut = late && random.chance(0.5);
        if (cut) answer(LOST);
        scheduler.after(
          late ? random.ms(SECOND, rigOf(account).maxLatenessMs ?? MAX_LATENESS_MS) : random.int(2, 30),
          () => {
            const reply = this.#execute(account, model, request);
            if (process !== world.outside && process.alive && world.strikes('crash_in_call'))
              return world.crash(process, `in a call to ${account}`);
            if (this.#beginsOutage(account) || world.strikes('provider_reply_lost')) return answer(LOST);
            if (!cut) answer(reply, world.strikes('provider_reply_late') ? random.ms(SECOND, 2 * HOUR) : 5);
          },
        );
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
    const lookUpsOnly = world.random.chance(0.4);
    this.#outages.set(account, { until: world.now + lastsMs, answer, lookUpsOnly });
    // Legato comes back with attempts left, perhaps past the key's retention, and still cannot ask.
    if (lookUpsOnly && world.random.chance(0.5)) world.suspendAll(Math.round(lastsMs * 0.9));
    world.incident(`${account} is out for ${lastsMs} ms`);
    return true;
  }

  #execute(account: string, model: ProviderModel, request: WireRequest): Answer {
    const world = this.#world;
    const twist = this.#twist(account, model, request);
    const { status, body } = model.handle(request, world.now, twist);
    if (model.kind === 'psp') {
      const actsAfterMs = rigOf(account).actsAfterMs?.(request);
      if (actsAfterMs) {
        this.collecting.add(request.idempotencyKey);
        world.scheduler.after(actsAfterMs, () => {
          this.collecting.delete(request.idempotencyKey);
          model.advance(world.now);
          this.notify(account);
        });
      }
      const refund = twist === 'pending' ? model.entries.at(-1) : undefined;
      if (refund?.kind === 'refund') {
        world.scheduler.after(world.random.ms(SECOND, 600 * MINUTE), () => {
          model.finishRefund(refund.reference, world.random.chance(0.7) ? 'succeeded' : 'failed', world.now);
          this.notify(account);
        });
      }
    }
    this.notify(account);
    return { kind: 'reply', status, body };
  }

  #twist(account: string, model: ProviderModel, request: WireRequest): Twist | undefined {
    const world = this.#world;
    const operation = model.operationOf(request);
    if (operation === 'look_up') return undefined;
    if (world.strikes('provider_refusal')) return 'refuse';
    if (model.kind === 'psp' && operation === 'refund' && world.strikes('refund_pending')) return 'pending';
    const { twists } = rigOf(account);
    return twists && world.strikes('provider_twist') ? world.random.pick(twists) : undefined;
  }
}
