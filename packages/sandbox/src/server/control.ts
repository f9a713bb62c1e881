import { randomInt } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import { isCurrency, MAX_MINOR_UNITS } from '@legato/money';
import { type Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { z } from 'zod';
import { OPERATIONS } from '../model.ts';
import { parseJsonObject } from '../wire.ts';
import { MAX_BODY_BYTES, readBody } from './body.ts';
import type { Command } from './commands.ts';
import { FAULTS, possibleFaults } from './faults.ts';
import type { Provider, Providers } from './provider.ts';
import { isLoopbackUrl } from './webhooks.ts';

type Env = { Bindings: HttpBindings };

const MAX_DELAY_MS = 24 * 60 * 60 * 1000;

const OfProvider = z.strictObject({ provider: z.string() });
const OfPayment = OfProvider.extend({ reference: z.string().min(1) });
const PartOfPayment = OfPayment.extend({ amount: z.int().min(1).max(MAX_MINOR_UNITS).optional() });
const PendingEnd = OfPayment.extend({ status: z.enum(['succeeded', 'failed']) });
const DisputeEnd = OfPayment.extend({ status: z.enum(['won', 'lost']) });
const CardOrder = OfProvider.extend({
  balance: z.int().min(0).max(MAX_MINOR_UNITS),
  currency: z.string().refine(isCurrency, 'not an ISO 4217 code, such as EUR'),
});
const StrayCredit = CardOrder.omit({ balance: true }).extend({ amount: z.int().min(1).max(MAX_MINOR_UNITS) });
const SettlementOrder = z.strictObject({ omit: z.array(z.string()).default([]) });
const FaultOrder = OfProvider.extend({
  operation: z.enum([...OPERATIONS, 'webhook']),
  fault: z.enum(FAULTS),
  times: z.int().min(1).default(1),
  delayMs: z.int().min(0).max(MAX_DELAY_MS).optional(),
});
const WebhookTarget = z.strictObject({
  url: z.string().refine(isLoopbackUrl, 'not an HTTP address on loopback').nullable(),
  containing: z.string().min(1).max(255).optional(),
});

export function controlApi(providers: Providers, accounts: object): Hono<Env> {
  const app = new Hono<Env>();

  function named(name: string, status: 400 | 404): Provider {
    return providers.get(name) ?? fail(status, `No such provider. There are: ${[...providers.keys()].join(', ')}`);
  }

  function findCard(number: string): { issuer: Provider; balance: number } {
    for (const issuer of providers.values()) {
      const balance = issuer.model.kind === 'issuer' ? issuer.model.balance(number) : undefined;
      if (balance !== undefined) return { issuer, balance };
    }
    return fail(404, 'No gift card has this number');
  }

  function command<T extends { provider: string }>(
    path: string,
    schema: z.ZodType<T>,
    make: (body: T) => Command,
  ): void {
    app.post(path, async (c) => {
      const body = await read(c, schema);
      return c.json({ reference: perform(named(body.provider, 400), make(body)) });
    });
  }

  app.get('/accounts', (c) => c.json(accounts));

  app.post('/gift-cards', async (c) => {
    const { provider, balance, currency } = await read(c, CardOrder);
    const card = { number: `6${randomDigits(7)}${randomDigits(8)}`, pin: randomDigits(8), balance, currency };
    perform(named(provider, 400), { kind: 'issue_card', card });
    return c.json({ provider, number: card.number, pin: card.pin });
  });

  app.get('/gift-cards/:number', (c) => c.json({ balance: findCard(c.req.param('number')).balance }));

  app.post('/gift-cards/:number/expire', (c) => {
    const number = c.req.param('number');
    perform(findCard(number).issuer, { kind: 'expire_card', number });
    return c.json({});
  });

  app.get('/books/:provider/:currency', (c) => {
    const provider = named(c.req.param('provider'), 404);
    const currency = c.req.param('currency').toUpperCase();
    if (!isCurrency(currency)) fail(400, 'currency: not an ISO 4217 code, such as EUR');
    provider.tick();
    return c.json(provider.model.books(currency));
  });

  app.get('/entries/:provider', (c) => {
    const provider = named(c.req.param('provider'), 404);
    provider.tick();
    return c.json({ entries: provider.model.entries });
  });

  app.post('/faults', async (c) => {
    const { provider: name, operation, fault, times, delayMs } = await read(c, FaultOrder);
    const { model, face, faults } = named(name, 400);
    const target = model.kind === 'issuer' && operation === 'refund' ? 'credit' : operation;
    const possible = possibleFaults(face, target);
    if (possible.length === 0) fail(400, `operation: ${name} has no ${operation}`);
    if (!possible.includes(fault)) fail(400, `fault: ${operation} at ${name} takes ${possible.join(', ')}`);
    if (fault === 'delay' && delayMs === undefined) fail(400, 'delayMs: a delay needs one');
    faults.add(target, { kind: fault, delayMs: delayMs ?? 0 }, times);
    return c.json({});
  });

  app.post('/faults/resume', async (c) => {
    named((await read(c, OfProvider)).provider, 400).faults.resume();
    return c.json({});
  });

  app.delete('/faults', (c) => {
    for (const { faults } of providers.values()) faults.clear();
    return c.json({});
  });

  app.put('/webhooks/:provider', async (c) => {
    const { name, webhooks } = named(c.req.param('provider'), 404);
    const { url, containing } = await read(c, WebhookTarget);
    if (!webhooks) fail(400, `${name} sends no webhooks`);
    if (containing) webhooks.divert(containing, url ?? undefined);
    else webhooks.setTarget(url ?? undefined);
    return c.json({});
  });

  app.post('/settlements/:provider', async (c) => {
    const provider = named(c.req.param('provider'), 404);
    const { omit } = await read(c, SettlementOrder);
    const payments = new Set(provider.model.entries.map(({ payment }) => payment));
    const unknown = omit.findIndex((reference) => !payments.has(reference));
    if (unknown >= 0) fail(404, `omit.${unknown}: no payment in the books has this reference`);
    return c.body(provider.settle(omit), 200, { 'content-type': 'text/csv; charset=utf-8' });
  });

  command('/forget', OfPayment, (body) => ({ kind: 'forget', ...body }));
  command('/stray-credits', StrayCredit, (body) => ({ kind: 'stray_credit', ...body }));
  command('/captures', PartOfPayment, (body) => ({ kind: 'capture', ...body }));
  command('/expire-hold', OfPayment, (body) => ({ kind: 'expire_hold', ...body }));
  command('/payments/finish', PendingEnd, (body) => ({ kind: 'finish_payment', ...body }));
  command('/refunds', PartOfPayment, (body) => ({ kind: 'refund', ...body }));
  command('/refunds/finish', PendingEnd, (body) => ({ kind: 'finish_refund', ...body }));
  command('/refunds/retry', OfPayment, (body) => ({ kind: 'retry_refund', ...body }));
  command('/disputes', PartOfPayment.extend({ habits: Habits.optional() }), (body) => ({ kind: 'dispute', ...body }));
  command('/disputes/close', DisputeEnd, (body) => ({ kind: 'close_dispute', ...body }));

  return app;
}

const Habits = z.strictObject({ currency: z.string(), alsoAsRefund: z.boolean(), bareStages: z.boolean() }).partial();

function fail(status: 400 | 404 | 413, message: string): never {
  throw new HTTPException(status, { res: Response.json({ error: message }, { status }) });
}

async function read<T>(c: Context<Env>, schema: z.ZodType<T>): Promise<T> {
  const text = (await readBody(c.env.incoming)) ?? fail(413, `The body is over ${MAX_BODY_BYTES} bytes`);
  const parsed = schema.safeParse(parseJsonObject(text || '{}') ?? fail(400, 'The body must be a JSON object'));
  if (parsed.success) return parsed.data;
  return fail(
    400,
    parsed.error.issues.map(({ path, message }) => `${path.join('.') || 'body'}: ${message}`).join('; '),
  );
}

function perform(provider: Provider, command: Command): string {
  const outcome = provider.perform(command);
  return outcome.ok ? outcome.reference : fail(outcome.reason === 'not_found' ? 404 : 400, outcome.message);
}

function randomDigits(count: number): string {
  return String(randomInt(10 ** count)).padStart(count, '0');
}
