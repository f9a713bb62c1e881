/** The console, where it takes separate processes, PostgreSQL or Kafka. */
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { withDatabase } from '@legato/cli/databases';
import { freePort, loopback } from '@legato/cli/local/ports';
import { startConsole } from '@legato/console';
import { LEGS_TOPIC } from '@legato/contracts/topics';
import { createKafkaBus } from '@legato/platform/bus/kafka/index';
import type { Browser, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { fieldsOf, launch, post, press, signIn, textOf } from '../console-browser.ts';
import { eur, until, VISA } from '../harness.ts';
import { shows } from '../operators/desk.ts';
import { adminOf, atStripe, becomes, books, paymentOf } from '../outcomes.ts';
import { openStripeSide } from '../stripe-side.ts';
import type { Rig } from './rig.ts';

export function consoleTests(rig: () => Rig): void {
  let browser: Browser;
  let page: Page;
  beforeAll(async () => {
    const { console: url, operatorKey } = rig().stack.endpoints;
    browser = await launch();
    page = await signIn(browser, url, operatorKey);
  });
  afterAll(() => browser.close());

  it('shows the rest while one service is down, and names it', async () => {
    const { mesh, pay, giftCard } = rig();
    const session = await pay({ giftCards: [await giftCard(4000)], psp: VISA });
    const pids = mesh.replicas.filter(({ name }) => name === 'gift-card').map(({ pid }) => pid());
    for (const pid of pids) process.kill(pid, 'SIGSTOP');
    onTestFinished(() => pids.forEach((pid) => process.kill(pid, 'SIGCONT')));

    const text = await shows(page, `/sessions/${session.id}`, 'incomplete: gift-card did not answer');
    expect(text).toMatch(/With merchant\s+40\.00 EUR/);
    expect(text).not.toContain('At rest');
    expect(await shows(page, '/providers', 'gift-card did not answer')).toContain('stripe');
    expect(await shows(page, '/dead-letters', 'gift-card did not answer')).not.toContain('No dead letters');
  });

  it('refunds once through "Send it again"', async () => {
    const { stack, pay, settled, pspBooks } = rig();
    let isCut = false;
    const relay = createServer((socket) =>
      isCut
        ? socket.destroy()
        : pipeline(socket, connect(stack.ports.session[0], '127.0.0.1'), socket, () => undefined),
    );
    await once(relay.listen(0, '127.0.0.1'), 'listening');
    const env = {
      LEGATO_LISTEN: loopback(await freePort()),
      LEGATO_SESSION: loopback((relay.address() as AddressInfo).port),
      LEGATO_CONSOLE_SECRET: 's'.repeat(32),
    };
    const web = await startConsole(env, `${stack.dir}/logs/second-console.log`);
    onTestFinished(() => (relay.close(), web.stop()));
    const own = await signIn(browser, web.url, stack.endpoints.operatorKey);
    const session = await pay({ psp: VISA });
    await own.goto(`/sessions/${session.id}/refund?amount=10.00`);
    const first = await fieldsOf(own);

    isCut = true;
    await press(own, 'Refund 10.00 EUR');
    expect(await textOf(own)).toContain('The session service did not answer');
    isCut = false;
    // As if only the reply had been lost.
    expect(await post(own, `/sessions/${session.id}/refund`, { ...first, reason: '' })).toBe(303);
    await press(own, 'Send it again');
    expect(await own.locator('#said').innerText()).toContain('10.00 EUR');
    await settled({ session });
    expect(await pspBooks(session)).toEqual(books({ captured: 10_000, refunded: 1000 }));
    await own.close();
  });

  it('replays a webhook that then succeeds', async () => {
    const stripe = await openStripeSide(rig());
    onTestFinished(async () => {
      await rig().sandbox.call('PUT', 'webhooks/stripe', { url: stripe.webhookUrl });
      stripe.close();
    });
    const session = await rig().pay({ psp: VISA });
    const event = await stripe.event(
      'refund.created',
      await atStripe(rig(), 'refunds', paymentOf(session), { amount: 500 }),
    );
    await stripe.deliver({ ...event, type: 'customer.created' });
    await stripe.deliver(event);
    await shows(page, '/dead-letters', 'same event id');
    await page.locator('tr', { hasText: 'same event id' }).getByRole('link', { name: 'ltr_' }).first().click();
    await press(page, 'Replay the letter');
    expect(await page.locator('#said').innerText()).toBe('The letter was processed.');
    await becomes(rig(), session, { refunded: eur(500) });
  });

  it('shows a Kafka record that cannot be read with its payment, and no success for its replay', async () => {
    const { mesh, pay } = rig();
    const session = await pay({ psp: VISA });
    const log = { warn: () => undefined };
    const bus = createKafkaBus({
      brokers: mesh.broker.brokers,
      clientId: 'test',
      topics: [LEGS_TOPIC],
      partitions: 1,
      log,
    });
    await bus
      .publish([{ topic: LEGS_TOPIC, key: session.id, headers: {}, value: Buffer.from([255, 255]) }])
      .finally(() => bus.close());
    const letters = await until('both consumers have kept it', async () => {
      const own = (await adminOf(rig()).listDeadLetters({})).letters.filter(
        ({ sessionId }) => sessionId === session.id,
      );
      return own.length === 2 && own;
    });

    for (const { id } of letters.slice(0, 1)) {
      expect(await shows(page, `/dead-letters/${id}`, 'not a leg snapshot')).toContain(session.id);
      await press(page, 'Replay the letter');
      expect(await page.getByRole('alert').innerText()).toContain('still dead');
    }
    await page.getByLabel('Why nothing is lost').fill('A test record');
    await press(page, 'Dismiss the letter');
    await until('neither is listed', async () => {
      const { letters: left } = await adminOf(rig()).listDeadLetters({});
      return left.every(({ sessionId }) => sessionId !== session.id);
    });
  });

  it('totals and exports all of 1,205 debts', async () => {
    const sql = (text: string): Promise<unknown> =>
      withDatabase('reconciliation', rig().mesh.databaseOf('reconciliation'), ({ query }) => query(text, []));
    onTestFinished(async () => {
      await sql(`delete from leg where merchant_id = 'many'`);
    });
    await sql(`
      insert into leg (id, version, session_id, order_reference, account, currency, status, merchant_id)
      select 'leg_' || n, 1, 'ses_' || n, 'debt-' || n, 'square', 'EUR', 'REFUND_FAILED', 'many' from generate_series(1, 1205) n;
      insert into concern select id, 'MONEY_OWED', 1000, 1, 1 from leg where merchant_id = 'many'`);

    const first = await shows(page, '/owed?merchant=many', '12,050.00 EUR on 1,205 legs');
    await press(page, 'Next page');
    const second = await textOf(page);
    expect(second).toContain('12,050.00 EUR on 1,205 legs');
    expect(new Set((first + second).match(/debt-\d+/g)).size).toBe(200);
    const csv = await (await page.request.get('/owed.csv?merchant=many')).text();
    expect(new Set(csv.match(/debt-\d+/g)).size).toBe(1205);
  });
}
