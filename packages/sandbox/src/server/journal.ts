import { createCipheriv, createDecipheriv, createHash, randomBytes, randomFillSync } from 'node:crypto';
import {
  appendFileSync,
  closeSync,
  existsSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

export interface Journal<T> {
  /** The same for as long as the journal lasts, and different for any other. */
  readonly id: string;
  /** Hands over every stored record, oldest first. It must come before `append`. */
  replay(apply: (record: T) => void): void;
  append(record: T): void;
  close(): void;
}

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const IV_BYTES = 12;
const TAG_BYTES = 16;

export function noJournal<T>(): Journal<T> {
  return { id: idOf(randomBytes(KEY_BYTES)), replay() {}, append() {}, close() {} };
}

/**
 * One encrypted record a line. The key lies beside the log: it keeps card numbers out of a search of the disk, not from
 * the folder's owner. Writes are synchronous and not flushed, so they survive the process but not the machine.
 */
export function openJournal<T>(dir: string): Journal<T> {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const key = loadKey(join(dir, 'journal.key'));
  const path = join(dir, 'journal.log');
  const file = openSync(path, 'a', 0o600);

  function read(line: string, number: number): T {
    try {
      return JSON.parse(unseal(key, line)) as T;
    } catch (cause) {
      throw new Error(`Record ${number} of ${path} is damaged. Delete ${dir} to start with empty books.`, { cause });
    }
  }

  return {
    id: idOf(key),
    replay(apply) {
      const log = readFileSync(path);
      let start = 0;
      for (let number = 1, end; (end = log.indexOf('\n', start)) >= 0; number++, start = end + 1) {
        apply(read(log.toString('latin1', start, end), number));
      }
      // A record with no end of line was cut short, so its call was never answered.
      ftruncateSync(file, start);
    },
    append: (record) => appendFileSync(file, `${seal(key, JSON.stringify(record))}\n`),
    close: () => closeSync(file),
  };
}

function loadKey(path: string): Buffer {
  if (!existsSync(path)) {
    // Renamed into place, so that a crash cannot leave half a key.
    writeFileSync(`${path}.new`, randomBytes(KEY_BYTES), { mode: 0o600 });
    renameSync(`${path}.new`, path);
  }
  return readFileSync(path);
}

function idOf(key: Buffer): string {
  return createHash('sha256').update(key).digest('hex').slice(0, 8);
}

function seal(key: Buffer, text: string): string {
  const iv = randomFillSync(Buffer.allocUnsafe(IV_BYTES));
  const cipher = createCipheriv(CIPHER, key, iv);
  return Buffer.concat([iv, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64');
}

function unseal(key: Buffer, line: string): string {
  const sealed = Buffer.from(line, 'base64');
  const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, IV_BYTES), { authTagLength: TAG_BYTES });
  decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
  return Buffer.concat([decipher.update(sealed.subarray(IV_BYTES, -TAG_BYTES)), decipher.final()]).toString();
}
