/** A hold's movements: it ends in captures and a release, and the provider may tell of those in any order. */
import type { HoldOptions } from '@legato/contracts/leg';
import { HOUR } from '@legato/machine';
import { sum } from '@legato/money';
import { adjustsHold, type Movement } from '@legato/money/books';
import type { HoldFeature, Succeeded } from '../provider.ts';
import type { Draft } from './draft.ts';
import type { Leg, Operation } from './leg.ts';
import { hasSucceeded, isOpen, latest } from './phase.ts';
import type { Policy } from './policy.ts';

/** Takes what the provider says of a hold that it has placed or changed. */
export function learnOfHold(
  { leg, policy }: Draft,
  { kind, sentAt }: Operation,
  { holdEndsAt, lacks }: Succeeded,
): void {
  leg.holdLacks = lacks ?? leg.holdLacks;
  if (holdEndsAt === undefined) return void (leg.captureBefore ??= sentAt + policy.holdMs);
  // The margin leaves time to resend a capture whose reply is lost.
  const marginMs = policy.landingMs + Math.min(HOUR, Math.max(0, Math.floor((holdEndsAt - sentAt) / 20)));
  const placedAt = kind === 'AUTHORIZE' ? sentAt : (latest(leg, 'AUTHORIZE')?.sentAt ?? sentAt);
  leg.captureBefore = Math.min(holdEndsAt - marginMs, placedAt + (policy.maxHoldMs ?? Infinity));
}

/** What can still be done with the leg's hold. */
export function holdOptions(leg: Leg, policy: Policy): HoldOptions | undefined {
  if (leg.status !== 'HELD') return undefined;
  const has = (feature: HoldFeature): boolean => !!leg.order.capturesLater && !leg.holdLacks?.includes(feature);
  const done = leg.operations.filter(hasSucceeded);
  const captures = done.filter(({ kind }) => kind === 'CAPTURE').length;
  const confirmedAt = done.findLast(({ kind }) => kind === 'AUTHORIZE' || kind === 'RENEW')?.closedAt ?? 0;
  return {
    capturesLeft: ((has('multiple_captures') && policy.maxCaptures) || 1) - captures,
    canIncrement: has('increment') && policy.verbs.includes('increment') && captures === 0,
    renewAfter: has('renew') && policy.renew && captures === 0 ? confirmedAt + policy.renew.afterMs : 0,
  };
}

/** All that the issuer has agreed to, captured and released money included. */
export const authorized = ({ movements }: Leg): number =>
  sum(movements, ({ kind, amount }) => (kind === 'HOLD' ? amount : 0));

/** A share that was lowered can go up again within its hold, with no call. */
export function raise(draft: Draft, amount: number): void {
  const { leg } = draft;
  if (leg.status !== 'HELD') return;
  if (amount > authorized(leg)) draft.begin('INCREMENT', amount);
  else leg.amount = amount;
  draft.show();
}

export function endHold(draft: Draft, facts?: Pick<Movement, 'reference' | 'operationId' | 'providerAt'>): void {
  const { leg } = draft;
  const { held, taken } = draft.balances;
  if (held === 0 && (taken > 0 || leg.holdEnded)) return;
  leg.holdEnded = true;
  draft.note('hold_ended');
  draft.book(
    'RELEASE',
    held,
    facts ?? { operationId: leg.operations.find((one) => one.kind === 'RELEASE' && isOpen(one))?.id },
  );
  draft.show();
  // An open capture is left alone: only its own outcome says whether it came in time.
  for (const operation of leg.operations.filter(isOpen)) {
    const { kind, phase } = operation;
    if (kind === 'AUTHORIZE' || adjustsHold(operation))
      draft.enter(operation, { is: 'REVERSED', reason: phase.reason ?? 'hold_expired' });
    else if (kind === 'RELEASE') draft.enter(operation, { is: 'SUCCEEDED' });
  }
  if ((leg.status === 'HOLD_FAILED' || leg.status === 'RELEASED') && latest(leg, 'RELEASE')) {
    draft.announce('LATE_MONEY_RETURNED');
  }
}

/** The provider says that this much is held, or was when it captured. What was taken for released was not. */
export function holdAtLeast(draft: Draft, amount: number): void {
  const { movements } = draft.leg;
  const release = movements.findLast(({ kind }) => kind === 'RELEASE');
  if (release && !movements.some(({ reverses }) => reverses === release.number))
    draft.correct(release, Math.min(release.amount, amount - draft.balances.held));
  // Some providers let a capture exceed its hold.
  draft.book('HOLD', amount - draft.balances.held);
}
