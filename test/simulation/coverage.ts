/** Which transitions the runs reached. The list is written out here, so that it does not follow the product's tables. */
import type { Run } from './run.ts';

const REFUNDS = [
  'CAPTURED → REFUNDING',
  'CAPTURED → REFUNDED',
  'REFUNDING → REFUNDED',
  'REFUNDING → CAPTURED',
  'REFUNDING → REFUND_FAILED',
  'REFUND_FAILED → REFUNDING',
  'REFUND_FAILED → REFUNDED',
  'REFUND_FAILED → CAPTURED',
];

const EXPECTED = {
  SESSION: [
    'CREATED → COLLECTING',
    'CREATED → EXPIRED',
    'CREATED → ROLLING_BACK',
    'COLLECTING → PROCESSING',
    'COLLECTING → EXPIRED',
    'COLLECTING → ROLLING_BACK',
    'PROCESSING → COLLECTING',
    'PROCESSING → ROLLING_BACK',
    'PROCESSING → COMPLETED',
    'ROLLING_BACK → FAILED',
    'COMPLETED → PARTIALLY_REFUNDED',
    'COMPLETED → FULLY_REFUNDED',
    'PARTIALLY_REFUNDED → FULLY_REFUNDED',
    'FULLY_REFUNDED → PARTIALLY_REFUNDED',
  ],
  GIFT_CARD: [
    'PENDING → CAPTURED',
    'PENDING → DEBIT_FAILED',
    'PENDING → CANCELED',
    'CAPTURED → CANCELING',
    'CANCELING → CANCELED',
    'CANCELING → CANCEL_FAILED',
    'CANCEL_FAILED → CANCELING',
    'CANCEL_FAILED → CANCELED',
    ...REFUNDS,
  ],
  PSP: [
    'PENDING → HELD',
    'PENDING → HOLD_FAILED',
    'PENDING → CAPTURED',
    'PENDING → RELEASED',
    'HELD → CAPTURED',
    'HELD → CAPTURE_FAILED',
    'HELD → RELEASING',
    'HELD → RELEASED',
    'RELEASING → RELEASED',
    ...REFUNDS,
    'REFUNDED → REFUND_FAILED',
  ],
};

export const TRANSITIONS = Object.entries(EXPECTED).flatMap(([machine, moves]) =>
  moves.map((move) => `${machine} ${move}`),
);

export function recordTransitions({ stage: { cluster } }: Run, reached: Set<string>): void {
  for (const journal of cluster.sessionStore.journals.values()) {
    for (const { notes } of journal) {
      for (const note of notes)
        if (!('text' in note) && note[0] === 'status') reached.add(`SESSION ${note[1]} → ${note[2]}`);
    }
  }
  for (const [machine, { instances }] of Object.entries(cluster.legStores)) {
    for (const { state } of instances.values()) {
      let from = 'PENDING';
      for (const { kind, status } of state.transitions) {
        if (kind !== 'STATUS') continue;
        reached.add(`${machine} ${from} → ${status}`);
        from = status;
      }
    }
  }
}
