import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';
import { pathIn } from '../installation.ts';

const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const MIN_JAVA_VERSION = 17;

export const KAFKA_POM: string = pathIn('deploy/kafka/pom.xml');

/** The folder of PostgreSQL's server programs. A client-only installation does not count. */
export function findPostgres(): string | undefined {
  return (
    pathFolders().find(holdsPostgres) ??
    [outputOf('pg_config', '--bindir').trim(), ...debianPostgresFolders()].find(holdsPostgres)
  );
}

/** Where the broker's jars are cached. The folder exists only once it is complete. */
export function kafkaJarsDir(): string {
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  const pomHash = createHash('sha256').update(readFileSync(KAFKA_POM)).digest('hex').slice(0, 16);
  return join(cache, 'legato', `kafka-${pomHash}`);
}

/** The programs that mesh mode needs and this machine lacks. */
export function missingForMesh(): string[] {
  const found = {
    PostgreSQL: findPostgres() !== undefined,
    'Java 17': javaVersion() >= MIN_JAVA_VERSION,
    Maven: existsSync(kafkaJarsDir()) || pathFolders().some((folder) => existsSync(join(folder, 'mvn'))),
  };
  return Object.entries(found).flatMap(([name, isFound]) => (isFound ? [] : [name]));
}

function holdsPostgres(folder: string): boolean {
  return isAbsolute(folder) && ['postgres', 'initdb', 'psql'].every((name) => existsSync(join(folder, name)));
}

function debianPostgresFolders(): string[] {
  const versions = existsSync(DEBIAN_POSTGRES) ? readdirSync(DEBIAN_POSTGRES) : [];
  return versions.sort((a, b) => Number(b) - Number(a)).map((version) => join(DEBIAN_POSTGRES, version, 'bin'));
}

function javaVersion(): number {
  return Number(/version "(\d+)/.exec(outputOf('java', '-version'))?.[1] ?? 0);
}

function pathFolders(): string[] {
  return (process.env.PATH ?? '').split(delimiter);
}

function outputOf(command: string, ...args: string[]): string {
  const { status, stdout, stderr } = spawnSync(command, args, { encoding: 'utf8' });
  return status === 0 ? stdout + stderr : '';
}
