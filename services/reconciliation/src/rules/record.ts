import type { ProviderRecord } from '@legato/contracts/leg';
import type { Line, LineKind } from '../settlement/line.ts';

const MEANINGS: Readonly<Partial<Record<LineKind, Pick<ProviderRecord, 'kind' | 'state'>>>> = {
  capture: { kind: 'CAPTURE', state: 'LIVE' },
  refund: { kind: 'REFUND', state: 'LIVE' },
  refund_reversal: { kind: 'REFUND', state: 'UNDONE' },
  dispute: { kind: 'CLAWBACK', state: 'LIVE' },
  dispute_reversal: { kind: 'CLAWBACK', state: 'UNDONE' },
};

/** What a settlement line says of a payment, so that it is examined as a listing's row is. */
export function recordOf({ id, kind, reference, movement, paid, bookedAt }: Line): ProviderRecord | undefined {
  const meaning = MEANINGS[kind];
  return (
    meaning && {
      ...meaning,
      payment: reference,
      reference: movement || reference || id,
      legId: '',
      operationId: '',
      amount: Math.abs(paid.minorUnits),
      currency: paid.currency,
      at: bookedAt,
      silent: false,
    }
  );
}
