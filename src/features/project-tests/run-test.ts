import { error, Failure, hasErrors, isError, type Diagnostic } from '../../core/diagnostic.js';
import { EMPTY_GRAPH, type Evaluated, type GraphNode, type NodeValues } from '../../core/graph.js';
import { display, isUnknown, reveal, UNKNOWN, type Mapping, type Value } from '../../core/value.js';
import { walkGraph } from '../../core/walk-graph.js';
import type { CompileRequest } from '../../evaluator/index.js';
import { parseTemplate } from '../../expression/index.js';
import { resolveConfig, type Program, type ScalarNode, type TestCase } from '../../language/index.js';
import { compileStack } from '../../programs/index.js';
import { deployStack } from '../../deploy/deploy-stack.js';
import { checkOffline } from '../../project/check-offline.js';
import { stackFileOf } from '../../project/stack-file.js';
import { previewStack, type Prepared } from '../../deploy/plan-stack.js';
import { DrystoneError, type Report, type ReportedDiagnostic } from '../../report/report.js';
import type { Workspace } from '../../project/workspace.js';
import { withScratchStack } from './scratch-stack.js';
import { checkAddresses, graphOfTest } from './test-graph.js';

/** A test never decrypts, so it needs no key. An apply needs some value, and gets this one. */
const STAND_IN = 'stand-in-for-a-secret';

interface Ran {
  readonly request: CompileRequest;
  readonly report: Report;
  readonly values: NodeValues;
}

/** Only what is allowed in a sandbox can outlive its folder, and no guard may keep that. */
async function cleanUp(prepared: Prepared): Promise<void> {
  await prepared.backend.locked('test', ({ journal, state }) => {
    for (const object of state.objects) journal.record({ kind: 'put', object: { ...object, protect: undefined } });
    return Promise.resolve();
  });
  await deployStack({ ...prepared, graph: EMPTY_GRAPH, policies: [], diagnostics: [] }, 'destroy', { keepGoing: true });
}

/** With a real stack's name and settings, such a provider would make and then delete that stack's own objects. */
function refuseRealWork({ providers }: Program, stack: string, { nameSpan }: TestCase): Diagnostic[] {
  return [...providers.values()]
    .filter(({ allowInSandbox }) => allowInSandbox)
    .map(({ name }) =>
      error('sandbox-refused', `this test would let the provider ${name} act for real, as the stack ${stack}`, {
        hint: `${name} has allowInSandbox, and ${stack} is not a sandbox. Give the test a sandbox stack, or "run: preview".`,
        span: nameSpan,
      }),
    );
}

async function runProgram(
  workspace: Workspace,
  read: Evaluated<Program>,
  test: TestCase,
  signal: AbortSignal | undefined,
): Promise<Ran> {
  const { files, plugins, handle } = workspace;
  const program = read.value;
  const stack = stackFileOf(workspace);
  const decrypt = test.run === 'up' ? (): Value => STAND_IN : undefined;
  const config = resolveConfig({
    program,
    stack: stack.value,
    stackName: handle.name,
    written: test.config,
    overrides: handle.overrides,
    decrypt,
  });
  workspace.redactor.learn(config.values);
  const found = [...read.diagnostics, ...stack.diagnostics, ...config.diagnostics];
  const request = {
    program,
    config: config.values,
    stack: handle.name,
    sandbox: true,
    files,
    plugins,
    validating: hasErrors(found),
    host: workspace.programs,
  };
  const compiled = await compileStack(request);
  const origins = { program, stack: stack.value, config };
  const loaded = { ...compiled, origins, diagnostics: [...found, ...compiled.diagnostics] };
  if (hasErrors(loaded.diagnostics))
    throw new Failure(await checkOffline(workspace, { ...loaded, program, config: config.values, sandbox: false }));

  const isRealStack = typeof handle.stack === 'string' && !stack.value.sandbox;
  const refusals = test.run === 'up' && isRealStack ? refuseRealWork(program, handle.name, test) : [];
  if (refusals.length > 0) throw new Failure(refusals);

  return withScratchStack(workspace, program.name, test.run, async (scratch) => {
    const prepared = { ...loaded, ...scratch, graph: graphOfTest(loaded.graph, test) };
    try {
      const result = test.run === 'up' ? await deployStack(prepared, 'up', { signal }) : undefined;
      const [report, { plan }] = await previewStack(prepared, 'preview', { signal });
      const strays = checkAddresses(plan.graph.nodes.values(), test);
      if (strays.length > 0) throw new Failure(strays);
      return { request, report: result ?? report, values: plan.graph.values };
    } finally {
      if (test.run === 'up') await cleanUp(prepared);
    }
  });
}

/** What the plain paths in an expectation came to, for its failure's hint. */
function pathsIn({ text }: ScalarNode): string[] {
  const paths = parseTemplate(text)
    .references.filter(({ possible, guarded }) => !possible && !guarded)
    .map(({ start, end, steps }) => {
      const last = steps.at(-1);
      return text.slice(start, last ? last.end + (last.kind === 'index' || last.kind === 'lookup' ? 1 : 0) : end);
    });
  return [...new Set(paths)];
}

async function checkExpectations({ request, report, values }: Ran, { expect }: TestCase): Promise<Diagnostic[]> {
  const names = { plan: report as unknown as Mapping, outputs: report.outputs };
  const paths = [...new Set(expect.flatMap(pathsIn))];
  const expressions = [
    ...expect.map((source) => ({ source, names, condition: true })),
    ...paths.map((text) => ({ source: { path: '', text }, names })),
  ];
  const compiled = await compileStack({ ...request, host: undefined, expressions });
  const planned = ({ id }: GraphNode): Promise<Evaluated<Value>> =>
    Promise.resolve({ value: values.get(id) ?? UNKNOWN, diagnostics: [] });
  const walked = await walkGraph(compiled.graph, { provider: planned, resource: planned, lookup: planned });
  const valueAt = (position: number): Value => walked.values.get(compiled.expressions[position] ?? '') ?? null;

  const mistakes = [...compiled.diagnostics, ...walked.diagnostics].filter(
    (one) => isError(one) && one.span?.file.path !== '',
  );
  const failures = expect.flatMap((node, position) => {
    const value = valueAt(position);
    const isMistake = mistakes.some(
      ({ span }) => span?.file === node.span.file && span.start >= node.span.start && span.start < node.span.end,
    );
    if (reveal(value) === true || isMistake) return [];
    if (isUnknown(value)) {
      return error('test-failed', 'this reads a value that is not known until apply', {
        hint: 'Give the test "run: up".',
        span: node.span,
      });
    }
    const seen = pathsIn(node).map(
      (path) => `${path} is ${JSON.stringify(display(valueAt(expect.length + paths.indexOf(path)))).slice(0, 300)}`,
    );
    return error('test-failed', 'this is not true', { hint: seen.join('\n') || undefined, span: node.span });
  });
  return [...mistakes, ...failures];
}

/** Gives why the test fails, and nothing if it passes. */
export async function runTest(
  workspace: Workspace,
  program: Evaluated<Program>,
  test: TestCase,
  signal?: AbortSignal,
): Promise<ReportedDiagnostic[]> {
  const wanted = test.expectError;
  let ran: Ran;
  try {
    ran = await workspace.run(() => runProgram(workspace, program, test, signal));
  } catch (thrown) {
    if (!(thrown instanceof DrystoneError) || signal?.aborted) throw thrown;
    const errors = thrown.diagnostics.filter(isError);
    if (!wanted) return errors;
    const word = wanted.text.toLowerCase();
    if (
      errors.some(({ code, message, hint = '' }) => code === word || `${message}\n${hint}`.toLowerCase().includes(word))
    )
      return [];
    return [
      ...workspace.report([error('test-failed', 'there was an error, but not this one', { span: wanted.span })]),
      ...errors,
    ];
  }
  return workspace.report(
    wanted ? [error('test-failed', 'there was no error', { span: wanted.span })] : await checkExpectations(ran, test),
  );
}
