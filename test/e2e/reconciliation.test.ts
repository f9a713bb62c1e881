// Settlement files and cases. Square's files are dated in the past, so they claim to cover no other test's payment.
import { CaptureMode } from '@legato/client';
import { CaseKind, CaseStatus, Severity, StuckKind } from '@legato/contracts/reconciliation';
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest';
import { type BackOffice, backOffice, genericFile, messagesOf } from './back-office.ts';
import { about, errorOf, eur, type Harness, startHarness, until, VISA } from './harness.ts';
import { becomes } from './outcomes.ts';

// A local stack has no option for an account's own settings.
vi.mock(import('../../packages/cli/src/local/settings.ts'), async (original) => {
  const { settingsFor } = await original();
  return {
    ...(await original()),
    settingsFor(name, replica, layout) {
      const env = settingsFor(name, replica, layout);
      if (name !== 'gift-card') return env;
      const accounts = JSON.parse(env.LEGATO_ACCOUNTS ?? '');
      accounts.titreo.refundsAwaitSettlement = true;
      return { ...env, LEGATO_ACCOUNTS: JSON.stringify(accounts) };
    },
  };
});

const AT = '2025-06-02T10:00:00Z';
let shop: Harness;
let office: BackOffice;

beforeAll(async () => {
  const timing = { lagMs: 1, settlementMs: 1, captureMs: 100 };
  shop = await startHarness({ timing, env: { LEGATO_BUSINESS_TIME_ZONE: 'Europe/Paris' } });
  office = backOffice(shop);
});
afterAll(() => shop.stop());

/** The reference of a new debit at Square, which the view has. */
async function debit(amount: number): Promise<string> {
  const { legs } = await shop.pay({ amount: eur(amount), giftCards: [await shop.giftCard(amount)] });
  await office.rebuildView({});
  return legs[0]?.providerReference ?? '';
}

const load = (...rows: string[]) => office.importFile('square', genericFile(...rows));
const casesOf = async (reference: string) => (await office.everyCase()).filter((one) => one.reference === reference);
const isStuck = async (kind: StuckKind, { id }: { id: string }) =>
  (await office.listStuck({ kind })).payments.some(({ sessionId }) => sessionId === id);

describe('a settlement file', () => {
  it('with gross 80, fees 2 and a payout of 60 leaves 18 open until an adjustment matches', async () => {
    await load(`a1,capture,${await debit(8000)},EUR,80.00,2.00,${AT},po_a`, `a2,payout,,EUR,-60.00,0,${AT},po_a`);
    const open = { kind: CaseKind.PAYOUT_DIFFERS, status: CaseStatus.OPEN };
    expect(await casesOf('po_a')).toMatchObject([{ ...open, amount: eur(1800) }]);

    await office.run();
    await load(`a3,adjustment,,EUR,-10.00,0,${AT},po_a`, `a4,adjustment,,EUR,-8.00,0,${AT},po_other`);
    expect(await casesOf('po_a')).toMatchObject([{ ...open, amount: eur(800) }]);

    expect(await load(`a5,adjustment,,EUR,-8.00,0,${AT},po_a`)).toMatchObject({ casesClosed: 1 });
    expect(await casesOf('po_a')).toMatchObject([{ status: CaseStatus.AGREED }]);
  });

  it.for([
    { utc: '2024-12-31T23:30:00Z', day: '2025-01-01' },
    { utc: '2025-03-29T23:30:00Z', day: '2025-03-30' },
    { utc: '2025-03-30T22:30:00Z', day: '2025-03-31' },
    { utc: '2025-10-25T22:30:00Z', day: '2025-10-26' },
    { utc: '2025-10-26T22:30:00Z', day: '2025-10-26' },
  ])('matches a capture at $utc once, on $day in Paris', async ({ utc, day }) => {
    const reference = await debit(1000);
    const row = `${reference},capture,${reference},EUR,10.00,0,${utc},`;

    expect((await load(row)).days).toEqual([{ day, lines: 1, matched: 1, gross: eur(1000) }]);
    // The next day's file overlaps.
    expect(await load(row, `f${reference},fee,,EUR,-1.00,0,${AT},`)).toMatchObject({ created: 1, skipped: 1 });
    expect(await casesOf(reference)).toEqual([]);
  });

  it('that is corrected closes its case, and the first is not applied again', async () => {
    const reference = await debit(5000);
    const row = (gross: string) => `b1,capture,${reference},EUR,${gross},0,${AT},`;
    await load(row('5.00'));
    expect(await casesOf(reference)).toMatchObject([{ kind: CaseKind.AMOUNT_DIFFERS, status: CaseStatus.OPEN }]);

    expect(await load(row('50.00'))).toMatchObject({ created: 0, updated: 1, casesClosed: 1 });
    expect(await load(row('5.00'))).toMatchObject({ repeated: true, updated: 0, skipped: 1, casesOpened: 0 });
    expect(await casesOf(reference)).toMatchObject([{ status: CaseStatus.AGREED }]);
  });

  it('changes nothing when it is refused, cut short or broken off', async () => {
    const rows = Array.from({ length: 6000 }, (_, index) => `c${index},fee,,EUR,-0.01,0,${AT},`);
    const file = genericFile(...rows);
    async function* brokenOff() {
      yield* messagesOf('square', file);
      throw new Error('The disk failed');
    }

    const refused = await errorOf(load(...rows, `bad,capture,x,EUR,ten,0,${AT},`));
    expect(refused).toMatchObject({ code: 'INVALID_ARGUMENT', message: expect.stringMatching(/line 6002/i) });
    const short = await errorOf(office.importSettlement(messagesOf('square', file, file.length + 1)));
    expect(short).toMatchObject({ code: 'INVALID_ARGUMENT', violations: [{ field: 'size' }] });
    await expect(office.importSettlement(messagesOf('nobody', file))).rejects.toThrow('must be one of');
    await expect(office.importSettlement(brokenOff())).rejects.toThrow('The disk failed');
    // Had the server taken the broken call for whole, this would be a repeat.
    expect(await load(...rows, `c,fee,,EUR,-0.01,0,${AT},`)).toMatchObject({ created: 6001, skipped: 0 });
  });

  it('frees the refunds that wait for it', async () => {
    const card = await shop.sandbox.issue('titreo', 10_000);
    const session = await shop.pay({ giftCards: [card] });
    await shop.merchant.refundSession({ ...about(session), amount: eur(3000) });
    await until('the refund is stuck', () => isStuck(StuckKind.MISSING_FROM_SETTLEMENT, session));
    expect(await shop.balances(card)).toEqual([0]);

    await office.importFile('titreo', await office.settle('titreo'));

    await becomes(shop, session, { refunded: eur(3000) });
    expect(await shop.balances(card)).toEqual([3000]);
  });
});

it('keeps who assigned and resolved a case, and does not open it again', async () => {
  const credit = { provider: 'square', amount: 1200, currency: 'EUR' };
  const { reference } = await shop.sandbox.call<{ reference: string }>('POST', 'stray-credits', credit);
  const found = await until('it has a case', async () => (await office.run(), (await casesOf(reference))[0]));
  const caseId = found.id;
  expect(found).toMatchObject({ severity: Severity.CRITICAL, owner: 'payments', amount: eur(1200) });

  await office.assignCase({ caseId, owner: 'fraud' });
  expect((await errorOf(office.resolveCase({ caseId }))).violations).toMatchObject([{ field: 'note' }]);
  await office.resolveCase({ caseId, note: 'A goodwill credit' });
  await office.run();

  expect(await office.getCase({ caseId })).toMatchObject({
    case: { status: CaseStatus.RESOLVED, owner: 'fraud' },
    history: [
      { actor: '', text: expect.stringContaining('Opened') },
      { actor: expect.stringContaining('local operator (key_'), text: 'Assigned to fraud' },
      { actor: expect.stringContaining('local operator (key_'), text: 'Resolved: A goodwill credit' },
    ],
  });
  expect((await errorOf(office.assignCase({ caseId: 'case_none', owner: 'fraud' }))).reason).toBe('CASE_NOT_FOUND');
});

it('shows a hold as stuck until the merchant captures it', async () => {
  const session = await shop.pay({ psp: VISA, captureMode: CaptureMode.MANUAL });
  await vi.waitFor(async () => expect(await isStuck(StuckKind.NEVER_CAPTURED, session)).toBe(true), 15_000);

  await shop.merchant.captureSession(about(session));
  await vi.waitFor(async () => expect(await isStuck(StuckKind.NEVER_CAPTURED, session)).toBe(false), 15_000);
});
