import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const HAS_OPENSSL: boolean = !spawnSync('openssl', ['version']).error;

export type Certificates = Readonly<Record<'caFile' | 'certFile' | 'keyFile', string>>;

/** A new authority, and a certificate of its for 127.0.0.1 that serves both ends of a connection. */
export function makeCertificates(dir: string, name: string): Certificates {
  function issue(subject: string, ...more: string[]): void {
    const key = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-keyout', `${subject}.key`];
    const certificate = ['-x509', '-days', '2', '-subj', `/CN=${subject}`, '-out', `${subject}.pem`];
    execFileSync('openssl', ['req', ...key, ...certificate, ...more], { cwd: dir, stdio: 'pipe' });
  }
  const ca = `${name}-ca`;
  const extensions = ['subjectAltName=IP:127.0.0.1,DNS:localhost', 'basicConstraints=CA:FALSE'];
  issue(ca);
  issue(name, '-CA', `${ca}.pem`, '-CAkey', `${ca}.key`, ...extensions.flatMap((text) => ['-addext', text]));
  return { caFile: join(dir, `${ca}.pem`), certFile: join(dir, `${name}.pem`), keyFile: join(dir, `${name}.key`) };
}
