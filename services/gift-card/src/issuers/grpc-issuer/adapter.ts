/** Legato's verbs, in the calls of legato.issuer.v1. */
import { type DebitRequest, IssuerServiceService as rpc, Result } from '@legato/contracts/issuer-service';
import { MINUTE, SECOND } from '@legato/machine';
import { isCurrency, MAX_MINOR_UNITS } from '@legato/money';
import { invalid } from '@legato/operations/outcomes';
import type { Listing, LookUpResult, Outcome, Payment, Request, Window } from '@legato/operations/provider';
import type { Card, Credentials, Issuer, Reading } from '../issuer.ts';
import type { Call } from './channel.ts';
import type { Offers } from './offers.ts';
import { readBalance, readOutcome, readRecords, readReport, UNCLEAR } from './replies.ts';

/** The contract promises it: see docs/outside-issuers.md. */
const LANDING_MS = 10 * MINUTE;

export function createGrpcIssuer(call: Call, offers: Offers): Issuer {
  async function read({ number, pin }: Credentials): Promise<Reading> {
    const answer = await call(rpc.getBalance, { card: { number, pin } });
    return answer.result === 'answered' ? readBalance(answer.reply) : answer;
  }

  async function debit(request: Request<Card>): Promise<Outcome> {
    const answer = await call(rpc.debit, debitOf(request));
    return answer.result === 'answered' ? readOutcome(answer.reply.outcome, request.payment.tender.number) : answer;
  }

  async function refund(request: Request<Card>): Promise<Outcome> {
    const { reference: debitReference, tender } = request.payment;
    if (!debitReference) return invalid('provider_refused', 'no_debit');
    const answer = await call(rpc.credit, { ...debitOf(request), debitReference });
    return answer.result === 'answered' ? readOutcome(answer.reply.outcome, tender.number) : answer;
  }

  async function reverse(request: Request<Card>): Promise<Outcome> {
    const answer = await call(rpc.reverse, { debit: debitOf(request) });
    if (answer.result !== 'answered') return answer;
    if (answer.reply.result === Result.SUCCEEDED) return { result: 'succeeded' };
    return answer.reply.result === Result.REFUSED ? { result: 'refused', reason: 'provider_refused' } : UNCLEAR;
  }

  /** All or nothing, since what a look-up leaves out is taken not to exist. */
  async function lookUp({ legId, tender: { number, pin } }: Payment<Card>): Promise<LookUpResult> {
    const answer = await call(rpc.lookUp, { paymentId: legId, card: { number, pin } });
    if (answer.result !== 'answered') return answer;
    const { movements, complete } = answer.reply;
    const reports = movements.map((one) => (one.paymentId === legId ? readReport(one, number) : undefined));
    return complete && reports.every((report) => report !== undefined) ? { result: 'found', reports } : UNCLEAR;
  }

  async function balanceOf({ tender }: Payment<Card>): Promise<LookUpResult> {
    const reading = await read(tender);
    if (reading.result === 'not_found') return { result: 'found', reports: [] };
    if (reading.result !== 'found') return reading;
    return { result: 'found', reports: [{ about: 'balance', amount: reading.balance }] };
  }

  async function list({ from: fromMs, to: toMs }: Window, pageToken = ''): Promise<Listing> {
    const answer = await call(rpc.listMovements, { fromMs, toMs, pageToken });
    if (answer.result !== 'answered') return answer;
    const records = answer.reply.movements.map(readRecords);
    if (!records.every((record) => record !== undefined)) return UNCLEAR;
    return { result: 'listed', records: records.flat(), cursor: answer.reply.nextPageToken || undefined };
  }

  const keyRetentionMs = offers.keyRetentionSeconds * SECOND;
  const windowMs = offers.reversalSeconds * SECOND;
  return {
    abilities: { keyRetentionMs, landingMs: LANDING_MS, holdMs: 0, refundMayFailMs: 0, partialCapture: false },
    limits: (currency) => (isCurrency(currency) ? { minimum: 1, maximum: MAX_MINOR_UNITS, multiple: 1 } : undefined),
    read,
    debit,
    refund,
    ...(offers.lookUp && { lookUp: { call: lookUp } }),
    ...(!offers.lookUp && keyRetentionMs === 0 && { readBalance: balanceOf }),
    ...(windowMs > 0 && { reverse: { call: reverse, windowMs, kinds: ['DEBIT'] } }),
    ...(offers.listing && { list }),
  };
}

function debitOf({ operationId: key, amount, payment }: Request<Card>): DebitRequest {
  const { legId: paymentId, orderReference, tender } = payment;
  return { key, paymentId, card: { number: tender.number, pin: tender.pin }, amount, orderReference };
}
