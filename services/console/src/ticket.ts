/** The cookie's content. It is sealed, so that a cookie that leaks gives away no API key, and soon expires. */
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

export interface Ticket {
  readonly apiKey: string;
  readonly csrf: string;
  readonly expiresAt: number;
}

const CIPHER = 'aes-256-gcm';
const IV_BYTES = 12;
const TAG_BYTES = 16;

const keyFrom = (secret: string): Buffer => Buffer.from(hkdfSync('sha256', secret, '', 'legato console ticket', 32));

export function seal(ticket: Ticket, secret: string): string {
  const iv = randomBytes(IV_BYTES);
  const cipher = createCipheriv(CIPHER, keyFrom(secret), iv);
  return Buffer.concat([iv, cipher.update(JSON.stringify(ticket)), cipher.final(), cipher.getAuthTag()]).toString(
    'base64url',
  );
}

/** Undefined for one that is expired, changed, or sealed with another secret. */
export function unseal(sealed: string, secret: string, now: number): Ticket | undefined {
  const bytes = Buffer.from(sealed, 'base64url');
  try {
    const decipher = createDecipheriv(CIPHER, keyFrom(secret), bytes.subarray(0, IV_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    const text = Buffer.concat([decipher.update(bytes.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]);
    const ticket = JSON.parse(text.toString()) as Ticket;
    return ticket.expiresAt > now ? ticket : undefined;
  } catch {
    return undefined;
  }
}
