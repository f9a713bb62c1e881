import { expect, it } from 'vitest';
import { redacted } from './redact.ts';

const TENDER = { number: 'GC-ABCD', pin: '4821', paymentData: '{"holderName":"Test Buyer"}' };
const SETTINGS = { keys: ['sk_test_a'] };

it('keeps the cause of an error, and where it was thrown', () => {
  const { message, stack } = redacted(new TypeError('amount is not a function'), TENDER, SETTINGS);
  expect(message).toBe('amount is not a function');
  expect(stack).toMatch(/^TypeError: amount is not a function\n.*redact\.test\.ts/);
});

it.for(['GC-ABCD', '4821', 'Test Buyer', 'sk_test_a', 'buyer@shop.invalid', '4111 1111 1111 1111', '"any reply"'])(
  'leaves %s out of the message and the stack',
  (secret) => {
    for (const thrown of [new Error(`Cannot read ${secret} here`), `Cannot read ${secret} here`]) {
      const { message, stack } = redacted(thrown, TENDER, SETTINGS);
      expect(message).toMatch(/^Cannot read "?…/);
      expect(`${message}${stack}`).not.toContain(secret);
    }
  },
);
