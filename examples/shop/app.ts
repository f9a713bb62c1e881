/** The shop's routes. Every change is a POST that ends in a redirect, so a reload repeats nothing. */
import { randomUUID } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import { csrf } from 'hono/csrf';
import { HTTPException } from 'hono/http-exception';
import { secureHeaders } from 'hono/secure-headers';
import { type Client, LegatoError, type Session } from 'legato/client';
import { z } from 'zod';
import { COUNTRIES, ISSUERS, MAX_QUANTITY, type Method, METHODS, PRODUCTS, TEST_CARDS } from './catalogue.ts';
import * as checkout from './checkout.ts';
import { basketPage } from './pages/basket.ts';
import { problemPage } from './pages/layout.ts';
import { newCardsPage } from './pages/new-cards.ts';
import { orderPage } from './pages/order.ts';
import { STYLE } from './pages/style.ts';

export type IssueTestCard = (
  provider: string,
  balance: number,
) => Promise<{ readonly number: string; readonly pin: string }>;

type Env = { Bindings: HttpBindings; Variables: { buyerId: string; order: Session } };

const COOKIE = { httpOnly: true, sameSite: 'Lax' } as const;
const MAX_FORM_BYTES = 16 * 1024;

const key = z.uuid();
const text = z.string().trim().min(1).max(100);
const quantity = z.coerce.number().int().min(0).max(MAX_QUANTITY);
const BasketForm = z.object({
  key,
  name: text,
  email: z.email().max(100),
  street: text,
  postalCode: text,
  city: text,
  country: z.enum(Object.keys(COUNTRIES)),
});
const Quantities = z.object(Object.fromEntries(PRODUCTS.map(({ sku }) => [sku, quantity])));
const GiftCardForm = z.object({ key, provider: z.enum(Object.keys(ISSUERS)), number: z.string(), pin: z.string() });
const PayForm = z.object({
  key,
  method: z.enum(Object.keys(METHODS) as Method[]).optional(),
  due: z.coerce.number().int(),
});

export function createApp(legato: Client, issueTestCard: IssueTestCard | undefined): Hono<Env> {
  const app = new Hono<Env>();
  const contentSecurityPolicy = { defaultSrc: ["'none'"], styleSrc: ["'self'"], imgSrc: ['data:'] };
  app.use(secureHeaders({ contentSecurityPolicy, referrerPolicy: 'same-origin' }));
  app.use(csrf(), bodyLimit({ maxSize: MAX_FORM_BYTES }));
  app.get('/shop.css', (c) => c.body(STYLE, 200, { 'content-type': 'text/css; charset=utf-8' }));

  // The cookie stands in for a login. Legato gets only its digest.
  app.use(async (c, next) => {
    const secret = getCookie(c, 'shop_buyer') ?? randomUUID();
    setCookie(c, 'shop_buyer', secret, COOKIE);
    c.set('buyerId', checkout.digest(secret).slice(0, 32));
    // So that the Back button shows an order as it is now.
    c.header('cache-control', 'no-store');
    await next();
  });

  app.get('/', (c) => c.html(basketPage()));

  app.post('/orders', async (c) => {
    const fields = await c.req.parseBody();
    const [form, basket] = [BasketForm.safeParse(fields), Quantities.safeParse(fields)];
    if (!form.success || !basket.success) {
      const wrong = [form.error, basket.error].flatMap((error) => error?.issues ?? []);
      return c.html(
        basketPage(
          fields,
          wrong.map(({ path }) => String(path[0])),
        ),
        400,
      );
    }
    if (!Object.values(basket.data).some(Boolean)) return c.html(basketPage(fields, ['basket']), 400);

    const { name, email, street: line1, postalCode, city, country } = form.data;
    const address = { line1, postalCode, city, country };
    const ip = c.env.incoming.socket.remoteAddress;
    const buyer = { id: c.var.buyerId, name, email, ip, billingAddress: address, shippingAddress: address };
    const order = await checkout.placeOrder(legato, form.data.key, { quantities: basket.data, buyer });
    return c.redirect(pathOf(order), 303);
  });

  app.route('/orders/:id', orderRoutes(legato, issueTestCard));
  app.notFound((c) => c.html(problemPage('Not found', 'There is no such page or order.'), 404));
  app.onError((error, c) => {
    if (error instanceof HTTPException) return error.getResponse();
    if (error instanceof z.ZodError) return c.html(problemPage('Not understood', 'Go back, and try again.'), 400);
    if (error instanceof LegatoError && !error.retryable) {
      const isMissing = error.code === 'NOT_FOUND' || error.violations[0]?.field === 'session_id';
      return isMissing ? c.notFound() : c.html(problemPage('That did not work', error.message), 400);
    }
    console.error('The shop failed to serve a page:', error);
    return c.html(problemPage('Please try again', 'Reload this page. You will not be charged twice.'), 503);
  });
  return app;
}

function orderRoutes(legato: Client, issueTestCard: IssueTestCard | undefined): Hono<Env> {
  const app = new Hono<Env>();

  app.use(async (c, next) => {
    const order = await checkout.findOrder(legato, c.req.param('id') ?? '', c.var.buyerId);
    if (!order) return c.notFound();
    c.set('order', order);
    return next();
  });

  app.get('/', async (c) => {
    const order = await checkout.awaitProviders(legato, c.var.order);
    const [provider = '', number = '', pin = ''] = getCookie(c, 'test_card')?.split(':') ?? [];
    const notice = c.req.query('notice');
    return c.html(
      orderPage(order, { notice, giftCard: { provider, number, pin }, givesTestCards: Boolean(issueTestCard) }),
    );
  });

  app.post('/test-card/:provider', async (c) => {
    if (!issueTestCard) return c.notFound();
    const provider = z.enum(['square', 'titreo']).parse(c.req.param('provider'));
    const { number, pin } = await issueTestCard(provider, TEST_CARDS[provider].balance);
    setCookie(c, 'test_card', `${provider}:${number}:${pin}`, { ...COOKIE, path: pathOf(c.var.order) });
    return c.redirect(pathOf(c.var.order), 303);
  });

  app.post('/gift-cards', (c) =>
    change(c, async (order) => {
      deleteCookie(c, 'test_card', { path: pathOf(order) });
      await checkout.addGiftCard(legato, order, GiftCardForm.parse(await c.req.parseBody()));
    }),
  );

  app.post('/pay', (c) =>
    change(c, async (order) => {
      const returnUrl = new URL(`${pathOf(order)}/return`, c.req.url).href;
      const isSubmitted = await checkout.pay(legato, order, { ...PayForm.parse(await c.req.parseBody()), returnUrl });
      return isSubmitted ? undefined : 'AMOUNT_CHANGED';
    }),
  );

  app.get('/new-cards', async (c) => c.html(newCardsPage(await checkout.revealNewCards(legato, c.var.order))));
  app.get('/return', (c) => change(c, (order) => checkout.confirmAction(legato, order, c.req.query())));
  app.post('/legs/:leg/remove', (c) => change(c, (order) => checkout.removeLeg(legato, order, c.req.param('leg'))));
  app.post('/cancel', (c) => change(c, (order) => checkout.cancel(legato, order)));
  return app;
}

/** Makes a change and shows the order, with a notice if the change gave one or was refused. */
async function change(
  c: Context<Env>,
  make: (order: Session) => Promise<string | undefined | void>,
): Promise<Response> {
  const notice = await make(c.var.order).catch((error: unknown) => {
    if (error instanceof LegatoError && !error.retryable) return error.reason;
    throw error;
  });
  return c.redirect(`${pathOf(c.var.order)}${notice ? `?notice=${notice}` : ''}`, 303);
}

const pathOf = ({ id }: Session): string => `/orders/${id}`;
