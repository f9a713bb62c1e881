import { fromMs, type ListSessionsRequest, type Part, type Session, SessionStatus, toMs } from '@legato/client';
import { Role } from '@legato/contracts/admin/key_service';
import { StuckKind } from '@legato/contracts/reconciliation';
import { SANDBOX_CREDENTIALS } from '@legato/sandbox';
import { expect, it } from 'vitest';
import { press, textOf } from '../console-browser.ts';
import { about, DECLINED, eur, newOrder, sessionOf, until, VISA } from '../harness.ts';
import { atStripe, becomes, paymentOf, refund } from '../outcomes.ts';
import { payTraced } from '../stuck.ts';
import { type Desk, owing, picture } from './desk.ts';

export function findingTests(open: () => Desk): void {
  it("lists a merchant's payments by status, provider, amount and time, on the page and as CSV", async () => {
    const desk = open();
    const { page } = desk;
    const acme = desk.clientWith(await desk.newKey({ role: Role.MERCHANT, merchantId: 'acme' }));
    const settled = async (reply: ReturnType<typeof acme.pay>): Promise<Session> =>
      sessionOf(acme.awaitSession({ sessionId: (await sessionOf(reply)).id }));
    const gift = await settled(acme.pay({ ...newOrder(), amount: eur(500), giftCards: [await desk.giftCard(500)] }));
    const large = await settled(acme.pay({ ...newOrder(), amount: eur(123_456), psp: VISA }));
    const declined = await settled(acme.pay({ ...newOrder(), psp: DECLINED }));
    const failed = await settled(acme.cancelSession(about(declined)));

    const filters: [Part<ListSessionsRequest>, unknown[]][] = [
      [{}, [failed, large, gift]],
      [{ status: SessionStatus.FAILED }, [failed]],
      [{ provider: 'square' }, [gift]],
      [{ minAmount: eur(10_000) }, [failed, large]],
      [{ minAmount: eur(501), maxAmount: eur(10_000) }, [failed]],
      [{ maxAmount: { minorUnits: 10_000n, currency: 'USD' } }, []],
      [{ createdAfter: large.createdAt }, [failed, large]],
      [{ createdBefore: large.createdAt }, [gift]],
      [{ updatedAfter: fromMs(toMs(declined.updatedAt ?? fromMs(0))) }, [failed]],
    ];
    for (const [filter, expected] of filters)
      expect((await desk.operator.listSessions({ merchantId: 'acme', ...filter })).sessions).toEqual(expected);

    await page.goto('/payments');
    await picture(page, 'payments');
    await page.getByLabel('Merchant').fill('acme');
    await page.getByLabel('At least').fill('1000');
    await press(page, 'Filter');
    expect(await page.getByRole('alert').innerText()).toContain('needs its currency');
    await page.getByLabel('Currency').fill('eur');
    await press(page, 'Filter');
    expect(await page.locator('tbody tr').allInnerTexts()).toEqual([
      expect.stringMatching(/acme\s+Completed\s+stripe\s+\d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC\s+1,234\.56 EUR/),
    ]);
    const csv = await page.request.get(
      (await page.getByRole('link', { name: 'Export CSV' }).getAttribute('href')) ?? '',
    );
    expect((await csv.text()).trim().split('\r\n').slice(1)).toEqual([expect.stringContaining(`"${large.id}","acme"`)]);
  });

  it('finds a payment by the id of a refund, operation, charge or dispute, and by a short trace id', async () => {
    const desk = open();
    const paid = await payTraced(desk, { psp: VISA });
    const { refunds, legs } = await refund(desk, paid, 1000);
    const dispute = await atStripe(desk, 'disputes', paymentOf(paid), { amount: 2000 });
    await becomes(desk, paid, { legs: [{ clawedBack: eur(2000) }] });
    const operations = legs[0]?.operations ?? [];
    const headers = { authorization: `Bearer ${SANDBOX_CREDENTIALS.stripe.secretKey}` };
    const intent = await fetch(`${desk.stack.endpoints.sandbox}/stripe/v1/payment_intents/${paymentOf(paid)}`, {
      headers,
    });
    const { latest_charge: charge } = (await intent.json()) as { latest_charge: string };
    const ids = [
      refunds[0]?.id,
      ...operations.map(({ id }) => id),
      operations.at(-1)?.providerReference,
      charge,
      dispute,
    ];

    for (const id of [...ids, paid.traceId.slice(0, 8), ` \t${paid.id}\r\n`]) {
      const found = await until(`${id} is found`, () => desk.explain({ id }).catch(() => undefined));
      expect(found.session?.id).toBe(paid.id);
    }
  });

  it('pages the debts, and totals them all on the first page', async () => {
    const desk = open();
    const ours = [await owing(desk, 100), await owing(desk, 200)];
    const kind = StuckKind.MONEY_OWED;
    const whole = await until('both are listed', async () => {
      const reply = await desk.office.listStuck({ kind });
      return ours.every(({ id }) => reply.payments.some(({ sessionId }) => sessionId === id)) && reply;
    });
    const first = await desk.office.listStuck({ kind, limit: 1 });
    const rest = await desk.office.listStuck({ kind, pageToken: first.nextPageToken });
    expect([...first.payments, ...rest.payments]).toEqual(whole.payments);
    const total = whole.payments.reduce((sum, { amount }) => sum + Number(amount?.minorUnits), 0);
    expect(first.totals).toEqual([{ kind, count: whole.payments.length, amounts: [eur(total)] }]);
  });

  it('follows a deep link through the sign-in', async () => {
    const desk = open();
    const { orderReference } = await desk.pay({ orderReference: 'shop:2026/(a,b)@c!', psp: VISA });
    const page = await desk.windowFor(desk.stack.endpoints.operatorKey);
    await page.context().clearCookies();
    await page.goto(`/search?q=${orderReference}`);
    await page.getByLabel('Operator or viewer key').fill(desk.stack.endpoints.operatorKey);
    await press(page, 'Sign in');
    expect(await textOf(page)).toContain('found by its order reference');
    await page.close();
  });
}
