/** Calls one of the API's functions by name, in this process or in a runner. */
import type { AddResourceOptions } from '../features/editor/add-types.js';
import { explain as explainTopic } from '../features/editor/explain.js';
import * as editor from '../features/editor/index.js';
import * as wholeState from '../features/import/whole-state.js';
import * as tests from '../features/project-tests/index.js';
import * as providers from '../features/providers/index.js';
import { checked, CHOICE, PROJECT } from '../project/check-options.js';
import type { ProjectOptions, StackChoice } from '../project/options.js';
import { projectHandle } from '../project/stack-names.js';
import { validateProject } from '../project/validate.js';
import { withoutWorkspace, Workspace } from '../project/workspace.js';
import { numberEvents } from '../report/run-host.js';
import type { OperationContext } from '../runner/protocol.js';
import { Runner } from '../runner/runner.js';
import { runIsolated } from './isolate.js';
import type { IsolateOption } from './types.js';

/** The functions as they run in one process. Each takes its options first. */
const LOCAL = {
  addProvider: providers.addProvider,
  addResource: (options: AddResourceOptions) =>
    editor.addResource(options, (source) => {
      const { dir, env, host, signal } = options;
      return providers.addProvider({ dir, env, host, signal, source });
    }),
  convertPulumiProject: async (options: ProjectOptions) =>
    (await import('../features/convert/convert-project.js')).convertProject(options),
  dependencyGraph: editor.dependencyGraph,
  explain: (options: ProjectOptions, topic: string) => explainTopic(topic, options),
  importTerraformState: wholeState.importTerraformState,
  importPulumiStack: wholeState.importPulumiStack,
  installComponents: providers.installComponents,
  listProviders: providers.listProviders,
  runTests: tests.runTests,
  validate: (options: ProjectOptions, choice: StackChoice) =>
    withoutWorkspace(() =>
      new Workspace(projectHandle({ ...options, env: { ...options.env, DRYSTONE_OFFLINE: '1' } })).run((workspace) =>
        validateProject(workspace, checked('validate', choice, CHOICE), { tests: true }),
      ),
    ),
  writeSchemas: editor.writeSchemas,
};
type Name = keyof typeof LOCAL;
type Result<N extends Name> = Awaited<ReturnType<(typeof LOCAL)[N]>>;

const TAKE_A_SIGNAL = new Set<Name>([
  'addProvider',
  'addResource',
  'importTerraformState',
  'importPulumiStack',
  'runTests',
]);

type Options = ProjectOptions & IsolateOption & Pick<tests.TestOptions, 'signal' | 'onResult'>;

interface FunctionCall {
  readonly name: Name;
  readonly options: Options;
  readonly argument: unknown;
}

function callLocal({ name, options, argument }: FunctionCall): Promise<unknown> {
  return (LOCAL[name] as (options: Options, argument: unknown) => Promise<unknown>)(options, argument);
}

export function functionOperations(): { function(call: FunctionCall, context: OperationContext): Promise<unknown> } {
  return {
    function(call, { host, signal, sendItem }) {
      const options = {
        ...call.options,
        host,
        ...(TAKE_A_SIGNAL.has(call.name) && { signal }),
        ...(call.name === 'runTests' && { onResult: sendItem }),
      };
      return callLocal({ ...call, options });
    },
  };
}

export async function callFunction<N extends Name>(name: N, given: Options, argument?: unknown): Promise<Result<N>> {
  // The function itself checks the other options.
  const isObject = typeof given === 'object' && given !== null && !Array.isArray(given);
  const own = isObject ? { host: given.host, isolate: given.isolate } : given;
  await withoutWorkspace(() =>
    checked<Pick<Options, 'host' | 'isolate'>>(name, own, { host: PROJECT.host, isolate: 'true or false' }),
  );

  const { isolate, host = {}, ...options } = given;
  const { signal, onResult, env = process.env, ...data } = options;
  /** Tests that ended before the call moved to a runner run again there, and must not be reported twice. */
  let reported = 0;
  const count = (result: tests.TestResult): void => {
    reported++;
    onResult?.(result);
  };
  const skipReported = (result: unknown): void => {
    if (reported-- <= 0) onResult?.(result as tests.TestResult);
  };

  return (await runIsolated(
    isolate,
    numberEvents(host),
    (runHost) => {
      const counting = typeof onResult === 'function' && { onResult: count };
      return callLocal({ name, options: { ...options, ...counting, host: runHost }, argument });
    },
    async (runHost) => {
      const runner = new Runner(env);
      const input: FunctionCall = { name, options: { ...data, env: { ...env } }, argument };
      return runner
        .call('function', input, { host: runHost, signal, onItem: skipReported })
        .finally(() => runner.close());
    },
  )) as Result<N>;
}
