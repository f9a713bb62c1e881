import { defineConfig } from 'vitest/config';

export default defineConfig({
  // The example shop imports the client by its public name, which otherwise leads to dist/.
  resolve: { alias: { 'legato/client': '@legato/client' } },
  test: {
    include: ['{packages,services,test}/**/*.test.ts'],
    // A test on a whole stack mostly waits, so even two cores have room for three.
    maxWorkers: 3,
    experimental: { fsModuleCache: true },
    // Generous, because these only catch hangs: speed is measured by the benchmark.
    testTimeout: 180_000,
    hookTimeout: 300_000,
  },
});
