/** Remedies for a name that does not exist, chosen by the path that it starts and by what the program has. */
import { typeOf } from '../core/declaration.js';
import { listWords, nearest } from '../core/spelling.js';
import { expand, fieldShape } from './shapes.js';
import type { Shape, StaticScope } from './types.js';

const EACH = 'In a resource with forEach, write each.key for the name of the item, or each.value for the item.';
const CONFIG = 'Declare it under "config:", and write config.NAME.';

/** What other tools call the things that an expression can read, in lower case. */
const OTHER_NAMES: readonly (readonly [RegExp, string])[] = [
  [
    /^(?:terraform\.workspace|pulumi\.stack|env|environment|stage|workspace|stack_?name)$/,
    "Write stack for the stack's name.",
  ],
  [/^(?:pulumi\.project|project_?name)$/, "Write project for the project's name."],
  [/^(?:count\.index|(?:item|loop|matrix)(?:\..*)?|index|i|key|value)$/, EACH],
  [
    /^(?:self|this)\b/,
    'A resource cannot read itself. Put the value under "variables:", and use that name in both places.',
  ],
  [/^(?:path\.|pulumi\.cwd)/, "Leave it out: a path starts from the project's folder."],
  [/^secrets?\./, 'Declare it under "config:" with "secret: true", and write config.NAME.'],
  [
    /^(?:env|process\.env|os\.environ)\./,
    `An expression cannot read the environment. ${CONFIG} DRYSTONE_CONFIG_NAME then sets it.`,
  ],
  [/^(?:vars?|params?|parameters|settings|values)\./, CONFIG],
];
const SECTIONS = /^(?:resources?|variables?|lookups?|locals?|data|module)$/;

const fieldsOf = (shape: Shape | undefined): string[] => Object.keys(shape?.fields ?? {});

/** The path without the headings of the file, such as `properties`, and with its fields spelt as they are declared. */
function corrected([name = '', ...steps]: readonly string[], scope: StaticScope): string {
  const kept = [name];
  let shape = scope.shapeOf(name);
  for (const step of steps) {
    const fields = fieldsOf(shape);
    const isKnown = fields.length === 0 || fields.includes(step);
    if (!isKnown && /^(?:properties|outputs|inputs)$/.test(step)) continue;
    const field = isKnown ? step : (nearest(step, fields) ?? step);
    kept.push(field);
    shape = shape && fieldShape(shape, field);
  }
  return kept.join('.');
}

/** The path without the words that other tools put first, as in `var.owner` or `aws_vpc.network.id`. */
export function withoutPrefix(path: readonly string[], scope: StaticScope): string | undefined {
  for (const [at, word] of path.slice(0, 3).entries()) {
    const rest = path.slice(at).join('.');
    const holder = ['config', 'inputs'].find((name) => fieldsOf(scope.shapeOf(name)).includes(word));
    if (holder && at === path.length - 1) return `${holder}.${rest}`;
    if (at > 0 && scope.shapeOf(word)) return corrected(path.slice(at), scope);
    if (holder && at > 0) return `${holder}.${rest}`;
  }
  return undefined;
}

export function otherToolsName(path: readonly string[]): string | undefined {
  const written = path.join('.').toLowerCase();
  return OTHER_NAMES.find(([pattern]) => pattern.test(written))?.[1];
}

const ownNames = (scope: StaticScope): string[] =>
  [...scope.names()].filter((each) => !/^(?:stack|project|config|each|inputs|component)$/.test(each));
const listed = (names: readonly string[]): string =>
  names.length > 0 ? ` The names here are ${listWords(names, 'and', 30)}.` : '';

export const ifRenamed = (scope: StaticScope): string =>
  `If you renamed it, use the new name.${listed(ownNames(scope))}`;

/** For a name that stands alone in its braces. */
export function missingValue(name: string, scope: StaticScope): string {
  const holder = scope.shapeOf('inputs') && !scope.shapeOf('config') ? 'inputs' : 'config';
  return `${ifRenamed(scope)} If it is new, add it under "variables:", or declare it under "${holder}:" and write ${holder}.${name}.`;
}

/** For a path with a field, which cannot be meant as text. */
export function missingResource([name = '', next]: readonly string[], scope: StaticScope): string {
  const names = ownNames(scope);
  const known = listed(names);
  const isType = /^[a-z]+_\w+$/.test(name) && !names.some((each) => fieldsOf(scope.shapeOf(each)).includes(next ?? ''));
  return SECTIONS.test(name) || isType
    ? `Leave out "${name}.": variables, lookups and resources go by their own names.${known}`
    : `${ifRenamed(scope)} If it is new, add it under "resources:", "lookups:" or "variables:".`;
}

/** A resource, a lookup or a component, or a loop of them. */
export function resourceIn(shape: Shape): { readonly type: Shape; readonly isLoop: boolean } | undefined {
  const isLoop = typeOf(shape) === 'map' && !shape.fields;
  const type = isLoop ? expand(shape.values) : shape;
  return type.title && !/^(?:config|inputs)$/.test(type.title) ? { type, isLoop } : undefined;
}

/** For a whole resource where one value is wanted. `wantedAs` is the key that takes the value, such as `vpc_id`. */
export function wholeResource(
  written: string,
  shape: Shape,
  wantedAs = '',
): { message: string; hint: string; replacement?: string } | undefined {
  const found = resourceIn(shape);
  if (!found) return undefined;
  const fields = fieldsOf(found.type);
  const key = wantedAs.toLowerCase().replace(/s$/, '');
  const usual = found.type.title?.includes(':') ? ['result', 'name', 'id'] : ['result', 'id', 'name'];
  const named =
    ['arn', 'id', 'name', 'url', ...fields].find((each) => fields.includes(each) && key.endsWith(each.toLowerCase())) ??
    (key.endsWith('role') && fields.includes('arn') ? 'arn' : undefined);
  const field = named ?? usual.find((each) => fields.includes(each)) ?? fields[0] ?? 'NAME';
  const others = ['id', 'name', 'url', 'arn'].filter((each) => each !== field && fields.includes(each));
  const choice = named || field === 'result' || others.length === 0 ? '' : ` It also has ${listWords(others)}.`;
  return found.isLoop
    ? {
        message: `${written} has forEach, so it is several resources, and one value is wanted here`,
        hint: `Pick one by its key, as in \${${written}['KEY'].${field}} or \${${written}[each.key].${field}}. For a list of all, write \${${written}.*.${field}}.`,
      }
    : {
        message: `${written} is a whole resource, and one value is wanted here`,
        hint: `Name one of its fields, as in \${${written}.${field}}.${choice}`,
        replacement: `${written}.${field}`,
      };
}
