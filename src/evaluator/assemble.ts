import { toText } from '../core/conform-scalars.js';
import { error, type Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import { entriesOf, isList, isMapping, mappingOf, Secret, secret, UNKNOWN, type Value } from '../core/value.js';
import type { Leaf, MappingPart, Part } from './form.js';

export interface Assembly {
  readonly valueOf: (leaf: Leaf) => Value;
  readonly diagnostics: Diagnostic[];
}

export function kindOf(value: Value): string {
  if (value === null) return 'empty';
  if (typeof value === 'object') return isList(value) ? 'a list' : 'a mapping';
  if (typeof value === 'string') return 'text';
  return typeof value === 'number' ? 'a number' : 'true or false';
}

/** Puts the values of the leaves in their places. Each keeps its own secret mark, so its neighbours stay readable. */
export function assemble(part: Part, assembly: Assembly): Value {
  switch (part.kind) {
    case 'constant':
      return part.value;
    case 'broken':
      return UNKNOWN;
    case 'list':
      return part.items.map((item) => assemble(item, assembly));
    case 'mapping':
      return assembleMapping(part, assembly);
    default:
      return assembly.valueOf(part);
  }
}

/** An unknown or secret key, or merge, makes the whole mapping so, since keys cannot carry marks of their own. */
function assembleMapping({ entries, merges }: MappingPart, assembly: Assembly): Value {
  let [unknown, hidden] = [false, false];
  const open = (part: Part): Value => {
    const value = assemble(part, assembly);
    hidden ||= value instanceof Secret;
    const plain = value instanceof Secret ? value.reveal() : value;
    unknown ||= plain === UNKNOWN;
    return plain;
  };
  const refuse = (diagnostic: Diagnostic): void => {
    unknown = true;
    assembly.diagnostics.push(diagnostic);
  };

  const pairs: [string, Value][] = [];
  const merged = merges.flatMap(({ part, span }) => [open(part)].flat().map((value: Value) => ({ value, span })));
  for (const { value, span } of merged.reverse()) {
    if (isMapping(value)) for (const pair of entriesOf(value)) pairs.push(pair);
    else if (value !== null && value !== UNKNOWN) {
      const hint = 'Merge something that has "name: value" entries.';
      refuse(error('wrong-type', `<< merges a mapping, but this is ${kindOf(value)}`, { hint, span }));
    }
  }

  let taken: Set<string> | undefined;
  for (const entry of entries) {
    const value = assemble(entry.value, assembly);
    if (!('span' in entry)) {
      pairs.push([entry.key, value]);
      continue;
    }
    const key = open(entry.key);
    if (key === UNKNOWN) continue;
    const text = toText(key);
    taken ??= new Set(entries.map((each) => each.key).filter((each) => typeof each === 'string'));
    if (text === undefined)
      refuse(error('wrong-type', `a key must be text, but this is ${kindOf(key)}`, { span: entry.span }));
    else if (taken.has(text)) refuse(repeatedKey(hidden ? undefined : text, entry.span));
    else {
      taken.add(text);
      pairs.push([text, value]);
    }
  }
  const mapping = unknown ? UNKNOWN : mappingOf(pairs);
  return hidden ? secret(mapping) : mapping;
}

function repeatedKey(key: string | undefined, span: SourceSpan): Diagnostic {
  const message = `this mapping already has ${key === undefined ? 'this key' : `the key ${JSON.stringify(key)}`}`;
  return error('duplicate-key', message, { hint: 'Each key may stand only once.', span });
}
