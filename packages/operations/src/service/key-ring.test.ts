import { describe, expect, it } from 'vitest';
import { createKeyRing } from './key-ring.ts';

const CARD = '7783320000000001:1234';
const ring = createKeyRing(['old secret']);

describe('a key ring', () => {
  it('opens what it sealed, and seals differently each time', () => {
    const [first, second] = [ring.seal(CARD, 'row'), ring.seal(CARD, 'row')];
    expect([ring.open(first, 'row'), ring.open(second, 'row')]).toEqual([CARD, CARD]);
    expect(first.sealed.equals(second.sealed)).toBe(false);
    expect(first.sealed.includes(CARD)).toBe(false);
  });

  it('seals with the first key after a rotation, and opens with either', () => {
    const rotated = createKeyRing(['new secret', 'old secret']);
    expect(rotated.open(ring.seal(CARD, 'row'), 'row')).toBe(CARD);
    expect(createKeyRing(['new secret']).open(rotated.seal(CARD, 'row'), 'row')).toBe(CARD);
  });

  it('names the key that is missing', () => {
    expect(() => createKeyRing(['new secret']).open(ring.seal(CARD, 'row'), 'row')).toThrow(
      `The vault key ${ring.currentKeyId} is missing`,
    );
  });

  it('refuses a value from another row', () => {
    expect(() => ring.open(ring.seal(CARD, 'row'), 'other row')).toThrow('unable to authenticate');
  });

  it('refuses a value with any byte changed', () => {
    const { keyId, sealed } = ring.seal(CARD, 'row');
    for (const [index, byte] of sealed.entries()) {
      const changed = Buffer.from(sealed).fill(byte ^ 1, index, index + 1);
      expect(() => ring.open({ keyId, sealed: changed }, 'row')).toThrow('unable to authenticate');
    }
  });
});
