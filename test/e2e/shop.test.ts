/** The example shop, in Chromium at a phone's size. Every order is judged on the sandbox's books. */
import type { Browser, Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { CHROMIUM, launch, press, textOf } from './console-browser.ts';
import { type Harness, startHarness } from './harness.ts';

const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

describe.skipIf(!CHROMIUM && !process.env.CI)('the example shop', () => {
  let legato: Harness;
  let browser: Browser;
  let page: Page;
  let before: Awaited<ReturnType<typeof books>>;
  const complaints: string[] = [];

  beforeAll(async () => {
    [legato, browser] = await Promise.all([startHarness({ shop: true, replaceExpiredCards: true }), launch()]);
    page = await browser.newPage({ baseURL: legato.stack.endpoints.shop!, ...PHONE });
    page.setDefaultTimeout(30_000);
    page.on('console', (message) => /Content.Security/.test(message.text()) && complaints.push(message.text()));
  });
  beforeEach(async () => {
    before = await books();
    await page.goto('/');
  });
  afterEach(() => expect(complaints.splice(0)).toEqual([]));
  afterAll(async () => {
    await browser.close();
    await legato.stop();
  });

  const books = () => Promise.all(['square', 'stripe', 'paypal'].map((name) => legato.sandbox.books(name)));

  /** What the providers have kept since the test began. Nothing may stay held. */
  async function expectKept({ square = 0, stripe = 0, paypal = 0 }) {
    const now = await books();
    const kept = now.map(
      ({ captured, refunded }, n) => captured - refunded - before[n]!.captured + before[n]!.refunded,
    );
    expect({ kept, held: now.map(({ held }) => held) }).toEqual({ kept: [square, stripe, paypal], held: [0, 0, 0] });
  }

  /** The page may first say that it is waiting. It must fit the phone's width. */
  async function sees(heading: string) {
    await page.getByRole('heading', { name: heading, exact: true }).waitFor();
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(PHONE.viewport.width);
    return textOf(page);
  }

  async function checkOutWithGiftCard() {
    await press(page, 'Check out');
    await press(page, 'Get a test gift card');
    await press(page, 'Use this gift card');
  }

  async function payWith(method: string) {
    await page.locator(`input[value=${method}]`).check();
    await press(page, 'Pay €');
  }

  async function useGiftCard({ number, pin }: { number: string; pin: string }) {
    await page.getByLabel('Number').fill(number);
    await page.getByLabel('PIN').fill(pin);
    await press(page, 'Use this gift card');
  }

  /** What the form would send, as a function that sends it. */
  async function senderOf(action: string) {
    const inputs = await page.locator(`form[action$="${action}"] :is([name]:not([type=radio]), [name]:checked)`).all();
    const pairs = inputs.map(async (input) => [await input.getAttribute('name'), await input.inputValue()]);
    const form = Object.fromEntries(await Promise.all(pairs));
    const url = (await page.locator(`form[action$="${action}"]`).getAttribute('action'))!;
    const headers = { origin: legato.stack.endpoints.shop! };
    return async () => (await page.request.post(url, { form, headers, maxRedirects: 0 })).headers().location;
  }

  it('splits an order over two gift cards and a card', async () => {
    await sees('Your basket');
    await page.getByLabel('Songbook').fill('2');
    await checkOutWithGiftCard();
    await useGiftCard(await legato.giftCard(1050));
    expect(await sees('Payment')).toMatch(/2 × Songbook\s+€29\.00[^]*Left to pay\s+€93\.50/);
    await payWith('card');
    expect(await sees('Thank you')).toMatch(/€25\.00[^]*€10\.50\s+Card\s+€93\.50\s+Total\s+€129\.00/);
    await page.reload();
    await sees('Thank you');
    await expectKept({ square: 3550, stripe: 9350 });
  });

  it('keeps the gift card through a decline and a failed challenge, and is paid after 3-D Secure', async () => {
    await checkOutWithGiftCard();
    await payWith('declined');
    expect(await sees('Payment')).toContain('Your card was declined');
    await expectKept({ square: 2500 });

    for (const [answer, heading] of [
      ['Fail', 'Payment'],
      ['Approve', 'Thank you'],
    ] as const) {
      await payWith('challenge');
      expect(await sees('Confirm your payment')).toContain('€75.00');
      await press(page, 'Continue to your bank');
      await press(page, answer);
      expect(await sees(heading)).toMatch(answer === 'Fail' ? /was not confirmed/ : /is paid/);
    }
    await expectKept({ square: 2500, stripe: 7500 });
  });

  it('lets the buyer leave 3-D Secure for PayPal', async () => {
    await checkOutWithGiftCard();
    await payWith('challenge');
    await sees('Confirm your payment');
    await press(page, 'Continue to your bank');
    const challenge = page.url();
    await page.goBack();
    await press(page, 'Pay another way');
    expect(await sees('Payment')).toMatch(/^Payment\s+1 × [^]*Gift card …\d{4}[^]*Left to pay\s+€75\.00/);

    await payWith('paypal');
    await sees('Confirm your payment');
    await press(page, 'Continue to PayPal');
    await press(page, 'Approve');
    expect(await sees('Thank you')).toMatch(/PayPal\s+€75\.00/);
    expect((await page.request.post(challenge, { form: { outcome: 'approve' } })).status()).toBe(404);
    await expectKept({ square: 2500, paypal: 7500 });
  });

  it('takes once when every form is sent twice at once, and again later', async () => {
    const twice = async (send: () => Promise<string | undefined>) => {
      const [first, second] = await Promise.all([send(), send()]);
      expect([second, await send()]).toEqual([first, first]);
      expect(first).not.toContain('notice');
      await page.goto(first!);
    };
    await twice(await senderOf('/orders'));
    await press(page, 'Get a test gift card');
    await twice(await senderOf('/gift-cards'));
    const pay = await senderOf('/pay');
    await Promise.all([page.getByRole('button', { name: 'Pay €' }).dblclick(), pay(), pay()]);
    await sees('Thank you');
    await twice(pay);
    await sees('Thank you');
    await expectKept({ square: 2500, stripe: 7500 });
  });

  it('does not charge more than the button said, when another tab has removed the gift card', async () => {
    await checkOutWithGiftCard();
    await (
      await senderOf('/remove')
    )();
    await press(page, 'Pay €75.00');
    expect(await sees('Payment')).toMatch(/amount to pay has changed[^]*Pay €100\.00/);
    await expectKept({});
  });

  it('gives the gift card back when the order is cancelled after a decline', async () => {
    await checkOutWithGiftCard();
    await payWith('declined');
    await sees('Payment');
    await press(page, 'Cancel the order');
    await page.getByText('You have paid nothing').waitFor();
    await expectKept({});
  });

  it("puts an expired Titréo card's money on a new card, which pays for the next order", async () => {
    const before = await legato.sandbox.books('titreo');
    await press(page, 'Check out');
    await press(page, 'Get a Titréo card of €40.00');
    const number = await page.getByLabel('Number').inputValue();
    await press(page, 'Use this gift card');
    await payWith('declined');
    await sees('Payment');
    await legato.sandbox.expire({ provider: 'titreo', number, pin: '' });
    await press(page, 'Cancel the order');
    await page.getByRole('link', { name: 'Show my new gift card' }).waitFor();
    const { session } = await legato.operator.awaitSession({ sessionId: page.url().split('/').at(-1) });
    expect(session).toMatchObject({ owedToBuyer: { minorUnits: 0n }, waitingOn: 'PARTY_NOBODY' });

    await press(page, 'Show my new gift card');
    expect(await sees('Your new gift card')).toContain('€40.00');
    const card = { number: await page.locator('#number').innerText(), pin: await page.locator('#pin').innerText() };
    await press(page, 'Back to the shop');
    await press(page, 'Check out');
    await page.getByLabel('Issued by').selectOption('Encore');
    await useGiftCard(card);
    await payWith('card');
    expect(await sees('Thank you')).toMatch(/€40\.00\s+Card\s+€60\.00/);
    await expectKept({ stripe: 6000 });
    expect(await legato.sandbox.books('titreo')).toEqual({ ...before, captured: before.captured + 4000 });
  });

  it('says when a gift card is refused at the debit, and asks again before the card pays its share', async () => {
    await checkOutWithGiftCard();
    await legato.sandbox.fault('square', 'debit', 'refuse');
    await payWith('card');
    expect(await sees('Payment')).toMatch(/Gift card …\d{4} could not be charged[^]*Pay €100\.00/);
    await expectKept({});
  });

  it('is paid by a gift card alone, after a wrong number', async () => {
    await press(page, 'Check out');
    await useGiftCard({ number: '6000000000000000', pin: '1' });
    expect(await sees('Payment')).toContain('number or PIN is wrong');
    await useGiftCard(await legato.giftCard(15_000));
    await press(page, 'Pay with gift cards');
    await sees('Thank you');
    await expectKept({ square: 10_000 });
  });

  it('refuses an empty basket, and keeps what was typed as text', async () => {
    const name = `"><img src=x> & Zoë`;
    await page.getByLabel('Name').fill(name);
    for (const product of ['Late Set', 'Headphones']) await page.getByLabel(product).fill('0');
    await press(page, 'Check out');
    expect(await sees('Your basket')).toContain('Your basket is empty');
    expect(await page.getByLabel('Name').inputValue()).toBe(name);
  });

  it("does not show one buyer's order to another", async () => {
    await press(page, 'Check out');
    expect((await fetch(page.url())).status).toBe(404);
    expect((await page.request.get('/orders/ses_none')).status()).toBe(404);
  });
});
