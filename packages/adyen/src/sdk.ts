/** Adyen's SDK builds each request. Legato's client carries it, as the SDK's own calls every network failure a 500. */
import { createRequire } from 'node:module';
import type * as Adyen from '@adyen/api-library';
import type { ModificationsApi } from '@adyen/api-library/lib/src/services/checkout/modificationsApi.js';
import type { OrdersApi } from '@adyen/api-library/lib/src/services/checkout/ordersApi.js';
import type { PaymentsApi } from '@adyen/api-library/lib/src/services/checkout/paymentsApi.js';
import type { PaymentRequest } from '@adyen/api-library/lib/src/typings/checkout/paymentRequest.js';
import { type Answer, type HttpClient, parseJson } from '@legato/platform/http-client';
import type { AdyenApi } from './api.ts';

interface Parts {
  readonly client: { readonly default: typeof Adyen.Client };
  readonly 'utils/hmacValidator': { readonly default: typeof Adyen.hmacValidator };
  readonly 'services/checkout/paymentsApi': { readonly PaymentsApi: typeof PaymentsApi };
  readonly 'services/checkout/modificationsApi': { readonly ModificationsApi: typeof ModificationsApi };
  readonly 'services/checkout/ordersApi': { readonly OrdersApi: typeof OrdersApi };
}

const require = createRequire(import.meta.url);

/** The whole SDK is thousands of modules, so each part is loaded when it is first used. */
export function sdkPart<Name extends keyof Parts>(name: Name): Parts[Name] {
  return require(`@adyen/api-library/lib/src/${name}.js`) as Parts[Name];
}

/** `http` has the host, with any prefix; the SDK gives the path from the API's version on. */
export function adyenApi(apiKey: string, http: HttpClient): AdyenApi {
  async function send(call: (client: Adyen.Client) => Promise<unknown>): Promise<Answer> {
    let answer: Answer = { kind: 'not_sent', code: 'no_request' };
    const { default: Client } = sdkPart('client');
    const client = new Client({ environment: 'TEST' } as Adyen.Config, {
      async request(endpoint, json, _config, _needsKey, { idempotencyKey } = {}) {
        const exchange = await http.exchange({
          method: 'POST',
          path: new URL(endpoint).pathname,
          headers: {
            'content-type': 'application/json',
            'x-api-key': apiKey,
            ...(idempotencyKey && { 'idempotency-key': idempotencyKey }),
          },
          body: json.toString(),
        });
        answer =
          exchange.kind === 'reply'
            ? { kind: 'reply', status: exchange.status, body: parseJson(exchange.text) }
            : exchange;
        // The SDK checks nothing in a reply, and prints part of one that is not JSON.
        return '{}';
      },
    });
    await call(client);
    return answer;
  }

  const payments = (client: Adyen.Client): PaymentsApi =>
    new (sdkPart('services/checkout/paymentsApi').PaymentsApi)(client);
  const modifications = (client: Adyen.Client): ModificationsApi =>
    new (sdkPart('services/checkout/modificationsApi').ModificationsApi)(client);
  const orders = (client: Adyen.Client): OrdersApi => new (sdkPart('services/checkout/ordersApi').OrdersApi)(client);

  return {
    pay: (params, idempotencyKey) =>
      send((client) => payments(client).payments(params as PaymentRequest, { idempotencyKey })),
    submitDetails({ details, paymentData }, idempotencyKey) {
      // The SDK has an underscore where Adyen has a dot, and silently drops a name that it does not know.
      const named = Object.entries(details).map(([name, value]) => [name.replace('.', '_'), value] as const);
      const params = { details: Object.fromEntries(named), paymentData };
      return send((client) => payments(client).paymentsDetails(params, { idempotencyKey }));
    },
    updateAmount: (payment, params, idempotencyKey) =>
      send((client) => modifications(client).updateAuthorisedAmount(payment, params, { idempotencyKey })),
    capture: (payment, params, idempotencyKey) =>
      send((client) => modifications(client).captureAuthorisedPayment(payment, params, { idempotencyKey })),
    cancel: (payment, params, idempotencyKey) =>
      send((client) =>
        modifications(client).cancelAuthorisedPaymentByPspReference(payment, params, { idempotencyKey }),
      ),
    refund: (payment, params, idempotencyKey) =>
      send((client) => modifications(client).refundCapturedPayment(payment, params, { idempotencyKey })),
    cancelOrRefund: (payment, params, idempotencyKey) =>
      send((client) => modifications(client).refundOrCancelPayment(payment, params, { idempotencyKey })),
    cancelByReference: (params) => send((client) => modifications(client).cancelAuthorisedPayment(params)),
    checkBalance: (params) => send((client) => orders(client).getBalanceOfGiftCard(params)),
  };
}
