/** The stages of a dispute, as Adyen's webhook tells of them. */
import { amountOf, EARLIEST, END_OF_SECOND_MS, ifSo, type Reader } from './items.ts';

function stage(state: 'OPEN' | 'WON' | 'LOST', at?: number): Reader {
  return ifSo((item) => [
    {
      about: 'clawback',
      kind: 'DISPUTE',
      state,
      // Without `originalReference`, `pspReference` is the payment's id and not the dispute's.
      ...(item.originalReference && { reference: item.pspReference }),
      amount: amountOf(item),
      at: at ?? item.eventDate + (state === 'LOST' ? END_OF_SECOND_MS : 0),
    },
  ]);
}

/** The issuer may yet reopen what it has withdrawn, unless Adyen calls the dispute won. */
const withdrawal: Reader = (item, echo) => (item.won ? stage('WON')(item, echo) : []);

export const DISPUTES: readonly [string, Reader][] = [
  ['NOTIFICATION_OF_CHARGEBACK', stage('OPEN', EARLIEST)],
  ['CHARGEBACK', stage('OPEN')],
  ['CHARGEBACK_REVERSED', stage('WON')],
  ['ISSUER_RESPONSE_TIMEFRAME_EXPIRED', stage('WON')],
  ['PREARBITRATION_ISSUER_WITHDRAWN', withdrawal],
  ['PREARBITRATION_WON', stage('WON')],
  ['SCHEME_ARBITRATION_WON', stage('WON')],
  ['SECOND_CHARGEBACK', stage('LOST')],
  ['PREARBITRATION_LOST', stage('LOST')],
  ['SCHEME_ARBITRATION_LOST', stage('LOST')],
];
