/** The blocks that bring in code: providers, functions and policies. */
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { entryOf, isEmpty, type MappingEntry } from '../node.js';
import {
  given,
  readBoolean,
  readChoice,
  readComputable,
  readFields,
  readProse,
  readScalar,
  readText,
  readTexts,
} from '../shape.js';
import { namedBy } from './names.js';
import type { FunctionBlock, PolicyBlock, ProviderBlock } from './program.js';

const PROVIDER_KEYS = ['source', 'version', 'config', 'allowInSandbox', 'markObjects'] as const;
const RULE_KEYS = ['types', 'when', 'require', 'message'] as const;
const POLICY_KEYS = ['source', 'config', ...RULE_KEYS, 'level', 'stacks', 'onDestroy', 'description'] as const;

export function readProvider(entry: MappingEntry, found: Diagnostic[]): ProviderBlock {
  const before = found.length;
  const subject = `provider ${JSON.stringify(entry.key)}`;
  const form = {
    subject,
    keys: PROVIDER_KEYS,
    hint: 'Write "source:" or "config:" on its own line below it, indented.',
    otherwise: (key: string): string => `If "${key}" is a setting, it belongs under "config:", indented further.`,
  };
  const { source, version, config, allowInSandbox, markObjects } = readFields(entry.value, form, found) ?? {};
  return {
    ...namedBy(entry),
    node: entry.value,
    source: readText(source?.value, `the source of ${subject}`, found),
    version: readText(version?.value, `the version of ${subject}`, found),
    config: readComputable(config?.value, `"config" of ${subject}`, found),
    allowInSandbox: readBoolean(allowInSandbox?.value, `"allowInSandbox" of ${subject}`, found) ?? false,
    markObjects: readBoolean(markObjects?.value, `"markObjects" of ${subject}`, found) ?? false,
    broken: found.length > before,
  };
}

/** A component says which provider it needs. The settings are its user's to give. */
export function readNeededProvider(entry: MappingEntry, found: Diagnostic[]): ProviderBlock {
  const before = found.length;
  const subject = `provider ${JSON.stringify(entry.key)}`;
  const form = {
    subject,
    keys: ['source', 'version'] as const,
    hint: 'Write "source:" and "version:" on their own lines below it, indented.',
    otherwise: (): string => 'A component gives only "source" and "version". Settings belong in the program.',
  };
  const { source, version } = readFields(entry.value, form, found) ?? {};
  return {
    ...namedBy(entry),
    node: entry.value,
    source: readText(source?.value, `the source of ${subject}`, found),
    version: readText(version?.value, `the version of ${subject}`, found),
    config: undefined,
    allowInSandbox: false,
    markObjects: false,
    broken: found.length > before,
  };
}

export function readFunction(entry: MappingEntry, found: Diagnostic[]): FunctionBlock {
  const { key, keySpan: span, value } = entry;
  const subject = `function ${JSON.stringify(key)}`;
  const before = found.length;
  const source =
    value.kind === 'mapping' ? readFields(value, { subject, keys: ['source'] }, found)?.source?.value : value;
  if (isEmpty(source) && found.length === before) {
    found.push(
      error('missing-key', `${subject} names no file`, { span, hint: `Write "${key}: ./functions/${key}.ts".` }),
    );
  }
  if (key.includes('-')) {
    const hint = `Use letters, digits and _, as in "${key.replaceAll('-', '_')}".`;
    found.push(error('invalid-name', `the name of ${subject} cannot have a hyphen`, { span, hint }));
  }
  return { ...namedBy(entry), source: readText(source, `the source of ${subject}`, found) };
}

export function readPolicy(entry: MappingEntry, found: Diagnostic[]): PolicyBlock | undefined {
  const before = found.length;
  const subject = `policy ${JSON.stringify(entry.key)}`;
  const hint = 'Give it "source", for a policy that is ready-made, or "require", with an expression that must be true.';
  const otherwise = entryOf(entry.value, 'source')
    ? (key: string): string => `If "${key}" is a setting of the policy, it belongs under "config:", indented further.`
    : undefined;
  const fields = readFields(entry.value, { subject, keys: POLICY_KEYS, hint, otherwise }, found);
  if (!fields) return undefined;
  const list = (key: 'stacks' | 'types'): PolicyBlock['stacks'] =>
    given(fields[key]) && readTexts(fields[key]?.value, `"${key}" of ${subject}`, found);
  const base = {
    ...namedBy(entry),
    node: entry.value,
    description: readProse(fields.description?.value, `the description of ${subject}`, found),
    stacks: list('stacks'),
    onDestroy: readBoolean(fields.onDestroy?.value, `"onDestroy" of ${subject}`, found),
    level: readChoice(fields.level?.value, ['block', 'warn'], `the level of ${subject}`, found),
  };

  const isPlugin = given(fields.source) !== undefined;
  const require = given(fields.require);
  if (!isPlugin && !require) {
    found.push(error('missing-key', `${subject} has neither "source" nor "require"`, { span: entry.keySpan, hint }));
    return undefined;
  }
  for (const key of isPlugin ? RULE_KEYS : (['config'] as const)) {
    const span = fields[key]?.keySpan;
    const message = `${subject} has ${isPlugin ? 'a' : 'no'} "source", so it cannot have "${key}"`;
    const forms = 'A policy has either "source" and "config", or "types", "when", "require" and "message".';
    if (span) found.push(error('unknown-key', message, { span, hint: forms }));
  }
  if (require && !isPlugin) {
    const message = readScalar(fields.message?.value, `the message of ${subject}`, found);
    const rule = { types: list('types'), when: given(fields.when), require, message };
    return { ...base, kind: 'rule', ...rule, broken: found.length > before };
  }
  const source = readText(fields.source?.value, `the source of ${subject}`, found);
  const config = readComputable(fields.config?.value, `"config" of ${subject}`, found);
  return source && { ...base, kind: 'plugin', source, config, broken: found.length > before };
}
