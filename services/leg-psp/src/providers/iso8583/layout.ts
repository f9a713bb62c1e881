/** How one acquirer lays out its messages. */
import { z } from 'zod';

/** `prefix` is the number of digits that give a variable field's length, and 0 for a fixed one. */
export interface Format {
  readonly type: 'n' | 'ans' | 'b';
  readonly prefix: number;
  readonly bytes: number;
}

const range = (first: number, last: number): number[] => Array.from({ length: last - first + 1 }, (_, i) => first + i);

/** The data elements of the 1987 edition, by format. */
const STANDARD: Readonly<Record<string, readonly number[]>> = {
  n1: [27, 66],
  n2: [25, 26, 67],
  n3: [...range(19, 24), 68, 69, 70],
  n4: [...range(13, 18), 71, 72],
  n6: [3, 11, 12, 73],
  n8: [8, 9, 10],
  n10: [7, ...range(74, 81)],
  n12: [4, 5, 6, ...range(82, 85)],
  n16: [53, ...range(86, 89)],
  n42: [90],
  'n..11': [32, 33, 99, 100],
  'n..19': [2],
  ans1: [91],
  ans2: [39, 92],
  ans3: [40, 49, 50, 51],
  ans5: [93],
  ans6: [38],
  ans7: [94],
  ans8: [41],
  ans9: range(28, 31),
  ans12: [37],
  ans15: [42],
  ans17: [97],
  ans25: [98],
  ans40: [43],
  ans42: [95],
  'ans..17': [101],
  'ans..25': [44],
  'ans..28': [34, 102, 103],
  'ans..37': [35],
  'ans..76': [45],
  'ans...100': [104],
  'ans...104': [36],
  'ans...120': [54],
  'ans...999': [46, 47, 48, ...range(56, 63), ...range(105, 127)],
  b8: [52, 64, 96, 128],
  'b...999': [55],
};

const NOTATION = /^(n|ans|b)(\.\.[1-9]\d?|(\.\.\.)?[1-9]\d{0,2})$/;

function formatOf(notation: string): Format {
  const [, type, dots = '', bytes] = /^([a-z]+)(\.*)(\d+)$/.exec(notation) ?? [];
  return { type: type as Format['type'], prefix: dots.length, bytes: Number(bytes) };
}

export const layoutSetting = z
  .strictObject({
    frameLength: z.enum(['binary2', 'ascii4']).default('binary2'),
    maxFrameBytes: z.int().min(256).max(9999).default(4096),
    header: z
      .string()
      .regex(/^([\da-f]{2}){0,64}$/i, 'must be at most 64 bytes, in hex')
      .default(''),
    bitmap: z.enum(['binary', 'hex']).default('binary'),
    fields: z
      .record(
        z.string().refine((key) => range(2, 128).map(String).includes(key), 'must be a data element from 2 to 128'),
        z.string().regex(NOTATION, 'must be a format such as n6, ans..25 or b...255'),
      )
      .default({}),
  })
  .transform(({ fields, header, ...rest }) => ({
    ...rest,
    header: Buffer.from(header, 'hex'),
    formats: new Map([
      ...Object.entries(STANDARD).flatMap(([notation, all]) => all.map((one) => [one, formatOf(notation)] as const)),
      ...Object.entries(fields).map(([number, notation]) => [Number(number), formatOf(notation)] as const),
    ]),
  }));

export type Layout = z.output<typeof layoutSetting>;
