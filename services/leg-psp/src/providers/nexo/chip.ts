/** The chip's last word, where a terminal passes it on in `AdditionalResponse`. */
import { parseJson } from '@legato/platform/http-client';
import { z } from 'zod';

/** EMV's Cryptogram Information Data. The Terminal API gives it no field, so any that ends in the tag is taken. */
const TAG = /9F27$/i;
const CRYPTOGRAM_TYPE = 0xc0;
const AAC = 0x00;

const encodedFields = z.looseObject({ additionalData: z.record(z.string(), z.unknown()).optional() });

/** A terminal is set to write either form encoding or JSON in Base64. */
function fieldsOf(additionalResponse: string): [string, unknown][] {
  const { data } = encodedFields.safeParse(parseJson(Buffer.from(additionalResponse, 'base64').toString()));
  return data ? Object.entries({ ...data, ...data.additionalData }) : [...new URLSearchParams(additionalResponse)];
}

export function chipDeclined(additionalResponse: string): boolean {
  const [, value] = fieldsOf(additionalResponse).findLast(([name]) => TAG.test(name)) ?? [];
  return typeof value === 'string' && /^[\da-f]{2}$/i.test(value) && (parseInt(value, 16) & CRYPTOGRAM_TYPE) === AAC;
}
