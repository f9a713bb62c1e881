/** Sessions reached by real inputs. The order is 100.00 EUR: 40.00 on a gift card, and 60.00 at a PSP. */
import type { LegSnapshot, LegStatus, Party, Terms } from '@legato/contracts/leg';
import { type Decision, HOUR, MINUTE } from '@legato/machine';
import type { Money } from '@legato/money';
import type { Purpose } from '@legato/money/books';
import { sessionMachine } from './machine.ts';
import type { OfferedCard, Order, PspTender, Request, Session, SessionInput, SessionShape } from './session.ts';

export const NOW = 1_800_000_000_000;
export const TTL_MS = 30 * MINUTE;
export const HOLD_DEADLINE = NOW + HOUR;
/** Places in `session.legs`. */
export const CARD = 0;
export const PSP = 1;

export const eur = (minorUnits: number): Money => ({ minorUnits, currency: 'EUR' });

export function order(minorUnits = 10_000, captureMode: Order['captureMode'] = 'MANUAL'): Order {
  return { orderReference: 'order-1', amount: eur(minorUnits), captureMode, ttlMs: TTL_MS, metadata: {} };
}

export function card(balance: number, name = 'first', multiple = 1): OfferedCard {
  const vaulted = { account: 'issuer', token: name, fingerprint: name, lastFour: '1234', balance, currency: 'EUR' };
  return {
    card: { ...vaulted, minimum: multiple, maximum: 99_999_999, multiple, replaceIfExpired: false },
    cap: undefined,
  };
}

export function psp(changes: Partial<Terms> = {}): PspTender {
  const terms = {
    minimum: 50,
    maximum: 99_999_999,
    multiple: 1,
    holds: true,
    partialCapture: true,
    failoverOn: [],
    ...changes,
  };
  return { kind: 'PSP', account: 'psp', token: 'pm', returnUrl: '', terms, fallbacks: [] };
}

/** An input, made for the session that it is given to. */
export type Step = (session: Session | undefined) => SessionInput;

export const legId = (session: Session | undefined, place: number): string => session?.legs[place]?.id ?? 'leg_none';

export function ask(request: Request | ((session: Session | undefined) => Request)): Step {
  return (session) => ({
    type: 'request',
    merchantId: 'shop',
    request: typeof request === 'function' ? request(session) : request,
  });
}

const WAITS_ON: Partial<Record<LegStatus, Party>> = {
  PENDING: 'PROVIDER',
  RELEASING: 'PROVIDER',
  CANCELING: 'PROVIDER',
  REFUNDING: 'PROVIDER',
  HELD: 'MERCHANT',
  CANCEL_FAILED: 'OPERATOR',
  REFUND_FAILED: 'OPERATOR',
};

export interface Changes extends Partial<LegSnapshot> {
  readonly repaid?: {
    readonly amount: number;
    readonly status: 'SUCCEEDED' | 'PENDING' | 'FAILED';
    readonly purpose: Purpose;
  };
  readonly clawedBack?: number;
}

function books(
  taken: number,
  back: Changes['repaid'],
  clawedBack: number,
): Pick<LegSnapshot, 'movements' | 'promises' | 'operations'> {
  const moved = [
    { kind: 'DEBIT', from: 'BUYER', to: 'MERCHANT', amount: taken },
    { kind: 'DISPUTE', from: 'MERCHANT', to: 'DISPUTED', amount: clawedBack },
    {
      kind: 'REFUND',
      from: 'MERCHANT',
      to: 'BUYER',
      amount: back?.status === 'SUCCEEDED' ? back.amount : 0,
      promiseId: 'ref_1',
    },
  ] as const;
  const movements = moved
    .filter(({ amount }) => amount > 0)
    .map((one, index) => ({ ...one, number: index + 1, at: NOW, origin: 'API' as const }));
  if (!back) return { movements, promises: [], operations: [] };
  const { amount, purpose } = back;
  const status = back.status === 'FAILED' ? 'REFUSED' : back.status;
  const unused = { sends: 1, reference: '', code: '', resendUntil: 0, createdAt: NOW, closedAt: 0 };
  return {
    movements,
    promises: [{ id: 'ref_1', purpose, amount, external: false, afterMovement: 1, at: NOW }],
    operations: [{ id: 'op_1', kind: 'REFUND', amount, promiseId: 'ref_1', status, phase: { is: status }, ...unused }],
  };
}

/** The leg's owner acknowledges every command so far, and reports a status. */
export function says(
  place: number,
  status: LegStatus,
  { repaid: back, clawedBack = 0, ...changes }: Changes = {},
): Step {
  return (session) => {
    const leg = session?.legs[place];
    const amount = leg?.amount ?? 0;
    const kind = leg?.tender.kind ?? 'GIFT_CARD';
    const news = changes.actionUrl ? 'ACTION_REQUIRED' : 'STATUS';
    const owing = status === 'CANCEL_FAILED' ? repaid(amount, 'FAILED', 'CANCEL').repaid : undefined;
    const isTaken = back !== undefined || /^(CAPTURED|REFUND|CANCELING|CANCEL_FAILED)/.test(status);
    const step = { kind: news, status, origin: 'PROVIDER_REPLY', at: NOW, refundId: '' } as const;
    const snapshot: LegSnapshot = {
      ...books(isTaken ? amount : 0, back ?? owing, clawedBack),
      unbooked: [],
      concerns: [],
      checking: false,
      legId: legId(session, place),
      sessionId: 'ses_1',
      merchantId: 'shop',
      orderReference: 'order-1',
      clawbacks: [],
      createdAt: 0,
      kind,
      account: leg?.tender.account ?? '',
      currency: 'EUR',
      version: (leg?.summary?.version ?? 0) + 1,
      lastCommand: Math.max(1, leg?.issued ?? 0),
      status,
      waitingOn: WAITS_ON[status] ?? 'NOBODY',
      amount,
      mayHold: kind === 'PSP' && ['PENDING', 'HELD', 'RELEASING'].includes(status),
      captureBefore: status === 'HELD' ? HOLD_DEADLINE : 0,
      providerReference: '',
      failureReason: '',
      actionUrl: '',
      actionForm: undefined,
      clientAction: '',
      savedPaymentMethod: '',
      transitions: Array.from({ length: (leg?.stepsSeen ?? 0) + 1 }, () => step),
      ...changes,
    };
    return { type: 'snapshot', snapshot };
  };
}

export function repaid(
  amount: number,
  status: 'SUCCEEDED' | 'PENDING' | 'FAILED' = 'SUCCEEDED',
  purpose: Purpose = 'REFUND',
): Changes {
  return { repaid: { amount, status, purpose } };
}

/** A timer's input comes at its time; every other comes at once. */
export function decide(session: Session | undefined, step: Step, now?: number): Decision<SessionShape> {
  const input = step(session);
  return sessionMachine.decide(session, input, {
    id: 'ses_1',
    now: now ?? (input.type === 'expire' ? NOW + TTL_MS : NOW),
    origin: 'API',
    newId: () => crypto.randomUUID(),
  });
}

export function after(start: Session | undefined, ...steps: readonly [Step, ...Step[]]): Session {
  const [step, next, ...rest] = steps;
  const decision = decide(start, step);
  if (decision.type !== 'change') throw new Error(`A step did not apply: ${JSON.stringify(decision)}`);
  return next ? after(decision.state, next, ...rest) : decision.state;
}

/** The status that the session then has, the reason of a refusal, or "nothing". */
export function outcome(decision: Decision<SessionShape>): string {
  if (decision.type === 'change') return decision.state.status;
  return decision.type === 'refusal' ? decision.refusal.reason : 'nothing';
}

export const expire: Step = () => ({ type: 'expire' });
export const cancel = ask({ type: 'cancel' });
export const submit = ask({ type: 'submit' });
export const capture = ask({ type: 'capture', amount: undefined });
export const retry = ask((session) => ({ type: 'retry_leg', legId: legId(session, CARD), operator: 'operator' }));
export const resolve = ask((session) => ({
  type: 'resolve_leg',
  legId: legId(session, CARD),
  resolution: { operator: 'operator', note: 'Paid by transfer' },
}));

const created = after(undefined, ask({ type: 'create', order: order() }));
const uncovered = after(created, ask({ type: 'add_gift_card', card: card(4000) }));
const covered = after(uncovered, ask({ type: 'set_psp', psp: psp() }));
const debiting = after(covered, submit);
const authorizing = after(debiting, says(CARD, 'CAPTURED'));
const challenged = after(authorizing, says(PSP, 'PENDING', { actionUrl: 'https://bank.test', waitingOn: 'BUYER' }));
const reopened = after(authorizing, says(PSP, 'HOLD_FAILED'));
const held = after(authorizing, says(PSP, 'HELD'));
const checking = after(held, capture);
const capturing = after(checking, says(CARD, 'CAPTURED'));
const completed = after(capturing, says(PSP, 'CAPTURED'));
const part_refunded = after(completed, says(CARD, 'REFUNDED', repaid(4000)));
const refunded = after(part_refunded, says(PSP, 'REFUNDED', repaid(6000)));
const refund_owed = after(completed, says(CARD, 'REFUND_FAILED', repaid(4000, 'FAILED')));
const rolling_back = after(held, cancel, says(CARD, 'CANCELING'), says(PSP, 'RELEASING'));
const failed = after(rolling_back, says(PSP, 'RELEASED'), says(CARD, 'CANCELED'));
const failed_owing = after(rolling_back, says(PSP, 'RELEASED'), says(CARD, 'CANCEL_FAILED'));
const expired = after(reopened, expire, says(CARD, 'CANCELED'));
const expired_owing = after(reopened, expire, says(CARD, 'CANCEL_FAILED'));

/** Every status, some in several of their phases. */
export const SESSIONS = {
  created,
  uncovered,
  covered,
  reopened,
  debiting,
  authorizing,
  challenged,
  held,
  checking,
  capturing,
  completed,
  part_refunded,
  refund_owed,
  refunded,
  rolling_back,
  failed,
  failed_owing,
  expired,
  expired_owing,
} satisfies Record<string, Session>;
