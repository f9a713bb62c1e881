import { DAY } from '@legato/machine';
import { ConfigError } from '@legato/platform/config';
import type { Answer } from '@legato/platform/http-client';
import { describe, expect, it } from 'vitest';
import { createInstant } from './adapter.ts';
import { instantAdapter } from './index.ts';
import { type Party, readParty } from './party.ts';
import { FEDNOW, type Profile, SCT_INST } from './profiles.ts';

const MERCHANT = 'NL91ABNA0417164300; Shop';
const BUYER = 'DE89370400440532013000; Buyer';
const amount = { minorUnits: 6000, currency: 'EUR' };
const payment = {
  legId: 'leg',
  sessionId: 'session',
  orderReference: 'order',
  amount,
  tender: { paymentMethod: BUYER, returnUrl: '' },
  reference: undefined,
  startedAt: 0,
  operations: [{ id: 't1', kind: 'DEBIT', amount: 6000, reference: undefined, sentAt: 0, inDoubt: true }] as const,
};
const request = { operationId: 't1', amount, payment, mayStillLand: false };

const http = (status: number): Answer => ({ kind: 'reply', status, body: undefined });

function status(TxSts: string, Rsn?: object, OrgnlTxId = 't1'): Answer {
  const TxInfAndSts = { OrgnlTxId, TxSts, ...(Rsn && { StsRsnInf: { Rsn, AddtlInf: BUYER } }) };
  const namespace = 'urn:iso:std:iso:20022:tech:xsd:pacs.002.001.10';
  return { kind: 'reply', status: 200, body: { namespace, content: { FIToFIPmtStsRpt: { TxInfAndSts } } } };
}

function answering(answer: Answer, profile: Profile = SCT_INST, now = 0) {
  return createInstant({
    ...profile.defaults,
    profile,
    gateway: () => Promise.resolve(answer),
    merchant: readParty(SCT_INST, MERCHANT) as Party,
    enquiryMs: 1,
    testAccounts: {},
    now: () => now,
    newId: () => 'enquiry',
  });
}

describe('account details', () => {
  it.for(['de89 3704 0044 0532 0130 00; Doe, Jo', ' DE89-3704-0044-0532-0130-00,Doe,\u00A0Jo\n'])(
    'reads %j',
    (text) => {
      expect(readParty(SCT_INST, text)).toMatchObject({ id: { IBAN: 'DE89370400440532013000' }, name: 'Doe, Jo' });
    },
  );

  it.for([
    [SCT_INST, 'DE89370400440532013000', 'IBAN; NAME'],
    [SCT_INST, 'DE88370400440532013000; Jo', 'valid IBAN'],
    [SCT_INST, 'BR1800360305000010009795493C1; Jo', 'SEPA'],
    [SCT_INST, `${BUYER}${'o'.repeat(70)}`, 'at most 70'],
    [SCT_INST, 'nl91 abna 0417 1643 00; Jo', "merchant's own"],
    [SCT_INST, 'sandbox_ok', 'IBAN; NAME'],
    [SCT_INST, 'constructor', 'IBAN; NAME'],
    [FEDNOW, '123456781; 5550001; Jo', 'routing number'],
    [FEDNOW, '123456780; ; Jo', 'account number'],
    [FEDNOW, '123456780; 5550001', 'ROUTING NUMBER; ACCOUNT NUMBER; NAME'],
  ] as const)('says what is wrong, without quoting them (%#)', async ([profile, text, words]) => {
    const vetting = await answering(http(500), profile).vet({ paymentMethod: text, returnUrl: '' }, 'EUR');
    const complaint = vetting.result === 'invalid' && vetting.description;
    expect(complaint).toContain(words);
    expect(complaint).not.toMatch(/\d{4}/);
  });
});

it.for([
  ['an acceptance', status('ACCP'), 'succeeded', 'succeeded'],
  ['a rejection', status('RJCT', { Cd: 'AM04' }), 'refused', 'refused'],
  ['a reason that names the account', status('RJCT', { Prtry: BUYER }), 'refused', 'left out'],
  ['a rejection in free text', status('RJCT', { Cd: 'NARR' }), 'refused', 'left out'],
  ['a duplicate', status('RJCT', { Cd: 'AM05' }), 'unknown', 'unknown'],
  ['"not received"', status('RJCT', { Cd: 'AG09' }), 'unknown', 'left out'],
  ['"pending"', status('PDNG'), 'unknown', 'unknown'],
  ["another transfer's status", status('ACCP', undefined, 't2'), 'unknown', 'unknown'],
  ['an unreadable reply', http(200), 'unknown', 'unknown'],
  ['a server error', http(503), 'unknown', 'unknown'],
  ['a bad key', http(401), 'not_executed', 'not_executed'],
] as const)('reads %s', async ([, answer, ofDebit, ofEnquiry]) => {
  const outcome = await answering(answer).debit(request);
  const finding = await answering(answer).lookUp.call(payment);

  expect(outcome.result).toBe(ofDebit);
  if (ofEnquiry === 'left out') expect(finding).toEqual({ result: 'found', reports: [] });
  else if (finding.result === 'found') expect(finding.reports).toMatchObject([{ verdict: { result: ofEnquiry } }]);
  else expect(finding.result).toBe(ofEnquiry);
  expect(JSON.stringify([outcome, finding])).not.toContain('DE89');
});

it('does not believe "not received" about a transfer that the bank may have forgotten', async () => {
  const finding = await answering(status('RJCT', { Cd: 'NOOR' }), FEDNOW, DAY).lookUp.call(payment);
  expect(finding).toMatchObject({ result: 'unknown', code: 'too_old_to_ask' });
});

it('believes a rejection in free text of a refund that was pending', async () => {
  const operations = [{ ...payment.operations[0], kind: 'REFUND' as const, reference: 't1' }];
  const finding = await answering(status('RJCT', { Cd: 'NARR' })).lookUp.call({ ...payment, operations });
  expect(finding).toMatchObject({ reports: [{ verdict: { result: 'refused' } }] });
});

it.for(['ACCP', 'ACTC', 'ACWP'])('does not take %s for money on FedNow', async (code) => {
  const tender = { paymentMethod: '123456780; 5550001; Jo', returnUrl: '' };
  const onFedNow = { ...request, payment: { ...payment, tender } };
  expect(await answering(status(code), FEDNOW).debit(onFedNow)).toEqual({ result: 'unknown', code, local: true });
  expect(await answering(status(code), FEDNOW).refund(onFedNow)).toMatchObject({ result: 'pending' });
});

it("refuses to start with a time-out below the rail's clock", async () => {
  const { settings, connect } = instantAdapter(SCT_INST);
  const parsed = settings.parse({ baseUrl: 'http://127.0.0.1:1', apiKey: 'key', merchantAccount: MERCHANT }) as never;
  const serials = () => Promise.reject(new Error('This rail draws no serials'));

  expect(() => connect(parsed, { timeoutMs: 9999, serials })).toThrow(ConfigError);
  await connect(parsed, { timeoutMs: 10_000, serials }).close();
});
