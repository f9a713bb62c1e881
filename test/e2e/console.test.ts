import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { startConsole } from '@legato/console';
import { Role } from '@legato/contracts/admin/key_service';
import { freePort } from '@legato/cli/local/ports';
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, describe, expect, it } from 'vitest';
import { backOffice, genericFile } from './back-office.ts';
import { CHROMIUM, fieldsOf, launch, post, press, signIn, textOf } from './console-browser.ts';
import { eur, type Harness, startHarness, until, VISA } from './harness.ts';
import { adminOf, atStripe, becomes, books, paymentOf, refund } from './outcomes.ts';
import { openStripeSide, type StripeSide } from './stripe-side.ts';

const MARKUP = `<img src=x id=planted>"'&`;

describe.skipIf(!CHROMIUM && !process.env.CI)('the console', () => {
  let shop: Harness;
  let stripe: StripeSide;
  let browser: Browser;
  let url: string;
  let operator: Page;
  let viewer: Page;
  const complaints: string[] = [];

  beforeAll(async () => {
    [shop, browser] = await Promise.all([
      startHarness({ env: { LEGATO_TRACE_URL: 'https://traces.example/trace/{traceId}' } }),
      launch(),
    ]);
    stripe = await openStripeSide(shop);
    url = shop.stack.endpoints.console;
    operator = await signIn(
      browser,
      url,
      (await shop.keys.createKey({ name: 'night shift', role: Role.OPERATOR })).secret,
    );
    viewer = await signIn(browser, url, (await shop.keys.createKey({ name: 'auditor', role: Role.VIEWER })).secret);
    operator.on('pageerror', (error) => complaints.push(error.message));
    operator.on(
      'console',
      (message) => /Content.Security|attribute/.test(message.text()) && complaints.push(message.text()),
    );
  });
  afterEach(() => expect(complaints.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser.close();
    stripe.close();
    await shop.stop();
  });

  async function owing(orderReference: string) {
    const card = await shop.giftCard(4000);
    const paid = await shop.pay({ orderReference, giftCards: [card], psp: VISA });
    await shop.sandbox.expire(card);
    const session = await refund(shop, paid, 10_000);
    return { card, session, legPath: `/sessions/${session.id}/legs/${session.legs[0]?.id}` };
  }

  async function dashboardRefund() {
    const card = await shop.giftCard(4000);
    const session = await shop.pay({ giftCards: [card], psp: VISA });
    const reference = await atStripe(shop, 'refunds', paymentOf(session), { amount: 6000 });
    return { card, session, event: await stripe.event('refund.created', reference) };
  }

  const shows = (page: Page, path: string, text: string) =>
    until(`${path} shows ${text}`, async () => {
      await page.goto(path);
      return (await textOf(page)).includes(text);
    });

  /** With the viewer's own valid token, so that only the role stands in the way. */
  async function forgedByViewer(path: string, form: Record<string, string>) {
    return post(viewer, path, { ...form, csrf: (await fieldsOf(viewer)).csrf ?? '' });
  }

  it('finds an expired gift card by keyboard, settles it with a note, and shows markup as text', async () => {
    const { card, session, legPath } = await owing(MARKUP);
    await shows(operator, '/owed', MARKUP);
    expect(await operator.locator('#planted').count()).toBe(0);
    await operator.keyboard.press('/');
    await operator.keyboard.type(MARKUP);
    await Promise.all([operator.waitForEvent('load'), operator.keyboard.press('Enter')]);
    expect(await operator.locator('h1').innerText()).toBe(MARKUP);
    expect(await textOf(operator)).toContain('40.00 EUR is owed to the buyer');
    expect(await operator.locator('.diagram .here').allTextContents()).toEqual([
      expect.stringContaining('Refund failed'),
      expect.stringContaining('Refunded'),
    ]);
    expect(await operator.locator('.lanes a').first().getAttribute('href')).toMatch(
      /^https:\/\/traces.example\/trace\/[\da-f]{32}$/,
    );

    await press(operator, 'Settled outside Legato…');
    const form = { ...(await fieldsOf(operator)), note: 'Paid' };
    await viewer.goto(`/sessions/${session.id}`);
    expect(await viewer.locator('main .button').count()).toBe(0);
    expect(await forgedByViewer(`${legPath}/settle`, form)).toBe(403);
    expect(await forgedByViewer(`${legPath}/retry`, form)).toBe(403);
    expect(await post(operator, `${legPath}/settle`, { ...form, note: ' ' })).toBe(400);
    expect(await post(operator, `${legPath}/settle`, { ...form, key: 'stale', amount: '39.00' })).toBe(409);
    expect((await shop.settled({ session })).owedToBuyer).toEqual(eur(4000));

    await operator.getByLabel('How the buyer was paid').fill(`New card ${MARKUP}`);
    await press(operator, 'Record 40.00 EUR as settled');
    await becomes(shop, session, { owedToBuyer: eur(0), legs: [{ settledOutside: eur(4000) }, {}] });
    await shows(operator, operator.url(), 'Note: New card');
    expect(await operator.locator('.commit', { hasText: `Note: New card ${MARKUP}` }).innerText()).toContain(
      'night shift',
    );
    expect(await operator.locator('#planted').count()).toBe(0);
    expect(await shop.balances(card)).toEqual([0]);
  });

  it('offers the gift card after a dashboard refund, and refunds it', async () => {
    const { card, session, event } = await dashboardRefund();
    await stripe.deliver(event);
    await shows(operator, `/sessions/${session.id}`, 'paid 40.00 EUR that was not refunded');
    await press(operator, 'Refund the gift card…');
    expect(await forgedByViewer(`/sessions/${session.id}/refund`, await fieldsOf(operator))).toBe(403);
    expect(await shop.balances(card)).toEqual([0]);

    await press(operator, 'Refund 40.00 EUR');
    await shop.settled({ session });
    expect(await textOf(operator)).not.toContain('was not refunded');
    expect(await shop.balances(card)).toEqual([4000]);
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 6000, refunded: 6000 }));
  });

  it("previews a refund in the currency's own decimals, and makes it once however often it is sent", async () => {
    const session = await shop.pay({ amount: { minorUnits: 5000n, currency: 'JPY' }, psp: VISA });
    const path = `/sessions/${session.id}/refund`;
    await operator.goto(`${path}?amount=10.50`);
    expect(await textOf(operator)).toContain('not an amount of JPY');
    await operator.getByLabel('Amount in JPY').fill('1000');
    await press(operator, 'Preview');
    const form = await fieldsOf(operator);
    expect(await Promise.all([post(operator, path, form), post(operator, path, form)])).toEqual([303, 303]);
    await press(operator, 'Refund 1,000 JPY');
    await shop.settled({ session });
    expect(await shop.pspBooks(session)).toEqual(books({ captured: 5000, refunded: 1000 }));
  });

  it('records how an unknown credit ended, and offers no retry before that', async () => {
    const card = await shop.sandbox.issue('titreo', 10_000);
    const session = await shop.pay({ giftCards: [card] });
    await shop.sandbox.fault('titreo', 'credit', 'lose_reply');
    await refund(shop, session, 4000);
    await shows(operator, `/sessions/${session.id}`, 'Record the outcome…');
    expect(await textOf(operator)).not.toContain('Retry…');
    await press(operator, 'Record the outcome…');
    await operator.getByLabel('What the provider confirmed').selectOption({ label: 'It succeeded' });
    await press(operator, 'Preview');
    await operator.getByLabel('Who confirmed it').fill('The issuer, by phone');
    await press(operator, 'Record the outcome');
    await becomes(shop, session, { refunded: eur(4000), owedToBuyer: eur(0) });
    expect(await shop.balances(card)).toEqual([4000]);
  });

  it('replays a dead letter', async () => {
    const { session, event } = await dashboardRefund();
    await stripe.deliver({ ...event, type: 'customer.created' });
    await stripe.deliver(event);
    await shows(operator, '/dead-letters', 'same event id');
    await press(operator, 'ltr_');
    await viewer.goto(operator.url());
    expect(await viewer.locator('main button').count()).toBe(0);
    expect(await forgedByViewer(`${operator.url()}/replay`, {})).toBe(403);
    expect((await shop.settled({ session })).refunded).toEqual(eur(0));

    await press(operator, 'Replay the letter');
    expect(await textOf(operator)).toContain('No dead letters');
    await becomes(shop, session, { refunded: eur(6000) });
  });

  it('retries no more than the dry run showed, once, and exports no formula', async () => {
    const cards = [await shop.giftCard(10_000), await shop.giftCard(10_000)];
    for (const [index, card] of cards.entries()) {
      const session = await shop.pay({ orderReference: `=bulk${index}`, giftCards: [card] });
      await shop.sandbox.fault('square', 'refund', 'refuse');
      await refund(shop, session, 2500);
    }
    await shows(operator, '/owed', '50.00 EUR on 2 legs');
    expect(await (await viewer.request.get('/owed.csv')).text()).toContain(`"'=bulk0"`);
    await operator.goto('/owed/retry?cap=1');
    expect(await shop.balances(...cards)).toEqual([0, 0]);
    await press(operator, 'Retry 1 leg');
    await operator.reload();
    expect(await textOf(operator)).toMatch(/The retry (succeeded|was asked for)/);
    await shows(operator, '/owed', '25.00 EUR on 1 leg');
    expect(await shop.balances(...cards)).toEqual([2500, 0]);
    expect((await operator.request.get('/owed/retry?cap=51')).status()).toBe(400);

    await press(operator, '=bulk1');
    await press(operator, 'Retry…');
    await press(operator, 'Retry 25.00 EUR');
    await shows(operator, '/owed', 'Nothing is owed');
    expect(await shop.balances(...cards)).toEqual([2500, 2500]);
  });

  it('imports a settlement file, and assigns and resolves its case', async () => {
    const upload = async (text: string) => {
      await operator.goto('/settlement');
      await operator.getByLabel('Account').selectOption('square');
      await operator
        .locator('[type=file]')
        .setInputFiles({ name: 'day.csv', mimeType: 'text/csv', buffer: Buffer.from(text) });
      operator.once('dialog', (dialog) => void dialog.accept());
      await operator.getByRole('button', { name: 'Import…' }).click();
      return operator.locator('#outcome').innerText();
    };
    await upload('no,known\nlayout,here\n');
    expect(await operator.getByRole('alert').count()).toBe(1);
    const bookedAt = new Date(Date.now() - 3 * 86_400_000).toISOString();
    expect(await upload(genericFile(`l1,refund,stray,EUR,-12.00,0,${bookedAt},`))).toContain('1 new');

    const [found] = await backOffice(shop).cases({ reference: 'stray' });
    await operator.goto(`/cases/${found?.id}`);
    await press(operator, 'Assign the case');
    await operator.getByLabel('What was found').fill(MARKUP);
    await press(operator, 'Resolve the case');
    expect(await operator.locator('tr', { hasText: MARKUP }).innerText()).toContain('night shift');
    expect(await backOffice(shop).cases({ closed: true, reference: 'stray' })).toMatchObject([
      { owner: 'night shift' },
    ]);
  });

  const pausedBy = async () =>
    (await adminOf(shop).listProviders({})).accounts.find(({ name }) => name === 'square')?.pausedBy;

  it("refuses another site's POST, even with the token, and its own without it", async () => {
    const path = '/providers/square/pause';
    await operator.goto(path);
    const form = await fieldsOf(operator);
    expect(await post(operator, path, {})).toBe(403);
    expect(await post(operator, path, await fieldsOf(viewer))).toBe(403);
    expect(await post(operator, path, form, 'https://elsewhere.example')).toBe(403);

    // Another port is the same site to a cookie, so SameSite is no help here.
    const page = `<form method=post action="${url}${path}"><input name=csrf value="${form.csrf}"><button>Win</button>`;
    const other = createServer((_, response) => response.setHeader('content-type', 'text/html').end(page));
    await once(other.listen(0, '127.0.0.1'), 'listening');
    await operator.goto(`http://127.0.0.1:${(other.address() as AddressInfo).port}`);
    await press(operator, 'Win');
    other.close().closeAllConnections();
    expect(await textOf(operator)).toContain("did not come from the console's own pages");
    expect(await pausedBy()).toBe('');

    await operator.goto(path);
    await press(operator, 'Pause square');
    expect(await pausedBy()).toMatch(/^night shift \(key_\w+\)$/);
    await press(operator, 'Resume…');
    await press(operator, 'Resume square');
    expect(await pausedBy()).toBe('');
  });

  it("refuses a merchant's key, keeps a key out of its cookie, and signs out", async () => {
    const { merchantKey, operatorKey } = shop.stack.endpoints;
    const page = await signIn(browser, url, merchantKey);
    expect(await textOf(page)).toContain("not an operator's, a viewer's or a support key");
    expect(await page.context().cookies()).toEqual([]);

    const form = { key: operatorKey, next: '//elsewhere.example' };
    const reply = await page.request.post('/sign-in', { form, headers: { origin: url }, maxRedirects: 0 });
    expect(reply.headers().location).toBe('/');
    const [cookie] = await page.context().cookies();
    expect(cookie).toMatchObject({ httpOnly: true, sameSite: 'Strict' });
    expect(Buffer.from(cookie?.value ?? '', 'base64url').includes(operatorKey)).toBe(false);
    expect((await page.goto('/'))?.headers()).toMatchObject({
      'cache-control': 'no-store',
      'content-security-policy': expect.stringContaining("default-src 'none'; script-src 'self'; style-src 'self';"),
    });
    expect((await page.request.get('/', { headers: { host: 'rebound.example' } })).status()).toBe(421);

    await press(page, 'Sign out');
    await page.goto('/owed');
    expect(await page.locator('h1').innerText()).toBe('Sign in');
  });

  it('sets a Secure cookie behind a proxy, and says so when the session service is down', async () => {
    const env = { LEGATO_CONSOLE_SECRET: 's'.repeat(32), LEGATO_BEHIND_PROXY: 'true', LEGATO_LOG_LEVEL: 'error' };
    async function signInThrough(session: string) {
      const listen = `127.0.0.1:${await freePort()}`;
      const running = await startConsole(
        { ...env, LEGATO_LISTEN: listen, LEGATO_SESSION: session },
        `${shop.stack.dir}/logs/second.log`,
      );
      const body = new URLSearchParams({ key: shop.stack.endpoints.operatorKey });
      const reply = await fetch(`${running.url}/sign-in`, {
        method: 'POST',
        body,
        headers: { origin: running.url },
        redirect: 'manual',
      });
      const text = await reply.text();
      await running.stop();
      return { status: reply.status, cookie: reply.headers.get('set-cookie'), text };
    }
    expect((await signInThrough(shop.stack.endpoints.grpc)).cookie).toMatch(/^__Host-legato=.*; Secure/);

    const broken = createServer().on('connection', (socket) => socket.destroy());
    await once(broken.listen(0, '127.0.0.1'), 'listening');
    const down = await signInThrough(`127.0.0.1:${(broken.address() as AddressInfo).port}`);
    broken.close();
    expect(down).toMatchObject({ status: 503, text: expect.stringContaining('The session service did not answer') });
  });
});
