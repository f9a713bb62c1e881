import { createHmac, randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writePrivateJson } from '../endpoints.ts';

export interface Secrets {
  /** No service has it. Each gets the tokens of its own pairs, which are derived from it. */
  readonly serviceToken: string;
  readonly fingerprintKey: string;
  readonly vaultKey: string;
  readonly merchantKey?: string;
  readonly operatorKey?: string;
}

export function pairToken({ serviceToken }: Secrets, setting: string): string {
  return createHmac('sha256', serviceToken).update(setting).digest('base64url');
}

export function saveSecrets(dir: string, secrets: Secrets): Secrets {
  writePrivateJson(join(dir, 'secrets.json'), secrets);
  return secrets;
}

/** Made at the first start, and kept with the data that they protect. */
export function loadSecrets(dir: string): Secrets {
  const path = join(dir, 'secrets.json');
  if (existsSync(path)) return JSON.parse(readFileSync(path, 'utf8')) as Secrets;
  const random = (): string => randomBytes(32).toString('base64url');
  return saveSecrets(dir, { serviceToken: random(), fingerprintKey: random(), vaultKey: random() });
}
