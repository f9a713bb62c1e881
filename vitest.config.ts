import { defineConfig } from 'vitest/config';

// Generous, because these only catch hangs: speed is measured by the benchmark.
const patience = { testTimeout: 120_000, hookTimeout: 300_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{packages,services}/**/*.test.ts', 'test/simulation/**/*.test.ts'],
          ...patience,
        },
      },
      {
        test: {
          name: 'system',
          include: ['test/**/*.test.ts'],
          exclude: ['test/simulation/**', '**/node_modules/**'],
          // Each of these starts a whole stack, which wants the machine to itself.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          ...patience,
        },
      },
    ],
  },
});
