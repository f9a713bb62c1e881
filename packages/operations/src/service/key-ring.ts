/** AES-256-GCM under a set of keys: the first seals, and any opens, so a key can be rotated. */
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

export interface Sealed {
  readonly keyId: string;
  readonly sealed: Buffer;
}

export interface KeyRing {
  readonly currentKeyId: string;
  readonly oldKeyIds: string[];
  /** `context` is authenticated with it, so that a sealed value cannot be moved to another row. */
  readonly seal: (plain: string, context: string) => Sealed;
  readonly open: (value: Sealed, context: string) => string;
}

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export function createKeyRing(secrets: readonly [string, ...string[]]): KeyRing {
  const derive = (secret: string, purpose: string, bytes: number): Buffer =>
    Buffer.from(hkdfSync('sha256', secret, '', `legato vault ${purpose}`, bytes));
  const idOf = (secret: string): string => derive(secret, 'key id', 4).toString('hex');
  const keys = new Map(secrets.map((secret) => [idOf(secret), derive(secret, 'key', 32)]));
  const currentKeyId = idOf(secrets[0]);

  function keyFor(id: string): Buffer {
    const key = keys.get(id);
    if (!key) throw new Error(`The vault key ${id} is missing from LEGATO_VAULT_KEYS`);
    return key;
  }

  return {
    currentKeyId,
    oldKeyIds: [...keys.keys()].filter((id) => id !== currentKeyId),
    seal(plain, context) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv('aes-256-gcm', keyFor(currentKeyId), nonce).setAAD(Buffer.from(context));
      const body = Buffer.concat([cipher.update(plain), cipher.final()]);
      return { keyId: currentKeyId, sealed: Buffer.concat([nonce, cipher.getAuthTag(), body]) };
    },
    open({ keyId, sealed }, context) {
      const decipher = createDecipheriv('aes-256-gcm', keyFor(keyId), sealed.subarray(0, NONCE_BYTES))
        .setAAD(Buffer.from(context))
        .setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
      return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
    },
  };
}
