/** The files that people download from a dashboard, and the spellings that only a whole file settles. */
import { Readable } from 'node:stream';
import { strToU8, zipSync } from 'fflate';
import { describe, expect, it } from 'vitest';
import type { DateOrder, Line } from './line.ts';
import { readSettlement } from './read.ts';

async function read(file: string | Uint8Array, dateOrder?: DateOrder) {
  const lines: Line[] = [];
  const open = () => Readable.from([Buffer.from(file)]);
  const summary = await readSettlement(open, { timeZone: 'UTC', dateOrder }, (batch) => void lines.push(...batch));
  return { ...summary, lines };
}

const amounts = (lines: Line[]) => lines.map(({ kind, gross, fee, net }) => [kind, gross, fee, net]);
const generic = (...rows: string[]) => ['type,reference,currency,gross,booked_at', ...rows, ''].join('\n');
const days = (lines: Line[]) => lines.map(({ bookedAt }) => new Date(bookedAt).toISOString().slice(0, 10));

describe('the whole file', () => {
  it('settles the order of its dates and its decimal mark, however late', async () => {
    const plain = Array.from({ length: 3000 }, (_, n) => `fee,G${n},EUR,1,2026-01-01`);
    const { lines } = await read(
      generic(...plain, 'fee,A,EUR,1.234,02/03/2026', ...plain, 'fee,B,EUR,"2,50",16/03/2026'),
    );

    expect(new Set(lines.map(({ id }) => id)).size).toBe(6002);
    expect(lines).toHaveLength(6002);
    expect(lines[3000]).toMatchObject({ gross: 123_400, bookedAt: Date.parse('2026-03-02') });
  });

  it('takes a date order where it shows none, and refuses one that it contradicts', async () => {
    expect(days((await read(generic('fee,A,EUR,1,02/03/2026'), 'month-first')).lines)).toEqual(['2026-02-03']);
    await expect(read(generic('fee,A,EUR,1,16/03/2026'), 'month-first')).rejects.toThrow('is day-first');
  });
});

it("reads Stripe's balance history", async () => {
  const { format, lines } = await read(`id,Type,Source,Amount,Fee,Net,Currency,Created (UTC),Description,Transfer
txn_1,payment,py_1,50.00,1.00,49.00,eur,2026-03-02 10:00,Chargeback withdrawal for fun,po_1
txn_2,refund,ch_2,-5.00,0.00,-5.00,eur,2026-03-02 11:00,,po_1
txn_3,adjustment,du_3,-20.00,15.00,-35.00,eur,2026-03-02 12:00,Chargeback withdrawal for ch_3,po_1
txn_4,payout,po_1,-9.00,0.00,-9.00,eur,2026-03-04 00:10,STRIPE PAYOUT,po_1
`);
  expect(format).toBe('stripe-history');
  expect(lines.map(({ kind, reference, movement, net }) => [kind, reference, movement, net])).toEqual([
    ['capture', 'py_1', 'py_1', 4900],
    ['refund', 'ch_2', '', -500],
    ['dispute', 'ch_3', 'du_3', -3500],
    ['payout', 'po_1', 'po_1', -900],
  ]);
});

it("reads Adyen's accounting report, without the steps that settle nothing", async () => {
  const { lines } =
    await read(`Psp Reference,Booking Date,TimeZone,Record Type,Modification Psp Reference,Payment Currency,Captured (PC),Settlement Currency,Payable (SC),Markup (SC),Original Amount
P1,2026-03-02 10:00:00,CET,Authorised,,JPY,,,,,
P1,2026-03-02 10:01:00,CET,SentForSettle,C1,JPY,3000,,0.00,,
P1,2026-03-03 10:00:00,CET,Settled,C1,JPY,-3000,EUR,17.50,0.50,
P2,2026-03-04 10:00:00,CET,Refunded,R1,EUR,4.00,EUR,-4.00,,
P1,2026-03-09 10:00:00,CET,Chargeback,D1,JPY,,EUR,-25.00,7.00,3000
`);
  expect(amounts(lines)).toEqual([
    ['capture', 1800, 50, 1750],
    ['refund', -400, 0, -400],
    ['dispute', -1800, 700, -2500],
  ]);
  expect(lines.map(({ paid }) => `${paid.minorUnits} ${paid.currency}`)).toEqual(['3000 JPY', '-400 EUR', '-3000 JPY']);
});

describe("PayPal's activity download", () => {
  // prettier-ignore
  it.each([
    ['Date;Time;TimeZone;Type;Currency;Gross;Fee;Net;Transaction ID;Reference Txn ID', 'General Authorization;Express Checkout Payment;Payment Refund;General Withdrawal'],
    ['Datum;Uhrzeit;Zeitzone;Typ;Währung;Brutto;Gebühr;Netto;Transaktionscode;Zugehöriger Transaktionscode', 'Allgemeine Autorisierung;PayPal Express-Zahlung;Rückzahlung;Allgemeine Abbuchung'],
    ['Date;Heure;Fuseau horaire;Type;Devise;Avant commission;Commission;Net;Numéro de transaction;Numéro de la transaction de référence', 'Autorisation standard;Paiement Express Checkout;Remboursement de paiement;Virement standard'],
    ['Fecha;Hora;Zona horaria;Descripción;Divisa;Bruto ;Comisión ;Neto;Id. de transacción;Id. de referencia de trans.', 'Autorización general;Pago con Pago exprés;Reembolso de pago;Retirada iniciada por el usuario'],
    ['Data;Orario;Fuso orario;Tipo;Valuta;Lordo;Tariffa;Netto;Codice transazione;Codice transazione di riferimento', 'Autorizzazione generica;Pagamento preautorizzato utenza;Rimborso pagamento;Prelievo generico'],
    ['Datum;Tijd;Tijdzone;Type;Valuta;Bruto;Kosten;Net;Transactiereferentie;Reference Txn ID', 'Algemene autorisatie;Algemene betaling;Terugbetaling;Algemene opname'],
  ])('is read under the header %s', async (header, types) => {
    const [hold, payment, refund, withdrawal] = types.split(';');
    const { lines, notes, findings } = await read(`${header}
2/3/2026;09:00:00;CET;${hold};EUR;1.200,00;0,00;1.200,00;AUTH;
2/3/2026;10:00:00;Europe/Berlin;${payment};EUR;1.200,00;-30,00;1.170,00;CAP;AUTH
3/3/2026;10:00:00;CET;${refund};EUR;-100,00;2,00;-98,00;REF;CAP
16/3/2026;10:00:00;CET;${withdrawal};EUR;-1.072,00;0,00;-1.072,00;OUT;
`);
    expect([...notes, ...findings]).toEqual([]);
    expect(amounts(lines)).toEqual([
      ['capture', 120_000, 3000, 117_000],
      ['refund', -10_000, -200, -9800],
      ['payout', -107_200, 0, -107_200],
    ]);
    expect(lines[0]).toMatchObject({ id: 'CAP:capture', bookedAt: Date.parse('2026-03-02T09:00Z') });
    expect(lines[1]).toMatchObject({ reference: 'CAP', movement: 'REF' });
  });

  it('leaves out what has not moved the balance, and names a type that it does not know', async () => {
    const { lines, notes } =
      await read(`Date,Time,TimeZone,Type,Status,Currency,Gross,Fee,Net,Transaction ID,Reference Txn ID
2026-03-02,10:00:00,PST,Website Payment,Pending,USD,5,0,5,A,
2026-03-02,10:00:00,PST,Website Payment,Denied,USD,5,0,5,B,
2026-03-02,10:00:00,PST,General Withdrawal,Pending,USD,-5,0,-5,C,
2026-03-02,10:00:00,PST,Cash Back Bonus,Completed,USD,1,0,1,D,
`);
    expect(lines.map(({ id }) => id)).toEqual(['C:payout', 'D:other']);
    expect(notes).toEqual([expect.stringContaining('Cash Back Bonus')]);
  });
});

it.each([
  ['reporting_category,currency,count,gross,fee,net', /summary from Stripe.*Download the itemized/],
  ['id,Created date (UTC),Amount,Amount Refunded,Currency,Fee', /list of payments.*balance history/],
  ['Type,ID,Created,Amount,Currency,Converted Amount,Fees,Net', /export of one payout/],
  ['Psp Reference,Creation Date,Currency,Amount,Type', /from Adyen.*settlement details/],
  ['Date,Time,TimeZone,Name,Type,Status,Currency,Amount,Balance', /PayPal.*balance-affecting/],
])('names the report with the header %s, and the one to download', async (header, message) => {
  await expect(read(`${header}\n`)).rejects.toThrow(message);
});

describe('a workbook', () => {
  /** A cell in brackets is a date's serial number. */
  function workbook(...sheets: (string | number | [number])[][][]): Uint8Array {
    const cell = (value: string | number | [number], at: string) =>
      typeof value === 'string'
        ? `<c r="${at}" t="${value.startsWith('#') ? `e"><v>${value}</v>` : `inlineStr"><is><t>${value}</t></is>`}</c>`
        : `<c r="${at}"${Array.isArray(value) ? ' s="1"' : ''}><v>${String(value)}</v></c>`;
    const row = (cells: (string | number | [number])[], n: number) =>
      `<row r="${n + 1}">${cells.map((value, column) => cell(value, `${'ABCDEF'[column]}${n + 1}`)).join('')}</row>`;
    const each = (part: (n: number) => string) => sheets.map((_, n) => part(n + 1)).join('');
    const type = 'http://schemas.openxmlformats.org/officeDocument/2006/relationships';
    const files = {
      'xl/workbook.xml': `<workbook xmlns:r="${type}"><sheets>${each((n) => `<sheet name="S${n}" r:id="r${n}"/>`)}</sheets></workbook>`,
      'xl/_rels/workbook.xml.rels': `<Relationships><Relationship Id="s" Type="${type}/styles" Target="styles.xml"/>${each((n) => `<Relationship Id="r${n}" Type="${type}/worksheet" Target="${n}.xml"/>`)}</Relationships>`,
      'xl/styles.xml': '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>',
      ...Object.fromEntries(
        sheets.map((rows, n) => [
          `xl/${n + 1}.xml`,
          `<worksheet><sheetData>${rows.map(row).join('')}</sheetData></worksheet>`,
        ]),
      ),
    };
    return zipSync(Object.fromEntries(Object.entries(files).map(([name, xml]) => [name, strToU8(xml)])));
  }
  const HEADER = ['type', 'reference', 'currency', 'gross', 'booked_at'];

  it('reads like the CSV, from whichever sheet has the report', async () => {
    const file = workbook(
      [['Notes']],
      [['March'], HEADER, ['debit', 4711, 'EUR', 0.1 + 0.2, [46_083.5]], ['debit', 'G2', 'KWD', 1.234, [46_083]]],
    );
    expect(await read(file)).toEqual(
      await read(generic('debit,4711,EUR,0.30,2026-03-02 12:00', 'debit,G2,KWD,1.234,2026-03-02')),
    );
  });

  it.each([
    [/spreadsheet turned into a number/, workbook([HEADER, ['debit', 8_815_000_000_000_000, 'EUR', 1, [46_083]]])],
    [/spreadsheet's error/, workbook([HEADER, ['debit', '#REF!', 'EUR', 1, [46_083]]])],
    [/S1 and S2 both/, workbook([HEADER], [HEADER])],
    [/ZIP archive/, zipSync({ 'report.csv': strToU8(generic()) })],
    [/damaged workbook/, workbook([HEADER]).subarray(0, 200)],
  ])('is refused: %s', async (message, file) => {
    await expect(read(file)).rejects.toThrow(message);
  });
});
