/** Calls the session service for one order as a careful program would, and keeps what it was told. */
import type { Refund } from '@legato/contracts/session';
import { SECOND, sortableId } from '@legato/machine';
import { Failure } from '@legato/platform/failure';
import type { Opening, Request, Session } from '@legato/session/rules/session';
import { viewOf } from '@legato/session/view';
import { nothingTold, recordPaidOutside, recordRefund, recordReply, recordSplit } from '../promise/evidence.ts';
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
    const { told } = this;
    const askedAt = this.#world.now;
    const session = this.#replies.get((await this.#send(sessionId, request, merchantId)) ?? '');
    if (!session) return undefined;
    const { type } = request;
    if (type === 'pay' || type === 'submit' || type === 'capture')
      recordSplit(told, viewOf(session, AS_MERCHANT), askedAt);
    if ((type === 'update_amount' || type === 'capture') && request.amount) {
      told.amounts.set(session.id, request.amount.minorUnits);
    } else if (type === 'refund') {
      const view = viewOf(session, AS_MERCHANT);
      const refund = view.refunds.findLast(({ external }) => !external) as Refund;
      recordRefund(told, view, refund, request.size.by === 'amount' ? request.size.amount.minorUnits : undefined);
    } else if (type === 'resolve_leg' && !request.resolution.operation) {
      recordPaidOutside(told, request.legId, request.resolution.amount?.minorUnits ?? 0);
    }
    return session;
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
