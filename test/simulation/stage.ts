/** Everything that the actors of one run share. */
import { DAY, HOUR } from '@legato/machine';
import type { Leg } from '@legato/operations/rules';
import { waitingOn } from '@legato/session/rules/legs';
import { isForgotten } from '@legato/session/rules/reauthorizing';
import type { Session, SessionLeg } from '@legato/session/rules/session';
import type { ProviderModel, PspModel } from '@legato/sandbox/models';
import { Cluster } from './cluster.ts';
import { Providers, rigOf } from './providers.ts';
import { World } from './world.ts';

export class Stage {
  readonly world: World;
  readonly providers: Providers;
  readonly cluster: Cluster;
  /** The order that each gift card was issued for, by the issuer's id of the card. */
  readonly cardOwners = new Map<string, string>();
  /** Legs whose payment was changed at the provider, which only a webhook or reconciliation can tell Legato. */
  readonly meddled = new Set<string>();
  /** The numbers of the cards that have expired. */
  readonly expired = new Set<string>();
  /** Legs whose card was refunded at an issuer that cannot be asked. */
  readonly unaskable = new Set<string>();
  /**
   * Called when a session has come to wait for an operator. It is a list because V8 puts a function that is assigned
   * to a property in its old generation, from where it keeps the whole run alive.
   */
  readonly alerts: ((session: Session) => void)[] = [];
  readonly #onForgotten = new Map<string, () => Promise<unknown>>();
  readonly #finishing = new Set<string>();
  readonly #waiting = new Map<string, ((session: Session) => void)[]>();

  constructor(seed: number, providers: readonly string[]) {
    this.world = new World(seed, providers);
    this.providers = new Providers(this.world);
    this.cluster = new Cluster(this.world, this.providers);
    this.cluster.sessionStore.listeners.push(({ instance }) => this.#onWrite(instance.state));
    this.cluster.legStores.PSP.listeners.push(({ instance }) => this.#finishPending(instance.state));
  }

  /** As `AwaitSession`: resolves once the session waits on no provider. */
  quiet(id: string): Session | Promise<Session> {
    const session = this.cluster.session(id);
    if (waitingOn(session) !== 'PROVIDER') return session;
    return new Promise((resolve) => this.#waiting.set(id, [...(this.#waiting.get(id) ?? []), resolve]));
  }

  /** Acts once the session is listed as stuck for a capture that no deadline will end. */
  onceForgotten(id: string, act: () => Promise<unknown>): void {
    this.#onForgotten.set(id, act);
    this.#onWrite(this.cluster.session(id));
  }

  /** Does something to a leg's payment at its provider, behind Legato's back. */
  meddle(leg: SessionLeg, act: (model: ProviderModel, payment: string) => { readonly ok: boolean } | false): void {
    const payment = leg.summary?.providerReference;
    // An issuer with no cap and no keys cannot be kept from paying twice by a refund that crosses Legato's own.
    if (rigOf(leg.tender.account).isUncapped && this.#isCrediting(leg)) return;
    const outcome = payment && act(this.providers.model(leg.tender.account), payment);
    if (!outcome || !outcome.ok) return;
    this.meddled.add(leg.id);
    if (rigOf(leg.tender.account).hidesCards) this.unaskable.add(leg.id);
    this.providers.notify(leg.tender.account);
  }

  /** Runs an actor. Whatever it throws is a finding. */
  play(actor: Promise<unknown>): Promise<unknown> {
    return actor.catch(this.world.onError);
  }

  /** The vault gives a card up. It keeps one for far longer than a credit or a check can take. */
  purge(leg: SessionLeg): void {
    if (!this.#isCrediting(leg)) this.cluster.purged.add(leg.tender.token);
  }

  #isCrediting({ id }: SessionLeg): boolean {
    const leg = this.cluster.legStores.GIFT_CARD.instances.get(id)?.state;
    return (
      !leg ||
      leg.call !== undefined ||
      leg.operations.some(({ kind, landsBy }) => kind === 'REFUND' && landsBy > this.world.now)
    );
  }

  /** A direct debit ends days later, by itself. */
  #finishPending({ id, order, reference, operations }: Leg): void {
    const { finishPending } = rigOf(order.account);
    if (
      !finishPending ||
      !reference ||
      this.#finishing.has(id) ||
      !operations.some(({ phase }) => phase.is === 'PENDING' && phase.mayTakeMs)
    )
      return;
    const { world, providers } = this;
    this.#finishing.add(id);
    world.scheduler.after(world.random.ms(HOUR, 6 * DAY), () => {
      const outcome = world.random.chance(0.75) ? 'succeeded' : 'failed';
      finishPending(providers.model(order.account) as PspModel, reference, outcome, world.now);
      providers.notify(order.account);
    });
  }

  #onWrite(session: Session): void {
    const act = this.#onForgotten.get(session.id);
    if (act && isForgotten(session) && this.#onForgotten.delete(session.id)) void this.play(act());
    const party = waitingOn(session);
    if (party === 'PROVIDER') return;
    if (party === 'OPERATOR') for (const alert of this.alerts) alert(session);
    const waiting = this.#waiting.get(session.id);
    if (!waiting) return;
    this.#waiting.delete(session.id);
    for (const wake of waiting) wake(session);
  }
}
