/** The services, made of the real machines, runtime, relay, inbox and idempotency, on simulated stores and wires. */
import type { LegKind, LegSnapshot } from '@legato/contracts/leg';
import { issueForLeg } from '@legato/gift-card/issuers/house/adapter';
import type { Ledger } from '@legato/gift-card/issuers/house/ledger';
import type { Card, Issuer } from '@legato/gift-card/issuers/issuer';
import { GIFT_CARD_LIFE } from '@legato/gift-card/life';
import { PSP_LIFE } from '@legato/leg-psp/life';
import type { Psp, PspTender } from '@legato/leg-psp/providers/psp';
import { deliverNotice, webhookSource } from '@legato/operations/notices';
import {
  DAY,
  HOUR,
  MINUTE,
  type Relay,
  type Runtime,
  type RuntimeOptions,
  SECOND,
  startRelay,
  startRuntime,
  withoutSuperseded,
} from '@legato/machine';
import { MemoryStore } from '@legato/machine/memory';
import { Dispatcher } from '@legato/operations/dispatcher';
import { drive } from '@legato/operations/drive';
import type { Provider } from '@legato/operations/provider';
import {
  type Leg,
  legMachine,
  type LegShape,
  type Life,
  PAST_RETENTION,
  policyOf,
  snapshotOf,
} from '@legato/operations/rules';
import { type Inbox, startInbox } from '@legato/platform/letters/inbox';
import type { Letter } from '@legato/platform/letters/letter';
import { createExecutor, type Execute } from '@legato/session/idempotency';
import { CONTACT_LEASE_MS, sessionMachine } from '@legato/session/rules/machine';
import { amountOf } from '@legato/session/rules/replacements';
import type { Replacement, Session, SessionEvent, SessionShape } from '@legato/session/rules/session';
import { bare } from '../promise/evidence.ts';
import { type Providers, rigOf } from './providers.ts';
import type { Process } from './scheduler.ts';
import { INJECTED, type Replica, type World } from './world.ts';

export interface Published extends SessionEvent {
  readonly sessionId: string;
}

export interface LegService {
  readonly runtime: Runtime<LegShape>;
  readonly inbox: Inbox;
  readonly snapshotOf: (leg: Leg) => LegSnapshot;
}

export interface GiftCardService extends LegService {
  readonly cards: Ledger;
}

export interface SessionService {
  readonly process: Process;
  readonly runtime: Runtime<SessionShape>;
  readonly execute: Execute;
}

/** Each wake-up time is known from the last scan or commit, so polling on top would only cost time. */
const NO_POLLING = 1000 * DAY;

export class Cluster {
  readonly sessionStore = new MemoryStore<Session, Published>((event) => event.sessionId);
  readonly legStores = {
    GIFT_CARD: new MemoryStore<Leg, LegSnapshot>((leg) => leg.sessionId),
    PSP: new MemoryStore<Leg, LegSnapshot>((leg) => leg.sessionId),
  };
  readonly letterStores = {
    GIFT_CARD: new MemoryStore<Letter, never>(() => ''),
    PSP: new MemoryStore<Letter, never>(() => ''),
  };
  /** The order for which each key was sent to a provider. */
  readonly sentKeys = new Map<string, string>();
  readonly vault = new Map<string, Card>();
  /** The cards whose retention has passed. */
  readonly purged = new Set<string>();
  readonly tenders = new Map<string, PspTender>();
  /** The public topic, by session. */
  readonly events = new Map<string, Published[]>();
  /** The newest snapshot of each leg on the legs' topic. */
  readonly view = new Map<string, LegSnapshot>();
  readonly sessions: readonly Replica<SessionService>[];
  readonly legs: {
    readonly PSP: readonly Replica<LegService>[];
    readonly GIFT_CARD: readonly Replica<GiftCardService>[];
  };
  readonly #world: World;
  readonly #relays = new Map<object, Replica<Relay>[]>();
  readonly #polled = new Set<object>();
  #kafkaBackAt = 0;

  constructor(world: World, providers: Providers) {
    this.#world = world;
    for (const memory of [this.sessionStore, ...Object.values(this.legStores)]) {
      memory.listeners.push(({ messages }) => messages.length > 0 && this.#poll(memory));
    }
    const { psps, issuers } = world.shape;
    const psp = world.pool('leg-psp', (process) =>
      this.#startLegs(process, PSP_LIFE, providers.connect<Psp>(psps, process), ({ order, status }) => {
        const tender = order.checkout && this.tenders.get(order.checkout.dataToken);
        const { customer, methodType, offSession } = order.checkout ?? {};
        if (!tender)
          return {
            paymentMethod: order.token,
            returnUrl: order.returnUrl,
            customer: customer || undefined,
            methodType: methodType || undefined,
            offSession,
          };
        return status === 'PENDING' ? tender : { ...tender, paymentData: undefined };
      }),
    );
    const giftCard = world.pool('gift-card', (process) => ({
      cards: providers.house.ledger(process, world.via(process)),
      ...this.#startLegs(process, GIFT_CARD_LIFE, providers.connect<Issuer>(issuers, process), ({ order: { token } }) =>
        this.purged.has(token) ? undefined : this.vault.get(token),
      ),
    }));
    this.legs = { PSP: psp, GIFT_CARD: giftCard };
    this.sessions = world.pool('session', (process) => this.#startSession(process));
    providers.receivers.push((account, { id, body }) =>
      world.insist(psps.includes(account) ? psp : giftCard, ({ inbox }) =>
        inbox.receive(webhookSource(account), id, body),
      ),
    );
  }

  session(id: string): Session {
    return this.sessionStore.instances.get(id)?.state as Session;
  }

  issueReplacement({ cards }: GiftCardService, replacement: Replacement, session: Session): Promise<string> {
    const { id: sessionId, merchantId, currency } = session;
    const amount = { minorUnits: amountOf(replacement), currency };
    const legId = replacement.shares[0]?.legId ?? '';
    return issueForLeg(cards, { id: replacement.id, merchantId, amount, expiresAt: undefined, sessionId, legId });
  }

  /** For the id of a session or a leg. */
  orderOf(id: string): string {
    const leg = this.legStores.PSP.instances.get(id) ?? this.legStores.GIFT_CARD.instances.get(id);
    return (leg?.state.order ?? this.sessionStore.instances.get(id)?.state)?.orderReference ?? '';
  }

  #startSession(process: Process): SessionService {
    const world = this.#world;
    const store = this.sessionStore.connect(world.via(process));
    const runtime = startRuntime<SessionShape, Published>({
      ...this.#hosting(process, this.sessionStore, (event) => this.#append(event)),
      machine: sessionMachine,
      store,
      toMessages: (events, { state }) => events.map((event) => ({ sessionId: state.id, ...event })),
      perform: async (call, { origin, state }) => {
        if ('shares' in call) {
          const cardId = await world.call(process, this.legs.GIFT_CARD, CONTACT_LEASE_MS, (service) =>
            this.issueReplacement(service, call, state),
          );
          return { input: { type: 'issued', replacementId: call.id, cardId }, origin };
        }
        const { legId, kind, commands } = call;
        const snapshot = await world.call(process, this.legs[kind], CONTACT_LEASE_MS, async (service) => {
          const leg = await drive(service.runtime, legId, commands, { origin });
          if (!leg) throw new Error(`${legId} turned its commands down`);
          return service.snapshotOf(leg);
        });
        return { input: { type: 'snapshot', snapshot }, origin, monotonic: true };
      },
    });
    const execute = createExecutor({ runtime, store, clock: process, keyTtlMs: 365 * DAY });
    return { process, runtime, execute };
  }

  #startInbox(process: Process, kind: LegKind, runtime: Runtime<LegShape>): Inbox {
    const world = this.#world;
    const notices = {
      runtime,
      store: this.legStores[kind].connect(world.via(process)),
      readerOf: (account: string) => rigOf(account).webhooks?.read,
    };
    return startInbox({
      store: this.letterStores[kind].connect(world.via(process)),
      clock: process,
      digest: (text) => text,
      deliver: (letter) => deliverNotice(notices, letter),
      onError: world.onError,
      pollMs: NO_POLLING,
      cacheSize: world.shape.cacheSize,
    });
  }

  #startLegs<Tender>(
    process: Process,
    life: Life,
    providers: Readonly<Record<string, Provider<Tender>>>,
    tenderOf: (leg: Leg) => Tender | undefined,
  ): LegService {
    const world = this.#world;
    const accounts = new Map(
      Object.entries(providers).map(([name, provider]) => [
        name,
        new Dispatcher(
          provider,
          policyOf(provider, name, { ...world.shape.timing, ...rigOf(name).timing }),
          1000,
          process,
        ),
      ]),
    );
    const accountOf = (name: string): Dispatcher<Tender> => accounts.get(name) as Dispatcher<Tender>;
    const snapshot = (leg: Leg): LegSnapshot => snapshotOf(leg, accountOf(leg.order.account).policy);
    const memory = this.legStores[life.kind];
    const runtime = startRuntime<LegShape, LegSnapshot>({
      ...this.#hosting(
        process,
        memory,
        (record) => this.#consume(record),
        ({ legId }) => legId,
      ),
      machine: legMachine(life, (name) => accountOf(name).policy),
      store: memory.connect(world.via(process)),
      toMessages: (_, { state }) => [snapshot(state)],
      perform: async (call, { state: leg }) => {
        const account = accountOf(leg.order.account);
        if (world.strikes('account_paused')) {
          account.pausedBy = 'an operator';
          process.after(world.random.ms(SECOND, 5 * MINUTE), () => (account.pausedBy = undefined));
        }
        if (call.operationId) this.sentKeys.set(bare(call.operationId), leg.order.orderReference);
        const tender = tenderOf(leg);
        const answer = tender === undefined ? PAST_RETENTION : await account.call(leg, call, tender);
        return { input: { type: 'answer', call, answer }, origin: call.type === 'lookUp' ? 'POLL' : 'PROVIDER_REPLY' };
      },
    });
    return { runtime, snapshotOf: snapshot, inbox: this.#startInbox(process, life.kind, runtime) };
  }

  /** Starts a process's relay, and returns the options that every runtime has. */
  #hosting<State, Message>(
    process: Process,
    memory: MemoryStore<State, Message>,
    accept: (message: Message) => void,
    stateOf: (message: Message) => string | undefined = () => undefined,
  ): Hosting {
    const world = this.#world;
    const relay = startRelay<Message>({
      outbox: memory.connect(world.via(process)),
      clock: process,
      holder: world.random.id(),
      onError: world.onError,
      pollMs: NO_POLLING,
      publish: (batch) =>
        this.#publish(process, () =>
          withoutSuperseded(
            batch.map(({ message }) => message),
            stateOf,
          ).forEach(accept),
        ),
    });
    const relays = (this.#relays.get(memory) ?? []).filter((other) => other.process.alive);
    this.#relays.set(memory, [...relays, { process, service: relay }]);
    this.#poll(memory);
    return {
      clock: process,
      newId: world.random.id,
      onError: world.onError,
      pollMs: NO_POLLING,
      gatherMs: 2,
      cacheSize: world.shape.cacheSize,
    };
  }

  /** Stands for the relays' polling, but only while there is something to publish. */
  #poll(memory: { readonly unpublished: number }, delayMs = 100): void {
    if (this.#polled.has(memory)) return;
    this.#polled.add(memory);
    this.#world.scheduler.after(delayMs, () => {
      this.#polled.delete(memory);
      if (memory.unpublished === 0) return;
      for (const { service } of this.#relays.get(memory) ?? []) service.nudge();
      this.#poll(memory, Math.min(2 * delayMs, HOUR));
    });
  }

  #publish(process: Process, store: () => void): Promise<void> {
    const world = this.#world;
    return new Promise((resolve, reject) => {
      if (world.strikes('kafka_outage')) {
        this.#kafkaBackAt = world.now + world.random.ms(SECOND, 5 * MINUTE);
        world.incident(`Kafka is out for ${this.#kafkaBackAt - world.now} ms`);
      }
      if (world.now < this.#kafkaBackAt) return void process.after(10 * SECOND, () => reject(INJECTED));
      process.after(2, () => {
        if (world.strikes('publish_failed')) return reject(INJECTED);
        store();
        if (world.strikes('publish_unacknowledged')) reject(INJECTED);
        else resolve();
      });
    });
  }

  #append(event: Published): void {
    const log = this.events.get(event.sessionId);
    if (log) log.push(event);
    else this.events.set(event.sessionId, [event]);
  }

  #consume(snapshot: LegSnapshot): void {
    if (snapshot.version > (this.view.get(snapshot.legId)?.version ?? 0)) this.view.set(snapshot.legId, snapshot);
    const input = { type: 'snapshot', snapshot } as const;
    const take = async ({ runtime }: SessionService): Promise<void> => {
      const { type } = await runtime.apply(snapshot.sessionId, input, { origin: 'POLL', monotonic: true });
      if (type === 'refusal') throw new Error(`A snapshot of ${snapshot.legId} was refused`);
    };
    this.#world.insist(this.sessions, take).catch(this.#world.onError);
  }
}

type Hosting = Pick<
  RuntimeOptions<LegShape, unknown>,
  'clock' | 'newId' | 'onError' | 'pollMs' | 'cacheSize' | 'gatherMs'
>;
