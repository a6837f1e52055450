import { conform, conformFields } from '../core/conform.js';
import { error } from '../core/diagnostic.js';
import { formatSpan } from '../core/source.js';
import { listWords } from '../core/spelling.js';
import { keysOf, mappingOf, reveal, type Json } from '../core/value.js';
import {
  DataError,
  FunctionError,
  isBuiltInFunction,
  isReservedFunction,
  optionsOf,
  type HostFunction,
} from '../expression/index.js';
import { fromYamlDocuments, toYaml, type FunctionBlock } from '../language/index.js';
import { declarationFaults, fieldFaults } from '../plugin/declaration-faults.js';
import { isFunctionDefinition, type FunctionDefinition } from '../plugin/define-function.js';
import { guardCall, type GuardOptions } from '../plugin/guard-call.js';
import { copyData } from '../plugin/plain-data.js';
import { fileFunctions } from './file-functions.js';
import { pluginDiagnostic, pluginSource } from './plugin-source.js';
import type { Compiler } from './compiler.js';
import { templateFunction } from './template-function.js';
import { warnOfUnknownKeys } from './unknown-keys.js';
import { warnOfDeclarations } from './warn-of-declarations.js';

const FUNCTION_KEYS = ['description', 'inputs', 'returns', 'run'] satisfies (keyof FunctionDefinition)[];

function parseYaml(...[text, options, ...rest]: Json[]): Json {
  const { list = false } = optionsOf('fromYaml', options, ['list']);
  if (typeof text !== 'string' || typeof list !== 'boolean' || rest.length > 0)
    throw new FunctionError("$fromYaml takes text, and perhaps { 'list': true }");
  const { values, mistakes } = fromYamlDocuments(text);
  const [first] = mistakes;
  if (first) throw new DataError(first.message, first.line, first.hint);
  return list || values.length > 1 ? values : (values[0] ?? null);
}

function fromPlugin(name: string, definition: FunctionDefinition, guard: GuardOptions): HostFunction {
  const [declarations, returns] = [definition.inputs ?? {}, definition.returns ?? 'any'];
  const names = keysOf(declarations);
  return async (...args) => {
    if (args.length > names.length) {
      const hint = names.length > 0 ? `It takes ${listWords(names)}.` : 'It takes none.';
      throw new FunctionError(`$${name} is given too many arguments`, { hint });
    }
    const given = mappingOf(args.map((argument, at) => [names[at] as string, argument]));
    const { value: inputs, problems } = conformFields(given, declarations, `$${name}`, { noun: 'argument' });
    const [wrong] = problems;
    if (wrong?.code === 'plugin-error') throw new FunctionError(wrong.message, { code: wrong.code, hint: wrong.hint });
    if (wrong) throw new FunctionError(wrong.message, { hint: `Write $${name}(${names.join(', ')}).` });

    const answer = await guardCall(
      async () => copyData(await definition.run({ inputs: copyData(reveal(inputs)) as never })),
      guard,
    );
    if (!answer.ok) {
      const { code, message = '', hint, stack, span } = answer.problems[0] ?? {};
      throw new FunctionError(message, { code, stack, hint: hint ?? (span && `See ${formatSpan(span)}.`) });
    }
    const result = conform(answer.value, returns, `the result of $${name}`);
    const [broken] = result.problems;
    if (broken)
      throw new FunctionError(broken.message, { code: 'plugin-error', hint: 'This is a bug in the function.' });
    return result.value === undefined ? undefined : (reveal(result.value) as Json);
  };
}

async function loadFunction(
  compiler: Compiler,
  { name, source, file }: FunctionBlock,
): Promise<HostFunction | undefined> {
  if (!source) return undefined;
  const { plugins, files } = compiler.request;
  const answer = await plugins.module(pluginSource(source.text, file.path, files.dir));
  if (!answer.ok) compiler.reportAll(answer.problems.map((problem) => pluginDiagnostic(problem, source.span)));
  else if (answer.value.kind === 'code' && isFunctionDefinition(answer.value.value)) {
    const definition = answer.value.value;
    const subject = `the function in ${source.text}`;
    compiler.reportAll([
      ...warnOfUnknownKeys(definition, FUNCTION_KEYS, subject, source.span),
      ...warnOfDeclarations(fieldFaults(definition.inputs ?? {}, 'inputs'), subject, source.span),
      ...warnOfDeclarations(declarationFaults(definition.returns ?? 'any', 'returns'), subject, source.span),
    ]);
    const guard = { what: `the function $${name}`, dir: files.dir, file: answer.value.file };
    const call = fromPlugin(name, definition, guard);
    return Object.assign(call, { source: source.text });
  } else {
    const hint = 'Its file must have "export default defineFunction({ ... })".';
    compiler.report(error('plugin-error', `${source.text} is not a function`, { hint, span: source.span }));
  }
  return undefined;
}

export interface Functions {
  /** The program's own hide the built-in ones, so that a new built-in function breaks no program. */
  readonly all: ReadonlyMap<string, HostFunction>;
  /** For a component from a library, whose author meant the built-in ones. */
  readonly builtInFirst: ReadonlyMap<string, HostFunction>;
  /** Those that could not be loaded. An expression that calls one fails with no further message. */
  readonly broken: ReadonlySet<string>;
}

/** The functions that need files or YAML, and the program's own. */
export async function loadFunctions(compiler: Compiler): Promise<Functions> {
  const { program, files } = compiler.request;
  const all = new Map<string, HostFunction>([
    ...Object.entries(fileFunctions(files)),
    ['template', templateFunction(files)],
    ['toYaml', (value = null) => toYaml(value)],
    ['fromYaml', parseYaml],
  ]);
  const builtInFirst = new Map(all);
  const broken = new Set<string>();
  for (const block of program.functions.values()) {
    const { name, nameSpan: span } = block;
    if (isReservedFunction(name)) {
      compiler.report(
        error('duplicate-name', `$${name} is a built-in function that cannot be replaced`, {
          hint: 'Give yours another name.',
          span,
        }),
      );
      continue;
    }
    const loaded = await loadFunction(compiler, block);
    if (!loaded) broken.add(name);
    const own = loaded ?? Object.assign(() => undefined, { source: name });
    all.set(name, own);
    if (!isBuiltInFunction(name)) builtInFirst.set(name, own);
  }
  return { all, builtInFirst, broken };
}
