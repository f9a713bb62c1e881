import { expect, it } from 'vitest';
import { seal, unseal } from './ticket.ts';

const ticket = { apiKey: 'key', csrf: 'token', expiresAt: 1000 };

it('opens a ticket only with its secret, and before it expires', () => {
  const sealed = seal(ticket, 'secret');
  expect(unseal(sealed, 'secret', 999)).toEqual(ticket);
  expect(unseal(sealed, 'secret', 1000)).toBeUndefined();
  expect(unseal(sealed, 'other', 999)).toBeUndefined();
});

it('opens none that is changed or cut short', () => {
  const bytes = Buffer.from(seal(ticket, 'secret'), 'base64url');
  for (let at = 0; at < bytes.length; at++) {
    const changed = Buffer.from(bytes.map((byte, index) => (index === at ? byte ^ 1 : byte)));
    expect(unseal(changed.toString('base64url'), 'secret', 0)).toBeUndefined();
    expect(unseal(bytes.subarray(0, at).toString('base64url'), 'secret', 0)).toBeUndefined();
  }
});
