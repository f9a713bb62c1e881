/** How client commands find a local stack. */
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Endpoints {
  /** The session service, as `host:port`. */
  readonly grpc: string;
  readonly sandbox: string;
  readonly console: string;
  /** The example shop. Null for a stack that serves none, such as a throw-away one. */
  readonly shop: string | null;
  /** Where each account's provider is to send its webhooks. */
  readonly webhooks: Readonly<Record<string, string>>;
  /** The absolute path that `--accounts` named. */
  readonly accountsFile?: string | undefined;
  /** Null in the one-process mode, which has no broker. */
  readonly kafka: string | null;
  readonly merchantKey: string;
  readonly operatorKey: string;
  readonly pids: Readonly<Record<string, number>>;
}

export const DEFAULT_DIR = '.legato';

const fileIn = (dir: string): string => join(dir, 'endpoints.json');

/** Readers never see half a file. */
export function writePrivateJson(path: string, value: unknown): void {
  writeFileSync(`${path}.new`, `${JSON.stringify(value, null, 2)}\n`, { mode: 0o600 });
  renameSync(`${path}.new`, path);
}

export function writeEndpoints(dir: string, endpoints: Endpoints): void {
  writePrivateJson(fileIn(dir), endpoints);
}

export function removeEndpoints(dir: string): void {
  rmSync(fileIn(dir), { force: true });
}

export function readEndpoints(dir: string, otherwise = 'set LEGATO_ADDRESS and LEGATO_API_KEY'): Endpoints {
  if (existsSync(fileIn(dir))) return JSON.parse(readFileSync(fileIn(dir), 'utf8')) as Endpoints;
  throw new Error(`No stack is running in ${dir}. Start one with "legato up", or ${otherwise}.`);
}
