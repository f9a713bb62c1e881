/** Disputes and take-backs: which reports are about the same money, and the movements that follow from the newest. */
import type { ProviderRecord } from '@legato/contracts/leg';
import { sum } from '@legato/money';
import { balancesOf } from '@legato/money/balances';
import { gained } from '@legato/money/books';
import { keptForLater, setUnbooked, stakeOf, wantLookUp } from './deferring.ts';
import type { Draft } from './draft.ts';
import type { Clawback, ClawbackReport, Leg } from './leg.ts';

/** Of two stages with one time stamp, the later in this list is the newer. */
const STAGES = ['OPEN', 'WON', 'LOST'];

const idOf = ({ references: [id = ''] }: Clawback): string => id;

/** A stage that names only the payment belongs to the dispute that is known, and the other way round. */
function sameAs(
  { clawbacks, reference: payment = '' }: Leg,
  { kind, reference = payment, amount }: ClawbackReport,
): Clawback | undefined {
  const alike = clawbacks.filter((known) => known.kind === kind);
  const candidates = alike.filter(({ named }) => reference === payment || !named);
  return (
    alike.find(({ references }) => reference !== payment && references.includes(reference)) ??
    candidates.findLast((known) => known.amount.minorUnits === amount.minorUnits) ??
    candidates.at(-1)
  );
}

/** A file may name a dispute otherwise than its webhooks do, and cannot tell an open one from a lost one. */
export function stageIn(
  { clawbacks }: Leg,
  { reference, state, amount: minorUnits, currency, at }: ProviderRecord,
): ClawbackReport {
  const disputes = clawbacks.filter(({ kind }) => kind === 'DISPUTE');
  const known =
    disputes.find(({ references }) => references.includes(reference)) ??
    disputes.findLast(({ amount }) => amount.minorUnits === minorUnits || amount.currency !== currency);
  const stage = state === 'UNDONE' ? 'WON' : known?.state === 'LOST' ? 'LOST' : 'OPEN';
  // The first is left unnamed, so that its webhook can name it.
  const id = known ? idOf(known) : disputes.length > 0 ? reference : undefined;
  return { about: 'clawback', kind: 'DISPUTE', reference: id, amount: { minorUnits, currency }, state: stage, at };
}

export function admitClawback(draft: Draft, report: ClawbackReport, firstHand: boolean): void {
  const { leg, now } = draft;
  if (keptForLater(draft, report, firstHand)) return;
  const {
    kind,
    state,
    amount,
    reference = leg.reference ?? '',
    refundReferences = [],
    at = firstHand ? now : 0,
  } = report;
  const known = sameAs(leg, report);
  const isNews =
    known?.state !== state ||
    known.amount.minorUnits !== amount.minorUnits ||
    known.amount.currency !== amount.currency;
  const isNewer = !known || firstHand || (at - known.at || STAGES.indexOf(state) - STAGES.indexOf(known.state)) > 0;
  const references = [...new Set([...(known?.references ?? []), reference, ...refundReferences])];
  const named = known?.named === true || reference !== (leg.reference ?? '');
  const newest: Clawback = isNewer
    ? { kind, state, amount, references, named, at: Math.max(at, known?.at ?? 0), ruling: known?.ruling }
    : { ...known, references, named };
  if (JSON.stringify(newest) !== JSON.stringify(known))
    leg.clawbacks = known ? leg.clawbacks.map((one) => (one === known ? newest : one)) : [...leg.clawbacks, newest];
  if (!isNews) return;

  if (!firstHand && (!isNewer || worthOf(leg, newest) === undefined)) wantLookUp(draft);
  if (!isNewer) return draft.note('older_stage', kind, reference, state, known.state);
  draft.note('clawback', kind, reference, amount.minorUnits, amount.currency, state);
  draft.announce(kind === 'DISPUTE' ? 'DISPUTED' : 'CAPTURE_REVERSED');
}

/** Undefined where it is in another currency, or for more than was paid. */
export function worthOf(leg: Leg, { amount, ruling }: Clawback): number | undefined {
  const fits = amount.currency === leg.order.currency && amount.minorUnits <= balancesOf(leg).taken;
  return fits ? amount.minorUnits : ruling;
}

/** Books the difference between what the newest reports say and what the movements do, so their order is of no account. */
export function bookClawbacks(draft: Draft): void {
  const { leg } = draft;
  if (leg.clawbacks.length === 0) return;
  dropListedRefunds(draft);
  // A provider may report one chargeback as a dispute and as a take-back, so take-backs count only beyond the disputes.
  let disputed = sum(leg.clawbacks, (one) =>
    one.kind === 'DISPUTE' && one.state !== 'WON' ? (worthOf(leg, one) ?? 0) : 0,
  );
  // The two may also bear one id, and then have one set of movements.
  for (const id of new Set(leg.clawbacks.map(idOf))) {
    const target = { out: 0, lost: 0, at: 0 };
    let misfit: Clawback | undefined;
    for (const clawback of leg.clawbacks.filter((one) => idOf(one) === id)) {
      const worth = clawback.state === 'WON' ? 0 : worthOf(leg, clawback);
      const overlap = clawback.kind === 'TAKE_BACK' ? Math.min(disputed, worth ?? 0) : 0;
      disputed -= overlap;
      if (worth === undefined) misfit = clawback;
      else target.out += worth - overlap;
      if (clawback.state === 'LOST') target.lost += (worth ?? 0) - overlap;
      target.at = Math.max(target.at, clawback.at);
    }
    setUnbooked(draft, id, misfit && { report: { about: 'clawback', ...misfit }, stake: stakeOf(leg) });
    bookStage(draft, id, target);
  }
}

/** `out` is what the merchant should be without, and `lost` the part of that which is the buyer's for good. */
function bookStage(draft: Draft, reference: string, target: Readonly<Record<'out' | 'lost' | 'at', number>>): void {
  const { movements, clawbacks } = draft.leg;
  const facts = { reference, providerAt: target.at || undefined };
  const own = movements.filter((one) => one.reference === reference && gained('DISPUTED', one) !== 0);
  const [out, lost] = [-sum(own, (one) => gained('MERCHANT', one)), sum(own, (one) => gained('BUYER', one))];
  const [opening, loss] = ['DISPUTE', 'DISPUTE_LOST'].map((wanted) => own.findLast(({ kind }) => kind === wanted));

  if (loss) draft.correct(loss, lost - target.lost);
  if (clawbacks.some((one) => idOf(one) === reference && one.state === 'WON'))
    draft.book('DISPUTE_WON', out - target.out, facts);
  else if (opening) draft.correct(opening, out - target.out);
  draft.book('DISPUTE', target.out - out, facts);
  draft.book('DISPUTE_LOST', target.lost - lost, facts);
}

export function isListedClawback({ clawbacks }: Leg, reference: string | undefined): boolean {
  return reference !== undefined && clawbacks.some(({ references }) => references.includes(reference));
}

/** What was adopted as a refund may prove to be a dispute's own money. */
function dropListedRefunds(draft: Draft): void {
  const { leg } = draft;
  for (const operation of leg.operations) {
    const { id, kind, sends, reference, phase } = operation;
    if (kind !== 'REFUND' || sends > 0 || phase.is === 'REVERSED' || !isListedClawback(leg, reference)) continue;
    const refund = phase.is === 'SUCCEEDED' && leg.movements.findLast(({ operationId }) => operationId === id);
    if (refund) draft.correct(refund, refund.amount);
    draft.enter(operation, { is: 'REVERSED', reason: 'counted_as_dispute' });
  }
}

/** An operator says what a clawback comes to in the payment's currency. */
export function ruleOnClawback({ leg }: Draft, id: string, ruling: number): void {
  leg.clawbacks = leg.clawbacks.map((one) => (idOf(one) === id ? { ...one, ruling } : one));
}
