/** Which test files get a process of their own, and in what order the files run. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join, relative } from 'node:path';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

const ROOT = join(import.meta.dirname, '..');
/** Longest first, so that the run does not end with one of them alone. */
const LONG = [
  'test/simulation/',
  'test/chaos/',
  'test/package/',
  'test/e2e/mesh/',
  'test/contracts/bus',
  'test/e2e/rolling',
  'test/e2e/reconciliation-planted',
];
const TAMPERING = /\bvi\.(mock|doMock|hoisted|stubGlobal|stubEnv|spyOn|useFakeTimers|setSystemTime)\(/;

/** The test files that replace a module or a global, which would reach the files that run after them. */
export function tamperingFiles(folder: string): string[] {
  return readdirSync(join(ROOT, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = `${folder}/${entry.name}`;
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : tamperingFiles(path);
    return path.endsWith('.test.ts') && TAMPERING.test(readFileSync(join(ROOT, path), 'utf8')) ? [path] : [];
  });
}

export class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const size = ({ moduleId }: TestSpecification): number => statSync(moduleId).size;
    return files.toSorted((a, b) => this.#rank(a) - this.#rank(b) || size(b) - size(a));
  }

  /** A process is only handed on between neighbours that share, so those stay together. */
  #rank({ moduleId, project }: TestSpecification): number {
    const path = relative(ROOT, moduleId);
    const long = LONG.findIndex((prefix) => path.startsWith(prefix));
    if (long >= 0) return long;
    if (project.config.isolate) return LONG.length;
    return LONG.length + (path.startsWith('test/') ? 1 : 2);
  }
}
