/** What the adapter for outside issuers makes of replies that are not clear, and of TLS. */
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import { IssuerServiceService, LookUpResponse, Outcome, Refusal, Result } from '@legato/contracts/issuer-service';
import { connect, settings } from '@legato/gift-card/issuers/grpc-issuer/index';
import { afterAll, describe, expect, it } from 'vitest';
import { HAS_OPENSSL, makeCertificates } from '../e2e/certificates.ts';

// A skipped suite's body still runs, and this one starts a server.
if (HAS_OPENSSL || process.env.CI) describe('over mutual TLS', suite);
else it.skip('an outside issuer over mutual TLS (needs openssl)');

async function suite() {
  const dir = mkdtempSync(join(tmpdir(), 'legato-issuer-'));
  const pems = (name: string) => Object.values(makeCertificates(dir, name)).map((file) => readFileSync(file, 'utf8'));
  const [[ca, cert, key], [foreignCa]] = [pems('issuer'), pems('foreign')];

  const offers = { keyRetentionSeconds: 60, lookUp: true, reversalSeconds: 0, listing: false };
  let [reply, calls]: [unknown, number] = [undefined, 0];
  const answer: grpc.handleUnaryCall<unknown, unknown> = (_, done) => (calls++, done(null, reply));
  const server = new grpc.Server();
  server.addService(IssuerServiceService, {
    describe: (_: unknown, done: grpc.sendUnaryData<unknown>) => done(null, { ...offers, testMode: false }),
    debit: answer,
    lookUp: answer,
  });
  const identity = { cert_chain: Buffer.from(cert!), private_key: Buffer.from(key!) };
  const credentials = grpc.ServerCredentials.createSsl(Buffer.from(ca!), [identity], true);
  const port = await promisify(server.bindAsync.bind(server))('127.0.0.1:0', credentials);

  const opened: { close: () => Promise<void> }[] = [];
  function open(more = {}, timeoutMs = 30_000) {
    const account = settings.parse({
      baseUrl: `https://localhost:${port}`,
      token: 't',
      ca,
      cert,
      key,
      offers,
      ...more,
    });
    const issuer = connect(account, { timeoutMs });
    opened.push(issuer);
    return issuer;
  }
  afterAll(async () => {
    await Promise.all(opened.map(({ close }) => close()));
    server.forceShutdown();
    rmSync(dir, { recursive: true });
  });

  const issuer = open();
  const amount = { minorUnits: 500, currency: 'EUR' };
  const payment = { legId: 'leg_1', orderReference: 'order', tender: { number: '60357100', pin: '1' } };
  const request = { operationId: 'key', amount, payment } as never;
  const success = { result: Result.SUCCEEDED, reference: 'd1', amount };

  it.for([
    [success, { result: 'succeeded', reference: 'd1', amount }],
    [
      { result: Result.REFUSED, refusal: Refusal.CARD_EXPIRED, code: 'E54' },
      { result: 'refused', reason: 'card_expired', code: 'E54' },
    ],
    [
      { result: Result.REFUSED, code: 'bad_60357100' },
      { result: 'refused', reason: 'provider_refused', code: undefined },
    ],
    [{ result: Result.PENDING }, { result: 'pending' }],
    [{ result: Result.NOT_EXECUTED }, { result: 'not_executed', retry: true }],
    [{ result: Result.UNKNOWN }, { result: 'unknown' }],
    [{}, { result: 'unknown' }],
    [{ ...success, result: Result.UNRECOGNIZED }, { result: 'unknown' }],
    [{ ...success, reference: '' }, { result: 'unknown' }],
    [{ ...success, reference: 'for-60357100' }, { result: 'unknown' }],
    [{ ...success, amount: { minorUnits: 500, currency: 'euro' } }, { result: 'unknown' }],
  ] as const)('reads %j as %j', async ([outcome, expected]) => {
    reply = { outcome: Outcome.create(outcome) };
    expect(await issuer.debit(request)).toMatchObject(expected);
  });

  it('believes a look-up only if it is complete and wholly clear', async () => {
    const lookUp = async (part: object) => (
      (reply = LookUpResponse.create(part)),
      (await issuer.lookUp!.call(payment as never)).result
    );
    const movement = { kind: 'MOVEMENT_KIND_DEBIT', key: 'key', paymentId: 'leg_1', outcome: success };
    expect(await lookUp({ complete: true, movements: [movement] })).toBe('found');
    expect(await lookUp({})).toBe('unknown');
    expect(await lookUp({ complete: true, movements: [movement, { ...movement, outcome: {} }] })).toBe('unknown');
    expect(await lookUp({ complete: true, movements: [{ ...movement, paymentId: 'leg_2' }] })).toBe('unknown');
  });

  it("sends nothing past another authority's certificate, or to an issuer that offers too little", async () => {
    const before = calls;
    expect(await open({ ca: foreignCa }, 900).debit(request)).toMatchObject({
      result: 'not_executed',
      code: 'no_connection',
    });
    const demanding = open({ offers: { ...offers, keyRetentionSeconds: 61 } });
    expect(await demanding.debit(request)).toMatchObject({
      result: 'not_executed',
      code: 'issuer_lacks_key_retention',
    });
    expect(calls).toBe(before);
  });
}
