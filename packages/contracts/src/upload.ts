import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type * as grpc from '@grpc/grpc-js';
import type { Service } from './service.ts';

/** Makes a client-streaming call. If `requests` throws the call is cancelled, so the server never takes half for whole. */
export function upload(
  client: grpc.Client,
  { path, requestSerialize, responseDeserialize }: Service[string],
  requests: AsyncIterable<unknown>,
  metadata: grpc.Metadata,
  deadline: number,
): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const call = client.makeClientStreamRequest(
      path,
      requestSerialize,
      responseDeserialize,
      metadata,
      { deadline },
      (error, reply) => {
        if (error) reject(error);
        else resolve(reply);
        call.destroy();
      },
    );
    pipeline(Readable.from(requests), call).catch((error: unknown) => {
      reject(error);
      call.cancel();
    });
  });
}
