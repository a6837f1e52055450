import { hasErrors, type Diagnostic } from '../core/diagnostic.js';
import { checkOffline } from './check-offline.js';
import { checkTestFiles } from './check-tests.js';
import { loadStack, programOf } from './load-stack.js';
import { mistakeKey } from '../report/report-diagnostics.js';
import type { StackChoice, Validation } from './options.js';
import { Workspace, type ProjectHandle, type StackHandle } from './workspace.js';
import { stackPathOf, stackFiles } from './stack-names.js';

const QUOTED_VALUE = /(?<=cannot be |but it is )"(?:[^"\\]|\\.)*"/;

/** One line may come to another wrong value in each stack, and for each item of a loop. That is still one mistake. */
const keyOf = (one: Diagnostic): string =>
  mistakeKey(one.span ? { ...one, message: one.message.replace(QUOTED_VALUE, '') } : one);

/** A mistake in the program that shows in some stacks only says which. */
function merge(found: ReadonlyMap<string, readonly Diagnostic[]>): Diagnostic[] {
  const merged = new Map<string, { diagnostic: Diagnostic; stacks: Set<string> }>();
  for (const [stack, diagnostics] of found) {
    for (const diagnostic of diagnostics) {
      const entry = merged.get(keyOf(diagnostic)) ?? { diagnostic, stacks: new Set() };
      merged.set(keyOf(diagnostic), { ...entry, stacks: entry.stacks.add(stack) });
    }
  }
  return [...merged.values()].map(({ diagnostic, stacks }) => {
    if (stacks.size === found.size || diagnostic.span?.file.sensitive || diagnostic.code === 'missing-config')
      return diagnostic;
    const where = `This happens in the ${stacks.size > 1 ? 'stacks' : 'stack'} ${[...stacks].join(', ')}.`;
    return { ...diagnostic, hint: diagnostic.hint ? `${diagnostic.hint}\n${where}` : where };
  });
}

/** A project with no stack yet is checked against an empty one. */
export function stacksToCheck(files: ReadonlyMap<string, string>): ReadonlyMap<string, StackHandle['stack']> {
  return files.size > 0 ? files : new Map([['dev', {}]]);
}

export async function validateProject(
  shared: Workspace<ProjectHandle>,
  choice: StackChoice,
  { tests = false }: { readonly tests?: boolean } = {},
): Promise<Validation> {
  const { handle } = shared;
  const one = choice.stack ?? (handle.env.DRYSTONE_STACK || undefined);
  const files = one === undefined ? stackFiles(handle.dir) : new Map([[one, stackPathOf(handle.dir, one)]]);
  const program = programOf(shared);
  const missing = one === undefined ? 'warning' : 'error';

  const found = new Map<string, Diagnostic[]>();
  for (const [name, stack] of stacksToCheck(files)) {
    const workspace = new Workspace({ ...handle, name, stack, overrides: choice.config }, shared);
    const loaded = await loadStack(workspace, { program, missing, standIn: files.size === 0, tryServer: true });
    found.set(name, await checkOffline(workspace, loaded));
  }
  const ofProgram = merge(found);
  const diagnostics = tests ? [...ofProgram, ...checkTestFiles(shared, program.value, ofProgram)] : ofProgram;
  return { valid: !hasErrors(diagnostics), stacks: [...files.keys()], diagnostics: shared.report(diagnostics) };
}
