/** Card payments in ISO 8583:1987. The host has no keys and cannot be asked, so silence is always reversed. */
import { DAY, MINUTE } from '@legato/machine';
import { isCurrency, numericCodeOf } from '@legato/money';
import type { Abilities, Outcome, Request, Serial, Serials, Verb } from '@legato/operations/provider';
import type { Psp, PspTender } from '../psp.ts';
import type { Acceptor, ClearingRecord } from './clearing.ts';
import type { Fields, Message } from './codec.ts';
import type { LinkAnswer } from './link.ts';
import { adviceOutcome, paymentOutcome, releaseOutcome } from './replies.ts';
import { originalDataOf, retrievalReferenceOf, stanOf, timeOf } from './trace.ts';

export interface Host extends Acceptor {
  readonly tokenField: number;
  readonly operationField: number;
  readonly serials: Serials;
  readonly exchange: (message: Message) => Promise<LinkAnswer>;
}

type Call = Request<PspTender>;

const PURCHASE = '000000';
const RETURN = '200000';
/** DE22: from a credential on file, with no PIN pad. */
const ENTRY_MODE = '102';
/** DE25: electronic commerce. */
const CONDITION = '59';
/** DE4 has twelve digits. */
const LIMITS = { minimum: 1, maximum: 999_999_999_999, multiple: 1 };

const REVERSAL_MS = 30 * DAY;

const ABILITIES: Abilities = {
  keyRetentionMs: 0,
  landingMs: 5 * MINUTE,
  holdMs: 4 * DAY,
  refundMayFailMs: 0,
  partialCapture: false,
};

const limits: Psp['limits'] = (currency) => (isCurrency(currency) ? LIMITS : undefined);

export function createDualMessage(host: Host, clear: (record: ClearingRecord) => Promise<Outcome>): Psp {
  const inFile =
    (type: ClearingRecord['type']): Verb<PspTender> =>
    ({ operationId: id, amount, payment: { reference = '' } }) =>
      clear({ id, type, reference, amount });
  return {
    abilities: { ...ABILITIES, partialCapture: true, repeatable: ['CAPTURE', 'RELEASE', 'REFUND'] },
    limits,
    authorize: (call) => pay(host, '0100', call),
    capture: inFile('PRESENTMENT'),
    release: (call) => release(host, call),
    refund: inFile('REFUND'),
    reverse: { call: (call) => advise(host, '0100', call), windowMs: REVERSAL_MS, kinds: ['AUTHORIZE'] },
  };
}

export function createSingleMessage(host: Host): Psp {
  return {
    abilities: ABILITIES,
    limits,
    debit: (call) => pay(host, '0200', call),
    refund: async (call) => {
      const sale = await firstSerial(host, call);
      return pay(host, '0200', call, { 3: RETURN, 90: originalDataOf('0200', sale, host.acquirerId) });
    },
    reverse: { call: (call) => advise(host, '0200', call), windowMs: REVERSAL_MS, kinds: ['DEBIT', 'REFUND'] },
  };
}

async function pay(host: Host, mti: string, call: Call, more: Fields = {}): Promise<Outcome> {
  const serial = await host.serials(call.operationId);
  const answer = await host.exchange({ mti, fields: { ...fieldsOf(host, call, serial, serial), ...more } });
  return paymentOutcome(answer, call.amount, retrievalReferenceOf(serial));
}

async function release(host: Host, call: Call): Promise<Outcome> {
  const original = await firstSerial(host, call);
  const serial = await host.serials(call.operationId);
  const fields = { ...fieldsOf(host, call, serial, original), 90: originalDataOf('0100', original, host.acquirerId) };
  return releaseOutcome(await host.exchange({ mti: serial.repeat ? '0401' : '0400', fields }));
}

async function advise(host: Host, originalMti: string, call: Call): Promise<Outcome> {
  const original = await host.serials(call.operationId);
  const serial = await host.serials(`${call.operationId} reversal`);
  const isRefund = call.payment.operations.some(({ id, kind }) => id === call.operationId && kind === 'REFUND');
  const fields = {
    ...fieldsOf(host, call, serial, original),
    3: isRefund ? RETURN : PURCHASE,
    39: '68',
    90: originalDataOf(originalMti, original, host.acquirerId),
  };
  return adviceOutcome(await host.exchange({ mti: serial.repeat ? '0421' : '0420', fields }), call.mayStillLand);
}

/** That of the authorization or the sale. */
function firstSerial({ serials }: Host, { payment }: Call): Promise<Serial> {
  const first = payment.operations.find(({ kind }) => kind === 'AUTHORIZE' || kind === 'DEBIT');
  if (!first) throw new Error(`${payment.legId} has sent no payment`);
  return serials(first.id);
}

/** A reversal has a STAN and a transmission time of its own, and keeps the rest from its original. */
function fieldsOf(host: Host, { operationId, amount, payment }: Call, own: Serial, original: Serial): Fields {
  return {
    3: PURCHASE,
    4: String(amount.minorUnits).padStart(12, '0'),
    7: timeOf(own),
    11: stanOf(own),
    12: timeOf(original).slice(4),
    13: timeOf(original).slice(0, 4),
    22: ENTRY_MODE,
    25: CONDITION,
    32: host.acquirerId,
    37: retrievalReferenceOf(original),
    41: host.terminalId,
    42: host.merchantId,
    49: numericCodeOf(amount.currency),
    [host.tokenField]: payment.tender.paymentMethod,
    [host.operationField]: operationId,
  };
}
