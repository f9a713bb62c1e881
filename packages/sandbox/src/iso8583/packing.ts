// The sandbox's dialect: ASCII with a binary bitmap, and only the data elements below. Bytes are Latin-1 text here.
import type { Fields } from './messages.ts';

const FIXED: Readonly<Record<number, number>> = {
  3: 6,
  4: 12,
  7: 10,
  11: 6,
  12: 6,
  13: 4,
  22: 3,
  25: 2,
  37: 12,
  38: 6,
  39: 2,
  41: 8,
  42: 15,
  49: 3,
  70: 3,
  90: 42,
};
/** How many digits give the length. */
const VARIABLE: Readonly<Record<number, number>> = { 32: 2, 48: 3, 63: 3 };

export interface Packed {
  readonly mti: string;
  readonly fields: Fields;
}

/** Undefined for anything that is not a whole message of this dialect. */
export function unpack(bytes: Buffer): Packed | undefined {
  const text = bytes.toString('latin1');
  let at = (bytes[4] ?? 0) >= 0x80 ? 20 : 12;
  const bits = [...bytes.subarray(4, at)].map((byte) => byte.toString(2).padStart(8, '0')).join('');
  const fields: Record<string, string> = {};
  for (let element = 2; element <= bits.length; element++) {
    if (bits[element - 1] === '0') continue;
    const prefix = text.slice(at, (at += VARIABLE[element] ?? 0));
    const length = /^\d+$/.test(prefix) ? Number(prefix) : FIXED[element];
    if (length === undefined) return undefined;
    fields[element] = text.slice(at, (at += length));
  }
  const isWhole = at === text.length && /^0\d{3}/.test(text) && /^\d*$/.test(fields[4] ?? '');
  return isWhole ? { mti: text.slice(0, 4), fields } : undefined;
}

export function pack({ mti, fields }: Packed): Buffer {
  let bits = 0n;
  let text = '';
  for (const [element, value = ''] of Object.entries(fields)) {
    const digits = VARIABLE[Number(element)];
    bits |= 1n << (128n - BigInt(element));
    text += (digits ? String(value.length).padStart(digits, '0') : '') + value;
  }
  const isLong = BigInt.asUintN(64, bits) !== 0n;
  const bitmap = isLong ? (bits | (1n << 127n)).toString(16) : (bits >> 64n).toString(16).padStart(16, '0');
  return Buffer.concat([Buffer.from(mti), Buffer.from(bitmap, 'hex'), Buffer.from(text, 'latin1')]);
}
