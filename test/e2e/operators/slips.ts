import { OperationOutcome, SessionStatus } from '@legato/client';
import { Role } from '@legato/contracts/admin/key_service';
import { CaseKind } from '@legato/contracts/reconciliation';
import { expect, it } from 'vitest';
import { genericFile } from '../back-office.ts';
import { press, textOf } from '../console-browser.ts';
import { about, errorOf, eur, VISA } from '../harness.ts';
import { becomes, books, refund } from '../outcomes.ts';
import { type Desk, lostDebit, picture, shows } from './desk.ts';

const { SUCCEEDED, NOT_EXECUTED } = OperationOutcome;

export function slipTests(open: () => Desk): void {
  it('refunds once, after Back and between two operators, and only the amount that the page shows', async () => {
    const desk = open();
    const { page } = desk;
    const session = await desk.pay({ psp: VISA });
    const colleague = await desk.windowFor(await desk.newKey({ name: 'day shift' }));
    await colleague.goto(`/sessions/${session.id}/refund?amount=33.33`);
    await colleague.getByLabel('Reason').fill('The parcel was late');

    await page.goto(`/sessions/${session.id}/refund?amount=50.00`);
    expect(await page.locator('main input[name=amount]').count()).toBe(0);
    await press(page, 'Change the amount');
    expect(await page.getByRole('button', { name: 'Refund' }).count()).toBe(0);
    await page.getByLabel('Amount in EUR').fill('33.33');
    await press(page, 'Preview');
    await picture(page, 'refund');
    await press(page, 'Refund 33.33 EUR');
    await desk.settled({ session });

    await page.goBack();
    expect(await textOf(page)).toMatch(/has changed since.*Refunded\s+33\.33 EUR/s);
    expect(await page.locator('main button').count()).toBe(0);
    await press(colleague, 'Refund 33.33 EUR');
    await picture(colleague, 'stale');
    expect(await colleague.getByRole('alert').innerText()).toContain('nothing was done');
    expect(await colleague.getByLabel('What you wrote').inputValue()).toBe('The parcel was late');
    expect(await desk.pspBooks(session)).toEqual(books({ captured: 10_000, refunded: 3333 }));
    await colleague.close();
  });

  it('refuses 4000 for 40.00 and a success with no reference, and shows the credit that a smaller amount starts', async () => {
    const desk = open();
    const { page } = desk;
    const { card, session, reference } = await lostDebit(desk, 4000);
    await shows(page, `/sessions/${session.id}`, 'a dropped connection');
    await press(page, 'Record the outcome…');
    await page.getByLabel('What the provider confirmed').selectOption({ label: 'It succeeded' });
    await press(page, 'Preview');
    expect(await page.getByRole('alert').innerText()).toContain('Provider reference is required');

    await page.getByLabel("the provider's id").fill(reference);
    await page.getByLabel('another amount').fill('4000');
    await press(page, 'Preview');
    expect(await page.getByRole('alert').innerText()).toBe('Amount must be at most 40.00 EUR.');
    expect(await page.getByLabel("the provider's id").inputValue()).toBe(reference);

    await page.getByLabel('another amount').fill('4.00');
    await press(page, 'Preview');
    await picture(page, 'outcome-preview');
    expect(await textOf(page)).toContain('Legato will ask titreo to give the buyer back 4.00 EUR');
    expect(await desk.balances(card)).toEqual([0]);

    await press(page, 'Change the answer');
    await page.getByLabel('another amount').fill('');
    await press(page, 'Preview');
    await page.getByLabel('Who confirmed it').fill('The issuer, by phone');
    await press(page, 'Record the outcome');
    await refund(desk, await desk.reaches(session, SessionStatus.COMPLETED), 4000);
    expect(await desk.balances(card)).toEqual([4000]);
  });

  it('proposes the outcome that a file shows, and refuses another unless it names the line', async () => {
    const desk = open();
    const { page } = desk;
    const { card, session, reference, legId, operationId } = await lostDebit(desk, 4100);
    await desk.office.importFile(
      'titreo',
      genericFile(`f1,capture,${reference},EUR,41.00,0,${new Date().toISOString()},`),
    );
    const statement = { ...about(session), legId, operationId, note: 'By phone' };
    for (const wrong of [{ outcome: NOT_EXECUTED }, { outcome: SUCCEEDED, providerReference: 'mistyped' }]) {
      const error = await errorOf(desk.operator.resolveLeg({ ...statement, ...wrong }));
      expect(error).toMatchObject({ reason: 'AGAINST_EVIDENCE', message: expect.stringContaining(reference) });
    }
    const [action] = (await desk.explain({ id: session.id })).waits.flatMap(({ actions }) => actions);
    const named = { ...statement, outcome: NOT_EXECUTED, againstEvidence: action?.evidence.map(({ id }) => id) };
    expect((await desk.previewResolution({ resolution: named })).effects).not.toEqual([]);

    await shows(page, `/sessions/${session.id}`, 'Proposed: it succeeded.');
    await picture(page, 'evidence');
    await press(page, 'Record the outcome…');
    await picture(page, 'outcome');
    await press(page, 'Preview');
    await page.getByLabel('Who confirmed it').fill('The file');
    await press(page, 'Record the outcome');
    await becomes(desk, session, { captured: eur(4100), legs: [{ providerReference: reference }] });
    expect(await desk.balances(card)).toEqual([0]);
  });

  it('refuses a success once a file shows that the debit was reversed', async () => {
    const desk = open();
    const { card, session, reference, legId, operationId } = await lostDebit(desk, 4200);
    await desk.sandbox.call('POST', 'refunds', { provider: 'titreo', reference, amount: 4200 });
    const now = new Date().toISOString();
    const lines = [`r1,capture,${reference},EUR,42.00,0,${now},`, `r2,refund,${reference},EUR,-42.00,0,${now},`];
    await desk.office.importFile('titreo', genericFile(...lines));
    const statement = { legId, operationId, note: 'By phone', providerReference: reference };

    const error = await errorOf(desk.operator.resolveLeg({ ...about(session), ...statement, outcome: SUCCEEDED }));
    expect(error.reason).toBe('AGAINST_EVIDENCE');
    expect((await desk.explain({ id: session.id })).waits[0]?.actions).toMatchObject([
      { proposedOutcome: NOT_EXECUTED },
    ]);
    const ended = await desk.settled(
      desk.operator.resolveLeg({ ...about(session), ...statement, outcome: NOT_EXECUTED }),
    );
    expect(ended.captured).toEqual(eur(0));
    expect(await desk.balances(card)).toEqual([4200]);
    // The line that settled the debit before this one is not taken to be missing.
    expect(await desk.office.cases({ kind: CaseKind.MISSING_FROM_SETTLEMENT, provider: 'titreo' })).toEqual([]);
  });

  it('withdraws an import, with its case', async () => {
    const { page, office } = open();
    const bookedAt = new Date(Date.now() - 3 * 86_400_000).toISOString();
    await office.importFile('square', genericFile(`w1,refund,misfiled,EUR,-12.00,0,${bookedAt},`));
    expect(await office.cases({ reference: 'misfiled' })).toHaveLength(1);
    await page.goto('/settlement');
    await picture(page, 'settlement');
    await page.locator('tr', { hasText: 'square.csv' }).getByRole('link').click();
    await page.getByLabel('Why').fill('The wrong zone');
    await press(page, 'Withdraw the import');
    expect(await textOf(page)).toMatch(/with 1 line and 1 case.*The wrong zone/s);
    expect(await office.cases({ reference: 'misfiled' })).toEqual([]);
  });

  it('lets support refund up to its limit in all, and do nothing else', async () => {
    const desk = open();
    const apiKey = await desk.newKey({ name: 'helpdesk', role: Role.SUPPORT, refundLimits: [eur(2000)] });
    const [support, page] = [desk.clientWith(apiKey), await desk.windowFor(apiKey)];
    const session = await desk.pay({ psp: VISA });
    await page.goto(`/sessions/${session.id}/refund?amount=20.01`);
    expect(await page.getByRole('alert').innerText()).toContain("this key's limit is 20.00 EUR");
    await page.getByLabel('Amount in EUR').fill('15.00');
    await press(page, 'Preview');
    await press(page, 'Refund 15.00 EUR');
    expect(await textOf(page)).toMatch(/helpdesk \(key_\w+\)/);

    const both = await Promise.allSettled(
      [1, 2].map(() => support.refundSession({ ...about(session), amount: eur(500) })),
    );
    expect(both.filter(({ status }) => status === 'rejected')).toMatchObject([
      { reason: { reason: 'REFUND_OVER_LIMIT' } },
    ]);
    expect((await errorOf(support.cancelSession(about(session)))).code).toBe('PERMISSION_DENIED');
    expect((await page.goto('/owed'))?.status()).toBe(403);
    await desk.settled({ session });
    expect(await desk.pspBooks(session)).toEqual(books({ captured: 10_000, refunded: 2000 }));
    await page.close();
  });
}
