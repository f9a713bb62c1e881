import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['{packages,services,test}/**/*.test.ts'],
    // Generous, because these only catch hangs: speed is measured by the benchmark.
    testTimeout: 120_000,
    hookTimeout: 300_000,
  },
});
