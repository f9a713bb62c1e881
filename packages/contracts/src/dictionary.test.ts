import { inflateSync } from 'node:zlib';
import { expect, it } from 'vitest';
import { DICTIONARY } from './dictionary.ts';

it('still opens what was compressed with it', () => {
  const stored = Buffer.from('eLtlOm7Jq8bWq6sFAFUmBvw=', 'base64');
  expect(inflateSync(stored, { dictionary: DICTIONARY }).toString()).toBe('{"status":"COMPLETED"}');
});
