// A bank on an instant rail. It has no holds, no cancel and no disputes, and it settles a transfer however late it comes.
import { fromDecimal } from '@legato/money';
import { openBooks, record, totalsOf } from '../books.ts';
import { done, type ModelOptions, notFound, notPossible, type Operation, type PspModel, type Twist } from '../model.ts';
import { genericFile, settleDue } from '../settlement.ts';
import type { WireReply, WireRequest } from '../wire.ts';
import type { Bank } from './banks.ts';
import { gatewayError, readEnquiry, readTransfer, type StatusReport, statusReply, type Transfer } from './messages.ts';

/** How long the `pending` twist keeps an acceptance from being told. */
const PENDING_MS = 5000;

export function createBankModel(bank: Bank, { idPrefix = '' }: ModelOptions = {}): PspModel {
  const books = openBooks();
  const received = new Map<string, { readonly report: StatusReport; readonly openUntil: number }>();
  let replies = 0;

  const reply = (report: StatusReport, now: number): WireReply =>
    statusReply(report, bank.reportsOnGroup, `status${idPrefix}${++replies}`, now);
  const isOutgoing = ({ CdtTrfTxInf }: Transfer): boolean => CdtTrfTxInf.DbtrAcct.Id === bank.accounts.merchant;

  function operationOf({ method, path, params }: WireRequest): Operation | undefined {
    if (method !== 'POST' || path !== '/messages') return undefined;
    const transfer = readTransfer(params);
    if (transfer) return isOutgoing(transfer) ? 'refund' : 'authorize';
    return readEnquiry(params) && 'look_up';
  }

  function statusOf(messageId: string, transactionId: string, now: number): StatusReport {
    const known = received.get(messageId);
    const ids = { messageId, transactionId };
    if (!known) return { ...ids, status: 'RJCT', reason: { code: bank.notReceivedCode, words: 'Not received' } };
    return now < known.openUntil ? { ...ids, status: bank.openStatus } : known.report;
  }

  function objectionTo(transfer: Transfer, twist: Twist | undefined): string | undefined {
    const { IntrBkSttlmAmt: amount, DbtrAcct, CdtrAcct } = transfer.CdtTrfTxInf;
    if (amount['@Ccy'] !== bank.currency) return 'AM03';
    if (Number(amount['#text']) === 0) return 'AM01';
    if (isOutgoing(transfer) === (CdtrAcct.Id === bank.accounts.merchant)) return 'AG01';
    if (twist === 'refuse' && isOutgoing(transfer)) return 'AC04';
    return twist === 'refuse' || DbtrAcct.Id === bank.accounts.empty ? 'AM04' : undefined;
  }

  /** A refund is not capped by its payment: to the bank it is one more transfer. */
  function book(transfer: Transfer, at: number): void {
    const { PmtId, IntrBkSttlmAmt } = transfer.CdtTrfTxInf;
    const { currency } = bank;
    const amount = fromDecimal(IntrBkSttlmAmt['#text'], currency)?.minorUnits ?? 0;
    const kind = isOutgoing(transfer) ? 'refund' : 'debit';
    record(books, { at, kind, payment: PmtId.EndToEndId, reference: PmtId.TxId, amount, currency, key: PmtId.TxId });
  }

  function receive(transfer: Transfer, now: number, twist: Twist | undefined): StatusReport {
    const { PmtId, IntrBkSttlmAmt: amount, DbtrAcct } = transfer.CdtTrfTxInf;
    const ids = { messageId: transfer.GrpHdr.MsgId, transactionId: PmtId.TxId };
    // The words name the account, so that a client that passes them on is found out.
    const rejection = (code: string): StatusReport => ({
      ...ids,
      status: 'RJCT',
      reason: { code, words: `Transfer from ${DbtrAcct.Id} rejected` },
    });
    if (received.has(ids.messageId)) return rejection('AM05');

    const objection = objectionTo(transfer, twist);
    if (!objection) book(transfer, now);
    received.set(ids.messageId, {
      report: objection ? rejection(objection) : { ...ids, status: bank.acceptedStatus, amount },
      openUntil: twist === 'pending' && !objection ? now + PENDING_MS : 0,
    });
    return statusOf(ids.messageId, ids.transactionId, now);
  }

  function handle({ method, path, params }: WireRequest, now: number, twist?: Twist): WireReply {
    if (method !== 'POST' || path !== '/messages') return gatewayError(404, 'Messages are posted to /messages.');
    const transfer = readTransfer(params);
    if (transfer) return reply(receive(transfer, now, twist), now);
    const asked = readEnquiry(params)?.TxInf;
    if (asked) return reply(statusOf(asked.OrgnlGrpInf.OrgnlMsgId, asked.OrgnlTxId, now), now);
    return gatewayError(400, 'The message is not a valid pacs.008.001.08 or pacs.028.001.03.');
  }

  const final = notPossible(
    'An instant transfer is final: it has no hold, challenge or dispute, and a refund is a new one',
  );
  return {
    kind: 'psp',
    entries: books.entries,
    books: (currency) => totalsOf(books, currency),
    operationOf,
    handle,
    settle: (now, omit = []) =>
      genericFile(
        settleDue(books, omit, () => 0),
        idPrefix,
        now,
      ),
    forget(payment) {
      if (!books.entries.some((entry) => entry.payment === payment)) return notFound('No transfer has this reference');
      books.neverSettled.add(payment);
      return done(payment);
    },
    advance() {},
    takeEvents: () => [],
    challenge: () => undefined,
    finishChallenge: () => final,
    dashboardRefund: () => final,
    dashboardCapture: () => final,
    expireHold: () => final,
    finishRefund: () => final,
    dispute: () => final,
    closeDispute: () => final,
  };
}
