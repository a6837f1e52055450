import type { TestOptions, TestRun } from './test-types.js';
import { checked, CHOICE, PROJECT } from '../../project/check-options.js';
import { withoutWorkspace } from '../../project/workspace.js';

export type * from './test-types.js';

/** Runs a project's `*.test.yaml` files. Tests that fail are in the result: only a run that cannot start rejects. */
export async function runTests(options: TestOptions = {}): Promise<TestRun> {
  await withoutWorkspace(() =>
    checked('runTests', options, {
      ...PROJECT,
      ...CHOICE,
      files: 'a list of text',
      name: 'text',
      signal: 'an object',
      onResult: 'a function',
    }),
  );
  return (await import('./run-tests.js')).runTests(options);
}
