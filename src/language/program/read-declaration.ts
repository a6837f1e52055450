import { compilePattern } from '../../core/compile-pattern.js';
import { conform } from '../../core/conform.js';
import { DECLARATION_KEYS, TYPE_NAMES, typeOf, type Declaration, type TypeName } from '../../core/declaration.js';
import { error, messageOf, type Diagnostic } from '../../core/diagnostic.js';
import type { SourceSpan } from '../../core/source.js';
import { askAbout, didYouMean, listWords } from '../../core/spelling.js';
import { mappingOf, reveal, type Json } from '../../core/value.js';
import { isEmpty, type MappingEntry, type Node } from '../node.js';
import { expressionsIn, placeProblem, plainValue } from '../plain-value.js';
import {
  given,
  notComputable,
  readBoolean,
  readEntries,
  readFields,
  readNumber,
  readProse,
  readScalar,
  readText,
  shapeHint,
  wrongShape,
  type Fields,
} from '../shape.js';
import { namedBy } from './names.js';
import type { Declared } from './program.js';

type Key = (typeof DECLARATION_KEYS)[number] | 'deferred';

const OTHER_TYPE_WORDS = new Map(
  Object.entries({
    text: 'string',
    str: 'string',
    int: 'integer',
    float: 'number',
    bool: 'boolean',
    array: 'list',
    dict: 'map',
    mapping: 'map',
    dictionary: 'map',
    decimal: 'number',
    set: 'list',
  }),
);
const OTHER_KEYS = new Map(
  Object.entries({
    required: 'A value is required unless it has a "default" or says "optional: true".',
    value: 'Did you mean "default"? A value for one stack goes in that stack\'s file.',
  }),
);
const SIZED: readonly TypeName[] = ['string', 'number', 'integer', 'list', 'map', 'any'];
const APPLIES_TO: readonly (readonly [Key, readonly TypeName[]])[] = [
  ['items', ['list']],
  ['values', ['map']],
  ['fields', ['object']],
  ['pattern', ['string']],
  ['min', SIZED],
  ['max', SIZED],
];

function invalid(span: SourceSpan, message: string, hint: string): Diagnostic {
  return error('invalid-declaration', message, { span, hint });
}

function readType(node: Node | undefined, subject: string, found: Diagnostic[]): TypeName | undefined {
  const written = readText(node, `the type of ${subject}`, found);
  if (!written) return undefined;
  const { text, span } = written;
  const type = TYPE_NAMES.find((name) => name === text.toLowerCase());
  if (type) return type;
  const item = /^(?:(list|set|array|map)\s*(?:[(<[]|of )\s*\w+|\w+\[\])/i.exec(text);
  const parts = item?.[1]?.toLowerCase() === 'map' ? '"type: map" and "values' : '"type: list" and "items';
  const synonym = OTHER_TYPE_WORDS.get(text.toLowerCase());
  const guess = item
    ? `Write ${parts}: string", or another type, on lines of their own.`
    : synonym
      ? askAbout(text, synonym)
      : didYouMean(text, TYPE_NAMES);
  const hint = guess ?? `The types are ${listWords(TYPE_NAMES)}. For a secret, add "secret: true".`;
  found.push(invalid(span, `there is no type ${JSON.stringify(text)}`, hint));
  return undefined;
}

/** `region: string` is short for `region: { type: string }`. Anything else is most likely meant as a default. */
function readShortForm(node: Node, subject: string, found: Diagnostic[]): Declaration {
  const text = node.kind === 'scalar' ? node.text.toLowerCase() : '';
  if (OTHER_TYPE_WORDS.has(text) || didYouMean(text, TYPE_NAMES)) return { type: readType(node, subject, found) };
  const hint =
    shapeHint(node) ?? "To give it a default, write { default: ... }. A value for one stack goes in that stack's file.";
  // It may well be the value of a secret, typed in the wrong place.
  found.push({
    ...invalid(node.span, `${subject} must be declared with a type or a default`, hint),
    concealed: /pass|secret|token|key/i.test(subject),
  });
  return {};
}

/** The type that is written, or else the one that the other keys imply. */
function inferType(fields: Fields<Key>, subject: string, found: Diagnostic[]): TypeName | undefined {
  if (given(fields.type)) return readType(fields.type?.value, subject, found);
  if (given(fields.items)) return 'list';
  if (given(fields.values)) return 'map';
  if (given(fields.fields)) return 'object';
  if (given(fields.pattern)) return 'string';
  const example = given(fields.default);
  if (!example) return 'any';
  if (example.kind !== 'scalar') return example.kind === 'list' ? 'list' : 'map';
  if (typeof example.value !== 'number' || Number.isInteger(example.value)) return typeOf({ default: example.value });
  const hint = 'Add "type: string" if it is a version or another label, or "type: number" if it is an amount.';
  found.push(invalid(example.span, `the default of ${subject} could be text or a number`, hint));
  return undefined;
}

function readPattern(node: Node | undefined, subject: string, found: Diagnostic[]): string | undefined {
  const scalar = readScalar(node, `the pattern of ${subject}`, found);
  if (!scalar) return undefined;
  try {
    compilePattern(scalar.text);
    return scalar.text;
  } catch (thrown) {
    const cause = messageOf(thrown).split(': ').at(-1)?.toLowerCase();
    const hint = 'Put a backslash before any of ( ) [ ] * + ? that stands for itself.';
    found.push(invalid(scalar.span, `the pattern of ${subject} is not a valid regular expression: ${cause}`, hint));
    return undefined;
  }
}

/** A default or a choice, converted and checked like any other value. */
function readExample(node: Node, declaration: Declaration, subject: string, found: Diagnostic[]): Json {
  const remedy = 'To compute one, make this optional, and use ?? where it is read.';
  for (const { span } of expressionsIn(node)) found.push(notComputable(span, subject, remedy));
  const { value = null, problems } = conform(plainValue(node, declaration), declaration, subject);
  for (const problem of problems) found.push(placeProblem(problem, node));
  return reveal(value) as Json;
}

function readAllowed(node: Node, shape: Declaration, subject: string, found: Diagnostic[]): Json[] | undefined {
  if (node.kind !== 'list') found.push(wrongShape(node, `"allowed" of ${subject}`, 'a list', 'Write it as [a, b].'));
  else if (node.items.length === 0) found.push(invalid(node.span, `${subject} allows nothing`, 'List the choices.'));
  else if (shape.type === 'list' && node.items.every(({ kind }) => kind === 'scalar')) {
    const hint = 'To limit each item, write items: { allowed: [...] }.';
    found.push(invalid(node.span, `${subject} is a list, but its choices are single values`, hint));
  } else return node.items.map((item) => readExample(item, shape, `a choice of ${subject}`, found));
  return undefined;
}

function checkRules(
  fields: Fields<Key>,
  { type = 'any', min, max }: Declaration,
  subject: string,
  found: Diagnostic[],
): void {
  for (const [key, types] of APPLIES_TO) {
    const entry = fields[key];
    if (!entry || !given(entry) || types.includes(type)) continue;
    const remedy = type === 'list' ? `Remove it, or put it under "items".` : 'Remove it, or change the type.';
    const hint = `"${key}" goes with the type ${listWords(types, 'or')}. ${remedy}`;
    found.push(invalid(entry.keySpan, `${subject} has the type ${type}, so it cannot have "${key}"`, hint));
  }
  const bound = min === undefined ? fields.max : fields.min;
  if (!bound) return;
  if (min !== undefined && max !== undefined && min > max) {
    found.push(invalid(bound.value.span, `"min" of ${subject} is greater than its "max"`, 'Swap them.'));
  } else if (['string', 'list', 'map'].includes(type) && [min, max].some((each = 0) => each < 0 || each % 1 !== 0)) {
    const hint = 'For text, a list or a map they count characters or items.';
    found.push(invalid(bound.value.span, `"min" and "max" of ${subject} must be whole numbers from 0`, hint));
  }
}

function withoutGaps(declaration: Declaration): Declaration {
  return Object.fromEntries(Object.entries(declaration).filter(([, value]) => value !== undefined));
}

function readDeclaration(node: Node, subject: string, keys: readonly Key[], found: Diagnostic[]): Declaration {
  if (isEmpty(node)) return { type: 'any' };
  if (node.kind !== 'mapping') return readShortForm(node, subject, found);
  const before = found.length;
  const fields = readFields(node, { subject, keys, misplaced: (key) => OTHER_KEYS.get(key) }, found) ?? {};
  const part = (key: Key): [Node | undefined, string, Diagnostic[]] => [
    given(fields[key]),
    `"${key}" of ${subject}`,
    found,
  ];
  const inner = (child: Node | undefined, name: string): Declaration | undefined =>
    child && readDeclaration(child, `${name} of ${subject}`, DECLARATION_KEYS, found);

  const members = given(fields.fields) && readEntries(...part('fields'));
  const shape = withoutGaps({
    type: inferType(fields, subject, found),
    items: inner(given(fields.items), 'each item'),
    values: inner(given(fields.values), 'each value'),
    fields: members && mappingOf(members.map(({ key, value }) => [key, inner(value, `the field "${key}"`) ?? {}])),
    secret: readBoolean(...part('secret')),
  });
  const choices = found.length === before ? given(fields.allowed) : undefined;
  const declaration = withoutGaps({
    ...shape,
    description: readProse(...part('description')),
    optional: readBoolean(...part('optional')),
    deferred: readBoolean(...part('deferred')),
    allowed: choices && readAllowed(choices, shape, subject, found),
    pattern: readPattern(given(fields.pattern), subject, found),
    min: readNumber(...part('min')),
    max: readNumber(...part('max')),
    message: readProse(...part('message')),
  });
  if (declaration.type) checkRules(fields, declaration, subject, found);
  if (!fields.default || found.length > before) return declaration;
  const example = given(fields.default);
  if (!example) return { ...declaration, optional: true };
  return { ...declaration, default: readExample(example, declaration, `the default of ${subject}`, found) };
}

export function readDeclared(entry: MappingEntry, kind: 'config' | 'input', found: Diagnostic[]): Declared {
  const own: Diagnostic[] = [];
  const subject = `${kind} ${JSON.stringify(entry.key)}`;
  const declaration = readDeclaration(
    entry.value,
    subject,
    kind === 'input' ? [...DECLARATION_KEYS, 'deferred'] : DECLARATION_KEYS,
    own,
  );
  const { secret, deferred } = declaration;
  const holdsSecret =
    secret && entry.value.kind === 'mapping' && entry.value.entries.some(({ key }) => /^(?:default|value)$/.test(key));
  for (const diagnostic of own) found.push(holdsSecret ? { ...diagnostic, concealed: true } : diagnostic);
  const broken = own.length > 0;
  return {
    ...namedBy(entry),
    node: entry.value,
    broken,
    declaration: broken ? withoutGaps({ type: 'any', optional: true, secret, deferred }) : declaration,
  };
}
