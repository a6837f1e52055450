import type { Declaration, TypeName } from '../../core/declaration.js';
import { containsSecret, display, fieldOf, isUnknown } from '../../core/value.js';
import { configOf, programOf } from '../../project/load-stack.js';
import type { StackOptions } from '../../project/options.js';
import { stackFileOf } from '../../project/stack-file.js';
import { serverOf } from '../../project/stack-server.js';
import { holdsSecret } from '../../core/declaration.js';
import type { ProgramOutline } from '../protocol.js';
import { inWorkspace } from './in-workspace.js';

/** A default or a choice that is in or around a secret may be that secret. */
function withoutSecrets(declaration: Declaration, isSecret = false): Declaration {
  if (!isSecret && !holdsSecret(declaration)) return declaration;
  const { default: given, allowed: _, items, values, fields, ...rest } = declaration;
  const inner = (part: Declaration | TypeName): Declaration | TypeName =>
    typeof part === 'string' ? part : withoutSecrets(part, isSecret || declaration.secret);
  return {
    ...rest,
    ...(given !== undefined && { optional: true }),
    ...(items && { items: inner(items) }),
    ...(values && { values: inner(values) }),
    ...(fields && { fields: Object.fromEntries(Object.entries(fields).map(([name, one]) => [name, inner(one)])) }),
  };
}

/** It runs none of the program's code. Undefined if the program's files cannot be read. */
export function outlineOf(options: StackOptions): Promise<ProgramOutline | undefined> {
  return inWorkspace(options, async (workspace) => {
    const [program, stack] = [programOf(workspace).value, stackFileOf(workspace).value];
    if (!program.complete || !stack.complete) return undefined;
    const context = await serverOf(workspace, stack, program.state)?.context(false);
    const server = context && { ...context, settings: {} };
    const { values, origins } = configOf(workspace, program, stack, { missing: 'warning', server });
    const declared = [...program.config.values()];
    const held = declared.flatMap(({ name, declaration }): [string, ProgramOutline['values'][string]][] => {
      const [value, origin] = [fieldOf(values, name), origins.get(name)];
      if (value === undefined || origin === undefined) return [];
      const secret = holdsSecret(declaration) || containsSecret(value);
      return [[name, { ...(!secret && !isUnknown(value) && { value: display(value) }), secret, origin }]];
    });
    return {
      config: Object.fromEntries(declared.map(({ name, declaration }) => [name, withoutSecrets(declaration)])),
      values: Object.fromEntries(held),
    };
  });
}
