/** Finds a project's test files, and the mistakes in them that show without running a test. */
import { join, posix } from 'node:path';
import { Failure, hasErrors, warning, type Diagnostic } from '../core/diagnostic.js';
import type { ProjectFiles } from '../core/files.js';
import { warnOfSlip } from '../core/slip.js';
import { mappingOf } from '../core/value.js';
import { locateIn } from '../evaluator/form.js';
import { checkExpression } from '../evaluator/index.js';
import { staticScopeOf, withNames } from '../evaluator/static-scope.js';
import {
  checkTemplate,
  HANDED_IN_FUNCTIONS,
  parseTemplate,
  type Range,
  type Shape,
  type StaticScope,
} from '../expression/index.js';
import {
  entryOf,
  findSlipsOfSetting,
  lookAlikes,
  readTests,
  resolveConfig,
  spanWithin,
  type Program,
  type TestCase,
} from '../language/index.js';
import type { Report, Summary } from '../report/report.js';
import { namesIn, PROGRAM_FILE } from './project-folder.js';
import { stackFiles, stackPathOf } from './stack-names.js';
import type { ProjectHandle, Workspace } from './workspace.js';

type Shared = Workspace<ProjectHandle>;

export const TEST_FILES = '**/*.test.{yaml,yml}';
const isOwn = (path: string): boolean => !/(?:^|\/)node_modules\//.test(path);

const SUMMARY: Record<keyof Summary, 'number'> = {
  create: 'number',
  update: 'number',
  replace: 'number',
  delete: 'number',
  import: 'number',
  move: 'number',
  unchanged: 'number',
  forget: 'number',
};
const PLAN: Record<keyof Report, Shape> = {
  operation: {},
  destroy: {},
  project: {},
  stack: {},
  sandbox: {},
  real: {},
  sandboxStack: {},
  simulated: {},
  status: {},
  changes: {},
  atRisk: {},
  heldBack: {},
  summary: { fields: SUMMARY },
  drift: {},
  outputs: {},
  outputChanges: {},
  diagnostics: {},
};

export const testFiles = (files: ProjectFiles): string[] => files.glob(TEST_FILES).filter(isOwn);

export function skippedTests(files: ProjectFiles): Diagnostic[] {
  const hint = 'To run its tests, rename it so that it ends in exactly .test.yaml.';
  return lookAlikes(files, TEST_FILES)
    .filter(isOwn)
    .map((path) => warning('skipped-file', `${path} is not run, because of its ending`, { hint }));
}

/** The program's names, and those that only an expectation has. */
export function withTestNames(scope: StaticScope, program: Program): StaticScope {
  const fields = program.code ? undefined : mappingOf([...program.outputs.keys()].map((one) => [one, {}]));
  const outputs = { title: 'outputs', description: "The program's outputs.", fields };
  const plan = { description: 'The report of the run, as --json prints it.', fields: PLAN };
  return withNames(scope, new Map<string, Shape>(Object.entries({ plan, outputs })));
}

/** Warns of what lets a test pass without checking what its writer meant. */
export function checkTest({ node, config, expect, expectError }: TestCase, program: Program): Diagnostic[] {
  const sections = [program.variables, program.lookups, program.resources];
  const isName = (name: string): boolean =>
    /^(?:plan|outputs|config|stack|project)$/.test(name) || sections.some((section) => section.has(name));
  const scope: StaticScope = { names: () => [], shapeOf: (name) => (isName(name) ? {} : undefined) };
  const ofExpectations = expect.flatMap((one) =>
    checkExpression(parseTemplate(one.text), scope, ({ start, end }) => spanWithin(one, start, end)),
  );
  const ofConfig = [...program.config.values()].flatMap((declared) =>
    findSlipsOfSetting(entryOf(config, declared.name)?.value, declared, program.config),
  );
  const empty =
    expect.length > 0 || expectError ? undefined : (entryOf(node, 'expect') ?? entryOf(node, 'expectError'));
  const ofEmpty = empty
    ? warnOfSlip({
        code: 'misread-value',
        message: `"${empty.key}" is empty, so this test passes whenever the run succeeds`,
        span: empty.keySpan,
        remedy: 'Write what you expect after it, or remove the line.',
      })
    : [];
  return [...ofExpectations, ...ofConfig, ...ofEmpty];
}

function checkStack(dir: string, { stack }: TestCase): readonly Diagnostic[] {
  try {
    if (stack && stackFiles(dir).size > 0) stackPathOf(dir, stack.text);
    return [];
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    return thrown.diagnostics.map((one) => ({ ...one, span: stack?.span }));
  }
}

/** A test may give a wrong value on purpose, so one that expects an error keeps its config. */
export function checkTestFile(shared: Shared, program: Program, path: string, scope: StaticScope): Diagnostic[] {
  const { value: tests, diagnostics } = readTests(shared.files, path);
  const found = [...diagnostics];
  for (const test of tests) {
    const config = resolveConfig({ program, written: test.config });
    shared.redactor.learn(config.values);
    if (!test.expectError) found.push(...config.diagnostics.filter(({ span }) => span?.file.path === path));
    found.push(...checkStack(shared.handle.dir, test), ...(test.broken ? [] : checkTest(test, program)));
    for (const node of test.expect) {
      const template = parseTemplate(node.text);
      const knowsNames = program.complete && !program.code && template.problems.length === 0;
      const leaf = { template, concealed: false, spanOf: ({ start, end }: Range) => spanWithin(node, start, end) };
      const problems = knowsNames ? checkTemplate(template, scope) : template.problems;
      found.push(...problems.map((problem) => locateIn(leaf, problem)));
    }
  }
  return found;
}

export function isInOtherProject(dir: string, path: string): boolean {
  const folder = posix.dirname(path);
  if (folder === '.') return false;
  return namesIn(join(dir, folder)).some((name) => PROGRAM_FILE.test(name)) || isInOtherProject(dir, folder);
}

/** While the program has errors, which `reported` holds, the tests are not compared with it. */
export function checkTestFiles(shared: Shared, program: Program, reported: readonly Diagnostic[]): Diagnostic[] {
  const { files, handle } = shared;
  if (typeof handle.program !== 'string') return [];
  const paths = testFiles(files).filter((path) => !isInOtherProject(handle.dir, path));
  const fields = mappingOf([...program.config.values()].map(({ name, declaration }) => [name, declaration]));
  const given = new Map<string, Shape>([
    ['stack', { type: 'string' }],
    ['project', { type: 'string' }],
    ['config', { title: 'config', fields }],
  ]);
  const functions = new Map([...HANDED_IN_FUNCTIONS, ...program.functions.keys()].map((one) => [one, () => null]));
  const scope = withTestNames(staticScopeOf(program, new Map(), given, { functions }), program);
  const found = paths.flatMap((path) =>
    hasErrors(reported) ? readTests(files, path).diagnostics : checkTestFile(shared, program, path, scope),
  );
  return [...found, ...skippedTests(files)];
}
