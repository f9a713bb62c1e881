/** PayPal's SDK, on Legato's own HTTP client. It is large, so it is loaded at the first call. */
import { type Answer, type HttpClient, type HttpRequest, parseJson } from '@legato/platform/http-client';
import type * as PayPal from '@paypal/paypal-server-sdk';
import type { PayPalApi } from './api.ts';

export interface Credentials {
  readonly clientId: string;
  readonly clientSecret: string;
}

export interface Transport extends PayPalApi {
  readonly verifySignature: (body: string) => Promise<Answer>;
}

type Sdk = typeof PayPal;
type Token = PayPal.OAuthToken;
type Use<Result> = (sdk: Sdk, client: PayPal.Client) => Promise<Result>;

/** The part of axios's request that the SDK fills in. */
interface SdkRequest {
  readonly method: string;
  readonly url: string;
  readonly headers: { readonly toJSON: (asStrings: true) => Record<string, string> };
  readonly data?: string;
}

const TOKEN_MARGIN_SECONDS = 60;
const prefer = 'return=representation';

export function paypalApi({ clientId, clientSecret }: Credentials, http: HttpClient): Transport {
  let token: Token | undefined;
  let fetching: Promise<Token | Answer> | undefined;

  async function send(request: HttpRequest): Promise<Answer> {
    const exchange = await http.exchange(request);
    return exchange.kind === 'reply' ? { ...exchange, body: parseJson(exchange.text) } : exchange;
  }

  /** Each call has its own client: one whose token fetch has failed stays broken, and none renews a refused token. */
  async function viaSdk<Result>(use: Use<Result>, oAuthToken?: Token): Promise<{ answer: Answer; result?: Result }> {
    const sdk = await import('@paypal/paypal-server-sdk');
    let answer: Answer = { kind: 'not_sent', code: 'sdk_error' };
    async function adapter({ method, url, headers, data: body }: SdkRequest): Promise<object> {
      const { pathname, search } = new URL(url);
      const path = pathname + search;
      const got = (answer = await send({ method: method.toUpperCase(), path, headers: headers.toJSON(true), body }));
      if (got.kind !== 'reply') throw new Error(got.code);
      return { status: got.status, headers: {}, data: JSON.stringify(got.body) ?? '' };
    }
    const client = new sdk.Client({
      clientCredentialsAuthCredentials: { oAuthClientId: clientId, oAuthClientSecret: clientSecret, oAuthToken },
      unstable_httpClientOptions: { adapter },
    });
    // The SDK throws for any status but 2xx, and for a body off its schema. The answer says all that, and more.
    const result = await use(sdk, client).catch(() => undefined);
    return { answer, result };
  }

  async function fetchToken(): Promise<Token | Answer> {
    const { answer, result } = await viaSdk((_, client) => client.clientCredentialsAuthManager.fetchToken());
    token = result;
    return result ?? { kind: 'not_sent', code: `token_${answer.kind === 'reply' ? answer.status : answer.code}` };
  }

  async function authenticated(call: (current: Token) => Promise<Answer>): Promise<Answer> {
    const secondsLeft = Number(token?.expiry ?? Infinity) - Date.now() / 1000;
    const current =
      token && secondsLeft > TOKEN_MARGIN_SECONDS
        ? token
        : await (fetching ??= fetchToken().finally(() => (fetching = undefined)));
    if ('kind' in current) return current;
    const answer = await call(current);
    if (answer.kind === 'reply' && answer.status === 401 && token === current) token = undefined;
    return answer;
  }

  const call = (use: Use<unknown>): Promise<Answer> =>
    authenticated(async (current) => (await viaSdk(use, current)).answer);
  const orders = (use: (controller: PayPal.OrdersController) => Promise<unknown>): Promise<Answer> =>
    call((sdk, client) => use(new sdk.OrdersController(client)));
  const payments = (use: (controller: PayPal.PaymentsController) => Promise<unknown>): Promise<Answer> =>
    call((sdk, client) => use(new sdk.PaymentsController(client)));

  /** The SDK has neither disputes nor webhooks. */
  const direct = (method: string, path: string, body?: string): Promise<Answer> =>
    authenticated(({ accessToken }) =>
      send({
        method,
        path,
        body,
        headers: { authorization: `Bearer ${accessToken}`, 'content-type': 'application/json' },
      }),
    );

  return {
    createOrder: (body, paypalRequestId) => orders((api) => api.createOrder({ body, paypalRequestId, prefer })),
    getOrder: (id) => orders((api) => api.getOrder({ id })),
    authorizeOrder: (id, body, paypalRequestId) =>
      orders((api) => api.authorizeOrder({ id, body, paypalRequestId, prefer })),
    reauthorize: (authorizationId, body, paypalRequestId) =>
      payments((api) => api.reauthorizePayment({ authorizationId, body, paypalRequestId, prefer })),
    capture: (authorizationId, body, paypalRequestId) =>
      payments((api) => api.captureAuthorizedPayment({ authorizationId, body, paypalRequestId, prefer })),
    void: (authorizationId, paypalRequestId) =>
      payments((api) => api.voidPayment({ authorizationId, paypalRequestId, prefer })),
    refund: (captureId, body, paypalRequestId) =>
      payments((api) => api.refundCapturedPayment({ captureId, body, paypalRequestId, prefer })),
    searchTransactions: (search) =>
      call((sdk, client) => new sdk.TransactionSearchController(client).searchTransactions(search)),
    listDisputes: (captureId) =>
      direct('GET', `/v1/customer/disputes?page_size=50&disputed_transaction_id=${encodeURIComponent(captureId)}`),
    getDispute: (id) => direct('GET', `/v1/customer/disputes/${encodeURIComponent(id)}`),
    verifySignature: (body) => direct('POST', '/v1/notifications/verify-webhook-signature', body),
  };
}
