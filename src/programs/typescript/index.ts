/** A TypeScript program is the root component: its inputs are the config values, and its children have no prefix. */
import { error, warning, type Diagnostic } from '../../core/diagnostic.js';
import type { Evaluated } from '../../core/graph.js';
import {
  pluginDiagnostic,
  pluginSource,
  surroundingsOf,
  type BuiltProgram,
  type CompileRequest,
} from '../../evaluator/index.js';
import type { Text } from '../../language/index.js';
import { buildComponent } from '../../plugin/build-component.js';
import type { ComponentDefinition } from '../../plugin/define-component.js';
import { isProgram } from '../../plugin/define-program.js';
import { spanOfStack } from '../../plugin/guard-call.js';
import { callSite } from '../../plugin/output.js';
import type { CallSite } from '../../plugin/recipe.js';
import type { ProgramSource } from '../program-source.js';
import { configView } from './config-view.js';
import { importCode } from './import-code.js';

const ROOT = { dir: '.', name: '', address: '' };

async function build(named: Text, request: CompileRequest): Promise<Evaluated<BuiltProgram | undefined>> {
  const { files, plugins } = request;
  const stopped = (problems: readonly Diagnostic[]): Evaluated<undefined> => ({
    value: undefined,
    diagnostics: problems.map((problem) => (problem.span ? problem : pluginDiagnostic(problem, named.span))),
  });

  const loaded = await plugins.module(pluginSource(named.text, named.span.file.path, files.dir));
  if (!loaded.ok) return stopped(loaded.problems);
  const definition = loaded.value.kind === 'code' ? loaded.value.value : undefined;
  if (!isProgram(definition)) {
    const hint = 'Its file must have "export default defineProgram(({ resource }) => { ... })".';
    return stopped([error('plugin-error', `${named.text} is not a program`, { hint })]);
  }

  // It is noted outside the program's own code, which might catch the exception.
  let unknown: { readonly name: string; readonly site: CallSite } | undefined;
  const config = configView(request, (name) => (unknown ??= { name, site: callSite() }));
  const root: ComponentDefinition = {
    build: ({ inputs: _inputs, component: _component, ...context }) => definition.program({ ...context, config }),
  };
  const guard = { what: `the program ${named.text}`, dir: files.dir, file: loaded.value.file };
  const answer = await buildComponent(root, { ...surroundingsOf(request), inputs: {}, component: ROOT }, guard);
  if (unknown) {
    const report = request.validating ? warning : error;
    const message = `${named.text} could not be checked, because it reads config.${unknown.name}, which is not known`;
    const span = spanOfStack(unknown.site.stack, guard.dir, guard.file);
    return stopped([report('not-known-yet', message, { span, hint: `Give ${unknown.name} a valid value first.` })]);
  }
  return answer.ok ? { value: { ...answer.value, guard }, diagnostics: [] } : stopped(answer.problems);
}

export function typescriptProgram(named: Text): ProgramSource {
  return { build: (request) => build(named, request), importCode };
}
