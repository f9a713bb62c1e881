import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { decode, encode, Malformed, type Message } from './codec.ts';
import { frame, frameReader } from './frames.ts';
import { layoutSetting } from './layout.ts';
import { retrievalReferenceOf, stanOf, timeOf } from './trace.ts';

const SEEDED = { seed: 8583, numRuns: 300 };
const usual = layoutSetting.parse({});
const other = layoutSetting.parse({
  frameLength: 'ascii4',
  bitmap: 'hex',
  header: '6000010000',
  fields: { 48: 'ans..40' },
});

const messages = fc.record({
  mti: fc.constantFrom('0100', '0210', '0421', '0800'),
  fields: fc.record(
    {
      4: fc.stringMatching(/^\d{12}$/),
      32: fc.stringMatching(/^\d{0,11}$/),
      41: fc.stringMatching(/^[ -~]{8}$/),
      48: fc.stringMatching(/^[ -~]{0,40}$/),
      55: fc.stringMatching(/^([\dA-F]{2}){0,20}$/),
      64: fc.stringMatching(/^[\dA-F]{16}$/),
      90: fc.stringMatching(/^\d{42}$/),
      128: fc.stringMatching(/^[\dA-F]{16}$/),
    },
    { requiredKeys: [], noNullPrototype: true },
  ),
}) as fc.Arbitrary<Message>;

it('writes bitmaps, padding and lengths', () => {
  const bytes = encode({ mti: '0800', fields: { 11: '7', 32: '123', 41: 'T1', 70: '301' } }, other);
  expect(frame(bytes, other).toString('latin1')).toBe(
    ['0063`\0\x01\0\0', '0800', '8020000100800000', '0400000000000000', '000007', '03123', 'T1      ', '301'].join(''),
  );
});

it.for([
  [{ 4: '1.5' }, 'DE4 is not of type n'],
  [{ 48: 'é' }, 'DE48 is not of type ans'],
  [{ 41: 'NINE-LONG' }, 'DE41 does not fit 8 bytes'],
  [{ 65: '1' }, 'DE65 is not in the layout'],
] as const)('refuses to write %j', ([fields, fault]) => {
  expect(() => encode({ mti: '0100', fields }, usual)).toThrow(fault);
});

describe.for([usual, other])('with a $bitmap bitmap', (layout) => {
  it('reads what it wrote, however the stream is split and joined', () => {
    const property = fc.property(fc.array(messages), fc.integer({ min: 1, max: 500 }), (sent, size) => {
      const stream = Buffer.concat(sent.map((message) => frame(encode(message, layout), layout)));
      const read = frameReader(layout);
      const bodies = [];
      for (let at = 0; at < stream.length; at += size) bodies.push(...read(stream.subarray(at, at + size)));
      expect(bodies.map((body) => decode(body, layout))).toEqual(sent);
    });
    fc.assert(property, SEEDED);
  });

  it('refuses a damaged stream cleanly, or reads a message that it can write again', () => {
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1, maxLength: 4 });
    const seen = new Set();
    const property = fc.property(messages, damage, (message, changes) => {
      const stream = frame(encode(message, layout), layout);
      for (const [at, byte] of changes) stream[at % stream.length] = byte;
      let read;
      try {
        read = [...frameReader(layout)(stream)].map((body) => decode(body, layout));
      } catch (error) {
        if (!(error instanceof Malformed)) throw error;
        seen.add('refused');
        return;
      }
      if (read.length > 0) seen.add('read');
      expect(read.map((one) => decode(encode(one, layout), layout))).toEqual(read);
    });
    fc.assert(property, { ...SEEDED, numRuns: 1000 });
    expect(seen).toEqual(new Set(['refused', 'read']));
  });

  it('refuses a message that is cut short or runs on', () => {
    const property = fc.property(messages, fc.nat(), (message, cut) => {
      const bytes = encode(message, layout);
      expect(() => decode(bytes.subarray(0, cut % bytes.length), layout)).toThrow(Malformed);
      expect(() => decode(Buffer.concat([bytes, Buffer.from('0')]), layout)).toThrow(Malformed);
    });
    fc.assert(property, SEEDED);
  });

  it('refuses an oversized frame by its length alone', () => {
    expect(() => [...frameReader(layout)(Buffer.from('9999'))]).toThrow('over the limit of 4096');
    expect(() => frame(Buffer.alloc(4097), layout)).toThrow('over the limit of 4096');
  });
});

it('makes trace numbers from a serial, and never a STAN of zero', () => {
  const serial = { number: 1_000_000, at: Date.UTC(2025, 1, 3, 4, 5, 6), repeat: false };
  expect([stanOf(serial), timeOf(serial), retrievalReferenceOf(serial)]).toEqual([
    '000001',
    '0203040506',
    '503404000001',
  ]);
});
