/** An operator who deals with what Legato shows, and who tells it only what the providers' books say. */
import type { LegSummary, OperationSnapshot } from '@legato/contracts/leg';
import { HOUR, MINUTE } from '@legato/machine';
import type { Entry, EntryKind } from '@legato/sandbox/models';
import { balancesOn, waitingOn } from '@legato/session/rules/legs';
import { refundableOn } from '@legato/session/rules/refunds';
import type { Resolution, Session, SessionLeg } from '@legato/session/rules/session';
import { bare } from '../promise/evidence.ts';
import type { Caller } from './caller.ts';
import { importFiles } from './reconciler.ts';
import type { Stage } from './stage.ts';

const ENTRY_FOR: Readonly<Record<OperationSnapshot['kind'], EntryKind | undefined>> = {
  PREPARE: undefined,
  AUTHORIZE: 'hold',
  INCREMENT: 'increment',
  RENEW: 'renew',
  CAPTURE: 'capture',
  RELEASE: 'release',
  DEBIT: 'debit',
  REFUND: 'refund',
};

const OPERATOR = null;

export class Operator {
  readonly #stage: Stage;
  readonly #callerOf: (order: string) => Caller;
  readonly #attending = new Set<string>();

  constructor(stage: Stage, callerOf: (order: string) => Caller) {
    this.#stage = stage;
    this.#callerOf = callerOf;
  }

  /** Works on a session until it needs no operator. */
  attend({ id }: Session): void {
    if (this.#attending.has(id)) return;
    this.#attending.add(id);
    void this.#stage.play(this.#work(id).finally(() => this.#attending.delete(id)));
  }

  async #work(id: string): Promise<void> {
    const { world, cluster } = this.#stage;
    for (let seen = cluster.session(id); waitingOn(seen) === 'OPERATOR'; seen = await this.#stage.quiet(id)) {
      // Asking a provider takes long enough for any request to have landed.
      await world.scheduler.sleep(world.random.ms(15 * MINUTE, 5 * HOUR));
      for (const { id: legId } of seen.legs) {
        const known = cluster.view.get(legId);
        if (known?.waitingOn === 'OPERATOR' && (await importFiles(this.#stage, known)))
          await world.scheduler.sleep(MINUTE);
        const session = cluster.session(id);
        const leg = session.legs.find((one) => one.id === legId) as SessionLeg;
        const before = seen.legs.find((one) => one.id === legId) as SessionLeg;
        if (leg.summary && leg.commands.length === 0)
          await this.#repair(session, leg, leg.summary, balancesOn(before).questions);
      }
    }
  }

  /** `asked` are the questions that were open when the operator went to ask the provider. */
  async #repair(session: Session, leg: SessionLeg, summary: LegSummary, asked: readonly string[]): Promise<unknown> {
    const { world } = this.#stage;
    const { id: sessionId, currency } = session;
    const { owed, stillHeld, questions } = balancesOn(leg);
    const caller = this.#callerOf(session.orderReference);
    const resolve = (minorUnits: number | undefined, more?: Partial<Resolution>): Promise<boolean> => {
      const amount = minorUnits ? { minorUnits, currency } : undefined;
      const resolution = { operator: 'operator', note: 'Asked the provider', amount, ...more };
      return caller.change(sessionId, { type: 'resolve_leg', legId: leg.id, resolution }, OPERATOR);
    };

    if (owed + stillHeld + questions.length > 0 && world.random.chance(0.5)) {
      return caller.change(sessionId, { type: 'retry_leg', legId: leg.id, operator: 'operator' }, OPERATOR);
    }
    // A card's excess leaves out a credit of Legato's that is in doubt, so a larger refund is told after that one.
    const fits = (id: string): boolean =>
      id !== 'card-balance' ||
      (this.#unbooked(leg, id)?.amount ?? 0) <= (summary.unbooked.find((one) => one.id === id)?.stake ?? 0);
    const id = questions.find(fits) ?? questions[0];
    if (id !== undefined) {
      const operation = summary.operations.find((one) => one.id === id);
      // Nobody can say that a provider will not retry.
      if (!asked.includes(id) || operation?.phase.is === 'MAY_BE_RETRIED') return undefined;
      const entry = operation ? this.#onTheBooks(leg, operation) : this.#unbooked(leg, id);
      // Nor how a direct debit will end, while the provider shows it as pending.
      if (!entry && this.#stage.providers.collecting.has(id)) return undefined;
      return resolve(operation && ['INCREMENT', 'RELEASE'].includes(operation.kind) ? undefined : entry?.amount, {
        operation: { id, succeeded: entry !== undefined, reference: referenceOf(entry) },
      });
    }
    if (owed + stillHeld === 0) return undefined;
    // A hold cannot be paid back by other means: it is voided in the provider's dashboard.
    if (owed === 0)
      this.#stage.meddle(leg, (model, payment) => model.kind === 'psp' && model.expireHold(payment, world.now));
    if (owed === 0) return resolve(stillHeld);
    const other = session.legs.find((one) => one !== leg && refundableOn(session, one) >= owed);
    if (other && world.random.chance(0.6)) return resolve(owed, { moveToLegId: other.id });
    return resolve(owed, { replaceCard: world.random.chance(0.4) });
  }

  /** The dispute, or the refund made at the issuer, that a report stands for. */
  #unbooked({ tender, summary }: SessionLeg, id: string): Entry | undefined {
    const own = this.#stage.providers
      .model(tender.account)
      .entries.filter(({ payment }) => payment === summary?.providerReference);
    const isNew = ({ reference }: Entry): boolean => !summary?.operations.some((one) => one.reference === reference);
    return own.findLast((entry) =>
      id === 'card-balance' ? entry.kind === 'refund' && !entry.key && isNew(entry) : entry.kind === 'dispute',
    );
  }

  #onTheBooks({ tender, summary }: SessionLeg, { id, kind }: OperationSnapshot): Entry | undefined {
    const isAnothers = ({ key = '', reference }: Entry): boolean =>
      !!summary?.operations.some(
        (other) =>
          other.id !== id && other.kind === kind && (bare(other.id) === bare(key) || other.reference === reference),
      );
    const model = this.#stage.providers.model(tender.account);
    // A slow terminal's payment reaches a model's books only once the model is told the time.
    if (model.kind === 'psp') model.advance(this.#stage.world.now);
    const { entries } = model;
    const made = entries.filter((one) => one.kind === ENTRY_FOR[kind]);
    const entry =
      made.find(({ key }) => bare(key ?? '') === bare(id)) ??
      made.find((one) => kind !== 'REFUND' && one.payment === summary?.providerReference && !isAnothers(one));
    const undone = entries.findLast(({ reference }) => reference === entry?.reference)?.kind === 'refund_failed';
    const reversed =
      (kind === 'DEBIT' || kind === 'AUTHORIZE') &&
      entries.some(
        ({ kind: other, payment, amount }) =>
          (other === 'refund' || other === 'release') && payment === entry?.payment && amount === entry.amount,
      );
    return undone || reversed ? undefined : entry;
  }
}

function referenceOf(entry: Entry | undefined): string {
  return (entry?.kind === 'refund' || entry?.kind === 'capture' ? entry.reference : entry?.payment) ?? '';
}
