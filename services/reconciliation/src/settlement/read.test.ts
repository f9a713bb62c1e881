import { Readable } from 'node:stream';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Line, SettlementError } from './line.ts';
import { readSettlement } from './read.ts';

async function read(file: string | Buffer, timeZone = 'UTC', chunkBytes = 50_000) {
  const bytes = Buffer.from(file);
  const chunks: Buffer[] = [];
  for (let at = 0; at < bytes.length; at += chunkBytes) chunks.push(bytes.subarray(at, at + chunkBytes));
  const lines: Line[] = [];
  const summary = await readSettlement(
    () => Readable.from(chunks),
    { timeZone },
    (batch) => void lines.push(...batch),
  );
  return { ...summary, lines };
}

async function refusal(file: string | Buffer, timeZone?: string) {
  const outcome: unknown = await read(file, timeZone).catch((error: unknown) => error);
  expect(outcome).toBeInstanceOf(SettlementError);
  return (outcome as Error).message;
}

const amounts = (lines: Line[]) => lines.map((line) => [line.kind, line.gross, line.fee, line.net]);
const ids = async (file: string) => (await read(file)).lines.map((line) => line.id);

const STRIPE = `balance_transaction_id,created,currency,gross,fee,net,reporting_category,source_id,payment_intent_id,customer_facing_amount,customer_facing_currency,automatic_payout_id,description
txn_1,2026-03-02 10:00:00,eur,80,2.00,78,charge,ch_1,pi_1,13000,jpy,po_1,"Two
lines"
txn_2,2026-03-02 11:00:00,eur,-10.5,0,-10.5,refund,re_1,pi_1,,,po_1,
txn_3,2026-03-02 12:00:00,eur,-1,0,-1,novelty,,,,,po_1,
txn_4,2026-03-03 00:00:00,eur,-66.5,0,-66.5,payout,po_1,,,,,
`;

const ADYEN = `Psp Reference,Creation Date,TimeZone,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Markup (NC),Interchange (NC),Batch Number
8815000000000001,2026-10-25 02:30:00,CEST,Settled,M1,EUR,20.00,,EUR,,19.70,,0.10,0.20,7
8815000000000001,2026-10-25 02:30:00,CET,SettledReversed,M1,EUR,20.00,,EUR,19.70,,-0.30,,,7
8815000000000001,2026-10-26 09:00:00,CET,Settled,M1,EUR,,20.00,EUR,,19.70,0.30,,,7
P2,2026-10-26 09:00:00,CET,Settled,M2,KWD,,1.250,EUR,,3.40,0.10,,,7
P3,2026-10-26 09:00:00,CET,Settled,M3,EUR,,0.05,EUR,0.06,,0.11,,,7
,2026-10-27 09:00:00,CET,MerchantPayout,"Batch 7, shop",,,,EUR,23.04,,,,,7
`;

const AT = '2026/03/02 10:00:00 -0800';
const PAYPAL = `"RH",${AT},"A","SHOP",009
"FH",01
"SH",${AT},${AT},"SHOP"
"CH","Transaction ID","PayPal Reference ID","Transaction Event Code","Transaction Initiation Date","Transaction Completion Date","Transaction  Debit or Credit","Gross Transaction Amount","Gross Transaction Currency","Fee Debit or Credit","Fee Amount","Fee Currency"
"SB","1E234","AUTH1","T0006",${AT},${AT},"CR",500000,"JPY","DR",20000,"JPY"
"SB","REF1","1E234","T1107",${AT},${AT},"DR",100000,"JPY","CR",3000,"JPY"
"SF","JPY",500000,100000,3000,20000,"CR",0,"CR",383000,2
"SC",2
"RF","JPY",500000,100000,3000,20000,"CR",0,"CR",383000,2
"RC",2
"FF",2
`;

const HEADER = 'type,reference,currency,gross,booked_at\n';
const GENERIC = `${HEADER}debit,G1,EUR,25.00,2026-03-02T10:00:00Z\ncredit,G1,EUR,5.50,2026-03-02T12:00:00+01:00\n`;
const one = ({ reference = 'G1', currency = 'EUR', gross = '1', at = '2026-03-02' }) =>
  `${HEADER}adjustment,"${reference}",${currency},"${gross}","${at}"\n`;

describe('layouts', () => {
  it('reads Stripe, with a conversion, an unknown type and the payout', async () => {
    const { format, findings, lines } = await read(STRIPE, 'Europe/Paris');
    expect([format, findings]).toEqual(['stripe', []]);
    expect(amounts(lines)).toEqual([
      ['capture', 8000, 200, 7800],
      ['refund', -1050, 0, -1050],
      ['other', -100, 0, -100],
      ['payout', -6650, 0, -6650],
    ]);
    expect(lines[0]).toMatchObject({
      id: 'txn_1',
      reference: 'pi_1',
      movement: 'ch_1',
      paid: { minorUnits: 13000, currency: 'JPY' },
      bookedAt: Date.parse('2026-03-02T09:00Z'),
    });
    expect(lines.map((line) => line.payout)).toEqual(['po_1', 'po_1', 'po_1', 'po_1']);
    const utc = await read(STRIPE.replace('created', 'created_utc'), 'Europe/Paris');
    expect(utc.lines[0]!.bookedAt).toBe(Date.parse('2026-03-02T10:00Z'));
  });

  it('reads Adyen, with the direction of the net columns and both halves of a repeated hour', async () => {
    const { format, findings, lines } = await read(ADYEN);
    expect([format, findings]).toEqual(['adyen', []]);
    expect(amounts(lines)).toEqual([
      ['capture', 2000, 30, 1970],
      ['capture_reversal', -2000, -30, -1970],
      ['capture', 2000, 30, 1970],
      ['capture', 350, 10, 340],
      ['capture', 5, 11, -6],
      ['payout', -2304, 0, -2304],
    ]);
    expect(lines[3]!.paid).toEqual({ minorUnits: 1250, currency: 'KWD' });
    expect(lines.slice(0, 2).map((line) => line.bookedAt)).toEqual(
      ['2026-10-25T00:30Z', '2026-10-25T01:30Z'].map(Date.parse),
    );
  });

  it('reads PayPal, with yen in hundredths', async () => {
    const { format, findings, lines } = await read(PAYPAL);
    expect([format, findings]).toEqual(['paypal', []]);
    expect(amounts(lines)).toEqual([
      ['capture', 5000, 200, 4800],
      ['refund', -1000, -30, -970],
    ]);
    expect(lines.map((line) => [line.reference, line.movement])).toEqual([
      ['1E234', '1E234'],
      ['1E234', 'REF1'],
    ]);
    expect(lines[0]!.bookedAt).toBe(Date.parse('2026-03-02T18:00Z'));
  });

  it('reads the generic layout, where a refund may be signed or not', async () => {
    const { format, lines } = await read(GENERIC);
    expect(format).toBe('generic');
    expect(amounts(lines)).toEqual([
      ['capture', 2500, 0, 2500],
      ['refund', -550, 0, -550],
    ]);
    expect((await read(GENERIC.replace('5.50', '-5.50'))).lines).toEqual(lines);
  });
});

describe('ids', () => {
  it('are distinct for a capture that settles again, in this batch or the next', async () => {
    expect(new Set([...(await ids(ADYEN)), ...(await ids(ADYEN.replaceAll(',7\n', ',8\n')))]).size).toBe(12);
  });

  it('survive a correction', async () => {
    expect(await ids(ADYEN.replace('19.70', '19.60').replace('10-26', '10-27'))).toEqual(await ids(ADYEN));
    expect(await ids(GENERIC.replace('25.00', '26.00'))).toEqual(await ids(GENERIC));
  });

  it('are refused when repeated, however far apart, with the right line', async () => {
    const rows = Array.from({ length: 5001 }, (_, n) => `id${n % 5000},debit,"G\r\n${n}",EUR,1,2026-03-02\r\n`);
    expect(await refusal(`id,${HEADER}${rows.join('')}`)).toBe(
      'Line 10002, column id: "id0" is also the id of an earlier row',
    );
  });
});

describe('findings', () => {
  it('name a row that does not add up, a hundred at most', async () => {
    const { findings, lines } = await read(`net,${HEADER}${'9,debit,G1,EUR,10,2026-03-02\n'.repeat(130)}`);
    expect(lines).toHaveLength(130);
    expect(findings[0]).toBe('Line 2: gross 10.00 EUR less fee 0.00 EUR is not net 9.00 EUR');
    expect(findings.slice(100)).toEqual(['30 more findings are not listed']);
  });

  it('name footers that disagree', async () => {
    const { findings } = await read(PAYPAL.replace(/"SB","REF1".*\n/, ''));
    expect(findings).toContain('Line 6: the footer has debits of 1000 JPY, but the rows give 0 JPY');
    expect(findings).toContain('Line 10: the footer has a row count of 2, but the rows give 1');
  });

  it('name an STL that lost its footers', async () => {
    expect((await read(PAYPAL.slice(0, PAYPAL.indexOf('"SF"')))).findings).toEqual([
      expect.stringContaining('truncated'),
    ]);
  });
});

describe('spellings', () => {
  const respellings: Record<string, (file: string) => string | Buffer> = {
    'semicolons and decimal commas': (file) => file.replace(/,(?! )/g, ';').replaceAll('.', ','),
    tabs: (file) => file.replace(/,(?! )/g, '\t'),
    'a byte-order mark and CRLF': (file) => `\uFEFF${file.replaceAll('\n', '\r\n')}`,
    'UTF-16LE': (file) => Buffer.from(`\uFEFF${file}`, 'utf16le'),
    'UTF-16BE': (file) => Buffer.from(`\uFEFF${file}`, 'utf16le').swap16(),
    'an upper-case header': (file) => file.replace(/.*/, (header) => header.toUpperCase()),
    'a title and empty rows': (file) => `Report, March\n\n${file}\n,,,\n`,
    'no last line end': (file) => file.trimEnd(),
  };
  it.each(Object.entries(respellings))('reads %s alike, a byte at a time', async (_, respell) => {
    for (const file of [STRIPE, ADYEN, PAYPAL, GENERIC])
      expect(await read(respell(file), 'UTC', 1)).toEqual(await read(file));
  });

  it.each([
    ['1,234.50', 123450],
    ['1.234,5', 123450],
    ['1\u00A0234,50', 123450],
    ['(3.10)', -310],
    ['3.10-', -310],
    ['−3', -300],
    ['-0.00', 0],
  ])('reads the amount %s', async (gross, units) => {
    expect((await read(one({ gross }))).lines[0]!.gross).toBe(units);
  });

  it.each([
    '31.01.2026 14:05',
    '1/31/2026 2:05 PM',
    '31 Jan 2026 14:05:00',
    'January 31, 2026 14:05',
    '2026-01-31T18:35:00.000+05:30',
    '2026-01-31 08:05 EST',
  ])('reads the time %s', async (at) => {
    expect((await read(one({ at }), 'Europe/Paris')).lines[0]!.bookedAt).toBe(Date.parse('2026-01-31T13:05Z'));
  });

  it('reads a repeated hour as the earlier, and says so', async () => {
    const { lines, findings } = await read(one({ at: '2026-10-25 02:30' }), 'Europe/Paris');
    expect(lines[0]!.bookedAt).toBe(Date.parse('2026-10-25T00:30Z'));
    expect(findings).toEqual([expect.stringContaining('occurs twice')]);
  });

  it('tells which CST is meant by the zone of the import', async () => {
    const { lines } = await read(one({ at: '2026-01-31 08:00 CST' }), 'Asia/Shanghai');
    expect(lines[0]!.bookedAt).toBe(Date.parse('2026-01-31T00:00Z'));
  });

  it('drops control characters', async () => {
    expect((await read(one({ reference: '\u202EG1\0\0' }))).lines[0]!.reference).toBe('G1');
  });
});

describe('refusals', () => {
  it.each([
    [/is empty/, ''],
    [/None of the first 50 rows/, 'a,b,c\n1,2,3\n'],
    [/lacks the column net/, STRIPE.replace(',net,', ',other,')],
    [/column gross twice/, STRIPE.replace('description', 'Gross')],
    [/Line 2: the file is truncated/, STRIPE.slice(0, STRIPE.indexOf('lines"'))],
    [/Line 6 has 10 cells .* truncated/, STRIPE.slice(0, -4)],
    [/Line 2 has 6 cells/, GENERIC.replace('25.00', '25,00')],
    [/Line 4, column gross: "n\/a"/, STRIPE.replace('-10.5', 'n/a')],
    [/Line 2, column Psp Reference: "8.82E\+15" .* spreadsheet/, ADYEN.replace('8815000000000001', '8.82E+15')],
    [/spreadsheet/, ADYEN.replace('8815000000000001', '8815000000000001.0')],
    [/not a batch number/, ADYEN.replace(',7\n', ',1.136\n')],
    [/no other amount/, ADYEN.replace('23.04', '')],
    [/is negative/, GENERIC.replace('25.00', '-25.00')],
    [/"1,234" is ambiguous/, one({ gross: '1,234' })],
    [/0 decimals of JPY/, one({ currency: 'JPY', gross: '1.5' })],
    [/day or month first/, one({ at: '01/02/2026' })],
    [/is not a time/, one({ at: '2026-02-30' })],
    [/skipped by the clocks/, one({ at: '2026-03-29 03:30' })],
    [/several zones are called CST/, one({ at: '2026-01-01 10:00 CST' })],
    [/longer than 255/, one({ reference: 'x'.repeat(256) })],
    [/more than 500 columns/, `${HEADER}${','.repeat(500)}\n`],
    [/Line 2 is longer than 65536/, `${HEADER}"${'x'.repeat(200_000)}`],
  ])('%s', async (message, file) => {
    expect(await refusal(file, 'Europe/Helsinki')).toMatch(message);
  });

  it('names an unknown zone', async () => {
    expect(await refusal(GENERIC, 'Mars/Olympus')).toContain('Mars/Olympus');
  });

  it('are the only errors that damaged files cause', async () => {
    const debris = fc.oneof(
      fc.constantFrom('"', ',', '\n', '\0', '-', '9'.repeat(20)),
      fc.string({ unit: 'binary', maxLength: 3 }),
    );
    const edits = fc.array(fc.tuple(fc.nat(999), fc.nat(4), debris), { minLength: 1, maxLength: 3 });
    const property = fc.asyncProperty(fc.constantFrom(STRIPE, ADYEN, PAYPAL, GENERIC), edits, async (file, changes) => {
      for (const [where, cut, text] of changes) {
        const at = where % file.length;
        file = file.slice(0, at) + text + file.slice(at + cut);
      }
      const { lines } = await read(file).catch((error: unknown) => {
        if (error instanceof SettlementError) return { lines: [] };
        throw error;
      });
      expect(new Set(lines.map((line) => line.id)).size).toBe(lines.length);
      for (const line of lines) {
        expect([line.gross, line.fee, line.net, line.paid.minorUnits, line.bookedAt].every(Number.isSafeInteger)).toBe(
          true,
        );
        expect(line.id + line.type + line.reference + line.movement + line.payout).not.toMatch(/[\p{Cc}\p{Cs}]/u);
      }
    });
    await fc.assert(property, { seed: 7, numRuns: 2000 });
  });
});
