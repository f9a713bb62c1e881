/** Files that went through a spreadsheet or an editor: read like the original, or refused with the cause. */
import { Readable } from 'node:stream';
import { describe, expect, it } from 'vitest';
import { type Line, SettlementError } from './line.ts';
import { readSettlement } from './read.ts';

async function read(file: string | Buffer) {
  const lines: Line[] = [];
  const bytes = () => Readable.from([Buffer.from(file)]);
  const { findings } = await readSettlement(bytes, { timeZone: 'UTC' }, (batch) => void lines.push(...batch));
  return { findings, lines };
}

const table = (...rows: string[]) => `${rows.join('\n')}\n`;

const HEADER = 'type,reference,currency,gross,booked_at';
const row = ({ type = 'adjustment', reference = 'G1', currency = 'EUR', gross = '1', at = '2026-03-02' }) =>
  [type, reference, currency, gross, at].map((cell) => `"${cell.replaceAll('"', '""')}"`).join();
const generic = (...rows: Parameters<typeof row>[0][]) => table(HEADER, ...rows.map(row));

const ADYEN_HEADER =
  'Psp Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),' +
  'Net Currency,Net Debit (NC),Net Credit (NC),Batch Number';
const settled = (reference: string) => `${reference},2026-03-02,Settled,M1,EUR,,9.00,EUR,,9.00,4`;
const longIds = (count: number) => Array.from({ length: count }, (_, n) => `77120000000004${n}0`);

const CH =
  'CH,Transaction ID,PayPal Reference ID,Transaction Event Code,Transaction Initiation Date,' +
  'Transaction Completion Date,Transaction Debit or Credit,Gross Transaction Amount,Gross Transaction Currency,' +
  'Fee Debit or Credit,Fee Amount,Fee Currency';
const SB = 'SB,CAP1,,T0006,2026/03/02,2026/03/02,CR,1900,EUR,DR,40,EUR';

describe('reads like the original', () => {
  it.each([
    [{ reference: '="006101000042"' }, { reference: '006101000042' }],
    [{ reference: "'006101000042" }, { reference: '006101000042' }],
    [{ reference: 'Cafe\u0301-1' }, { reference: 'Caf\u00E9-1' }],
    [{ reference: 'NULL' }, { reference: '' }],
    [{ reference: 'n/a' }, { reference: '' }],
    [{ gross: "'-3.10" }, { gross: '-3.10' }],
    [{ gross: '– 3.10' }, { gross: '-3.10' }],
    [{ gross: '-.5' }, { gross: '-0.50' }],
    [{ at: '20260131' }, { at: '2026-01-31' }],
    [{ at: '20260131T140500+0100' }, { at: '2026-01-31 14:05+01:00' }],
  ])('%j', async (resaved, original) => {
    expect(await read(generic(resaved))).toEqual(await read(generic(original)));
  });

  it('a type in full-width letters', async () => {
    expect((await read(generic({ type: 'ｒｅｆｕｎｄ' }))).lines).toMatchObject([{ kind: 'refund', gross: -100 }]);
  });

  it.each([
    ['1/31/2026', '2/1/2026'],
    ['31/01/2026', '01/02/2026'],
    ['01.31.2026', '02.01.2026'],
    ['31.01.2026', '01.02.2026'],
  ])('after %s, the date %s', async (first, second) => {
    expect(await read(generic({ at: first }, { at: second }))).toEqual(
      await read(generic({ at: '2026-01-31' }, { at: '2026-02-01' })),
    );
  });

  it('an STL with a column of remarks', async () => {
    const rows = [CH, SB, 'SF,EUR,1900,0,0,40,1,,,,,'];
    expect(await read(table(...rows.map((each) => `${each},seen`)))).toEqual(await read(table(...rows)));
  });

  it('a title as wide as the table', async () => {
    expect(await read(`March,Shop,EUR,12.00,2026\n${generic({})}`)).toEqual(await read(generic({})));
  });
});

describe('identifiers cut to 15 digits', () => {
  it('are a finding where they may be chance, or how the issuer numbers', async () => {
    for (const file of [
      table(ADYEN_HEADER, ...longIds(2).map(settled)),
      generic(...longIds(9).map((reference) => ({ reference }))),
    ]) {
      expect((await read(file)).findings).toEqual([expect.stringContaining('15 digits')]);
    }
  });

  it('are not suspected beside one that is whole', async () => {
    const file = table(ADYEN_HEADER, ...[...longIds(9), '7712000000000517'].map(settled));
    expect((await read(file)).findings).toEqual([]);
  });
});

describe('is refused', () => {
  it.each([
    [/such as 7712000000000400.* 15 digits/, table(ADYEN_HEADER, ...longIds(6).map(settled))],
    [/Line 1 is a transaction above the header/, table(settled('P1'), ADYEN_HEADER, settled('P2'))],
    [/Line 2 is a transaction above the header/, table('FH,01', SB, CH, SB)],
    [/Line 3 repeats the header/, generic({}) + generic({})],
    [/Net Debit \(NC\): "\(9.00\)" is negative/, table(ADYEN_HEADER, 'P1,2026-03-02,Refunded,M1,,,,EUR,(9.00),,4')],
    [/"4711.0" .* spreadsheet/, generic({ reference: '4711.0' })],
    [/"606,101,000,042.00" .* spreadsheet/, generic({ reference: '606,101,000,042.00' })],
    [/"606'101'000'042" .* spreadsheet/, generic({ reference: "606'101'000'042" })],
    [/"#REF!" is a spreadsheet's error/, generic({ reference: '#REF!' })],
    [/"#####" is a spreadsheet's error/, generic({ at: '#####' })],
    [/Line 4.* other decimal mark than line 3/, generic({ gross: '1.50' }, { gross: '1,234' }, { gross: '2,50' })],
    [/Line 4.* other order than line 3/, generic({ at: '31.01.2026' }, { at: '01.02.2026' }, { at: '01.31.2026' })],
    [/Line 2.* day or month first/, generic({ at: '01.02.2026' }, { at: '01.31.2026' }, { at: '31.01.2026' })],
    [/Line 4.* day or month first/, generic({ at: '1/31/2026' }, { at: '31/1/2026' }, { at: '1/2/2026' })],
    [/serial number/, generic({ at: '46083.5' })],
    [/two-digit year/, generic({ at: '1/31/26 14:05' })],
    [/two-digit year/, generic({ at: '31-Jan-26' })],
    [/exponent/, generic({ gross: '1.23E+03' })],
    [/currency sign/, generic({ gross: '3,10 €' })],
    [/Line 3.* totals or units/, `${generic({})},Total,,1,\n`],
    [/Line 3.* totals or units/, table(CH, SB, 'Total,,,,,,,1900,,,40,')],
    [/Line 3 is a single cell.* note/, `${generic({})}Exported on Monday\n`],
    [/Line 2 is a single cell.* one column/, table(ADYEN_HEADER, `"${settled('P1')}"`)],
    [/"19.00" .* hundredths/, table(CH, SB.replace('1900', '19.00'))],
    [/Line 1: an STL's first column/, table(`Checked,${CH}`, `yes,${SB}`)],
    [/byte-order mark/, Buffer.from(table(ADYEN_HEADER, settled('P1')), 'utf16le')],
  ])('%s', async (message, file) => {
    const error: unknown = await read(file).catch((thrown: unknown) => thrown);
    expect(error).toBeInstanceOf(SettlementError);
    expect((error as Error).message).toMatch(message);
  });
});
