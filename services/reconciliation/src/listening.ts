/** Keeps the view current from the legs' topic. */
import type { LegSnapshot } from '@legato/contracts/leg';
import { snapshotFromWire } from '@legato/contracts/leg-codec';
import * as wire from '@legato/contracts/leg-service';
import { formatMoney } from '@legato/money';
import type { RecordHandler } from '@legato/platform/letters/consuming';
import { errorText } from '@legato/platform/letters/inbox';
import type { Books } from './pass.ts';
import type { Finding } from './rules/case.ts';

export function snapshotHandler({ view, cases }: Books): RecordHandler {
  return async ({ value }) => {
    let leg: LegSnapshot;
    try {
      leg = snapshotFromWire(wire.LegSnapshot.decode(value));
    } catch (error) {
      return { result: 'dead', error: `It is not a leg snapshot: ${errorText(error)}` };
    }
    await view.hear(leg);
    for (const finding of takeBacksIn(leg)) await cases.raise(finding);
    return { result: 'done' };
  };
}

function takeBacksIn({ account, legId, sessionId, currency, clawbacks }: LegSnapshot): Finding[] {
  return clawbacks
    .filter(({ takeBack, won }) => takeBack && !won)
    .map(({ reference, amount: minorUnits }) => ({
      account,
      subject: { type: 'take_back', id: reference },
      kind: 'CAPTURE_REVERSED',
      reference,
      legId,
      sessionId,
      amount: { minorUnits, currency },
      summary: `The provider took ${formatMoney({ minorUnits, currency })} back after the capture.`,
    }));
}
