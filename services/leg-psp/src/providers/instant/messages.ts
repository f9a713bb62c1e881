/** The pacs.008 and pacs.028 that Legato sends. Elements stand in the order of their schemas. */
import { type Money, toDecimal } from '@legato/money';
import { type Party, plainText } from './party.ts';
import type { Profile } from './profiles.ts';
import type { Message } from './xml.ts';

export const NAMESPACE_PREFIX = 'urn:iso:std:iso:20022:tech:xsd:';
const TRANSFER = 'pacs.008.001.08';
const ENQUIRY = 'pacs.028.001.03';

const MAX_REMITTANCE_LENGTH = 140;

export interface TransferIds {
  readonly operationId: string;
  /** The debit's operation id. A refund names it too, which is all that ties the two together. */
  readonly paymentId: string;
}

export interface Transfer extends TransferIds {
  readonly amount: Money;
  readonly debtor: Party;
  readonly creditor: Party;
  readonly remittance: string;
}

/** With its dashes, a UUID is one character too long for an ISO 20022 id. */
export function wireId(uuid: string): string {
  return uuid.replaceAll('-', '');
}

export function transferMessage(profile: Profile, transfer: Transfer, now: number): Message {
  const { operationId, paymentId, amount, debtor, creditor } = transfer;
  const time = new Date(now).toISOString();
  const remittance = Array.from(plainText(transfer.remittance)).slice(0, MAX_REMITTANCE_LENGTH).join('');
  const GrpHdr = { MsgId: wireId(operationId), CreDtTm: time, NbOfTxs: '1', SttlmInf: profile.settlement };
  const CdtTrfTxInf = {
    PmtId: { EndToEndId: wireId(paymentId), TxId: wireId(operationId), UETR: operationId },
    PmtTpInf: profile.paymentType,
    IntrBkSttlmAmt: { '@Ccy': amount.currency, '#text': toDecimal(amount) },
    IntrBkSttlmDt: time.slice(0, 10),
    AccptncDtTm: time,
    ChrgBr: 'SLEV',
    Dbtr: { Nm: debtor.name },
    DbtrAcct: { Id: debtor.id },
    DbtrAgt: { FinInstnId: debtor.agent },
    CdtrAgt: { FinInstnId: creditor.agent },
    Cdtr: { Nm: creditor.name },
    CdtrAcct: { Id: creditor.id },
    ...(remittance && { RmtInf: { Ustrd: remittance } }),
  };
  return { namespace: NAMESPACE_PREFIX + TRANSFER, content: { FIToFICstmrCdtTrf: { GrpHdr, CdtTrfTxInf } } };
}

export function enquiryMessage({ operationId, paymentId }: TransferIds, enquiryId: string, now: number): Message {
  const GrpHdr = { MsgId: wireId(enquiryId), CreDtTm: new Date(now).toISOString() };
  const TxInf = {
    StsReqId: wireId(enquiryId),
    OrgnlGrpInf: { OrgnlMsgId: wireId(operationId), OrgnlMsgNmId: TRANSFER },
    OrgnlEndToEndId: wireId(paymentId),
    OrgnlTxId: wireId(operationId),
    OrgnlUETR: operationId,
  };
  return { namespace: NAMESPACE_PREFIX + ENQUIRY, content: { FIToFIPmtStsReq: { GrpHdr, TxInf } } };
}
