/**
 * Legato's payments over bare HTTP/2. A flood comes from the machine that it is measured on, and through the client
 * library its sender alone would take a core.
 */
import { type ClientHttp2Session, connect, type IncomingHttpHeaders } from 'node:http2';
import { status } from '@grpc/grpc-js';
import { PayRequest, PayResponse, SessionServiceService } from '@legato/contracts/session-service';
import { requestFor, requireCompleted } from './legato.ts';
import type { Contender, Setting } from './terms.ts';

const FRAME_BYTES = 5;

export async function start({ endpoints }: Setting): Promise<Contender> {
  const headers = {
    ':method': 'POST',
    ':path': SessionServiceService.pay.path,
    'content-type': 'application/grpc',
    authorization: `Bearer ${endpoints.merchantKey}`,
  };
  let connection: ClientHttp2Session | undefined;

  function send(frame: Buffer): Promise<[code: number, reply: Buffer]> {
    // The server renews each connection every two minutes.
    if (!connection || connection.closed) connection = connect(`http://${endpoints.grpc}`, { maxSessionMemory: 1000 });
    const stream = connection.request(headers);
    const chunks: Buffer[] = [];
    let code = NaN;
    const note = (received: IncomingHttpHeaders): void => void (code = Number(received['grpc-status']));
    stream
      .on('response', note)
      .on('trailers', note)
      .on('data', (chunk: Buffer) => chunks.push(chunk))
      .end(frame);
    return new Promise((resolve, reject) => {
      stream.on('error', (error) => (error.message.includes('REFUSED_STREAM') ? resolve(send(frame)) : reject(error)));
      stream.on('close', () => resolve([code, Buffer.concat(chunks)]));
    });
  }

  return async (order, card) => {
    const message = PayRequest.encode(PayRequest.create(requestFor(order, card))).finish();
    const frame = Buffer.concat([Buffer.alloc(FRAME_BYTES), message]);
    frame.writeUInt32BE(message.length, 1);
    const [code, reply] = await send(frame);
    if (code === Number(status.RESOURCE_EXHAUSTED)) return false;
    if (code !== Number(status.OK)) throw new Error(`Pay ended with status ${code}`);
    return requireCompleted(PayResponse.decode(reply.subarray(FRAME_BYTES)));
  };
}
