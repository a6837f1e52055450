/** Writes a stack file, with its secrets encrypted under the stack's own key. */
import { containsUnknown, mappingOf, reveal, type Json, type Value } from '../../core/value.js';
import { findBackend } from '../../deploy/storage/find-backend.js';
import { escaped, rewriteYaml, type Origin } from '../../language/index.js';
import { encryptValue } from '../../project/load-stack.js';
import { stackFileText } from '../../project/stack-file.js';
import { Workspace, type ProjectHandle } from '../../project/workspace.js';
import { isOptional, type Config, type ConfigValue } from './config.js';
import { originOf, originsWithin, present } from './draft.js';
import type { Findings } from './findings.js';
import type { StackValues } from './read-stack.js';
import type { Conversion } from './types.js';

const shellWord = (word: string): string =>
  /^[\w:.][\w:./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** A secret that is missing stops a run by itself only if nothing else can stand in for it. */
export function listLockedSecrets(
  stacks: readonly StackValues[],
  config: Config,
  findings: Findings,
): Conversion['secretsToSet'] {
  return stacks.flatMap(({ stack: { name: stack }, lockedBecause }) =>
    [...config.values.values()].flatMap((target) => {
      const { name } = target;
      const given = target.byStack.get(stack);
      if (!given || !containsUnknown(reveal(given.value))) return [];
      const { key, keySpan } = given.entry;
      const command = `pulumi config get ${shellWord(key)} --stack ${stack} | drystone config set ${name} --stack ${stack}`;
      const isRequired = target.default === undefined && !isOptional(target, stacks.length);
      const message = `the secret ${name} of the stack ${stack} is not set yet`;
      findings[isRequired ? 'note' : 'block'](keySpan, message, `${lockedBecause}. To set it, run: ${command}`);
      return [{ stack, name, command }];
    }),
  );
}

/** Pulumi keeps a number, a list or a mapping as JSON text if it was set as one value. */
function plainValue(config: Config, target: ConfigValue, given: Value): Json {
  const value = reveal(given) as Json;
  const { type } = config.typeOf(target);
  if (type === 'string' && typeof value !== 'object') return String(value);
  if (typeof value !== 'string' || !target.type) return value;
  try {
    return (
      type === 'list' || type === 'any' || String(JSON.parse(value)) === value ? JSON.parse(value) : value
    ) as Json;
  } catch {
    return value;
  }
}

/** `project` sees the new program, and an empty file for the stack. */
export async function writeStack(
  project: Workspace<ProjectHandle>,
  { stack }: StackValues,
  config: Config,
): Promise<string> {
  const { name, file } = stack;
  const handle = { ...project.handle, name, stack: `stacks/${name}.yaml`, overrides: undefined };
  const backend = findBackend(new Workspace(handle, project));
  const entries: [string, Json][] = [];
  const origins: Origin[] = [];
  const leftOut: Findings['leftOut'] = [];
  for (const target of config.values.values()) {
    const given = target.byStack.get(name);
    if (!given) continue;
    if (containsUnknown(reveal(given.value))) {
      leftOut.push({
        span: given.entry.keySpan,
        heading: `Not converted. Run: drystone config set ${target.name} --stack ${name}`,
      });
      continue;
    }
    const value = plainValue(config, target, given.value);
    const path = ['config', target.name];
    if (target.secret) await backend.readyKey();
    else origins.push(...originsWithin(path, given.entry.value));
    entries.push([target.name, target.secret ? { encrypted: encryptValue(backend.keyring, value) } : escaped(value)]);
    origins.push(originOf(path, given.entry));
  }
  const data = present({ config: entries.length > 0 ? mappingOf(entries) : undefined });
  return stackFileText(name, false) + rewriteYaml(data, { files: [file], origins, leftOut });
}
