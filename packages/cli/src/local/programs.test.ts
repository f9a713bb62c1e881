import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { findPostgres, kafkaJarsDir, missingForMesh } from './programs.ts';

let dir: string;
const install = (name: string, script = '') => writeFileSync(join(dir, name), `#!/bin/sh\n${script}`, { mode: 0o755 });

beforeEach(() => {
  dir = mkdtempSync(join(tmpdir(), 'legato-programs-'));
  vi.stubEnv('PATH', dir);
  vi.stubEnv('XDG_CACHE_HOME', dir);
});
afterEach(() => {
  vi.unstubAllEnvs();
  rmSync(dir, { recursive: true });
});

it('prefers the PostgreSQL on the PATH, unless that is only a client', () => {
  install('psql');
  expect(findPostgres()).not.toBe(dir);
  install('postgres');
  install('initdb');
  expect(findPostgres()).toBe(dir);
});

it.each([
  ['1.8.0_402', true],
  ['11.0.2', true],
  ['17.0.15', false],
  ['21', false],
])('with Java %s, Java 17 is missing: %s', (version, isMissing) => {
  install('java', `echo 'openjdk version "${version}"' >&2`);
  expect(missingForMesh().includes('Java 17')).toBe(isMissing);
});

it('needs Maven only until the jars are cached', () => {
  expect(missingForMesh()).toContain('Maven');
  mkdirSync(kafkaJarsDir(), { recursive: true });
  expect(missingForMesh()).not.toContain('Maven');
});
