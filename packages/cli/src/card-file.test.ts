import { toMs } from '@legato/client';
import { expect, it } from 'vitest';
import { readCardFile } from './card-file.ts';

async function read(content: string | Buffer, options = {}) {
  async function* bytes() {
    yield Buffer.from(content);
  }
  const cards = [];
  for await (const { number, pin, balance, expiresAt, blocked } of readCardFile(bytes(), {
    timeZone: 'UTC',
    ...options,
  }))
    cards.push([
      number,
      pin,
      balance?.minorUnits,
      balance?.currency,
      expiresAt && new Date(toMs(expiresAt)).toISOString(),
      blocked,
    ]);
  return cards;
}

const CLEAN =
  'number,pin,balance,currency,expires,status\n6035710000000011,0042,1234.50,EUR,2030-12-31,active\n6035710000000029,,0,EUR,,blocked\n';
const CARDS = [
  ['6035710000000011', '0042', 123_450n, 'EUR', '2031-01-01T00:00:00.000Z', false],
  ['6035710000000029', '', 0n, 'EUR', undefined, true],
];

it.for([
  ['a clean file', CLEAN],
  ['UTF-16 with tabs', Buffer.from(`\uFEFF${CLEAN.replaceAll(',', '\t')}`, 'utf16le')],
  [
    'a European spreadsheet, with a title',
    '\uFEFFGift cards;;;;;\r\n\r\nStatus;Card Number;PIN;Balance;Currency;Expiry Date\r\nActive;6035 7100 0000 0011;="0042";1.234,50;eur;31.12.2030\r\n;;;;;\r\nBLOCKED;6035-7100-0000-0029;;0,00;EUR;',
  ],
] as const)('reads %s', async ([, content]) => expect(await read(content)).toEqual(CARDS));

it('takes the currency and the zone from its options', async () => {
  const cards = await read('number,balance,expires\n60357100,5,2030-06-30\n', {
    currency: 'JPY',
    timeZone: 'Asia/Tokyo',
  });
  expect(cards).toEqual([['60357100', '', 5n, 'JPY', '2030-06-30T15:00:00.000Z', false]]);
});

const rounded = Array.from({ length: 5 }, (_, n) => `60357100000001${n}0,1,EUR\n`).join('');

it.for([
  [CLEAN.replace('1234.50', '12.345'), /Line 2, column balance/],
  [CLEAN.replace('2030-12-31', '03/04/2030'), /Line 2, column expires.*ambiguous/],
  [CLEAN.replace('blocked', 'lost'), /Line 3, column status/],
  [CLEAN.replace('6035710000000029', '6.03571E+15'), /Line 3: a spreadsheet has rounded/],
  [CLEAN.replace('pin', 'secret'), /Line 1: the column "secret"/],
  [`6035710000000037,1,5,EUR,,\n${CLEAN}`, /Line 1 is a card above the header/],
  [`${CLEAN}6035710000000037,1`, /Line 4 .* truncated/],
  ['number,balance\n60357100,5\n', /lacks the column currency/],
  ['a,b\n1,2\n', /columns number and balance/],
  [`number,balance,currency\n${rounded}`, /rounded them/],
] as const)('refuses a bad file with its cause, and quotes no number (%#)', async ([content, cause]) => {
  const { message } = await read(content).then(
    () => new Error('It was read'),
    (error) => error,
  );
  expect(message).toMatch(cause);
  expect(message).not.toContain('603571');
});
