/** From a program of any kind to a graph. Each kind of program in code is one `ProgramSource`. */
import { error, hasErrors, type Diagnostic } from '../core/diagnostic.js';
import { compileProgram, type BuildComponent, type Compilation, type CompileRequest } from '../evaluator/index.js';
import type { Program, Text } from '../language/index.js';
import { isPath } from '../plugin/plugin-loader.js';
import { checkNames } from './check-names.js';
import type { ProgramSource } from './program-source.js';
import { PULUMI_PREFIX, pulumiProgram } from './pulumi/index.js';
import { typescriptProgram } from './typescript/index.js';

export type { ImportedResource, ProgramSource } from './program-source.js';

const KINDS: readonly { readonly path: RegExp; readonly open: (named: Text) => ProgramSource }[] = [
  { path: /\.[cm]?[jt]s$/, open: typescriptProgram },
];

const buildComponent: BuildComponent = async (use, values) =>
  (await import('./pulumi/component/build.js')).buildComponent(use, values);

/** Undefined for a program that is all YAML, and for a `program` of no known kind. */
export function programSourceOf({ code }: Program): ProgramSource | undefined {
  if (code?.text.startsWith(PULUMI_PREFIX)) return pulumiProgram(code);
  return code && isPath(code.text) ? KINDS.find(({ path }) => path.test(code.text))?.open(code) : undefined;
}

function unknownKind({ text, span }: Text): Diagnostic {
  const hint = KINDS.some(({ path }) => path.test(text))
    ? `A path starts with ./, as in "program: ./${text}".`
    : 'Write a path such as "program: ./main.ts", or "program: pulumi:." for a Pulumi project. For more YAML files, use "include".';
  return error('wrong-type', '"program" must be the path of a TypeScript file', { hint, span });
}

/** Compiles drystone.yaml together with the program that it names, if any. That program runs once for each call. */
export async function compileStack(given: CompileRequest): Promise<Compilation> {
  const request = { ...given, buildComponent };
  const { program } = request;
  if (!program.code || !program.complete) return compileProgram(request);

  const source = programSourceOf(program);
  const ran = source ? await source.build(request) : { value: undefined, diagnostics: [unknownKind(program.code)] };
  const [live, built] = typeof ran.value === 'function' ? [ran.value, undefined] : [undefined, ran.value];
  const found = [...ran.diagnostics, ...(built ? checkNames(program, built) : [])];
  // As with a YAML file that cannot be read, the rest is not compiled, because any name may be missing.
  const complete = ran.value !== undefined && !hasErrors(found);
  const compiled = await compileProgram({ ...request, built, live, program: { ...program, complete } });
  const namesInCode = live ? [] : built?.children.map(({ name }) => name);
  return { ...compiled, namesInCode, diagnostics: [...found, ...compiled.diagnostics] };
}
