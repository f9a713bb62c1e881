import type { Face, Line } from '../face.ts';
import type { Fields } from './messages.ts';
import { createIso8583Model } from './model.ts';
import { pack, type Packed, unpack } from './packing.ts';

const credentials = { clearingKey: 'iso8583-sandbox-key' } as const;
const ACCEPTOR = { acquirerId: '999999', merchantId: 'SANDBOX', terminalId: 'LEGATO01' };
const MAX_FRAME_BYTES = 4096;

/** Messages follow a length of two bytes. Nothing is taken before a sign-on, and what is unreadable ends the line. */
function converse({ call, write, hangUp }: Line): (chunk: Buffer) => void {
  let rest = Buffer.alloc(0);
  let signedOn = false;

  function respond({ mti, fields }: Packed, changes: Fields): void {
    const { 48: _token, ...echoed } = fields;
    const body = pack({ mti: `${mti.slice(0, 2)}${Number(mti[2]) | 1}0`, fields: { ...echoed, ...changes } });
    write(Buffer.concat([Buffer.from([body.length >> 8, body.length & 0xff]), body]));
  }

  function take(message: Packed): void {
    const { mti, fields } = message;
    if (mti === '0800') {
      if (fields[70] !== '301') signedOn = fields[70] === '001';
      respond(message, { 39: '00' });
    } else if (signedOn) {
      call({ method: mti, path: '/', params: fields }, ({ body }) => respond(message, body as Fields));
    } else {
      respond(message, { 39: '91' });
    }
  }

  return (chunk) => {
    rest = Buffer.concat([rest, chunk]);
    while (rest.length >= 2) {
      const length = rest.readUInt16BE();
      if (length > MAX_FRAME_BYTES) return hangUp();
      if (rest.length < 2 + length) return;
      const message = unpack(rest.subarray(2, 2 + length));
      if (!message) return hangUp();
      rest = rest.subarray(2 + length);
      take(message);
    }
  };
}

export const dualMessage: Face<typeof credentials> = {
  credentials,
  account: (clearingUrl, baseUrl) => ({
    kind: 'psp',
    provider: 'iso8583',
    settings: { ...ACCEPTOR, ...credentials, baseUrl, clearingUrl },
    // Nobody imports a settlement file into a local stack unasked.
    refundsAwaitSettlement: false,
  }),
  operations: { authorize: ['refuse'], capture: ['refuse'], release: ['refuse'], refund: ['refuse'] },
  // The status answers a file, and the response code a message.
  rejections: {
    unauthorized: { status: 401, body: { 39: '63' } },
    malformed: { status: 400, body: { 39: '30' } },
    too_large: { status: 413, body: { 39: '30' } },
    error: { status: 500, body: { 39: '96' } },
    rate_limit: { status: 429, body: { 39: '91' } },
  },
  createModel: createIso8583Model,
  isAuthenticated: (headers) => headers.authorization === `Bearer ${credentials.clearingKey}`,
  parseBody: (file) => ({ file }),
  converse,
};

export const singleMessage: Face<typeof credentials> = {
  ...dualMessage,
  account: (_, baseUrl) => ({ kind: 'psp', provider: 'iso8583-single', settings: { ...ACCEPTOR, baseUrl } }),
  operations: { authorize: ['refuse'], release: [], refund: ['refuse'] },
};
