/** Calls to the issuer. A failed one is unknown, unless there was no connection to send it on. */
import * as grpc from '@grpc/grpc-js';
import type { IssuerServiceService } from '@legato/contracts/issuer-service';
import type { RequestOf, ResponseOf } from '@legato/contracts/service';
import { unavailable } from '@legato/operations/outcomes';
import type { NotExecuted, Unknown } from '@legato/operations/provider';

type Method = IssuerServiceService[keyof IssuerServiceService];

export type Answer<Reply> = { readonly result: 'answered'; readonly reply: Reply } | NotExecuted | Unknown;
export type Call = <M extends Method>(method: M, request: RequestOf<M>) => Promise<Answer<ResponseOf<M>>>;

export interface Address {
  readonly baseUrl: string;
  readonly token: string;
  readonly ca?: string | undefined;
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
}

export function openChannel(address: Address, timeoutMs: number): { call: Call; close: () => Promise<void> } {
  const { protocol, hostname, port } = new URL(address.baseUrl);
  const [ca, key, cert] = [address.ca, address.key, address.cert].map((pem) => (pem ? Buffer.from(pem) : null));
  const isSecure = protocol === 'https:';
  const client = new grpc.Client(
    `dns:${hostname}:${port || (isSecure ? 443 : 80)}`,
    isSecure ? grpc.credentials.createSsl(ca, key, cert) : grpc.credentials.createInsecure(),
    {
      // Only the rules may decide to send a request again.
      'grpc.enable_retries': 0,
      'grpc.max_reconnect_backoff_ms': 2000,
      'grpc.enable_channelz': 0,
    },
  );

  const call: Call = async ({ path, requestSerialize, responseDeserialize }, request) => {
    const deadline = Date.now() + timeoutMs;
    const down = await new Promise((resolve) => client.waitForReady(Date.now() + timeoutMs / 3, resolve));
    if (down) return unavailable('no_connection');
    const metadata = new grpc.Metadata();
    metadata.set('authorization', `Bearer ${address.token}`);
    return new Promise((resolve) => {
      // The status alone is kept: an error's text may quote the card.
      const done: grpc.requestCallback<unknown> = (error, reply) =>
        resolve(
          error
            ? { result: 'unknown', code: `grpc_${grpc.status[error.code]?.toLowerCase()}` }
            : { result: 'answered', reply: reply as never },
        );
      client.makeUnaryRequest<never, unknown>(
        path,
        requestSerialize,
        responseDeserialize,
        request as never,
        metadata,
        { deadline },
        done,
      );
    });
  };
  return { call, close: async () => client.close() };
}
