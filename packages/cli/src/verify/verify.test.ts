import { once } from 'node:events';
import { createServer, request as forward } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Outcome, Provider } from '@legato/operations/provider';
import { type Sandbox, startSandbox } from '@legato/sandbox';
import { FACES } from '@legato/sandbox/providers';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { parseAccounts, type TestAccount } from '../accounts/file.ts';
import { freePort } from '../local/ports.ts';
import { sandboxAccounts } from '../local/settings.ts';
import { type SandboxControl, sandboxControl } from '../sandbox-control.ts';
import { type RunOptions, verifyAccount } from './account.ts';
import { cardTenders, pspTenders, SANDBOX_METHODS, type Tenders, TEST_METHODS } from './tenders.ts';
import { type Verification, verify } from './verify.ts';

/** For runs in which something never comes. */
const SHORT_WAIT_MS = 300;

let sandbox: Sandbox;
let control: SandboxControl;
beforeAll(async () => {
  sandbox = await startSandbox({ port: 0 });
  control = sandboxControl(sandbox.url);
});
afterEach(() => control.call('DELETE', 'faults'));
afterAll(() => sandbox.close());

function accountOf(name: string, settings = {}): TestAccount {
  const written = sandboxAccounts(sandbox.accounts)[name] as { settings: object };
  const text = JSON.stringify({ [name]: { ...written, settings: { ...written.settings, ...settings } } });
  return parseAccounts(text, 'The test')[0]!;
}

const run = (name: string, options: RunOptions = {}, settings = {}) =>
  verifyAccount(accountOf(name, settings), { sandbox: sandbox.url, ...options });

const withResult = ({ checks }: Verification, wanted: string) =>
  Object.fromEntries(checks.filter(({ result }) => result === wanted).map(({ id, detail }) => [id, detail]));

it.for(Object.keys(FACES))('passes on %s, and leaves nothing on its books', async (name) => {
  const verification = await run(name);
  expect(verification.checks.filter(({ result }) => result !== 'held')).toEqual([]);
  expect(verification).toMatchObject({ ok: true, leftOver: [] });
  const { held, captured, refunded } = await control.books(name, name === 'fednow' ? 'USD' : 'EUR');
  expect(captured).toBeGreaterThan(0);
  expect({ held, kept: captured - refunded }).toEqual({ held: 0, kept: 0 });
});

it.for(Object.keys(TEST_METHODS))("passes with the test methods that %s's own system has", async (name) => {
  expect((await run(name, TEST_METHODS[name])).checks.filter(({ result }) => result !== 'held')).toEqual([]);
});

it("takes forwarded webhooks, and a test key that is not the sandbox's", async () => {
  const stripe = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${FACES.stripe.credentials.secretKey}` };
    const onward = forward(`${sandbox.url}/stripe${incoming.url}`, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode!, reply.headers)),
    );
    incoming.pipe(onward);
  }).listen(0, '127.0.0.1');
  await once(stripe, 'listening');
  const webhookPort = await freePort();
  sandbox.setWebhookTarget('stripe', `http://127.0.0.1:${webhookPort}/webhooks/mine`);
  const settings = { secretKey: 'sk_test_mine', baseUrl: `http://127.0.0.1:${(stripe.address() as AddressInfo).port}` };

  const verification = await run('stripe', { webhookPort }, settings).finally(() => {
    sandbox.setWebhookTarget('stripe', undefined);
    stripe.close();
  });
  expect(verification.checks.filter(({ result }) => result !== 'held')).toMatchObject([
    { id: 'units', result: 'not_checked' },
  ]);
});

it('claims no release of a method that has no hold', async () => {
  const card = JSON.stringify({ paymentMethod: { type: 'ideal' } });
  const { checks, leftOver } = await run('adyen', { card });
  expect(checks.map(({ id }) => id)).not.toContain('release');
  expect(leftOver).toEqual([expect.stringContaining('the debit of 12.34 EUR is still pending')]);
});

it('checks only what an adapter claims', async () => {
  expect((await run('titreo')).checks.map(({ id }) => id).join(' ')).toBe('payment units decline refund unknown_card');
});

describe('a sandbox that breaks an assumption', () => {
  it.for([
    ['stripe', 'prepare', 'ignore_key', 'payment_key', /creation of 12\.34 EUR was made twice: as pi_\w+ and as pi_/],
    ['stripe', 'refund', 'ignore_key', 'refund_key', /refund of 3\.70 EUR was made twice/],
    ['adyen', 'authorize', 'ignore_key', 'payment_key', /authorization of 12\.34 EUR was made twice/],
    ['square', 'debit', 'ignore_key', 'payment_key', /debit of 12\.34 EUR was made twice/],
    ['square', 'credit', 'ignore_key', 'refund_key', /made twice/],
    ['square', 'debit', 'wrong_units', 'payment', /asked to move 12\.34 EUR, and moved 123\.40 EUR/],
    ['titreo', 'debit', 'wrong_units', 'payment', /books show 0\.00 EUR held and 123\.40 EUR kept/],
    ['stripe', 'release', 'refuse', 'release', /release of 12\.34 EUR to succeed/],
    ['paypal', 'refund', 'refuse', 'refund', /refund of 3\.70 EUR to succeed, but it was refused/],
    ['stripe', 'look_up', 'error', 'look_up', /look-up got no clear answer/],
    ['stripe', 'webhook', 'drop', 'webhook', /No webhook told of pi_/],
    ['stripe', 'webhook', 'garble', 'webhook', /A webhook came, but it cannot be read/],
    ['adyen', 'webhook', 'drop', 'payment', /Nothing told the end of the capture/],
  ] as const)('fails at %s when %s meets %s', async ([name, operation, fault, id, reason]) => {
    await control.fault(name, operation, fault, { times: 1000 });
    const verification = await run(name, { waitMs: fault === 'drop' ? SHORT_WAIT_MS : undefined });
    expect(verification.ok).toBe(false);
    expect(withResult(verification, 'failed')[id]).toMatch(reason);
  });

  it('names the payments that it could not give back', async () => {
    await control.fault('square', 'credit', 'refuse', { times: 1000 });
    const { leftOver, payments } = await run('square');
    expect(leftOver[0]).toContain(`${payments[0]}: the refund of 12.34 EUR`);
  });
});

describe('a wrong setting', () => {
  it('fails the signature of a webhook', async () => {
    const verification = await run('stripe', {}, { webhookSecrets: ['whsec_another'] });
    expect(withResult(verification, 'failed')).toEqual({ webhook: expect.stringContaining('signature does not hold') });
  });

  it('fails the first payment, and tries no other', async () => {
    const verification = await run('stripe', { card: 'pm_card_visa' }, { secretKey: 'sk_test_another' });
    expect(Object.keys(withResult(verification, 'failed'))).toEqual(['payment']);
    expect(withResult(verification, 'held')).toEqual({});
    expect(JSON.stringify(verification)).not.toContain('sk_test_another');
  });

  it('proves nothing with a card that needs a buyer', async () => {
    const verification = await run('stripe', { card: 'pm_card_threeDSecure2Required' });
    expect(verification).toMatchObject({ ok: false, leftOver: [] });
    expect(withResult(verification, 'not_checked').payment).toContain('waits for a buyer');
  });

  it('refuses a gift card that is unknown or holds too little', async () => {
    await expect(run('square', { giftCard: { number: '12345678', pin: '' } })).rejects.toThrow('no such card');
    await expect(run('square', { giftCard: await control.issue('square', 500) })).rejects.toThrow('need 12.34 EUR');
  });
});

/** As at a real provider: no books to read, and no webhook unless one is forwarded. */
describe('through the port alone', () => {
  type Change = (real: Required<Provider<unknown>>) => Partial<Provider<unknown>>;
  const SUCCEEDS = async (): Promise<Outcome> => ({ result: 'succeeded' });

  async function runWith(name: string, change: Change) {
    const { adapter, parsed, kind } = accountOf(name);
    const serials = async () => ({ number: 1, at: Date.now(), repeat: false });
    const real = adapter.connect(parsed.settings as never, { timeoutMs: 5000, serials });
    const provider = { ...real, ...change(real as never) } as never;
    const tenders = await (kind === 'psp'
      ? pspTenders(provider, SANDBOX_METHODS, 'EUR')
      : cardTenders(provider, await control.issue(name, 10_000)));
    return verify({ ...(tenders as Tenders<unknown>), waitMs: SHORT_WAIT_MS, lagMs: 0 }, { mark: '' }).finally(
      real.close,
    );
  }

  it('says what it could not check, and what to do about it', async () => {
    const verification = await runWith('stripe', () => ({}));
    expect(verification.ok).toBe(true);
    expect(withResult(verification, 'not_checked')).toEqual({
      units: expect.stringMatching(/dashboard shows 12\.34 EUR for pi_\w+, and 1234 JPY/),
      webhook: expect.stringContaining('--webhook-port'),
    });
  });

  const lies: [id: string, provider: string, change: Change][] = [
    ['release', 'stripe', () => ({ release: SUCCEEDS })],
    ['reversal', 'stripe', ({ reverse }) => ({ reverse: { ...reverse, call: SUCCEEDS } })],
    [
      'refund_cap',
      'stripe',
      ({ refund }) => ({
        refund: (request) => refund(request).then((outcome) => (outcome.result === 'succeeded' ? outcome : SUCCEEDS())),
      }),
    ],
    [
      'partial_capture',
      'stripe',
      ({ capture }) => ({ capture: (request) => (request.amount.minorUnits === 864 ? SUCCEEDS() : capture(request)) }),
    ],
    [
      'decline',
      'stripe',
      ({ authorize }) => ({
        authorize: (request) =>
          authorize(request).then((outcome) =>
            outcome.result === 'refused' ? { result: 'unknown', code: '402' } : outcome,
          ),
      }),
    ],
    ['look_up', 'stripe', () => ({ lookUp: { call: async () => ({ result: 'found', reports: [] }) } })],
    ['listing', 'stripe', () => ({ list: async () => ({ result: 'listed', records: [] }) })],
    ['refund', 'titreo', () => ({ refund: SUCCEEDS })],
  ];
  it.for(lies)('fails %s, and nothing else, when %s only says that it worked', async ([id, name, change]) => {
    expect(Object.keys(withResult(await runWith(name, change), 'failed'))).toEqual([id]);
  });

  it("does not print an adapter's error, which may quote a secret", async () => {
    const verification = await runWith('stripe', () => ({ prepare: () => Promise.reject(new TypeError('sk_test_x')) }));
    expect(withResult(verification, 'failed')).toEqual({ payment: 'A call threw TypeError' });
  });
});
