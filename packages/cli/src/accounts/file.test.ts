import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SANDBOX_CREDENTIALS } from '@legato/sandbox';
import { afterAll, expect, it } from 'vitest';
import { readAccountsFile } from './file.ts';

// Reading a file connects to nothing, so no address here is ever called.
const SECRET = 'hunter2hunter2';
const LOOPBACK = 'http://127.0.0.1:7420';
const ADYEN = {
  apiKey: SECRET,
  merchantAccount: 'Shop',
  hmacKeys: ['ab'.repeat(32)],
  returnUrl: 'https://shop.example',
};
const SETTINGS = {
  stripe: { secretKey: `sk_test_${SECRET}`, webhookSecrets: [SECRET] },
  adyen: ADYEN,
  'adyen-gift': { ...ADYEN, brand: 'givex', currency: 'EUR' },
  nexo: { apiKey: SECRET, refundResults: 'terminal' },
  paypal: { clientId: SECRET, clientSecret: SECRET, webhookId: 'W1' },
  square: { accessToken: SECRET, locationId: 'L1' },
  titreo: { apiKey: SECRET },
  'iso8583-single': { acquirerId: '1', merchantId: 'SHOP', terminalId: 'T1' },
  iso8583: { acquirerId: '1', merchantId: 'SANDBOX', terminalId: 'T1', clearingKey: SECRET },
};

const dir = mkdtempSync(join(tmpdir(), 'legato-accounts-'));
afterAll(() => rmSync(dir, { recursive: true }));

function read(content: string | Buffer) {
  writeFileSync(join(dir, 'accounts.json'), content);
  return readAccountsFile(join(dir, 'accounts.json'));
}

const fileOf = (provider: keyof typeof SETTINGS, settings: object = {}) =>
  JSON.stringify({ mine: { provider, settings: { ...SETTINGS[provider], ...settings } } }, null, 2);

function refusalOf(content: string | Buffer) {
  let message = '';
  try {
    read(content);
  } catch (error) {
    message = String(error);
  }
  expect(message).not.toContain('hunter2');
  return message;
}

it.for([
  ['stripe', 'psp', {}],
  ['stripe', 'psp', { secretKey: `rk_test_${SECRET}`, baseUrl: LOOPBACK }],
  ['adyen', 'psp', { baseUrl: 'https://checkout-test.adyen.com' }],
  ['adyen-gift', 'issuer', { baseUrl: 'https://Checkout-Test.adyen.com/' }],
  ['nexo', 'psp', { baseUrl: 'https://terminal-api-test.adyen.com' }],
  ['paypal', 'psp', { baseUrl: 'https://api-m.sandbox.paypal.com' }],
  ['square', 'issuer', { baseUrl: 'https://connect.squareupsandbox.com' }],
  ['titreo', 'issuer', { ...SANDBOX_CREDENTIALS.titreo, baseUrl: LOOPBACK }],
] as const)('takes a test account of %s', ([provider, kind, settings]) => {
  expect(read(fileOf(provider, settings))).toMatchObject([{ name: 'mine', kind, parsed: { provider } }]);
});

it.for([
  ['stripe', { secretKey: `sk_live_${SECRET}` }, 'is a live key'],
  ['stripe', { secretKey: `rk_live_${SECRET}`, baseUrl: LOOPBACK }, 'is a live key'],
  ['stripe', { secretKey: `pk_test_${SECRET}` }, 'not a secret test key'],
  ['stripe', { secretKey: `sk_org_${SECRET}` }, 'not a secret test key'],
  ['stripe', { baseUrl: 'https://proxy.example' }, 'neither https://api.stripe.com'],
  ['adyen', { baseUrl: 'https://x-checkout-live.adyenpayments.com/checkout' }, 'not the test system'],
  ['adyen', { baseUrl: 'https://checkout-test.adyen.com.example' }, 'not the test system'],
  ['adyen', { baseUrl: LOOPBACK }, "not the sandbox's"],
  ['adyen-gift', { baseUrl: 'https://x-checkout-live.adyenpayments.com/checkout' }, 'not the test system'],
  ['nexo', { baseUrl: 'https://terminal-api-live.adyen.com' }, 'not the test system'],
  ['paypal', {}, 'api-m.paypal.com, which is not the test system'],
  ['square', {}, 'connect.squareup.com, which is not the test system'],
  ['titreo', { baseUrl: 'https://test.issuer.example' }, 'nothing tells'],
  ['titreo', { ...SANDBOX_CREDENTIALS.titreo, baseUrl: 'https://issuer.example' }, 'nothing tells'],
  ['iso8583-single', { baseUrl: 'tcp://127.0.0.1:9000' }, 'nothing tells'],
  ['iso8583', { baseUrl: 'tcp://127.0.0.1:9000', clearingUrl: 'https://host.example' }, 'nothing tells'],
] as const)('refuses %s with %j', ([provider, settings, cause]) => {
  const message = refusalOf(fileOf(provider, settings));
  expect(message).toContain('may hold live credentials');
  expect(message).toContain(cause);
});

it.for([
  ['', 'is not valid JSON'],
  [`STRIPE_KEY=${SECRET}`, 'is not valid JSON'],
  [`{\n"a": {"secretKey": "${SECRET}",}}`, 'is not valid JSON, at line 2'],
  ['{}', 'does not name accounts'],
  [`[${fileOf('stripe')}]`, 'does not name accounts'],
  [JSON.stringify({ provider: 'stripe', settings: SETTINGS.stripe }), 'does not name accounts'],
  [fileOf('stripe').replace('mine', 'My Shop'), "An account's name must be lower-case"],
  [fileOf('stripe').replace('"stripe"', '"strype"'), 'mine.provider: must be one of stripe, adyen'],
  [fileOf('stripe', { webhookSecrets: undefined }), 'mine.settings.webhookSecrets: is required'],
  [fileOf('stripe', { secretKey: `sk_test_${SECRET} ` }), 'mine.settings.secretKey: must be printable'],
  [fileOf('stripe', { secret_key: SECRET }), 'secret_key'],
  [fileOf('stripe', { baseUrl: `https://${SECRET}@api.stripe.com` }), 'with no credentials'],
  [Buffer.from(`\ufeff${fileOf('stripe')}`, 'utf16le'), 'Save it as UTF-8'],
  [' '.repeat(2 ** 20 + 1), 'too large'],
] as const)('names the cause of bad file %#', ([content, cause]) => {
  expect(refusalOf(content)).toContain(cause);
});

it('reads a file as Notepad saves it', () => {
  expect(read(`\ufeff${fileOf('stripe').replaceAll('\n', '\r\n')}`)).toEqual(read(fileOf('stripe')));
});

it('says when the path is no file, and does not repeat JSON that is given as one', () => {
  expect(() => readAccountsFile(dir)).toThrow(`There is no accounts file at ${dir}.`);
  expect(() => readAccountsFile(fileOf('stripe'))).toThrow(
    /^--accounts takes the path of a file, not the JSON itself\.$/,
  );
});
