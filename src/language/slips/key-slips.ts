/** Keys that mean something elsewhere, and stand in a mapping that takes any key. */
import { toBoolean, toChoice, toNumber } from '../../core/conform-scalars.js';
import { declarationOf, typeOf, type Declaration } from '../../core/declaration.js';
import type { Slip } from '../../core/slip.js';
import { entryOf, type MappingEntry, type Node } from '../node.js';
import { OPTION_NAMES } from '../program/program.js';
import type { Place } from './place.js';

const fold = (word: string): string => word.toLowerCase().replace(/[-_]/g, '');
/** The options that nobody would choose as the name of a tag. */
const OPTIONS = new Map(
  OPTION_NAMES.filter((name) => !/^(?:provider|import|aliases|timeouts)$/.test(name)).map((name) => [fold(name), name]),
);
const SECTIONS = /^(?:resources|outputs|variables|providers|config|lookups|policies)$/;
const TYPE = /^(?:[a-z]+(?::[\w-]+)+|\.\.?\/.+\.(?:ya?ml|ts))$/;
const VALUE_KEYS = /^(?:value|default|type|description|secret|sensitive|export|optional|allowed)$/i;

const isComputed = (node: Node): boolean => node.kind === 'scalar' && /^\$\{[^]*\}$/.test(node.text);
const isFlag = (node: Node): boolean =>
  isComputed(node) || (node.kind === 'scalar' && toBoolean(node.text) !== undefined);

function isResource(node: Node): boolean {
  const type = entryOf(node, 'type')?.value;
  if (type?.kind !== 'scalar' || node.kind !== 'mapping') return false;
  const hasProperties = entryOf(node, 'properties') !== undefined;
  return hasProperties
    ? TYPE.test(type.text) || /^[a-z]+_\w+$/.test(type.text)
    : node.entries.length === 1 && TYPE.test(type.text);
}

/** True if the entry would be a valid property, and is unlikely as a tag. `name` and `region` are likely ones. */
function fits({ key, value }: MappingEntry, declaration: Declaration): boolean {
  const type = typeOf(declaration);
  if (type === 'boolean') return isFlag(value);
  if (value.kind !== 'scalar') return value.kind === 'list' ? type === 'list' : type === 'map' || type === 'object';
  if (type === 'number' || type === 'integer') return isComputed(value) || toNumber(value.text) !== undefined;
  if (declaration.allowed) return toChoice(value.text, declaration.allowed) !== undefined;
  return type === 'string' && !isComputed(value) && /[a-z][A-Z_]/.test(key) && !/(?:name|id)$/i.test(key);
}

function homeOf(entry: MappingEntry, { section, outer, parentKey, block, declaration }: Place): string | undefined {
  const { key, value } = entry;
  if (isResource(value)) return 'It looks like a resource. Move it under "resources:", lined up with the others.';
  const isTag = /tags$|labels$/i.test(parentKey ?? '');
  const option = OPTIONS.get(fold(key));
  const isOption = option !== undefined && (option !== 'protect' || isFlag(value));
  if (isOption && (isTag || (block && outer && option === key)))
    return `Put "${option}:" under the "options:" of a resource, which lines up with its "properties:".`;
  if (section === 'config' && outer && key === 'sandbox' && isFlag(value) && entry.keySpan.file.sensitive)
    return 'To make this stack a sandbox, move "sandbox:" to the start of the line.';
  if (section === 'variables' || section === 'outputs') {
    if (parentKey !== section) return undefined;
    const isSection =
      SECTIONS.test(key) &&
      value.kind === 'mapping' &&
      (key === 'outputs' || value.entries.every((inner) => inner.value.kind === 'mapping'));
    return isSection ? `It looks like a section. Move "${key}:" to the start of the line.` : undefined;
  }
  if ((section !== 'properties' && section !== 'config') || !outer) return undefined;
  if (block) {
    const holdsOptions =
      key === 'options' && value.kind === 'mapping' && value.entries.some((one) => OPTIONS.has(fold(one.key)));
    if (holdsOptions || key === 'forEach' || (key === 'when' && isFlag(value)))
      return `Move "${key}:" to the left, so that it lines up with "properties:".`;
  }
  // Data of any shape, such as a chart's values, has settings of its own with the usual names.
  const isPhrase = /[a-z][A-Z_-]/.test(key);
  if (typeOf(declarationOf(declaration)) === 'any' && !isPhrase && !isTag) return undefined;
  const meant = Object.hasOwn(outer, key)
    ? key
    : isPhrase && Object.keys(outer).find((name) => fold(name) === fold(key));
  return meant && meant !== parentKey && fits(entry, declarationOf(outer[meant]))
    ? `Move "${meant}:" to the left, so that it lines up with "${parentKey}:".`
    : undefined;
}

/** Other tools wrap an output or a variable in `value` or `default`. */
function wrapped({ keySpan: span, value }: MappingEntry, { section, parentKey }: Place): Slip | undefined {
  if (parentKey !== section || value.kind !== 'mapping' || (section !== 'outputs' && section !== 'variables'))
    return undefined;
  const keys = value.entries.map(({ key }) => key.toLowerCase());
  if (!keys.every((key) => VALUE_KEYS.test(key)) || !keys.some((key) => key === 'value' || key === 'default'))
    return undefined;
  // `{ type: A, value: 10.0.0.1 }` is data.
  const type = entryOf(value, 'type')?.value;
  if (type?.kind === 'scalar' && !/^(?:string|text|number|integer|bool|list|map)/i.test(type.text)) return undefined;
  const remedy = [
    'Write the value directly after the name, and any description as a comment.',
    keys.includes('secret') || keys.includes('sensitive')
      ? 'This does not hide it: for that, write ${$secret(...)}.'
      : '',
    section === 'variables' ? 'A value with a type or a default belongs under "config:".' : '',
  ];
  const message = `this ${section.slice(0, -1)} is a mapping with the keys ${keys.join(', ')}, which mean nothing here`;
  return { code: 'misplaced-key', message, span, remedy: remedy.filter(Boolean).join(' ') };
}

/** `place` is that of the entry's value. */
export function keySlip(entry: MappingEntry, place: Place): Slip | undefined {
  const remedy = homeOf(entry, place);
  if (!remedy) return wrapped(entry, place);
  const message = `this is only an entry of "${place.parentKey}" here, and has no other effect`;
  return { code: 'misplaced-key', message, span: entry.keySpan, remedy };
}
