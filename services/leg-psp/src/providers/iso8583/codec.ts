/** Messages to bytes and back. Text and numbers are ASCII. */
import type { Format, Layout } from './layout.ts';

/** By data element. A binary one is in upper-case hex. */
export type Fields = Readonly<Record<number, string>>;

export interface Message {
  readonly mti: string;
  readonly fields: Fields;
}

/** Names what is wrong, and never quotes the message. */
export class Malformed extends Error {}

const CONTENT = { n: /^\d*$/, ans: /^[ -~]*$/, b: /^([\dA-F]{2})*$/ } as const;
const MTI = /^0\d{3}$/;
const BITMAP_BYTES = 8;

const encodingOf = ({ type }: Format): BufferEncoding => (type === 'b' ? 'hex' : 'latin1');
const byteOf = (element: number): number => (element - 1) >> 3;
const bitOf = (element: number): number => 0x80 >> ((element - 1) & 7);

function ensure(holds: boolean, fault: string): asserts holds {
  if (!holds) throw new Malformed(fault);
}

function formatOf(element: number, { formats }: Layout): Format {
  const format = formats.get(element);
  ensure(format !== undefined, `DE${element} is not in the layout`);
  return format;
}

export function encode({ mti, fields }: Message, layout: Layout): Buffer {
  ensure(MTI.test(mti), 'The message type is not one of 1987');
  const elements = Object.keys(fields).map(Number);
  const parts = elements.map((element) => encodeField(element, fields[element] ?? '', formatOf(element, layout)));
  const isLong = elements.some((element) => element > 64);
  const bits = Buffer.alloc(isLong ? 2 * BITMAP_BYTES : BITMAP_BYTES);
  for (const element of isLong ? [1, ...elements] : elements) {
    bits[byteOf(element)] = bits.readUInt8(byteOf(element)) | bitOf(element);
  }
  const bitmap = layout.bitmap === 'hex' ? Buffer.from(bits.toString('hex').toUpperCase()) : bits;
  return Buffer.concat([layout.header, Buffer.from(mti), bitmap, ...parts]);
}

function encodeField(element: number, value: string, format: Format): Buffer {
  const { type, prefix, bytes } = format;
  ensure(CONTENT[type].test(value), `DE${element} is not of type ${type}`);
  const padded = prefix > 0 || type === 'b' ? value : type === 'n' ? value.padStart(bytes, '0') : value.padEnd(bytes);
  const data = Buffer.from(padded, encodingOf(format));
  ensure(prefix > 0 ? data.length <= bytes : data.length === bytes, `DE${element} does not fit ${bytes} bytes`);
  return prefix > 0 ? Buffer.concat([Buffer.from(String(data.length).padStart(prefix, '0')), data]) : data;
}

export function decode(bytes: Buffer, layout: Layout): Message {
  let at = 0;
  function take(count: number, what: string): Buffer {
    ensure(at + count <= bytes.length, `${what} is cut short`);
    return bytes.subarray(at, (at += count));
  }
  function takeBitmap(): Buffer {
    if (layout.bitmap === 'binary') return take(BITMAP_BYTES, 'The bitmap');
    const text = take(2 * BITMAP_BYTES, 'The bitmap').toString('latin1');
    ensure(/^[\da-f]+$/i.test(text), 'The bitmap is not hex');
    return Buffer.from(text, 'hex');
  }
  function takeField(name: string, format: Format): string {
    const length = format.prefix > 0 ? take(format.prefix, name).toString('latin1') : String(format.bytes);
    ensure(CONTENT.n.test(length) && Number(length) <= format.bytes, `${name} has a wrong length`);
    const value = take(Number(length), name).toString(encodingOf(format));
    if (format.type === 'b') return value.toUpperCase();
    ensure(CONTENT[format.type].test(value), `${name} is not of type ${format.type}`);
    return value;
  }

  // A host may swap the addresses in a header, so only its length counts.
  take(layout.header.length, 'The header');
  const mti = take(4, 'The message type').toString('latin1');
  ensure(MTI.test(mti), 'The message type is not one of 1987');
  const primary = takeBitmap();
  const bits = primary.readUInt8(0) & bitOf(1) ? Buffer.concat([primary, takeBitmap()]) : primary;
  const fields: Record<number, string> = {};
  for (let element = 2; element <= bits.length * 8; element++) {
    if (bits.readUInt8(byteOf(element)) & bitOf(element)) {
      fields[element] = takeField(`DE${element}`, formatOf(element, layout));
    }
  }
  ensure(at === bytes.length, 'Bytes follow the last data element');
  return { mti, fields };
}
