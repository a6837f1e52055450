import { defineConfig } from 'vitest/config';

const common = { setupFiles: ['test/support/setup.ts'], testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    // The default leaves one core idle, which is half of a small machine.
    maxWorkers: '100%',
    projects: [
      { test: { ...common, name: 'unit', include: ['test/**/*.test.{ts,tsx}'], exclude: ['test/integration/**'] } },
      { test: { ...common, name: 'integration', include: ['test/integration/**/*.test.ts'], hookTimeout: 900_000 } },
    ],
  },
});
