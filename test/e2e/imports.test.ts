/** Settlement files as they reach a running stack: misfiled, withdrawn, and made again. */
import { CaseKind, CaseStatus } from '@legato/contracts/reconciliation';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type BackOffice, backOffice, genericFile } from './back-office.ts';
import { about, errorOf, eur, type Harness, startHarness, VISA } from './harness.ts';

const AT = '2025-06-02 23:30:00';
let shop: Harness;
let office: BackOffice;

beforeAll(async () => {
  shop = await startHarness({ timing: { lagMs: 1 } });
  office = backOffice(shop);
});
afterAll(() => shop.stop());

async function debit(amount: number, provider = 'square'): Promise<string> {
  const { legs } = await shop.pay({ amount: eur(amount), giftCards: [await shop.sandbox.issue(provider, amount)] });
  await office.rebuildView({});
  return legs[0]!.providerReference;
}

const load = (...rows: string[]) => office.importFile('square', genericFile(...rows));
const withdraw = ({ importId }: { importId: string }) => office.withdrawImport({ importId, note: 'Wrong file' });
const casesOf = async (reference: string) =>
  (await office.everyCase()).filter((one) => one.reference === reference).map(({ kind, status }) => [kind, status]);

describe("another account's file", () => {
  it('is refused by its layout, or by its payments', async () => {
    await shop.pay({ psp: VISA });
    const stripe = await errorOf(office.importFile('square', await office.settle('stripe')));
    const titreo = await errorOf(load(`t1,capture,${await debit(700, 'titreo')},EUR,7.00,0,${AT},`));

    expect(stripe.message).toContain('a report from Stripe, but the account square is at square');
    expect(titreo.message).toContain('through the account titreo, not square');
    expect((await office.listImports({})).imports).toEqual([]);
    expect(await office.everyCase()).toEqual([]);
  });
});

describe('rows without an id', () => {
  const bare = (...rows: string[]) =>
    office.importFile('titreo', ['type,reference,currency,gross,booked_at,payout', ...rows].join('\n'));

  it.for([
    ['refund,twice-1,EUR,-3.00', 'refund of 3.00 EUR for twice-1'],
    ['payout,,EUR,-3.00', 'payout of 3.00 EUR for june'],
    ['adjustment,,EUR,-3.00', 'adjustment of 3.00 EUR for june'],
  ])('are refused when only their time differs from an imported one: %s', async ([row, cause]) => {
    const [first, second] = [`${row},2025-06-02 23:30:17,june`, `${row},2025-06-02 23:30,june`];
    const imports = [await bare(first)];
    const { message } = await errorOf(bare(second));
    expect(message).toContain(`${cause} was imported with the time 2025-06-02T23:30:17.000Z`);

    imports.push(await bare(second, first));
    expect(imports.map(({ created }) => created)).toEqual([1, 1]);
    for (const one of imports) await withdraw(one);
  });

  it('are not confused with ids of the same shape', async () => {
    const row = (n: number) => genericFile(`ACQ:2025:REF:00000000000${n},refund,twice-3,EUR,-3.00,0,${AT},`);
    const imports = [await office.importFile('titreo', row(1)), await office.importFile('titreo', row(2))];
    expect(imports.map(({ created }) => created)).toEqual([1, 1]);
    for (const one of imports) await withdraw(one);
  });

  it('are two when their amounts differ, or when they are fees', async () => {
    const imports = [
      await bare('refund,twice-2,EUR,-3.00,2025-06-02,', 'fee,,EUR,-1.00,2025-06-02,'),
      await bare('refund,twice-2,EUR,-4.00,2025-06-03,', 'fee,,EUR,-1.00,2025-06-03,'),
    ];
    expect(imports.map(({ created }) => created)).toEqual([2, 2]);
    for (const one of imports) await withdraw(one);
  });
});

describe("Stripe's files", () => {
  const NOW = new Date().toISOString();
  const report = (...rows: string[]) =>
    office.importFile(
      'stripe',
      [
        'balance_transaction_id,reporting_category,source_id,charge_id,currency,gross,fee,net,automatic_payout_id,created_utc',
        ...rows.map((row) => `${row},${NOW}`),
      ].join('\n'),
    );
  const history = (...rows: string[]) =>
    office.importFile(
      'stripe',
      [
        'id,Type,Source,Amount,Fee,Net,Currency,Transfer,Description,Created (UTC)',
        ...rows.map((row) => `${row},,${NOW}`),
      ].join('\n'),
    );

  async function charged(...refunds: number[]): Promise<string> {
    const session = await shop.pay({ psp: VISA });
    for (const amount of refunds)
      await shop.settled(shop.merchant.refundSession({ ...about(session), amount: eur(amount) }));
    await office.rebuildView({});
    const row = (await office.settle('stripe'))
      .split('\n')
      .find((one) => one.includes(session.legs[0]!.providerReference));
    return /ch_\w+/.exec(row!)![0];
  }

  it('match by the charge alone, and say that a payout without its row is unchecked', async () => {
    const charge = await charged();
    const reply = await report(
      `txn_1,charge,${charge},${charge},eur,100,2,98,po_1`,
      'txn_2,payout,po_hand,,eur,-30,0,-30,po_1',
      'txn_3,payout,po_alone,,eur,-5,0,-5,',
    );

    expect(reply).toMatchObject({ casesOpened: 0, days: [{ matched: 1 }] });
    expect(reply.notes).toEqual([
      expect.stringMatching(/po_1 is unchecked.* 68.00 EUR/),
      expect.stringMatching(/po_alone is unchecked.* by hand/),
    ]);
    expect(await report('txn_4,payout,po_1,,eur,-68,0,-68,')).toMatchObject({ casesOpened: 0, notes: [] });
    const wrong = await report('txn_4,payout,po_1,,eur,-60,0,-60,');
    expect(await office.cases()).toMatchObject([{ kind: CaseKind.PAYOUT_DIFFERS, amount: eur(800) }]);
    await withdraw(wrong);
  });

  it('take refunds that name only their charge, and excuse a payout that the first history cuts', async () => {
    const charge = await charged(1000, 1000);
    const reply = await history(
      `txn_5,charge,${charge},100,2,98,eur,po_2`,
      `txn_6,refund,${charge},-10,0,-10,eur,po_2`,
      `txn_7,refund,${charge},-10,0,-10,eur,po_2`,
      'txn_8,payout,po_2,-500,0,-500,eur,po_2',
    );
    expect(reply).toMatchObject({ casesOpened: 0, notes: [expect.stringContaining('older than the first file')] });
  });
});

it("refuses a second of PayPal's reports for the same time", async () => {
  await shop.pay({ psp: { provider: 'paypal', paymentMethod: 'sandbox_ok' } });
  const stl = await office.settle('paypal');
  const [, id, , , at = ''] = stl
    .split('\n')
    .find((row) => row.startsWith('SB'))!
    .split(',');
  const activity = `Date,Time,TimeZone,Type,Currency,Gross,Fee,Net,Transaction ID,Reference Txn ID\n${at.replaceAll(' ', ',')},Express Checkout Payment,EUR,100,-3,97,${id},`;
  await office.rebuildView({});

  const first = await office.importFile('paypal', activity);
  expect(first).toMatchObject({ format: 'paypal-activity', casesOpened: 0, days: [{ matched: 1 }] });
  expect((await errorOf(office.importFile('paypal', stl))).message).toContain(`withdraw ${first.importId}`);
});

it('takes a date order, and a payout of 12 billion rupiah', async () => {
  const file = genericFile(
    'i1,adjustment,,IDR,12000000000,0,02/03/2025,po_i',
    'i2,payout,,IDR,-12000000000,0,02/03/2025,po_i',
  );
  expect((await errorOf(office.importFile('square', file))).message).toContain('day or month first');
  const reply = await office.importFile('square', file, { dateOrder: 'day-first' });
  expect(reply).toMatchObject({ created: 2, casesOpened: 0, notes: [], days: [{ day: '2025-03-02' }] });
  await withdraw(reply);
});

describe('a withdrawal', () => {
  it('takes the lines and their cases, and lets the file be imported in another zone', async () => {
    const file = genericFile(
      `a1,capture,${await debit(8000)},EUR,80.00,0,${AT},po_a`,
      `a2,capture,stranger,EUR,5.00,0,${AT},po_a`,
      `a3,payout,,EUR,-60.00,0,${AT},po_a`,
    );
    const first = await office.importFile('square', file);
    expect(first).toMatchObject({ casesOpened: 2, days: [{ day: '2025-06-02', matched: 1, gross: eur(8500) }] });

    expect(await withdraw(first)).toMatchObject({ removed: 3, restored: 0, repeated: false });
    expect(await casesOf('stranger')).toEqual([[CaseKind.UNKNOWN_PAYMENT, CaseStatus.WITHDRAWN]]);
    expect(await office.cases()).toEqual([]);
    expect(await withdraw(first)).toMatchObject({ removed: 0, casesWithdrawn: 0, repeated: true });

    const moved = await office.importFile('square', file, { timeZone: 'America/New_York' });
    expect(moved).toMatchObject({ created: 3, casesOpened: 2, days: [{ day: '2025-06-03', matched: 1 }] });
    await withdraw(moved);
    const again = await office.importFile('square', file);
    expect(again).toMatchObject({ created: 3, repeated: false, casesOpened: 2 });
    await withdraw(again);
    expect((await office.listImports({ provider: 'square', pageSize: 3 })).imports).toMatchObject(
      [again, moved, first].map(({ importId: id }) => ({ id, note: 'Wrong file' })),
    );
  });

  it('brings back the line that it had corrected, and keeps what another file has too', async () => {
    const reference = await debit(1000);
    const stranger = `b2,capture,other,EUR,5.00,0,${AT},`;
    const good = await load(`b1,capture,${reference},EUR,10.00,0,${AT},`, stranger);
    const bad = await load(`b1,capture,${reference},EUR,12.00,0,${AT},`, stranger);
    expect(await casesOf(reference)).toEqual([[CaseKind.AMOUNT_DIFFERS, CaseStatus.OPEN]]);

    expect(await withdraw(bad)).toMatchObject({ removed: 0, restored: 2 });
    expect(await office.cases()).toMatchObject([{ reference: 'other' }]);

    const overlap = await load(stranger);
    expect(await withdraw(good)).toMatchObject({ removed: 1, casesWithdrawn: 0 });
    expect(await withdraw(overlap)).toMatchObject({ removed: 1, restored: 0, casesWithdrawn: 1 });
  });

  it('opens again the case that it had closed', async () => {
    const short = await load(`c1,payout,,EUR,-3.00,0,${AT},po_c`);
    await withdraw(await load(`c2,adjustment,,EUR,3.00,0,${AT},po_c`));
    expect(await casesOf('po_c')).toEqual([[CaseKind.PAYOUT_DIFFERS, CaseStatus.OPEN]]);
    await withdraw(short);
  });

  it('needs a known import and a note', async () => {
    expect((await errorOf(withdraw({ importId: 'imp_none' }))).reason).toBe('IMPORT_NOT_FOUND');
    expect((await errorOf(office.withdrawImport({ importId: 'imp_none' }))).message).toContain('note');
  });
});
