// What the bank reads from a pacs.008 and a pacs.028, and the pacs.002 that it answers with.
import { z } from 'zod';
import { ok, type Params, type WireReply } from '../wire.ts';

const PREFIX = 'urn:iso:std:iso:20022:tech:xsd:';

const text = (max: number): z.ZodString => z.string().regex(new RegExp(`^.{1,${max}}$`, 'su'));
const id = text(35);
const party = z.object({ Nm: text(140) });
const account = z.object({
  Id: z.union([
    z.object({ IBAN: z.string().regex(/^[A-Z]{2}\d{2}[A-Z0-9]{1,30}$/) }).transform(({ IBAN }) => IBAN),
    z.object({ Othr: z.object({ Id: text(34) }) }).transform(({ Othr }) => Othr.Id),
  ]),
});

const transfer = z.object({
  GrpHdr: z.object({ MsgId: id, CreDtTm: z.iso.datetime({ offset: true }), NbOfTxs: z.literal('1') }),
  CdtTrfTxInf: z.object({
    PmtId: z.object({ EndToEndId: id, TxId: id }),
    IntrBkSttlmAmt: z.object({
      '@Ccy': z.string().regex(/^[A-Z]{3}$/),
      '#text': z.string().regex(/^\d{1,9}(\.\d\d?)?$/),
    }),
    Dbtr: party,
    DbtrAcct: account,
    Cdtr: party,
    CdtrAcct: account,
    RmtInf: z.object({ Ustrd: text(140) }).optional(),
  }),
});
const enquiry = z.object({ TxInf: z.object({ OrgnlGrpInf: z.object({ OrgnlMsgId: id }), OrgnlTxId: id }) });

const transferDocument = z.object({
  namespace: z.literal(`${PREFIX}pacs.008.001.08`),
  content: z.object({ FIToFICstmrCdtTrf: transfer }),
});
const enquiryDocument = z.object({
  namespace: z.literal(`${PREFIX}pacs.028.001.03`),
  content: z.object({ FIToFIPmtStsReq: enquiry }),
});

export type Transfer = z.output<typeof transfer>;

export function readTransfer(params: Params): Transfer | undefined {
  return transferDocument.safeParse(params).data?.content.FIToFICstmrCdtTrf;
}

export function readEnquiry(params: Params): z.output<typeof enquiry> | undefined {
  return enquiryDocument.safeParse(params).data?.content.FIToFIPmtStsReq;
}

export interface StatusReport {
  readonly messageId: string;
  readonly transactionId: string;
  readonly status: string;
  readonly reason?: { readonly code: string; readonly words: string };
  readonly amount?: Params;
}

/** `onGroup` puts the original's id and an acceptance on the group, and otherwise all is on the transaction. */
export function statusReply(report: StatusReport, onGroup: boolean, replyId: string, now: number): WireReply {
  const { messageId, transactionId, status, reason, amount } = report;
  const original = { OrgnlMsgId: messageId, OrgnlMsgNmId: 'pacs.008.001.08' };
  const statusOnGroup = onGroup && status === 'ACCP';
  const FIToFIPmtStsRpt = {
    GrpHdr: { MsgId: replyId, CreDtTm: new Date(now).toISOString() },
    ...(onGroup && { OrgnlGrpInfAndSts: { ...original, ...(statusOnGroup && { GrpSts: status }) } }),
    TxInfAndSts: {
      ...(!onGroup && { OrgnlGrpInf: original }),
      OrgnlTxId: transactionId,
      ...(!statusOnGroup && { TxSts: status }),
      ...(reason && { StsRsnInf: { Rsn: { Cd: reason.code }, AddtlInf: reason.words } }),
      ...(amount && { OrgnlTxRef: { IntrBkSttlmAmt: amount } }),
    },
  };
  return ok({ namespace: `${PREFIX}pacs.002.001.10`, content: { FIToFIPmtStsRpt } });
}

export function gatewayError(status: number, words: string): WireReply {
  return { status, body: { namespace: 'urn:legato:sandbox:error', content: { Error: words } } };
}
