/** A steady stream of varied orders. */
import { setTimeout as delay } from 'node:timers/promises';
import { CaptureMode, NextAction, Party, RefundStrategy, type Session, SessionStatus } from '@legato/client';
import { eur } from '../e2e/harness.ts';
import { type Arena, reportError } from './arena.ts';
import { recordCapture, recordRefund, units } from '../promise/evidence.ts';
import { Caller } from './caller.ts';
import { ISSUERS, PSPS } from './providers.ts';

const ARRIVAL_MS = 200;
const MAX_SHOPPERS = 100;
const MAX_TURNS = 5;
const WAIT_MS = 60_000;
const STRATEGIES = [RefundStrategy.GIFT_CARDS_FIRST, RefundStrategy.PSP_FIRST, RefundStrategy.PRO_RATA];

/** Starts orders until `over` is aborted, and resolves when the last shopper has left. */
export async function runLoad(arena: Arena, over: AbortSignal): Promise<void> {
  const shoppers = new Set<Promise<unknown>>();
  while (!over.aborted) {
    if (shoppers.size < MAX_SHOPPERS) {
      const caller = new Caller(arena);
      const shopper: Promise<unknown> = shop(arena, caller)
        .catch(reportError(arena, caller.order))
        .finally(() => shoppers.delete(shopper));
      shoppers.add(shopper);
    }
    await delay(ARRIVAL_MS);
  }
  await Promise.all(shoppers);
}

async function shop(arena: Arena, caller: Caller): Promise<void> {
  const { random, sandbox, merchant } = arena;
  const amount = random.int(1000, 50_000);
  const balances = Array.from({ length: random.pick([0, 1, 1, 2, 3]) }, () => random.int(1, amount >> 2));
  if (random.chance(0.1)) balances.push(amount);
  const psp = random.pick(PSPS);
  const sessionId = await caller.pay(amount, {
    giftCards: await Promise.all(balances.map((balance) => sandbox.issue(random.pick(ISSUERS).name, balance))),
    psp: random.chance(0.2) ? psp.declined : psp.accepted,
    captureMode: random.chance(0.3) ? CaptureMode.MANUAL : CaptureMode.AUTOMATIC,
  });
  if (sessionId === undefined) return;
  if (random.chance(0.1)) await caller.send(merchant.cancelSession, { sessionId });

  for (let turn = 0; turn < MAX_TURNS; turn++) {
    const session = await caller.look(sessionId, WAIT_MS);
    if (session.status === SessionStatus.COMPLETED) {
      arena.progress.paid++;
      return refund(arena, caller, session);
    }
    if (session.waitingOn !== Party.MERCHANT) return;

    if (random.chance(0.2)) await caller.send(merchant.cancelSession, { sessionId });
    else if (session.nextAction === NextAction.CAPTURE) await capture(arena, caller, session);
    else {
      await caller.send(merchant.setPspLeg, { sessionId, psp: random.pick(PSPS).accepted });
      await caller.send(merchant.submitSession, { sessionId });
    }
  }
}

async function capture({ random, merchant }: Arena, caller: Caller, session: Session): Promise<void> {
  const { told } = caller;
  const { id, amount, captureTotal } = session;
  told.shipped.set(id, units(captureTotal));
  const part = random.chance(0.7) ? random.int(Math.max(1, units(captureTotal)), units(amount)) : undefined;
  const keepHold = random.chance(0.6);
  const reply = await caller.send(merchant.captureSession, {
    sessionId: id,
    amount: part ? eur(part) : undefined,
    keepHold,
  });
  if (reply) recordCapture(told, id, part, keepHold);
}

/** Several at once, which together may ask for more than was paid. */
async function refund({ random, merchant }: Arena, caller: Caller, { id, amount }: Session): Promise<void> {
  await Promise.all(
    Array.from({ length: random.pick([0, 0, 1, 1, 2, 3]) }, async () => {
      const part = random.chance(0.7) ? random.int(1, Number(amount?.minorUnits)) : undefined;
      const size = part ? { amount: eur(part), strategy: random.pick(STRATEGIES) } : { all: true };
      const reply = await caller.send(merchant.refundSession, { sessionId: id, ...size });
      if (reply?.session && reply.refund) recordRefund(caller.told, reply.session, reply.refund, part);
    }),
  );
}
