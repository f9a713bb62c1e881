import { CaptureMode, OperationOutcome, type Session, SessionStatus } from '@legato/client';
import { expect, it, onTestFinished } from 'vitest';
import { genericFile } from '../back-office.ts';
import { press, textOf } from '../console-browser.ts';
import { about, CHALLENGED, DECLINED, eur, newOrder, sessionOf, until, VISA } from '../harness.ts';
import { adminOf, atStripe, becomes, books, paymentOf, refund } from '../outcomes.ts';
import { openStripeSide } from '../stripe-side.ts';
import { type Desk, owing, picture, shows } from './desk.ts';

export function statementTests(open: () => Desk): void {
  it('gives money that is owed, in doubt and still held each its own list, total and advice', async () => {
    const desk = open();
    const { page, sandbox } = desk;
    const owed = await owing(desk, 1100);
    const doubtful = await desk.pay({ giftCards: [await sandbox.issue('titreo', 10_000)] });
    await sandbox.fault('titreo', 'credit', 'lose_reply');
    await refund(desk, doubtful, 1200);
    const held = await desk.pay({ psp: VISA, captureMode: CaptureMode.MANUAL });
    await sandbox.fault('stripe', 'release', 'refuse');
    await desk.settled(desk.merchant.cancelSession(about(held)));

    const lists = [
      ['/owed', owed, '11.00 EUR on 1 leg', true],
      ['/in-doubt', doubtful, '12.00 EUR on 1 leg', false],
      ['/still-held', held, '100.00 EUR on 1 leg', false],
    ] as const;
    for (const [path, { orderReference }, total, mayPay] of lists) {
      for (const text of [await shows(page, path, total), await (await page.request.get(`${path}.csv`)).text()]) {
        expect(text.match(/order-[\w-]+/g)).toEqual([orderReference]);
        expect(text).toContain('local');
        expect([/pay the buyer by other means/.test(text), /Pay nothing/.test(text)]).toEqual([mayPay, !mayPay]);
      }
    }
    await page.goto('/stuck');
    await picture(page, 'stuck');

    // Stripe answers a key with its first error, so only a release under a new key can work.
    const [leg] = (await desk.settled({ session: held })).legs;
    const release = { legId: leg?.id, operationId: leg?.operations.at(-1)?.id, note: 'Stripe still holds it' };
    await desk.settled(
      desk.operator.resolveLeg({ ...about(held), ...release, outcome: OperationOutcome.NOT_EXECUTED }),
    );
    await page.goto(`/sessions/${held.id}`);
    expect(await textOf(page)).not.toContain('Settled outside');
    await press(page, 'Retry the release…');
    await press(page, 'Release 100.00 EUR');
    await becomes(desk, held, { stillHeld: eur(0), legs: [{ status: 'LEG_STATUS_RELEASED' }] });
    expect(await desk.pspBooks(held)).toEqual(books());
  });

  it('shows no success for a refund or a retry that was refused, nor for an address that claims one', async () => {
    const desk = open();
    const { page } = desk;
    const card = await desk.giftCard(10_000);
    const session = await desk.pay({ giftCards: [card] });
    await desk.sandbox.expire(card);
    const said = async (): Promise<string> =>
      `${await page.locator('#said .notice').getAttribute('class')} ${await page.locator('#said').innerText()}`;

    await page.goto(`/sessions/${session.id}/refund?amount=10.00`);
    await press(page, 'Refund 10.00 EUR');
    // A provider that takes over two seconds is reported as not having answered.
    expect(await said()).toMatch(/bad The refund failed \(card expired\)|info .* had not ended/);
    await shows(page, `/sessions/${session.id}?done=refunded`, 'Retry…');
    expect(await page.locator('#said').count()).toBe(0);
    await press(page, 'Retry…');
    await press(page, 'Retry 10.00 EUR');
    expect(await said()).toMatch(/bad The retry failed|info .* had not answered/);
    expect(await desk.balances(card)).toEqual([0]);
  });

  it('keeps what was typed beside the error, also where someone else has closed the case', async () => {
    const { page, office } = open();
    const bookedAt = new Date(Date.now() - 3 * 86_400_000).toISOString();
    await office.importFile('square', genericFile(`c1,refund,contested,EUR,-12345.00,0,${bookedAt},`));
    const caseId = (await office.cases({ reference: 'contested' }))[0]?.id;
    expect(await shows(page, `/cases/${caseId}`, 'Resolve')).toContain('12,345.00 EUR');
    await page.getByLabel('What was found').fill('A bell \u0007');
    await press(page, 'Resolve the case');
    expect(await page.locator('form [role=alert]').innerText()).toMatch(/^Note must not contain/);
    expect(await page.getByLabel('What was found').inputValue()).toBe('A bell \u0007');

    await page.getByLabel('What was found').fill('My long note');
    await office.resolveCase({ caseId, note: 'Came first' });
    await press(page, 'Resolve the case');
    expect(await page.getByRole('alert').innerText()).toContain('closed by local operator');
    expect(await page.getByLabel('What you wrote').inputValue()).toBe('My long note');
    await expect(office.assignCase({ caseId, owner: 'me' })).rejects.toMatchObject({ reason: 'CASE_CLOSED' });
    await office.resolveCase({ caseId, note: 'Came first' });
  });

  it('tells a stalled call from one that was never sent, lists what a pause holds, and keeps the page current', async () => {
    const desk = open();
    const { page, sandbox } = desk;
    const start = async (): Promise<Session> =>
      sessionOf(desk.merchant.pay({ ...newOrder(), giftCards: [await desk.giftCard(10_000)] }));
    await sandbox.fault('square', 'debit', 'stall');
    const stalled = await start();
    await shows(page, `/sessions/${stalled.id}`, 'has been sent, and square has yet to answer');
    await sandbox.resume('square');
    await page.locator('.badge', { hasText: 'Completed' }).waitFor();

    await adminOf(desk).setProviderPaused({ name: 'square', paused: true });
    onTestFinished(async () => {
      await adminOf(desk).setProviderPaused({ name: 'square', paused: false });
    });
    const waiting = await start();
    const text = await shows(page, `/sessions/${waiting.id}`, 'has not been sent to square');
    expect(text).not.toMatch(/in doubt/i);
    await shows(page, '/stuck?kind=STUCK_KIND_NOT_SENT', waiting.orderReference);
    expect(await shows(page, '/in-doubt', 'Money in doubt')).not.toContain(waiting.orderReference);
    await adminOf(desk).setProviderPaused({ name: 'square', paused: false });
    await desk.reaches(waiting, SessionStatus.COMPLETED);
  });

  it('says when Legato will give up, in plain words, and folds the rows that repeat', async () => {
    const desk = open();
    const { page } = desk;
    const challenged = await desk.pay({ psp: CHALLENGED });
    await shows(page, `/sessions/${challenged.id}`, 'The buyer has yet to approve the authorization');
    const [wait] = (await desk.explain({ id: challenged.id })).waits;
    const minutes = Number((wait?.givesUpAt?.seconds ?? 0n) - (challenged.createdAt?.seconds ?? 0n)) / 60;
    expect(Math.round(minutes)).toBe(15);
    expect(await textOf(page)).toMatch(/gives up and will\s+reverse the authorization, at about/);

    await desk.sandbox.fault('square', 'debit', 'rate_limit', { times: 6 });
    const retried = await desk.pay({ giftCards: [await desk.giftCard(10_000)] });
    const text = await shows(page, `/sessions/${retried.id}`, 'repeats, until');
    expect(text.match(/: send \d/g)?.length).toBeLessThan(4);
    await picture(page, 'folded');
  });

  it("shows every session of an order with its debt, the reason for a failure, and a table that adds up to the order's amount", async () => {
    const desk = open();
    const { page } = desk;
    const card = await desk.giftCard(4000);
    const first = await desk.pay({ giftCards: [card], psp: DECLINED });
    await desk.sandbox.expire(card);
    await desk.settled(desk.merchant.cancelSession(about(first)));
    const { orderReference } = first;
    const second = await desk.pay({ orderReference, giftCards: [await desk.giftCard(4000)], psp: DECLINED });
    await desk.merchant.setPspLeg({ ...about(second), psp: VISA });
    await desk.settled(desk.merchant.submitSession(about(second)));

    await page.goto(`/search?q=${orderReference}`);
    expect(await page.locator('tbody tr').allInnerTexts()).toEqual([
      expect.stringMatching(/local\s+Completed/),
      expect.stringMatching(/local\s+Failed.*Owes 40\.00 EUR/s),
    ]);
    expect(await shows(page, `/sessions/${second.id}`, 'Earlier tenders')).toContain('Owes 40.00 EUR');
    const money = page.locator('section', { hasText: 'Where the money is' }).locator('td.end');
    expect(await money.allInnerTexts()).toEqual(['40.00 EUR', '60.00 EUR']);
    await picture(page, 'session');
    await page.goto(`/sessions/${first.id}`);
    expect(await page.getByRole('alert').innerText()).toContain('Payment at stripe failed: card declined');
  });

  it("links a dead letter to its payment, gives it an owner, and shows a dismissal's note and author", async () => {
    const desk = open();
    const { page } = desk;
    const stripe = await openStripeSide(desk);
    try {
      const session = await desk.pay({ psp: VISA });
      const event = await stripe.event(
        'refund.created',
        await atStripe(desk, 'refunds', paymentOf(session), { amount: 100 }),
      );
      await stripe.deliver({ ...event, type: 'customer.created' });
      await stripe.deliver(event);
      const letter = await until('the letter is dead', async () =>
        (await adminOf(desk).listDeadLetters({})).letters.find(({ sessionId }) => sessionId === session.id),
      );
      await page.goto(`/dead-letters/${letter.id}`);
      await press(page, 'Assign the letter');
      await page.getByLabel('Why nothing is lost').fill('Seen in the dashboard');
      await press(page, 'Dismiss the letter');
      await picture(page, 'letter');
      expect(await page.getByRole('link', { name: session.id }).count()).toBe(1);
      const list = await shows(page, '/dead-letters?dismissed=true', 'Seen in the dashboard, by night shift');
      expect(list).toMatch(/local\s+Open\s+webhook:stripe\s+night shift/);
      const late = adminOf(desk).dismissDeadLetter({ letterId: letter.id, note: 'Mine' });
      await expect(late).rejects.toMatchObject({ reason: 'LETTER_NOT_DEAD' });
    } finally {
      await desk.sandbox.call('PUT', 'webhooks/stripe', { url: stripe.webhookUrl });
      stripe.close();
    }
  });
}
