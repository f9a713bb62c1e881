/** `npm run outages`: too slow for `npm test`, and timed, so it wants the machine to itself. */
import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: { alias: { 'legato/client': '@legato/client' } },
  test: { include: ['test/outages/*.test.ts'], fileParallelism: false, testTimeout: 180_000, hookTimeout: 300_000 },
});
