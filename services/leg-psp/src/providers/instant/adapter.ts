/** Legato's verbs on an instant rail. A transfer is final, so there is no hold and no cancel: a refund is a new one. */
import { isDeepStrictEqual } from 'node:util';
import { HOUR } from '@legato/machine';
import { invalid, unavailable } from '@legato/operations/outcomes';
import type {
  LookUpResult,
  NotExecuted,
  OperationKind,
  Outcome,
  Payment,
  Report,
  Request,
  SentOperation,
  Unknown,
  Verdict,
} from '@legato/operations/provider';
import type { Answer } from '@legato/platform/http-client';
import type { Psp, PspTender } from '../psp.ts';
import { enquiryMessage, transferMessage, wireId } from './messages.ts';
import { type Party, readParty } from './party.ts';
import type { Profile } from './profiles.ts';
import { readStatus, type Status } from './status.ts';
import type { Message } from './xml.ts';
import { TURNED_AWAY } from '../turned-away.ts';

/** The answer's `body` is a Message, or undefined where the reply was not one. */
export type Gateway = (message: Message) => Promise<Answer>;

export interface Rail {
  readonly profile: Profile;
  readonly gateway: Gateway;
  readonly merchant: Party;
  readonly railClockMs: number;
  readonly enquiryMs: number;
  readonly maxAmount: number;
  /** Payment methods that stand for an account at a test bank. */
  readonly testAccounts: Readonly<Record<string, Party>>;
  readonly now: () => number;
  readonly newId: () => string;
}

/** FedNow answers about the current and the previous calendar day only. */
const MEMORY_MS = 23 * HOUR;
/** In answer to an enquiry, a rejection with free text or with no reason may only say that the transfer was not traced. */
const UNTRACED = new Set(['NARR', 'RJCT']);

export function createInstant(
  rail: Rail,
): Required<Pick<Psp, 'abilities' | 'limits' | 'secretMethod' | 'vet' | 'debit' | 'refund' | 'lookUp'>> {
  const { profile, railClockMs, enquiryMs, maxAmount } = rail;
  return {
    abilities: {
      // A bank rejects a repeat, and does not replay its first answer.
      keyRetentionMs: 0,
      // Assumed: the longest that a gateway may keep a message before it passes it on.
      landingMs: HOUR,
      holdMs: 0,
      refundMayFailMs: 0,
      partialCapture: false,
    },
    limits: (currency) => (currency === profile.currency ? { minimum: 1, maximum: maxAmount, multiple: 1 } : undefined),
    secretMethod: true,
    async vet({ paymentMethod, paymentData, savePaymentMethod }) {
      const field = paymentData ? 'psp.payment_data' : savePaymentMethod ? 'psp.save_payment_method' : undefined;
      if (field) return { result: 'invalid', field, description: 'is not taken for a transfer' };
      const buyer = buyerOf(rail, paymentMethod);
      return typeof buyer === 'string'
        ? { result: 'invalid', field: 'psp.payment_method', description: buyer }
        : { result: 'accepted' };
    },
    debit: (request) => transfer(rail, 'DEBIT', request),
    refund: (request) => transfer(rail, 'REFUND', request),
    lookUp: { call: (payment) => lookUp(rail, payment), railClock: { ms: railClockMs, enquiryMs } },
  };
}

function buyerOf({ profile, merchant, testAccounts }: Rail, paymentMethod: string): Party | string {
  if (Object.hasOwn(testAccounts, paymentMethod)) return testAccounts[paymentMethod] as Party;
  const buyer = readParty(profile, paymentMethod);
  const isMerchant = typeof buyer !== 'string' && isDeepStrictEqual({ ...buyer, name: merchant.name }, merchant);
  return isMerchant ? "must not be the merchant's own account" : buyer;
}

function paymentIdOf({ operations }: Payment<PspTender>, operationId: string): string {
  return operations.find(({ kind }) => kind === 'DEBIT')?.id ?? operationId;
}

async function transfer(rail: Rail, kind: 'DEBIT' | 'REFUND', request: Request<PspTender>): Promise<Outcome> {
  const { operationId, amount, payment } = request;
  const { profile, merchant } = rail;
  const buyer = buyerOf(rail, payment.tender.paymentMethod);
  if (typeof buyer === 'string') {
    return invalid('invalid_payment_method', 'invalid_account');
  }
  const direction =
    kind === 'DEBIT'
      ? { debtor: buyer, creditor: merchant, remittance: payment.orderReference }
      : { debtor: merchant, creditor: buyer, remittance: `Refund ${payment.orderReference}` };
  const details = { operationId, paymentId: paymentIdOf(payment, operationId), amount, ...direction };
  const answer = await rail.gateway(transferMessage(profile, details, rail.now()));
  const status = statusIn(rail, answer, operationId);
  return status ? outcomeOf(status, kind, operationId) : failureOf(answer);
}

/** To leave an operation out is to say that the bank never had it, so one unclear answer fails the whole look-up. */
async function lookUp(rail: Rail, payment: Payment<PspTender>): Promise<LookUpResult> {
  const doubtful = payment.operations.filter(({ inDoubt }) => inDoubt);
  const findings = await Promise.all(doubtful.map((operation) => enquire(rail, payment, operation)));
  const reports: Report[] = [];
  for (const finding of findings) {
    if (finding.result !== 'found') return finding;
    reports.push(...finding.reports);
  }
  return { result: 'found', reports };
}

async function enquire(rail: Rail, payment: Payment<PspTender>, operation: SentOperation): Promise<LookUpResult> {
  const { id: operationId, kind } = operation;
  const ids = { operationId, paymentId: paymentIdOf(payment, operationId) };
  const answer = await rail.gateway(enquiryMessage(ids, rail.newId(), rail.now()));
  const status = statusIn(rail, answer, operationId);
  if (!status) return failureOf(answer);
  // A transfer that has a reference has been traced before.
  const isUntraced = status.is === 'rejected' && UNTRACED.has(status.code) && !operation.reference;
  if (status.is === 'not_received' || isUntraced) {
    return rail.now() < operation.sentAt + MEMORY_MS ? { result: 'found', reports: [] } : unclear('too_old_to_ask');
  }
  const verdict = outcomeOf(status, kind, operationId);
  if (verdict.result === 'unknown') return verdict;
  return { result: 'found', reports: [{ about: 'operation', kind, operationId, verdict }] };
}

function statusIn({ profile }: Rail, answer: Answer, operationId: string): Status | undefined {
  return answer.kind === 'reply' ? readStatus(profile, answer.body, wireId(operationId)) : undefined;
}

function outcomeOf(status: Status, kind: OperationKind, operationId: string): Verdict | Unknown {
  const reference = wireId(operationId);
  switch (status.is) {
    case 'accepted':
      return { result: 'succeeded', reference, ...(status.amount && { amount: status.amount }) };
    case 'rejected':
      return { result: 'refused', reason: status.reason, code: status.code, reference };
    case 'open':
      // A pending debit would keep the buyer waiting past the rail's clock.
      return kind === 'REFUND' ? { result: 'pending', reference } : unclear(status.code);
    case 'duplicate':
    case 'not_received':
      return unclear(status.code);
  }
}

/** The gateway has answered, so the account's other transfers may be well. */
function unclear(code: string): Unknown {
  return { result: 'unknown', code, local: true };
}

function failureOf(answer: Answer): NotExecuted | Unknown {
  if (answer.kind === 'lost') return { result: 'unknown', code: answer.code };
  if (answer.kind === 'not_sent') {
    return unavailable(answer.code);
  }
  const code = answer.status === 200 ? 'unreadable_reply' : `http_${answer.status}`;
  if (!TURNED_AWAY.has(answer.status)) return { result: 'unknown', code };
  const retry = [401, 403, 429].includes(answer.status);
  return { result: 'not_executed', reason: retry ? 'provider_unavailable' : 'provider_refused', code, retry };
}
