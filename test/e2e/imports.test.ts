/** Settlement files as they reach a running stack: misfiled, withdrawn, and made again. */
import { CaseKind, CaseStatus } from '@legato/contracts/reconciliation';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { type BackOffice, backOffice, genericFile } from './back-office.ts';
import { errorOf, eur, type Harness, startHarness, VISA } from './harness.ts';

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
    expect((await office.listImports({ provider: 'square' })).imports).toMatchObject(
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
