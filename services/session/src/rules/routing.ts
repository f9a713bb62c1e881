/** The order in which a route's accounts are tried, and the step from one to the next. */
import type { Terms } from '@legato/contracts/leg';
import type { Candidate } from '@legato/contracts/leg-service';
import { isUnpaid } from '@legato/money/balances';
import { append } from './collecting.ts';
import type { Draft } from './draft.ts';
import { noteUnused } from './erasure.ts';
import { balancesOn, remaining, statusOf } from './legs.ts';
import { MAX_LEGS } from './session.ts';
import { isPayable } from './split.ts';

/** By tier. Within a tier, the chance of coming first is in proportion to the weight. */
export function inOrder(route: readonly Candidate[], amount: number, random: () => number): Candidate[] {
  return route
    .filter(({ minAmount, maxAmount }) => amount >= minAmount && amount <= maxAmount)
    .map((candidate) => ({ candidate, draw: -Math.log(1 - random()) / candidate.weight }))
    .sort((a, b) => a.candidate.tier - b.candidate.tier || a.draw - b.draw)
    .map(({ candidate }) => candidate);
}

/**
 * Gives the share of a PSP leg that has failed to a new leg at the next account. Each leg gets one such chance, and
 * only once no outcome is unknown and no hold is left. False if the session has to reopen instead.
 */
export function failOver(draft: Draft): boolean {
  const { session } = draft;
  const leg = session.legs.findLast(({ tender }) => tender.kind === 'PSP');
  if (leg?.tender.kind !== 'PSP' || statusOf(leg) !== 'HOLD_FAILED') return false;
  const { tender, amount, summary } = leg;
  leg.tender = { ...tender, fallbacks: [] };
  noteUnused(draft, tender.fallbacks);

  // A rail with no hold would take at once what the merchant means to capture later.
  const suits = (terms: Terms): boolean =>
    isPayable(amount, terms) && (terms.holds || session.captureMode === 'AUTOMATIC');
  const [next, ...fallbacks] = tender.fallbacks.filter(({ terms }) => suits(terms));
  // While the leg owes money, its reason is that of the debt, and the buyer has paid once already.
  const mayPassElsewhere =
    !balancesOn(leg).promises.some(isUnpaid) && tender.terms.failoverOn.includes(summary?.failureReason ?? '');
  if (!next || !mayPassElsewhere || leg.withdrawn || remaining(session) !== amount || session.legs.length >= MAX_LEGS)
    return false;
  draft.note('failover', tender.account, next.account);
  const successor = append(draft, { kind: 'PSP', returnUrl: tender.returnUrl, ...next, fallbacks });
  successor.amount = successor.agreed = amount;
  draft.emit('session.updated', { legId: successor.id });
  return true;
}
