import { Failure, hasErrors, type Diagnostic } from '../core/diagnostic.js';
import { EMPTY_GRAPH, type Evaluated, type NodeId, type ResourceGraph } from '../core/graph.js';
import { UNKNOWN, type Mapping, type Value } from '../core/value.js';
import type { CompileRequest, ExtraExpression, Policy } from '../evaluator/index.js';
import {
  programFromData,
  readProgram,
  resolveConfig,
  unusedNames,
  unusedSettings,
  type Program,
  type ResolvedConfig,
  type StackFile,
} from '../language/index.js';
import { compileStack } from '../programs/index.js';
import type { Keyring } from '../secrets/keyring.js';
import { configEnvelopes } from './config-envelopes.js';
import type { ProjectHandle, Workspace } from './workspace.js';
import { serverPolicies } from './server-policies.js';
import {
  refusedByDemo,
  serverOf,
  stateSetting,
  unusedEnvironments,
  type StackContext,
  type StackServer,
} from './stack-server.js';
import { stackFileOf } from './stack-file.js';
import { keySourceOf } from './stack-key.js';
import { stackFiles } from './stack-names.js';
import { stateLocation } from './state-location.js';
import type { Origins } from './trace-values.js';
import { followsFromUnused, unusedFiles } from './unused-files.js';

export function programOf({ handle: { program }, files }: Workspace<ProjectHandle>): Evaluated<Program> {
  return typeof program === 'string' ? readProgram(files, program) : programFromData(files, program);
}

export const encryptValue = (keyring: Keyring, value: Value): string => keyring.encrypt(JSON.stringify(value));
const decryptValue = (keyring: Keyring, envelope: string): Value => JSON.parse(keyring.decrypt(envelope)) as Value;

export const isAboutKey = ({ code }: Diagnostic): boolean =>
  ['no-key', 'wrong-key', 'no-credentials', 'permission-denied'].includes(code);

export interface ConfigOptions {
  /** Left out, nothing is decrypted. `configOf` needs it unlocked, which `decryptedConfigOf` sees to. */
  readonly keyring?: Keyring | undefined;
  readonly missing?: 'error' | 'warning' | undefined;
  /** What the stack's team server adds, if it has one. */
  readonly server?: StackContext | undefined;
}

export function configOf(
  workspace: Workspace,
  program: Program,
  stack: StackFile,
  { keyring, missing, server }: ConfigOptions,
): ResolvedConfig {
  const { name: stackName, env, overrides } = workspace.handle;
  const decrypt = keyring && ((envelope: string): Value => decryptValue(keyring, envelope));
  const config = resolveConfig({ program, stack, stackName, env, overrides, decrypt, missing, server });
  workspace.redactor.learn(config.values);
  return config;
}

/** Decrypts the values that are in use. One that the environment overrides needs no key. */
export async function decryptedConfigOf(
  workspace: Workspace,
  program: Program,
  stack: StackFile,
  { keyring, missing, server }: ConfigOptions,
): Promise<ResolvedConfig> {
  if (keyring && configEnvelopes(stack).length > 0) {
    const { env, overrides } = workspace.handle;
    const needed: string[] = [];
    const note = (envelope: string): Value => {
      needed.push(envelope);
      return UNKNOWN;
    };
    resolveConfig({ program, stack, env, overrides, decrypt: note, server });
    await keyring.unlock(needed);
  }
  const config = configOf(workspace, program, stack, { keyring, missing, server });
  // A key that is missing is one mistake, however many values it would have opened.
  const told = new Set<string>();
  const diagnostics = config.diagnostics.filter(
    (one) => !isAboutKey(one) || (!told.has(one.message) && told.add(one.message)),
  );
  return { ...config, diagnostics };
}

export interface LoadOptions extends Pick<ConfigOptions, 'missing'>, Pick<CompileRequest, 'onNeed'> {
  /** Left out, the stack is only validated: nothing is decrypted, and what cannot be known without state passes. */
  readonly keyringOf?: (program: Program, stack: StackFile) => Keyring;
  /** Without `keyringOf`: asks the stack's team server too, and warns if that fails. */
  readonly tryServer?: boolean;
  readonly expressions?: readonly ExtraExpression[];
  /** The stack only stands in for those that the project does not have yet, so its name means nothing. */
  readonly standIn?: boolean;
  /** The program, if it has been read already. */
  readonly program?: Evaluated<Program>;
}

export interface LoadedStack {
  readonly program: Program;
  readonly sandbox: boolean;
  readonly config: Mapping;
  readonly graph: ResourceGraph;
  readonly expressions: readonly NodeId[];
  readonly policies: readonly Policy[];
  readonly diagnostics: readonly Diagnostic[];
  /** Where the values were written. */
  readonly origins: Origins;
  /** The top-level names that a program in code has declared. */
  readonly namesInCode?: readonly string[] | undefined;
  /** Compiles the program again, for when a file that it has read turns out to be secret. */
  readonly recompile?: (() => Promise<LoadedStack>) | undefined;
}

/** A stack that is given as data may have siblings that no file tells of. */
function stacksOf({ handle: { dir, name, stack } }: Workspace): CompileRequest['stacks'] {
  return { names: [...new Set(stackFiles(dir).keys()).add(name)], complete: typeof stack === 'string' };
}

/** Warns of files and settings that have no effect. A plan, which passes its `stack`, warns only of what that sets. */
function unusedParts(
  { handle }: Workspace,
  program: Program,
  found: readonly Diagnostic[],
  stack: StackFile | undefined,
): Diagnostic[] {
  const files = typeof handle.program === 'string' ? unusedFiles(handle.dir, program, found) : [];
  // Another mistake may be why a name is not read, and a program in code reads names in its own way.
  const isExplained = hasErrors(found) || found.some(({ code }) => /^(?:literal-text|misplaced-key)$/.test(code));
  if (program.code || files.length > 0 || isExplained) return files;
  const config = [...program.config.values()].filter(({ name }) => !stack || stack.config.has(name));
  return [
    ...(config.length > 0 ? unusedSettings(program, 'config', config) : []),
    ...(stack ? [] : unusedNames(program)),
  ];
}

/** Reads the program and the stack's files into a graph. It goes on after a mistake, to find the others too. */
export async function loadStack(workspace: Workspace, options: LoadOptions = {}): Promise<LoadedStack> {
  const { keyringOf, expressions, onNeed } = options;
  const { value: program, diagnostics: ofProgram } = options.program ?? programOf(workspace);
  const { value: stack, diagnostics: ofStack } = stackFileOf(workspace);
  const diagnostics = [...ofProgram, ...ofStack];

  let keyring: Keyring | undefined;
  let server: StackServer | undefined;
  try {
    if (stack.sure) {
      // Both throw if their setting cannot be used.
      stateLocation(stateSetting(workspace.handle, stack, program.state), workspace.handle.name);
      keySourceOf(stack);
      server = serverOf(workspace, stack, program.state);
      if (!server && program.complete) diagnostics.push(...unusedEnvironments(stack));
      keyring = keyringOf?.(program, stack);
    }
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    diagnostics.push(...thrown.diagnostics);
  }

  // An editor sends no request, because the address may be half typed or a stranger's.
  const isUnasked = server !== undefined && workspace.handle.access !== undefined;
  const tried = options.tryServer && !isUnasked ? await server?.optionalContext() : undefined;
  const context = keyringOf ? await server?.context(true) : tried?.context;
  diagnostics.push(...(tried?.diagnostics ?? []));
  // What seems to be missing may be on the server.
  const missing = server && !context ? 'warning' : options.missing;
  const config = await decryptedConfigOf(workspace, program, stack, { keyring, missing, server: context });
  const ofConfig = config.diagnostics.filter(({ code }) => !isUnasked || code !== 'missing-config');
  const found = {
    program,
    origins: { program, stack, config },
    sandbox: stack.sandbox,
    config: config.values,
    diagnostics: [...diagnostics, ...ofConfig],
  };
  if (!program.complete) return { ...found, graph: EMPTY_GRAPH, expressions: [], policies: [] };

  const { files, plugins, handle } = workspace;
  // A value that is unknown for want of config has been reported, and must not be again as a loop's or condition's.
  const lenient = !keyringOf || hasErrors(found.diagnostics);
  const request: CompileRequest = {
    program,
    config: config.values,
    stack: handle.name,
    sandbox: stack.sandbox,
    stacks: options.standIn ? undefined : stacksOf(workspace),
    files,
    plugins,
    validating: lenient,
    findUnused: !keyringOf,
    expressions,
    onNeed,
    // An editor asks at each keystroke, and must neither wait for a program nor let it write.
    host: handle.access ? undefined : workspace.programs,
  };
  const imposed = server && context && (await serverPolicies(workspace, server, context, found));
  const compile = async (): Promise<LoadedStack> => {
    const compiled = await compileStack(request);
    const policies = [...(imposed?.value ?? []), ...compiled.policies];
    const ofServer = [...(imposed?.diagnostics ?? []), ...refusedByDemo(compiled.graph, context)];
    const all = [...found.diagnostics, ...compiled.diagnostics, ...ofServer];
    const unused = unusedParts(workspace, program, all, keyringOf ? stack : undefined);
    const causes = all.filter((one) => !followsFromUnused(one, unused));
    return { ...found, ...compiled, policies, diagnostics: [...causes, ...unused], recompile: compile };
  };
  return compile();
}
