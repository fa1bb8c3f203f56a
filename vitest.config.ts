import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
    exclude: ['test/browser/**', 'test/slow/**'],
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Most tests wait on child processes, so more workers than cores is quicker.
    maxWorkers: 3,
    isolate: false,
  },
});
