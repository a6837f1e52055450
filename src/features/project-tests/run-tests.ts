import { relative, resolve, sep } from 'node:path';
import { error, Failure, hasErrors, type Diagnostic } from '../../core/diagnostic.js';
import { listWords } from '../../core/spelling.js';
import { readTests, type TestCase } from '../../language/index.js';
import { programOf } from '../../project/load-stack.js';
import { locationOf, reportDiagnostics } from '../../report/report-diagnostics.js';
import { Workspace, withoutWorkspace, type ProjectHandle, type StackHandle } from '../../project/workspace.js';
import { projectHandle, stackFiles, stackPathOf } from '../../project/stack-names.js';
import { unusedFiles } from '../../project/unused-files.js';
import { checkTest, skippedTests, testFiles } from '../../project/check-tests.js';
import { runTest } from './run-test.js';
import type { TestOptions, TestResult, TestRun } from './test-types.js';

function findTests(
  { files, handle }: Workspace<ProjectHandle>,
  options: TestOptions,
  skipped: readonly Diagnostic[],
): TestCase[] {
  const given = options.files?.map((path) => relative(handle.dir, resolve(handle.dir, path)).split(sep).join('/'));
  const paths = given?.length ? given : testFiles(files);
  const read = paths.map((path) => readTests(files, path));
  const diagnostics = read.flatMap((one) => one.diagnostics);
  const withChoices = (one: Diagnostic): Diagnostic => {
    const known = one.code === 'unreadable-file' && !one.hint ? testFiles(files) : [];
    return known.length > 0 ? { ...one, hint: `The test files are ${listWords(known)}.` } : one;
  };
  if (hasErrors(diagnostics)) throw new Failure([...diagnostics.map(withChoices), ...skipped]);

  const tests = read.flatMap(({ value }) => value).filter(({ name }) => name.includes(options.name ?? ''));
  if (tests.length > 0) return tests;
  const message = options.name
    ? `no test has ${JSON.stringify(options.name)} in its name`
    : 'this project has no tests';
  throw new Failure([
    error('no-tests', message, { hint: 'Tests stand under "tests:" in files whose names end in .test.yaml.' }),
    ...skipped,
  ]);
}

/** The selected stack does not count: a test must give the same result on every computer. */
function stackFor(handle: ProjectHandle, test: TestCase, options: TestOptions): StackHandle {
  const known = stackFiles(handle.dir);
  const name = test.stack?.text ?? options.stack ?? (known.has('dev') ? 'dev' : ([...known.keys()][0] ?? 'dev'));
  try {
    const stack = known.size === 0 ? {} : stackPathOf(handle.dir, name);
    return { ...handle, name, stack, overrides: options.config };
  } catch (thrown) {
    throw thrown instanceof Failure
      ? new Failure(thrown.diagnostics.map((one) => ({ ...one, span: test.stack?.span })))
      : thrown;
  }
}

export async function runTests(options: TestOptions): Promise<TestRun> {
  return new Workspace(await withoutWorkspace(() => projectHandle(options))).run(async (shared) => {
    const program = programOf(shared);
    const unused = unusedFiles(shared.handle.dir, program.value, program.diagnostics);
    const skipped = options.files?.length ? [] : [...skippedTests(shared.files), ...unused];
    const found = findTests(shared, options, skipped).map((test) => ({
      test,
      handle: stackFor(shared.handle, test, options),
    }));
    const tests: TestResult[] = [];
    for (const { test, handle } of found) {
      const diagnostics = await runTest(
        new Workspace(handle, { files: shared.files, plugins: shared.plugins }),
        program,
        test,
        options.signal,
      );
      const result = { name: test.name, ...locationOf(test.nameSpan), passed: diagnostics.length === 0, diagnostics };
      tests.push(result);
      options.onResult?.(result);
    }
    const passed = tests.filter((test) => test.passed).length;
    const slips = found.flatMap(({ test }) => checkTest(test, program.value));
    const warnings = reportDiagnostics([...skipped, ...slips], shared.redactor);
    return { tests, summary: { passed, failed: tests.length - passed }, ...(warnings.length > 0 && { warnings }) };
  });
}
