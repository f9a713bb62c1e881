/** Stripe's SDK, on Legato's own HTTP client. */
import { parseJson, type Answer, type HttpClient, type NoReply } from '@legato/platform/http-client';
import Stripe from 'stripe';
import type { StripeApi } from './api.ts';

export function stripeApi(secretKey: string, client: HttpClient): StripeApi {
  const { paymentIntents, refunds, disputes, confirmationTokens, paymentMethods, customers } = new Stripe(secretKey, {
    httpClient: transport(client),
    maxNetworkRetries: 0,
    telemetry: false,
  }).v1;
  return {
    createIntent: (params, idempotencyKey) => answerOf(paymentIntents.create(params, { idempotencyKey })),
    confirmIntent: (id, params, idempotencyKey) => answerOf(paymentIntents.confirm(id, params, { idempotencyKey })),
    captureIntent: (id, params, idempotencyKey) => answerOf(paymentIntents.capture(id, params, { idempotencyKey })),
    incrementIntent: (id, params, idempotencyKey) =>
      answerOf(paymentIntents.incrementAuthorization(id, params, { idempotencyKey })),
    cancelIntent: (id, idempotencyKey) => answerOf(paymentIntents.cancel(id, {}, { idempotencyKey })),
    retrieveIntent: (id, params) => answerOf(paymentIntents.retrieve(id, params)),
    retrieveConfirmationToken: (id) => answerOf(confirmationTokens.retrieve(id)),
    retrievePaymentMethod: (id) => answerOf(paymentMethods.retrieve(id)),
    retrieveCustomer: (id) => answerOf(customers.retrieve(id)),
    createRefund: (params, idempotencyKey) => answerOf(refunds.create(params, { idempotencyKey })),
    listIntents: (params) => answerOf(paymentIntents.list(params)),
    listRefunds: (params) => answerOf(refunds.list(params)),
    listDisputes: (params) => answerOf(disputes.list(params)),
  };
}

/** It has no `code` on purpose: given ECONNRESET or EPIPE there, the SDK sends again even with retries off. */
class NoReplyError extends Error {
  readonly noReply: NoReply;

  constructor(noReply: NoReply) {
    super(noReply.kind);
    this.noReply = noReply;
  }
}

function transport(client: HttpClient): Stripe.HttpClient {
  return {
    getClientName: () => 'undici',
    async makeRequest(_host, _port, path, method, sdkHeaders, body) {
      const headers = Object.fromEntries(Object.entries(sdkHeaders).map(([name, value]) => [name, String(value)]));
      const exchange = await client.exchange({ method, path, headers, body });
      if (exchange.kind !== 'reply') throw new NoReplyError(exchange);
      const json = parseJson(exchange.text);
      return {
        getStatusCode: () => exchange.status,
        getHeaders: () => exchange.headers as Record<string, string | string[]>,
        getRawResponse: () => exchange,
        // On anything but an object the SDK throws, and forgets the status.
        toJSON: async () => (json instanceof Object ? json : {}),
        toStream: () => undefined,
      };
    },
  };
}

async function answerOf(call: Promise<Stripe.Response<object>>): Promise<Answer> {
  try {
    const body = await call;
    return { kind: 'reply', status: body.lastResponse.statusCode, body };
  } catch (error) {
    if (error instanceof Stripe.errors.StripeError) {
      if (error.detail instanceof NoReplyError) return error.detail.noReply;
      if (error.statusCode) return { kind: 'reply', status: error.statusCode, body: { error: error.raw } };
    }
    return { kind: 'lost', code: 'sdk_error' };
  }
}
