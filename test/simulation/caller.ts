/** Calls the session service for one order as a careful program would, and keeps what it was told. */
import type * as api from '@legato/contracts/session';
import { SECOND, sortableId } from '@legato/machine';
import { Failure } from '@legato/platform/failure';
import { captureTotal, isCollecting } from '@legato/session/rules/legs';
import type { Opening, Request, Session } from '@legato/session/rules/session';
import { viewOf } from '@legato/session/view';
import {
  nothingTold,
  recordCapture,
  recordMayEndAt,
  recordPaidOutside,
  recordRefund,
  recordReply,
  recordSplit,
  units,
} from '../promise/evidence.ts';
import type { Cluster, SessionService } from './cluster.ts';
import type { Process } from './scheduler.ts';
import { INJECTED, type World } from './world.ts';

const MERCHANT = 'shop';
const AS_MERCHANT = { withActionUrl: true };
const SCOPE = 'simulation';

export class Caller {
  readonly told = nothingTold();
  readonly order: string;
  /** The session as each reply showed it. A stored reply would be the same, and costs more to make. */
  readonly #replies = new Map<string, Session>();
  readonly #world: World;
  readonly #cluster: Cluster;

  constructor(world: World, cluster: Cluster, order: string) {
    this.#world = world;
    this.#cluster = cluster;
    this.order = order;
  }

  /** Returns the id of the session, unless the request was refused. */
  async open(amount: number, request: Opening): Promise<string | undefined> {
    const session = await this.#ask(undefined, request, MERCHANT);
    if (session) this.told.amounts.set(session.id, amount);
    return session?.id;
  }

  /** False if the request was refused. */
  async change(sessionId: string, request: Request, merchantId: string | null = MERCHANT): Promise<boolean> {
    return (await this.#ask(sessionId, request, merchantId ?? undefined)) !== undefined;
  }

  async #ask(
    sessionId: string | undefined,
    request: Request,
    merchantId: string | undefined,
  ): Promise<Session | undefined> {
    const askedAt = this.#world.now;
    const session = this.#replies.get((await this.#send(sessionId, request, merchantId)) ?? '');
    if (session) this.#record(request, session, askedAt);
    return session;
  }

  /** Reads the session, as a merchant does before it ships. */
  look(session: Session): void {
    const { told } = this;
    told.shipped.set(session.id, Math.max(told.shipped.get(session.id) ?? 0, captureTotal(session)));
  }

  #record(request: Request, session: Session, askedAt: number): void {
    const { told } = this;
    const { id } = session;
    const view = (): api.Session => viewOf(session, AS_MERCHANT);
    const { type } = request;
    if (type === 'pay' || type === 'submit' || type === 'capture' || type === 'reauthorize')
      recordSplit(told, view(), askedAt);
    if (type === 'capture') {
      recordCapture(told, id, request.amount?.minorUnits, !!request.keepHold);
    } else if (type === 'update_amount') {
      if (session.raising) return recordMayEndAt(told, id, request.amount.minorUnits);
      told.amounts.set(id, request.amount.minorUnits);
      if (!isCollecting(session)) recordSplit(told, view(), told.splits.get(id)?.askedAt ?? askedAt);
    } else if (type === 'refund') {
      const shown = view();
      const refund = shown.refunds.findLast(({ external }) => !external) as api.Refund;
      recordRefund(told, shown, refund, request.size.by === 'amount' ? request.size.amount.minorUnits : undefined);
      for (const { legId, amount } of request.destination ? refund.shares : [])
        recordPaidOutside(told, legId, units(amount));
    } else if (type === 'resolve_leg' && !request.resolution.operation) {
      const { moveToLegId, amount } = request.resolution;
      if (moveToLegId) told.moves.push(`${request.legId} ${moveToLegId} ${amount?.minorUnits}`);
      else recordPaidOutside(told, request.legId, amount?.minorUnits ?? 0);
    }
  }

  /**
   * Each copy of the request, be it a twin, a retry or the network's repeat, is recorded when it is answered. A copy
   * may be accepted after another was refused, since a refusal stores nothing. So a refusal is believed only once no
   * copy is being worked on, and copies that arrive after that are dropped.
   */
  async #send(
    sessionId: string | undefined,
    request: Request,
    merchantId: string | undefined,
  ): Promise<string | undefined> {
    const world = this.#world;
    const { sessions, sessionStore } = this.#cluster;
    const key = world.random.id();
    const underWay = new Set<{ readonly process: Process }>();
    let copies = 0;
    let accepted: string | undefined;
    let answered = false;

    const handle = async (service: SessionService): Promise<void> => {
      if (answered && accepted === undefined) return;
      const copy = { process: service.process };
      underWay.add(copy);
      copies++;
      try {
        const { reply } = await service.execute({
          scope: SCOPE,
          key,
          fingerprint: key,
          sessionId: sessionId ?? sortableId('ses', world.now, world.random.id()),
          merchantId,
          orderReference: sessionId === undefined ? this.order : undefined,
          cause: { origin: merchantId === undefined ? 'OPERATOR' : 'API' },
          prepare: () => request,
          encodeReply: (session) => {
            const name = `${session.id} ${session.version} ${key} ${session.refunds.at(-1)?.id}`;
            this.#replies.set(name, session);
            return Buffer.from(name);
          },
        });
        accepted = reply().toString();
        recordReply(this.told, key, accepted);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        if (error.code === 'ABORTED') throw INJECTED;
      } finally {
        underWay.delete(copy);
      }
    };

    const twin = world.tends('twin') ? world.insist(sessions, handle) : undefined;
    await world.insist(sessions, handle);
    await twin;
    answered = true;
    if (accepted === undefined && copies > 1) {
      do await world.scheduler.sleep(5 * SECOND);
      while ([...underWay].some(({ process }) => process.alive));
      await world.scheduler.sleep(5 * SECOND);
      accepted ??= sessionStore
        .idempotencyRecords([{ scope: SCOPE, key }], world.now)[0]
        ?.reply()
        .toString();
    }
    return accepted;
  }
}
