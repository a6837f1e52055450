import { NAME_PATTERN } from '../core/address.js';
import { error, type Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import type { BuiltProgram } from '../evaluator/index.js';
import { RESERVED_NAMES, type Named, type Program } from '../language/index.js';
import { spanOfStack } from '../plugin/guard-call.js';

function usedTwice({ name, nameSpan, file }: Named, span: SourceSpan | undefined): Diagnostic {
  return error('duplicate-name', `the name ${JSON.stringify(name)} is also used in ${file.path}`, {
    span,
    related: [{ message: 'first used here', span: nameSpan }],
    hint: `If it has moved into the program, remove it from ${file.path}. Otherwise rename one of them.`,
  });
}

/** Code and drystone.yaml share the top level, so the names from code follow the rules of the names in YAML. */
export function checkNames(program: Program, { children, outputs, guard }: BuiltProgram): Diagnostic[] {
  const found: Diagnostic[] = [];
  const spanAt = (stack?: string): SourceSpan | undefined => spanOfStack(stack, guard.dir, guard.file);
  for (const [name, { kind, site }] of new Map(children.map((child) => [child.name, child]))) {
    const other = program.resources.get(name) ?? program.lookups.get(name) ?? program.variables.get(name);
    if (other) found.push(usedTwice(other, spanAt(site.stack)));
    if (RESERVED_NAMES.has(name)) {
      const hint = `"${name}" already means something in expressions. Choose another name, such as "my-${name}".`;
      const span = spanAt(site.stack);
      found.push(error('invalid-name', `"${name}" is reserved, and cannot be the name of a ${kind}`, { hint, span }));
    }
  }
  for (const name of outputs.keys()) {
    const other = program.outputs.get(name);
    if (other) found.push(usedTwice(other, spanAt()));
    if (!NAME_PATTERN.test(name)) {
      const hint = 'A name starts with a letter from a to z, and goes on with letters, digits, - and _.';
      const message = `${JSON.stringify(name)} cannot be the name of an output`;
      found.push(error('invalid-name', message, { hint, span: spanAt() }));
    }
  }
  return found;
}
