import { declarationOf } from '../core/declaration.js';
import { error } from '../core/diagnostic.js';
import type { NodeId } from '../core/graph.js';
import type { SourceSpan } from '../core/source.js';
import { containsSecret, containsUnknown, fieldOf, isMapping, mappingOf, UNKNOWN, type Value } from '../core/value.js';
import { buildComponent, isLateInput, type BuildRequest } from '../plugin/build-component.js';
import type { Surroundings } from '../plugin/define-component.js';
import { realPathOf } from '../plugin/real-path.js';
import { archiveInCode } from './archive-function.js';
import type { CodeComponent } from './block.js';
import type { Library } from './check-body.js';
import { codeContents, type CodeContents } from './code-contents.js';
import { isOpen, outlineOf } from './form.js';
import { reportIn, type Frame } from './frame.js';
import { gatherNodes } from './gather-nodes.js';
import { pluginDiagnostic } from './plugin-source.js';
import type { Item } from './read-options.js';
import type { CompileRequest } from './request.js';
import { awaited, bindingOf, FAILED, valueOf, type Group, type Source, type Work } from './source.js';
import { refuseUnknown, waitForValues } from './value-now.js';

export interface Built extends CodeContents {
  /**
   * The nodes that its plain inputs came from. Every child depends on all of them, because their use cannot be traced
   * through code.
   */
  readonly dependsOn: readonly NodeId[];
}

/** A deferred input is not evaluated yet, so it counts as given unless it is clearly absent. */
function mayBeGiven(type: CodeComponent, { block: { properties } }: Item, name: string): boolean {
  const outline = outlineOf(properties);
  const fallback = declarationOf(type.inputs[name]).default;
  return isOpen(properties) || !isMapping(outline) || (fieldOf(outline, name) ?? fallback ?? null) !== null;
}

/** What code may know of the project. It reads through `files`, so that watch and saved plans see what it read. */
export function surroundingsOf({ files, program, stack }: CompileRequest): Omit<BuildRequest, 'inputs' | 'component'> {
  return {
    project: program.name,
    stack,
    files: (glob: string) => files.glob(glob),
    readFile: (path: string): Uint8Array => {
      if (!files.isSecret?.(path)) return files.read(path);
      throw new Error(`${path} was written from a secret. To keep it secret, give it as an input, with $file`);
    },
    realPath: (path: string) => realPathOf(files.dir, path),
    makeArchive: (args: readonly Value[]) => archiveInCode(files, args),
  };
}

/** Runs `build` once the plain inputs are known. `inner` is the frame that its children will be in. */
export function* buildCodeComponent(
  library: Library,
  type: CodeComponent,
  item: Item,
  inputs: Group,
  inner: Frame,
  component: Surroundings['component'],
): Work<Built | Source> {
  const { frame } = item.scope;
  const given: [string, Value][] = [];
  const dependsOn: NodeId[] = [];
  let standIn: Source | undefined;
  for (const [name, lazy] of inputs.parts) {
    if (isLateInput(type.inputs[name])) {
      if (mayBeGiven(type, item, name)) given.push([name, UNKNOWN]);
      continue;
    }
    const span = (): SourceSpan | undefined => item.block.locate(['properties', name]);
    const gathered = yield* gatherNodes(frame.compiler, lazy, 'outputs', { weak: false, span });
    const ids = gathered?.ids ?? [];
    const value = valueOf(bindingOf(lazy, yield* waitForValues(frame, ids))) ?? null;
    const what = `the input ${name} of ${type.text}`;
    if (!gathered || gathered.failed) standIn = FAILED;
    else if (containsSecret(value)) {
      const hint = `In the component, declare ${name} with "secret: true". It then arrives as an output.`;
      reportIn(
        frame,
        error('secret-not-allowed', `${what} is given a secret, but it is a plain input`, {
          hint,
          span: span(),
          concealed: true,
        }),
      );
      standIn = FAILED;
    } else if (containsUnknown(value)) {
      const unknownHint = `In the component, declare ${name} with "deferred: true". It then arrives as an output.`;
      const refused = refuseUnknown(ids, frame, { what, span, unknownHint });
      standIn ??= refused;
    } else if (value !== null) given.push([name, value]);
    for (const id of ids) dependsOn.push(id);
  }
  if (standIn) return standIn;

  const guard = { what: `the component ${type.text}`, dir: frame.compiler.request.files.dir, file: type.file };
  const request = { ...surroundingsOf(frame.compiler.request), inputs: mappingOf(given), component };
  const answer = yield* awaited(buildComponent(type.definition, request, guard));
  if (answer.ok)
    return {
      ...(yield* awaited(codeContents(library, answer.value, guard, (found) => reportIn(inner, found)))),
      dependsOn,
    };
  for (const problem of answer.problems) {
    const named = problem.path ? item.block.locate(['properties', ...problem.path]) : item.block.locate([]);
    reportIn(frame, pluginDiagnostic(problem, named));
  }
  return FAILED;
}
