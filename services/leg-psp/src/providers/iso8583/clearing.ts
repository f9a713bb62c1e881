/** The clearing file of a dual-message account, and the acquirer's acknowledgement of it. */
import { type Money, numericCodeOf } from '@legato/money';
import { unavailable } from '@legato/operations/outcomes';
import type { FailureReason, Outcome } from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import { z } from 'zod';
import { silence } from './replies.ts';
import { TURNED_AWAY } from '../turned-away.ts';

export interface Acceptor {
  readonly acquirerId: string;
  readonly merchantId: string;
  readonly terminalId: string;
}

export interface ClearingRecord {
  /** The acquirer applies a record once for each id, whichever files it comes in. */
  readonly id: string;
  readonly type: 'PRESENTMENT' | 'REFUND';
  /** DE37 of the authorization. */
  readonly reference: string;
  readonly amount: Money;
}

const acknowledgement = z.object({
  records: z.array(z.object({ id: z.string(), status: z.enum(['ACCEPTED', 'REJECTED']), code: z.string().optional() })),
});

const REJECTIONS = new Map<string | undefined, FailureReason>([
  ['NO_HOLD', 'hold_expired'],
  ['EXCEEDS_REFUNDABLE', 'exceeds_refundable'],
]);

export function clearingFile(acceptor: Acceptor, records: readonly ClearingRecord[]): string {
  const total = records.reduce((sum, { amount }) => sum + BigInt(amount.minorUnits), 0n);
  const rows = [
    ['H', 1, acceptor.acquirerId, acceptor.merchantId, acceptor.terminalId],
    ...records.map(({ id, type, reference, amount: { minorUnits, currency } }) => {
      return ['D', id, type, reference, minorUnits, numericCodeOf(currency)];
    }),
    ['T', records.length, total],
  ];
  return rows.map((row) => `${row.join()}\n`).join('');
}

/** One outcome for each record, in their order. */
export function clearingOutcomes(answer: Answer, records: readonly ClearingRecord[]): Outcome[] {
  if (answer.kind !== 'reply') return records.map(() => silence(answer));
  const code = `http_${answer.status}`;
  if (TURNED_AWAY.has(answer.status)) {
    return records.map(() => unavailable(code));
  }
  const results = answer.status === 200 ? acknowledgement.safeParse(answer.body).data?.records : undefined;
  return records.map(({ id, type, reference }) => {
    const found = results?.find((result) => result.id === id);
    if (!found) return { result: 'unknown', code: answer.status === 200 ? 'not_acknowledged' : code };
    if (found.status === 'ACCEPTED') return { result: 'succeeded', reference: type === 'REFUND' ? id : reference };
    return { result: 'refused', reason: REJECTIONS.get(found.code) ?? 'provider_refused', code: found.code };
  });
}
