/** A buyer and a merchant taking one order through its life, with every habit that the run allows. */
import { DAY, HOUR, MINUTE, SECOND } from '@legato/machine';
import type { Money } from '@legato/money';
import {
  activeLegs,
  awaitsCapture,
  captureTotal,
  hasCompleted,
  hasLapsed,
  isCollecting,
  openPsp,
  remaining,
  uncaptured,
  waitingOn,
} from '@legato/session/rules/legs';
import type { Order, RefundSize, Session, SessionLeg } from '@legato/session/rules/session';
import type { Caller } from './caller.ts';
import { rigOf } from './providers.ts';
import type { Stage } from './stage.ts';
import { CURRENCY, Wallet } from './wallet.ts';

const MAX_TURNS = 10;
const euros = (minorUnits: number): Money => ({ minorUnits, currency: CURRENCY });

export class Shopper {
  readonly #stage: Stage;
  readonly #caller: Caller;
  readonly #wallet: Wallet;

  constructor(stage: Stage, caller: Caller) {
    this.#stage = stage;
    this.#caller = caller;
    this.#wallet = new Wallet(stage, caller.order);
  }

  async shop(): Promise<void> {
    const { world } = this.#stage;
    const amount = world.random.ms(200, 50_000);
    // A second tab, or a checkout that lost its key, pays the same order again.
    const rival = world.tends('rival') ? this.#wait(1, MINUTE).then(() => this.#checkOut(amount)) : undefined;
    await Promise.all([this.#checkOut(amount), rival]);
  }

  async #checkOut(amount: number): Promise<void> {
    const { world } = this.#stage;
    const id = await this.#open(amount);
    if (id === undefined) return;
    if (world.tends('sudden_cancel')) {
      void this.#stage.play(this.#wait(1, 2 * SECOND).then(() => this.#caller.change(id, { type: 'cancel' })));
    }
    for (let turn = 0; turn < MAX_TURNS; turn++) {
      const session = await this.#stage.quiet(id);
      this.#caller.look(session);
      if (hasCompleted(session)) return this.#afterSale(id);
      if (hasLapsed(session) && world.tends('reauthorize')) await this.#reauthorize(session);
      else if (isCollecting(session)) await this.#collect(session, turn);
      else if (session.status !== 'PROCESSING') return;
      else if (waitingOn(session) === 'BUYER') await this.#faceChallenge(session);
      else if (awaitsCapture(session)) await this.#decideOnHold(session);
      else await this.#wait(HOUR, DAY);
    }
    this.#clearOut(id);
  }

  /** Gift cards wait for a capture for as long as it takes, so the merchant cancels what it will not ship. */
  #clearOut(id: string): void {
    this.#stage.onceForgotten(id, () => this.#caller.change(id, { type: 'cancel' }));
  }

  async #reauthorize({ id, amount }: Session): Promise<unknown> {
    // PayPal renews a hold only after three days.
    await (this.#stage.world.random.chance(0.5) ? this.#wait(3 * DAY, 4 * DAY) : this.#wait(10, 2 * DAY));
    const psp = this.#stage.world.random.chance(0.4) ? await this.#wallet.psp(amount) : undefined;
    return this.#caller.change(id, { type: 'reauthorize', psp });
  }

  async #open(amount: number): Promise<string | undefined> {
    const { world } = this.#stage;
    const order: Order = {
      orderReference: this.#caller.order,
      amount: euros(amount),
      captureMode: world.tends('manual_capture') || world.tends('parcels') ? 'MANUAL' : 'AUTOMATIC',
      authorizeFirst: world.tends('authorize_first'),
      ttlMs: world.random.chance(0.1) ? world.random.ms(SECOND, MINUTE) : 30 * MINUTE,
      metadata: {},
    };
    if (world.tends('stepwise')) return this.#caller.open(amount, { type: 'create', order });

    const count = world.random.pick([0, 1, 1, 1, 2, 3]);
    const cards = Array.from({ length: count }, () => this.#wallet.giftCard(world.random.int(1, amount >> 1)));
    if (world.tends('gift_cards_only')) cards.push(this.#wallet.giftCard(amount));
    return this.#caller.open(amount, { type: 'pay', order, cards, psp: await this.#wallet.psp(amount) });
  }

  async #collect(session: Session, turn: number): Promise<unknown> {
    const { world, cluster } = this.#stage;
    const { random } = world;
    const { id, amount } = session;
    const caller = this.#caller;
    await this.#maybeRefundCard(session);
    if (random.chance(turn === 0 ? 0.05 : 0.2)) return this.#wait(HOUR, 2 * HOUR);
    if (random.chance(turn === 0 ? 0.03 : 0.1)) return caller.change(id, { type: 'cancel' });

    if (random.chance(turn === 0 ? 0.8 : 0.2)) {
      await caller.change(id, { type: 'add_gift_card', card: this.#wallet.giftCard(random.int(1, amount)) });
    }
    if (world.tends('edit')) {
      const leg = random.pick(cluster.session(id).legs);
      if (leg && random.chance(0.6)) await caller.change(id, { type: 'remove_leg', legId: leg.id });
      else await caller.change(id, { type: 'update_amount', amount: euros(random.int(100, 2 * amount)) });
    }
    if (remaining(cluster.session(id)) > 0 || world.tends('edit')) {
      await caller.change(id, { type: 'set_psp', psp: await this.#wallet.psp(amount) });
    }
    return random.chance(0.95) && caller.change(id, { type: 'submit' });
  }

  async #faceChallenge(session: Session): Promise<unknown> {
    const { world, providers } = this.#stage;
    const { random } = world;
    const leg = openPsp(session);
    await this.#wait(SECOND, 30 * MINUTE);
    if (!leg?.summary || random.chance(0.15)) return this.#wait(20 * MINUTE, HOUR);

    const { actionUrl, actionForm, clientAction } = leg.summary;
    const action = { actionUrl, actionForm: actionForm?.fields, clientAction };
    const finish = (): Record<string, string> =>
      providers.finishChallenge(leg.tender.account, action, random.chance(0.8) ? 'approve' : 'fail');
    if (world.tends('leaves_action')) {
      // The tab that was left may still be finished.
      if (random.chance(0.3)) world.scheduler.after(random.ms(1, 20 * MINUTE), finish);
      if (random.chance(0.5)) return this.#caller.change(session.id, { type: 'remove_leg', legId: leg.id });
      return this.#caller.change(session.id, { type: 'set_psp', psp: await this.#wallet.psp(session.amount) });
    }
    const details = finish();
    if (random.chance(0.1))
      await this.#caller.change(session.id, { type: 'confirm_action', legId: leg.id, details: {} });
    if (random.chance(0.3)) return this.#wait(SECOND, 20 * MINUTE);
    return this.#caller.change(session.id, { type: 'confirm_action', legId: leg.id, details });
  }

  async #decideOnHold(session: Session): Promise<unknown> {
    const { world } = this.#stage;
    const { random } = world;
    const { id, amount } = session;
    const leg = openPsp(session);
    const sofar = captureTotal(session);
    await this.#maybeRefundCard(session);
    if (leg && world.tends('hold_lapses')) {
      this.#later(10, HOUR, leg, (model, payment) => model.kind === 'psp' && model.expireHold(payment, world.now));
    } else if (leg && world.tends('captured_elsewhere')) {
      const part = (): number | undefined => (random.chance(0.5) ? random.int(1, uncaptured(leg)) : undefined);
      const parts = random.chance(0.4) ? [random.int(1, Math.ceil(uncaptured(leg) / 2)), part()] : [part()];
      const atMs = random.ms(10, HOUR);
      for (const one of parts) {
        const untilMs = atMs + (random.chance(0.5) ? 0 : MINUTE);
        this.#later(
          atMs,
          untilMs,
          leg,
          (model, payment) => model.kind === 'psp' && model.dashboardCapture(payment, one, world.now),
        );
      }
    }

    await this.#wait(10, random.chance(0.2) ? 10 * DAY : HOUR);
    const caller = this.#caller;
    if (sofar > 0 && world.tends('refund')) {
      // A return need not wait for the next parcel, nor the parcel for the return.
      const returned = this.#stage.play(this.#refund({ ...session, amount: sofar }));
      if (random.chance(0.5)) await returned;
    }
    if (world.tends('amend')) {
      const changed = random.chance(0.5) ? random.int(Math.max(1, sofar), amount) : random.int(amount, 2 * amount);
      return caller.change(id, { type: 'update_amount', amount: euros(changed), buyerAgreed: true });
    }
    if (world.tends('reauthorize') && random.chance(0.4)) return this.#reauthorize(session);
    if (world.tends('parcels') && random.chance(0.7))
      return caller.change(id, { type: 'capture', amount: euros(random.int(sofar, amount)), keepHold: true });
    const choice = random.weighted({ whole: 5, part: 3, cancel: 2, forget: 0.5 });
    if (choice === 'forget') return this.#wait(7 * DAY, 8 * DAY);
    if (choice === 'cancel') return this.#caller.change(id, { type: 'cancel' });
    return this.#caller.change(id, {
      type: 'capture',
      amount: choice === 'part' ? euros(random.int(Math.max(1, sofar), amount)) : undefined,
    });
  }

  /** Someone gives a debited card its money back at the issuer, before the order is paid. */
  async #maybeRefundCard(session: Session): Promise<void> {
    const { world } = this.#stage;
    const card = activeLegs(session).find(
      ({ tender, summary, captured }) => tender.kind === 'GIFT_CARD' && summary && !captured,
    );
    if (!card || !world.tends('card_refunded_early')) return;
    const part = world.random.chance(0.5) ? world.random.int(1, card.amount) : undefined;
    this.#stage.meddle(card, (model, payment) => model.dashboardRefund(payment, part, world.now));
    await this.#wait(1, MINUTE);
  }

  #dispute(psp: SessionLeg, amount: number | undefined): void {
    const { world } = this.#stage;
    const { random } = world;
    const habits = {
      currency: random.chance(0.15) ? 'USD' : undefined,
      alsoAsRefund: random.chance(0.3),
      bareStages: random.chance(0.4),
    };
    let atMs = random.ms(1, HOUR);
    this.#later(
      atMs,
      atMs,
      psp,
      (model, payment) => model.kind === 'psp' && model.dispute(payment, amount, world.now, habits),
    );
    // Their webhooks may come in any order. A loss after a win is a second chargeback.
    for (const verdict of random.pick([['won'], ['lost'], ['won', 'lost']] as const)) {
      atMs += random.ms(MINUTE, 10 * DAY);
      this.#later(
        atMs,
        atMs,
        psp,
        (model, payment) => model.kind === 'psp' && model.closeDispute(payment, verdict, world.now),
      );
    }
  }

  async #afterSale(id: string): Promise<void> {
    const { world, cluster } = this.#stage;
    const { random } = world;
    const session = cluster.session(id);
    const psp = activeLegs(session).findLast(({ tender }) => tender.kind === 'PSP');
    const part = (leg: SessionLeg): number | undefined => (random.chance(0.5) ? random.int(1, leg.amount) : undefined);

    if (world.tends('dashboard')) {
      const leg = random.pick(activeLegs(session));
      this.#later(1, HOUR, leg, (model, payment) => model.dashboardRefund(payment, part(leg), world.now));
    }
    const card = activeLegs(session).find(({ tender }) => tender.kind === 'GIFT_CARD');
    if (card && world.tends('card_expires')) this.#wallet.expire(card.tender);
    if (card && world.tends('card_purged')) this.#stage.purge(card);
    if (psp && world.tends('dispute')) this.#dispute(psp, part(psp));
    if (psp && world.tends('refund_fails_later')) {
      this.#later(
        SECOND,
        5 * DAY,
        psp,
        (model, payment) => model.kind === 'psp' && model.finishRefund(payment, 'failed', world.now),
      );
      this.#later(
        DAY,
        12 * DAY,
        psp,
        (model, payment) => model.kind === 'psp' && !!model.retryRefund && model.retryRefund(payment, world.now),
      );
    }

    const refunds = world.tends('refund') ? random.pick([1, 1, 2, 3]) : 0;
    await Promise.all(
      Array.from({ length: refunds }, async () => {
        await this.#wait(1, HOUR);
        await this.#refund(session);
      }),
    );
  }

  #refund(session: Session): Promise<boolean> {
    const { world } = this.#stage;
    const destination = world.tends('other_destination')
      ? world.random.pick(['NEW_GIFT_CARD', 'OUTSIDE'] as const)
      : undefined;
    return this.#caller.change(session.id, {
      type: 'refund',
      size: this.#refundSize(session),
      reason: '',
      destination,
    });
  }

  #refundSize(session: Session): RefundSize {
    const { random } = this.#stage.world;
    const by = random.weighted({ amount: 5, all: 3, shares: 2 });
    if (by === 'all') return { by };
    const leg = random.pick(activeLegs(session));
    if (by === 'shares') return { by, shares: [{ legId: leg.id, amount: euros(random.int(1, leg.amount)) }] };
    const strategy = random.pick(['GIFT_CARDS_FIRST', 'PSP_FIRST', 'PRO_RATA'] as const);
    return { by, amount: euros(random.int(1, session.amount)), strategy };
  }

  #wait(minMs: number, maxMs: number): Promise<void> {
    const { scheduler, random } = this.#stage.world;
    return scheduler.sleep(random.ms(minMs, maxMs));
  }

  #later(minMs: number, maxMs: number, leg: SessionLeg, act: Parameters<Stage['meddle']>[1]): void {
    const { scheduler, random } = this.#stage.world;
    if (rigOf(leg.tender.account).showsMeddling)
      scheduler.after(random.ms(minMs, maxMs), () => this.#stage.meddle(leg, act));
  }
}
