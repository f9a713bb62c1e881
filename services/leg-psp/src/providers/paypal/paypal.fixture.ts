/** The adapter and the real SDK, on the sandbox's model. */
import type { Money } from '@legato/money';
import type { Outcome, Request } from '@legato/operations/provider';
import type { Webhooks } from '@legato/operations/webhooks';
import type { Exchange, HttpRequest } from '@legato/platform/http-client';
import type { PspModel } from '@legato/sandbox/models';
import { paypal as face } from '@legato/sandbox/paypal/face';
import { createPayPalModel } from '@legato/sandbox/paypal/model';
import type { PspTender } from '../psp.ts';
import { createPayPal } from './adapter.ts';
import { paypalApi } from './sdk.ts';
import { createWebhooks } from './webhooks.ts';

export const START = Date.UTC(2026, 0, 1);
export const reply = (status: number, body: object): Exchange => ({
  kind: 'reply',
  status,
  headers: {},
  text: JSON.stringify(body),
});

interface Placed {
  readonly id: string;
  readonly prepared: Outcome;
  readonly request: (minorUnits?: number) => Request<PspTender>;
}

interface Bench {
  readonly model: PspModel;
  readonly clock: { now: number };
  /** The last part of each call's path, and the parameters of those that reached the model. */
  readonly sent: string[];
  readonly bodies: unknown[];
  /** What the next call gets whose path ends so. */
  readonly faults: Map<string, Exchange>;
  readonly psp: ReturnType<typeof createPayPal>;
  readonly webhooks: Webhooks;
  readonly order: (paymentMethod?: string, amount?: Money, more?: Partial<PspTender>) => Promise<Placed>;
}

export function setUp(): Bench {
  const model = createPayPalModel();
  const clock = { now: START };
  const sent: string[] = [];
  const bodies: unknown[] = [];
  let legs = 0;
  const faults = new Map<string, Exchange>();
  async function exchange({ method, path: target, headers, body = '' }: HttpRequest): Promise<Exchange> {
    const { pathname: path, searchParams } = new URL(target, 'https://paypal.invalid');
    const last = path.split('/').at(-1) ?? '';
    const fault = faults.get(last);
    faults.delete(last);
    sent.push(last);
    if (fault && fault.kind !== 'lost') return fault;
    const params = method === 'GET' ? Object.fromEntries(searchParams) : (face.parseBody(body) ?? {});
    bodies.push(params);
    const idempotencyKey = new Headers(headers).get('paypal-request-id') ?? undefined;
    const answer = model.handle({ method, path, params, idempotencyKey }, clock.now);
    return fault ?? reply(answer.status, answer.body);
  }
  const api = paypalApi(face.credentials, { exchange, close: async () => {} });
  const psp = createPayPal(api, { now: () => clock.now, timeoutMs: 10_000 });
  const webhooks = createWebhooks(face.credentials.webhookId, api.verifySignature);

  async function order(
    paymentMethod = 'sandbox_ok',
    amount = { minorUnits: 6000, currency: 'EUR' },
    more: Partial<PspTender> = {},
  ): Promise<Placed> {
    const tender = { paymentMethod, returnUrl: 'https://shop.example/back', ...more };
    const payment = {
      legId: `leg_${++legs}`,
      sessionId: 's',
      orderReference: 'order-1',
      amount,
      tender,
      startedAt: START,
    };
    const request = (reference?: string, minorUnits = amount.minorUnits): Request<PspTender> => ({
      operationId: crypto.randomUUID(),
      amount: { ...amount, minorUnits },
      payment: { ...payment, reference, operations: [] },
      mayStillLand: true,
    });
    const prepared: Outcome = await psp.prepare(request());
    const id = prepared.result === 'succeeded' ? (prepared.reference ?? '') : '';
    return { id, prepared, request: (minorUnits?: number) => request(id, minorUnits) };
  }
  return { model, clock, sent, bodies, faults, psp, webhooks, order };
}
