/** How one object names another in its properties, for providers that do not say what refers to what. */
import type { Path } from '../core/path.js';
import { entriesOf, isList, isMapping, type Mapping, type Value } from '../core/value.js';
import { textOf } from '../state/index.js';
import { valueOf } from './promises.js';

const SEPARATOR = /[/:|,]/;

export function* textsIn(value: Value, path: Path = []): Generator<[Path, string]> {
  if (typeof value === 'string') yield [path, value];
  else if (isList(value)) for (const [at, item] of value.entries()) yield* textsIn(item, [...path, at]);
  else if (isMapping(value)) for (const [key, item] of entriesOf(value)) yield* textsIn(item, [...path, key]);
}

/** The texts by which others may name an object: its id, its name, and its ARN or URL, which end as the id does. */
export function namesOf(object: { id: Value; inputs: Mapping; outputs: Mapping }): Set<string> {
  const id = textOf(object.id) ?? '';
  const tail = id.split(SEPARATOR).at(-1) || id;
  const isName = (key: string, text: string): boolean =>
    /^(?:name|arn)$/i.test(key) || id.endsWith(`-${text}`) || text.split(SEPARATOR).at(-1) === tail;
  const named = entriesOf(valueOf(object)).flatMap(([key, value]) => {
    const text = textOf(value);
    return text && isName(key, text) ? text : [];
  });
  return new Set([id, tail, ...named].filter(Boolean));
}

/** The words of a type or a property, in the singular and without a version. */
export const wordsOf = (name: string): string[] =>
  name
    .replace(/[_/]v\d[a-z\d]*|V\d\w*$|@.*/g, '')
    .split(/[^A-Za-z\d]+|(?<=[a-z\d])(?=[A-Z])|(?=[A-Z][a-z])/)
    .map((word) =>
      word
        .toLowerCase()
        .replace(/ies$/, 'y')
        .replace(/(?<=ss)es$|(?<!s)s$/, ''),
    );

/** The last word of a type, in the singular: `network` for `Microsoft.Network/virtualNetworks@2024-05-01`. */
const nounOf = (type: string): string => wordsOf(type).at(-1) ?? '';

/** True for `function_name` and `aws_lambda_function`. */
export function isCalledAfter(path: Path, type: string): boolean {
  const key = path.findLast((step) => typeof step === 'string') ?? '';
  return wordsOf(key).includes(nounOf(type));
}

const SHORTEST_UNIQUE = 12;

/** True for a name that a service made up for an object, such as an ARN. It is not equal to another by chance. */
export function isMadeUp(name: string, { inputs }: { readonly inputs: Mapping }): boolean {
  return name.length >= SHORTEST_UNIQUE && !Object.values(inputs).some((input) => textOf(input) === name);
}
