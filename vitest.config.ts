import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import { LongestFirst, tamperingFiles } from './test/schedule.ts';

const ROOTS = ['packages', 'services', 'test'];
const isolated = ROOTS.flatMap(tamperingFiles);

const project = (test: TestProjectInlineConfiguration['test']): TestProjectInlineConfiguration => ({
  // The example shop imports the client by its public name, which otherwise leads to dist/.
  resolve: { alias: { 'legato/client': '@legato/client' } },
  test: {
    experimental: { fsModuleCache: true },
    // Generous, because these only catch hangs: speed is measured by the benchmark.
    testTimeout: 180_000,
    hookTimeout: 300_000,
    ...test,
  },
});

export default defineConfig({
  test: {
    projects: [
      project({ name: 'isolated', include: isolated, exclude: ['test/outages/**'] }),
      // Loading and warming up a stack's code takes seconds, so these files take turns in the same processes.
      project({
        name: 'shared',
        isolate: false,
        include: ROOTS.map((root) => `${root}/**/*.test.ts`),
        exclude: ['**/node_modules/**', 'test/outages/**', ...isolated],
      }),
    ],
    sequence: { sequencer: LongestFirst },
    // A test on a whole stack mostly waits, so even two cores have room for three.
    maxWorkers: 3,
  },
});
