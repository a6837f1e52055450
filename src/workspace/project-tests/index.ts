import type { TestOptions, TestRun } from './test-types.js';

export type * from './test-types.js';

/** Runs a project's `*.test.yaml` files. Tests that fail are in the result: only a run that cannot start rejects. */
export async function runTests(options: TestOptions = {}): Promise<TestRun> {
  return (await import('./run-tests.js')).runTests(options);
}
