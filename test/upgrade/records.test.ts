// Records that 0.1.0 published on Kafka, read as the session and reconciliation services read them.
import { readFileSync } from 'node:fs';
import { snapshotFromWire } from '@legato/contracts/leg-codec';
import * as wire from '@legato/contracts/leg-service';
import { balancesOf } from '@legato/money/balances';
import { expect, it } from 'vitest';

const records = JSON.parse(readFileSync(new URL('0.1.0/leg-records.json', import.meta.url), 'utf8'));
const CAPTURED = ['HOLD 6000', 'CAPTURE 6000'];

it.for([
  { name: 'held', moved: ['HOLD 6000'], figures: { held: 6000, taken: 0 } },
  { name: 'refunding', moved: CAPTURED, figures: { returning: 6000, refundable: 0, owed: 0 } },
  { name: 'adopted', moved: [...CAPTURED, 'REFUND 2500'], figures: { refunded: 2500, refundable: 3500 } },
  { name: 'disputed', moved: [...CAPTURED, 'DISPUTE 2000'], figures: { clawedBack: 2000, refundable: 4000 } },
  { name: 'owing', moved: ['DEBIT 4000'], figures: { owed: 4000, inDoubt: 0, refundable: 0 } },
  { name: 'unknown', moved: [], figures: { inDoubt: 4000, owed: 0 } },
])('reads the money of the leg $name', ({ name, moved, figures }) => {
  const leg = snapshotFromWire(wire.LegSnapshot.decode(Buffer.from(records[name], 'base64')));
  expect(leg.movements.map(({ kind, amount }) => `${kind} ${amount}`)).toEqual(moved);
  expect(balancesOf(leg)).toMatchObject(figures);
});
