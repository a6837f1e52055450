/** A stack reference, as the properties of a `core:Stack` lookup. */
import { dirname } from 'node:path';
import type { JsonObject } from '../../../core/value.js';
import { escaped } from '../../../language/index.js';
import { namesIn } from '../../../project/project-folder.js';
import { present } from '../draft.js';
import { projectNameIn } from '../read-project.js';
import { template } from './code.js';
import { literal, textFrom, textOf, type Expr } from './parse-value.js';
import type { Writer } from './writer.js';

const isBuiltIn = (expr: Expr | undefined, field: string): boolean =>
  expr?.kind === 'reference' && expr.name === 'pulumi' && expr.path[0] === field;

/** The parts of `organization/project/stack`. */
function segmentsOf(name: Expr): Expr[] {
  const segments: Expr[][] = [[]];
  for (const part of name.kind === 'text' ? name.parts : [name]) {
    const [first = part, ...others] =
      textOf(part)
        ?.split('/')
        .map((text) => literal(text, name.span)) ?? [];
    segments.at(-1)?.push(first);
    segments.push(...others.map((other) => [other]));
  }
  return segments.map((parts) => textFrom(parts, name.span));
}

/** Pulumi finds a project by its name, and Drystone by its folder. Only the folders beside this one are tried. */
export function writeStackReference(writer: Writer, given: Expr): JsonObject {
  const { files, findings, project } = writer.parts;
  const name = writer.scope.resolve(given);
  const segments = segmentsOf(name);
  const last = segments.at(-1) ?? name;
  const hint = 'Convert and import that stack, and give the lookup its folder as "path", or its "state".';
  const isComputed = segments.length === 1 && textOf(name) === undefined && !isBuiltIn(name, 'stack');
  const stack = template(isComputed ? [{ code: `$split(${writer.code(given)}, '/')[-1]` }] : writer.pieces(last));
  const other = segments.length === 3 ? segments[1] : undefined;
  if (!isComputed && (!other || isBuiltIn(other, 'project') || textOf(other) === project.name)) return { stack };

  const wanted = textOf(other);
  const beside = namesIn(dirname(files.dir)).map((folder) => `../${folder}`);
  const [path, second] = wanted ? beside.filter((folder) => projectNameIn(files, folder) === wanted) : [];
  if (path && !second)
    findings.note(given.span, `the stack is now read from ${path}`, 'Convert and import that project first.');
  else findings.block(given.span, 'it is not known where the project of this stack is', hint);
  return present({ stack, path: path && !second ? escaped(path) : undefined });
}
