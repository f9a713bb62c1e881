/** One run: faults first, then calm, then the promise is checked on the providers' books. */
import { DAY } from '@legato/machine';
import { waitingOn } from '@legato/session/rules/legs';
import { viewOf } from '@legato/session/view';
import { check, type Stage as Checkpoint, type Violation } from '../promise/checker.ts';
import { bare, type BookEntry, type OrderEvidence, type SessionEvidence, total } from '../promise/evidence.ts';
import { Caller } from './caller.ts';
import { Operator } from './operator.ts';
import { checkOwnCards, race } from './own-cards.ts';
import { reconcile } from './reconciler.ts';
import { Shopper } from './shopper.ts';
import { Stage } from './stage.ts';

export interface Finding extends Omit<Violation, 'rule'> {
  readonly rule:
    | Violation['rule']
    | 'needs no repair'
    | 'no error'
    | 'no spinning'
    | 'look-ups end'
    | 'own cards add up';
}

export interface Run {
  readonly stage: Stage;
  readonly findings: readonly Finding[];
}

const MAX_SHOPPING_MS = 150 * DAY;
/** Longer than a hold lives, and than a refund may take to fail. */
const CALM_MS = 45 * DAY;
const MAX_TASKS = 3_000_000;

/** Where `providers` names no PSP, or no issuer, any may be drawn. */
export async function simulate(seed: number, providers: readonly string[] = []): Promise<Run> {
  const stage = new Stage(seed, providers);
  const { world, cluster } = stage;
  const { scheduler, shape, random } = world;
  const callers = new Map<string, Caller>();
  const operator = new Operator(stage, (order) => callers.get(order) as Caller);
  const findings: Finding[] = [];

  async function pass(durationMs: number, done?: () => boolean): Promise<void> {
    if (findings.length > 0) return;
    if (!(await scheduler.run(world.now + durationMs, MAX_TASKS, () => world.errors.length > 0 || done?.() === true))) {
      findings.push({ order: '', rule: 'no spinning', detail: `${MAX_TASKS} tasks were not enough` });
    }
    for (const { error, id } of world.errors.splice(0)) {
      const order = id === undefined ? '' : cluster.orderOf(id);
      findings.push({ order, rule: 'no error', detail: error instanceof Error ? `${error.stack}` : String(error) });
    }
  }

  async function calmDownAndCheck(checkpoint: Checkpoint): Promise<void> {
    await pass(CALM_MS);
    for (
      let first = true;
      findings.length === 0 && (first || stage.meddled.size + stage.providers.stalled.size > 0);
      first = false
    ) {
      const meddled = new Set([...stage.meddled, ...stage.providers.stalled]);
      stage.providers.stalled.clear();
      stage.meddled.clear();
      void stage.play(reconcile(stage, meddled).then((found) => findings.push(...found)));
      await pass(CALM_MS);
    }
    if (findings.length === 0)
      findings.push(...gather(stage, callers).flatMap((evidence) => check(evidence, checkpoint)));
  }

  let shopping = shape.orders;
  for (let number = 1, delayMs = 0; number <= shape.orders; number++, delayMs += random.int(0, shape.arrivalsMs)) {
    const caller = new Caller(world, cluster, `order-${number}`);
    callers.set(caller.order, caller);
    scheduler.after(delayMs, () => void stage.play(new Shopper(stage, caller).shop()).then(() => shopping--));
  }
  for (const { caller, checkOut } of shape.issuers.includes('house') && world.tends('race_for_card')
    ? race(stage)
    : []) {
    callers.set(caller.order, caller);
    shopping++;
    void stage.play(checkOut()).then(() => shopping--);
  }
  stage.alerts.push((session) => {
    if (!world.calm && world.tends('eager_operator')) operator.attend(session);
  });
  await pass(shape.stormMs);

  world.calm = true;
  await pass(MAX_SHOPPING_MS, () => shopping === 0);
  await calmDownAndCheck('unattended');

  const waiting = [...cluster.sessionStore.instances.values()].filter(({ state }) => waitingOn(state) !== 'NOBODY');
  if (waiting.length > 0) {
    stage.alerts.push((session) => operator.attend(session));
    for (const { state } of waiting) operator.attend(state);
    await calmDownAndCheck('attended');
  }
  for (const { state } of cluster.legStores.GIFT_CARD.instances.values()) {
    const detail = `${state.id} has failed ${state.lookUpFailures} look-ups in a row`;
    if (findings.length === 0 && state.lookUpFailedAt > world.now - CALM_MS / 2)
      findings.push({ order: state.order.orderReference, rule: 'look-ups end', detail });
  }
  if (findings.length === 0) findings.push(...checkOwnCards(stage));
  return { stage, findings };
}

function gather(stage: Stage, callers: ReadonlyMap<string, Caller>): OrderEvidence[] {
  const { providers, cluster, cardOwners } = stage;
  const replacements = providers.house.history.filter(({ kind }) => kind === 'ISSUED_FOR_LEG');
  const orders = new Map<string, OrderEvidence & { sessions: SessionEvidence[]; entries: BookEntry[] }>();
  const replaceable = new Set<string>();
  for (const { order, told } of callers.values()) {
    const replaced = total(replacements, ({ sessionId = '', amount }) =>
      cluster.orderOf(sessionId) === order ? amount : 0,
    );
    orders.set(order, { order, told, sessions: [], entries: [], unaskable: stage.unaskable, replaced, replaceable });
  }

  for (const { id, state } of cluster.sessionStore.instances.values()) {
    for (const { id: legId, tender } of state.legs)
      if (tender.kind === 'GIFT_CARD' && tender.replaceIfExpired && stage.expired.has(tender.token))
        replaceable.add(legId);
    const session = viewOf(state, { withActionUrl: false });
    orders
      .get(state.orderReference)
      ?.sessions.push({ session, events: cluster.events.get(id) ?? [], made: state.sequence });
  }
  for (const provider of Object.keys(providers.adapters)) {
    const model = providers.model(provider);
    // A model lets holds lapse only when it is told the time.
    if (model.kind === 'psp') model.advance(stage.world.now);
    const owners = new Map<string, string | undefined>();
    for (const entry of model.entries) {
      const named = entry.card
        ? cardOwners.get(entry.card.id)
        : Object.values(entry.metadata ?? {}).find((value) => orders.has(value));
      const owner = orders.get(owners.get(entry.payment) ?? named ?? cluster.sentKeys.get(bare(entry.key ?? '')) ?? '');
      if (!owner) throw new Error(`No order owns ${JSON.stringify(entry)}`);
      owners.set(entry.payment, owner.order);
      owner.entries.push({ ...entry, provider });
    }
  }
  return [...orders.values()];
}
