/** An operator who deals with what Legato shows, and who tells it only what the providers' books say. */
import { type Leg, type Operation, OperationKind, OperationOutcome, type Session } from '@legato/client';
import type { Entry } from '@legato/sandbox';
import { eur } from '../e2e/harness.ts';
import { recordPaidOutside, units } from '../promise/evidence.ts';
import type { Arena } from './arena.ts';
import { Caller } from './caller.ts';

const ENTRY_FOR: Partial<Record<OperationKind, Entry['kind']>> = {
  [OperationKind.AUTHORIZE]: 'hold',
  [OperationKind.CAPTURE]: 'capture',
  [OperationKind.RELEASE]: 'release',
  [OperationKind.DEBIT]: 'debit',
  [OperationKind.REFUND]: 'refund',
};

/** One step for each leg that needs it. Every request to a provider must have landed by now. */
export async function attend(arena: Arena, session: Session): Promise<void> {
  const { operator, random } = arena;
  const caller = new Caller(arena, session.orderReference);
  for (const leg of session.legs) {
    const about = { sessionId: session.id, legId: leg.id };
    const unknown = leg.operations.find(({ needsOperator }) => needsOperator);
    if (unknown) {
      const entry = onTheBooks(await arena.entries(leg.provider), leg, unknown);
      await caller.send(operator.resolveLeg, {
        ...about,
        note: 'Asked the provider',
        operationId: unknown.id,
        outcome: entry ? OperationOutcome.SUCCEEDED : OperationOutcome.NOT_EXECUTED,
        providerReference: entry?.kind === 'refund' ? entry.reference : entry?.payment,
        amount: entry && eur(entry.amount),
        // The books are the last word on whether a reversal landed.
        againstEvidence: ['reversal'],
      });
    } else if (leg.owedToBuyer?.minorUnits) {
      const paid = { ...about, note: 'Paid by transfer', amount: leg.owedToBuyer };
      if (random.chance(0.5)) await caller.send(operator.retryLeg, about);
      else if (await caller.send(operator.resolveLeg, paid)) recordPaidOutside(caller.told, leg.id, units(paid.amount));
    } else if (leg.stillHeld?.minorUnits) {
      await caller.send(operator.retryLeg, about);
    }
  }
}

function onTheBooks(entries: readonly Entry[], leg: Leg, { id, kind }: Operation): Entry | undefined {
  return entries.find(
    ({ key, payment, kind: made }) =>
      made === ENTRY_FOR[kind] && (key === id || (kind !== OperationKind.REFUND && payment === leg.providerReference)),
  );
}
