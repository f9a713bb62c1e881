/** Keeps the view current from the legs' topic. */
import type { LegKind, LegSnapshot } from '@legato/contracts/leg';
import { formatMoney } from '@legato/money';
import { balancesOf } from '@legato/money/balances';
import type { Peer } from '@legato/platform/grpc/peer';
import { legRecordHandler } from '@legato/platform/leg-records';
import type { RecordHandler } from '@legato/platform/letters/consuming';
import type { Owners } from './owners.ts';
import type { Bookkeeper } from './finance/bookkeeper.ts';
import type { Books } from './pass.ts';
import type { Finding } from './rules/case.ts';

export function snapshotHandler(
  owners: Readonly<Record<LegKind, Peer>>,
  { view, cases }: Books,
  bookkeeper: Bookkeeper,
): RecordHandler {
  return legRecordHandler(owners, async (leg, _, isFormat1) => {
    // Format 1 changed its past in place. The books read such a leg from its owner, when they are first opened.
    await Promise.all([view.hear(leg), !isFormat1 && bookkeeper.hear(leg)]);
    for (const finding of findingsIn(leg)) await cases.raise(finding);
    return { result: 'done' };
  });
}

/** After records were lost: rebuilds the view from the legs' owners, and opens the cases that the records would have. */
export function catchUp({ view, cases }: Books, bookkeeper: Bookkeeper, owners: Owners): Promise<number> {
  async function* pages(): AsyncIterable<LegSnapshot[]> {
    for await (const legs of owners.everyLeg()) {
      yield legs;
      for (const finding of legs.flatMap(findingsIn)) await cases.raise(finding);
    }
  }
  return view.rebuild(bookkeeper.overhear(pages()));
}

/** What a leg knows already, and a person should see. */
function findingsIn(leg: LegSnapshot): Finding[] {
  const { account, legId, sessionId, currency, providerReference } = leg;
  const money = (minorUnits: number): string => formatMoney({ minorUnits, currency });
  const about = (
    minorUnits: number,
    reference: string = providerReference,
  ): Omit<Finding, 'subject' | 'kind' | 'summary'> => ({
    account,
    legId,
    sessionId,
    reference,
    amount: { minorUnits, currency },
  });
  const { promises, refundable } = balancesOf(leg);
  // With nothing left to refund, the two cannot both have been meant.
  const paidElsewhere =
    refundable > 0 ? promises.filter((one) => one.paidElsewhere > 0 && one.promise.purpose === 'REFUND') : [];
  // PayPal closes a dispute that a refund has settled as lost, and does not always say which refund that was.
  const refunds = leg.operations.filter(({ kind, status }) => kind === 'REFUND' && status === 'SUCCEEDED');
  const maybeRefunded = leg.movements.filter(
    ({ kind, amount }) => kind === 'DISPUTE_LOST' && refunds.some((refund) => refund.amount === amount),
  );
  return [
    ...leg.clawbacks
      .filter(({ takeBack, won }) => takeBack && !won)
      .map(({ references: [id = ''], amount }): Finding => ({
        ...about(amount, id),
        subject: { type: 'take_back', id },
        kind: 'CAPTURE_REVERSED',
        summary: `The provider took ${money(amount)} back after the capture.`,
      })),
    ...leg.unbooked.map(({ id, stake, summary }): Finding => ({
      ...about(stake),
      subject: { type: 'unbooked', id: `${legId} ${id}` },
      kind: 'UNBOOKED_REPORT',
      summary: `${summary} Refunds are held back until an operator resolves ${id}.`,
    })),
    ...paidElsewhere.map(({ promise, paidElsewhere: amount }): Finding => ({
      ...about(amount),
      subject: { type: 'notice', id: `${legId} ${promise.id}` },
      kind: 'MAY_BE_SAME_MONEY',
      summary: `A lost dispute, or a refund made at the provider, is taken to have paid ${money(amount)} of ${promise.id}. If both were meant, refund that much again.`,
    })),
    ...maybeRefunded.map(({ reference: id = '', amount }): Finding => ({
      ...about(amount, id),
      subject: { type: 'notice', id: `${legId} ${id}` },
      kind: 'MAY_BE_SAME_MONEY',
      summary: `A lost dispute and a refund are each for ${money(amount)}, and count as two. If the refund settled the dispute, the buyer has had it only once, and the leg shows that much too little as refundable.`,
    })),
  ];
}
