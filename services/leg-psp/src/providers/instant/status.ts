/** What a pacs.002 says about one transfer. Only ids and four-character codes are read: its text may name an account. */
import { fromDecimal, isCurrency, type Money } from '@legato/money';
import type { FailureReason } from '@legato/operations/provider';
import { z } from 'zod';
import { NAMESPACE_PREFIX } from './messages.ts';
import type { Profile } from './profiles.ts';

export type Status =
  | { readonly is: 'accepted'; readonly amount: Money | undefined }
  | { readonly is: 'rejected'; readonly reason: FailureReason; readonly code: string }
  /** `duplicate` rejects a second copy, and says nothing of the first. */
  | { readonly is: 'open' | 'not_received' | 'duplicate'; readonly code: string };

const NOT_RECEIVED = new Set(['AG09', 'NOOR']);
const DUPLICATE = new Set(['AM05', 'DUPL', 'DU01', 'DU03', 'DU04', 'DU05', 'RF01']);

const CODES: readonly (readonly [FailureReason, readonly string[]])[] = [
  ['insufficient_funds', ['AM04']],
  ['invalid_payment_method', ['AC01', 'AC02', 'AC03', 'AC04', 'AC07', 'BE01', 'RC01']],
  ['card_blocked', ['AC06', 'AG01']],
  ['amount_not_supported', ['AM02', 'AM03', 'AM14']],
  ['authentication_failed', ['MD01', 'MS02']],
  ['fraud_suspected', ['FRAD', 'FR01']],
  ['provider_unavailable', ['AB05', 'AB06', 'AB07', 'AB08', 'TM01']],
];

const code = z
  .string()
  .trim()
  .regex(/^[A-Z0-9]{4}$/);
const reason = z.object({ Rsn: z.object({ Cd: code.optional(), Prtry: z.string().optional() }).optional() });
const reasons = z.union([reason.transform((one) => [one]), z.array(reason)]).default([]);
const original = z.object({ OrgnlMsgId: z.string().trim() });
const amount = z
  .object({ '@Ccy': z.string().refine(isCurrency), '#text': z.string().trim() })
  .transform((read) => fromDecimal(read['#text'], read['@Ccy']))
  .refine((money) => money !== undefined);

const report = z.object({
  namespace: z.string().startsWith(`${NAMESPACE_PREFIX}pacs.002.`),
  content: z.object({
    FIToFIPmtStsRpt: z.object({
      OrgnlGrpInfAndSts: original.extend({ GrpSts: code.optional(), StsRsnInf: reasons }).optional(),
      TxInfAndSts: z
        .object({
          OrgnlGrpInf: original.optional(),
          OrgnlTxId: z.string().trim().optional(),
          TxSts: code.optional(),
          StsRsnInf: reasons,
          OrgnlTxRef: z.object({ IntrBkSttlmAmt: amount.optional() }).optional(),
        })
        .optional(),
    }),
  }),
});

/** Undefined unless the message is a pacs.002 about this transfer alone. The status may be the group's. */
export function readStatus(profile: Profile, message: unknown, transferId: string): Status | undefined {
  const parsed = report.safeParse(message);
  if (!parsed.success) return undefined;
  const { OrgnlGrpInfAndSts: group, TxInfAndSts: transaction } = parsed.data.content.FIToFIPmtStsRpt;
  const ids = [group?.OrgnlMsgId, transaction?.OrgnlGrpInf?.OrgnlMsgId, transaction?.OrgnlTxId].filter(Boolean);
  const status = transaction?.TxSts ?? group?.GrpSts;
  if (status === undefined || ids.length === 0 || ids.some((id) => id !== transferId)) return undefined;

  if (profile.accepted.includes(status)) return { is: 'accepted', amount: transaction?.OrgnlTxRef?.IntrBkSttlmAmt };
  if (status !== 'RJCT') return { is: 'open', code: status };
  const given = [...(transaction?.StsRsnInf ?? []), ...(group?.StsRsnInf ?? [])];
  return rejection(given.flatMap(({ Rsn }) => Rsn?.Cd ?? code.safeParse(Rsn?.Prtry).data ?? []));
}

function rejection(codes: readonly string[]): Status {
  const [first = 'RJCT'] = codes;
  if (codes.some((one) => DUPLICATE.has(one))) return { is: 'duplicate', code: first };
  if (codes.some((one) => NOT_RECEIVED.has(one))) return { is: 'not_received', code: first };
  const [known = 'provider_refused'] = CODES.find(([, listed]) => listed.includes(first)) ?? [];
  return { is: 'rejected', reason: known, code: first };
}
