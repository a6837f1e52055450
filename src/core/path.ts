import { fieldOf, isList, isMapping, Secret, secret, UNKNOWN, type Value } from './value.js';

/** A place inside a value: keys of mappings and positions in lists. */
export type Path = readonly (string | number)[];

const PLAIN_KEY = /^[A-Za-z_][\w-]*$/;

/** Gives `indexes[0].name` or `tags["cost centre"]`. */
export function formatPath(path: Path): string {
  return path
    .map((step, index) => {
      if (typeof step === 'number') return `[${step}]`;
      if (!PLAIN_KEY.test(step)) return `[${JSON.stringify(step)}]`;
      return index === 0 ? step : `.${step}`;
    })
    .join('');
}

/** Stands for every key or position in a path pattern. */
export const EVERY: unique symbol = Symbol('every');
export type PathPattern = readonly (string | number | typeof EVERY)[];

export function formatPattern(pattern: PathPattern): string {
  return formatPath(pattern.map((step) => (step === EVERY ? '*' : step))).replaceAll('["*"]', '[*]');
}

const STEP = /(?:^|\.)([^.[\]"'\s]+)|\[(?:(\d+)|\*|("(?:[^"\\]|\\.)*")|'([^']*)')\]/y;

/** Reads what `formatPath` writes, and `*` or `[*]` for every key or position. Undefined if it is no path. */
export function parsePathPattern(text: string): PathPattern | undefined {
  if (text === '' || text.startsWith('.')) return undefined;
  const steps: PathPattern[number][] = [];
  for (STEP.lastIndex = 0; STEP.lastIndex < text.length;) {
    const match = STEP.exec(text);
    if (!match) return undefined;
    const [, name, position, doubleQuoted, singleQuoted] = match;
    if (position !== undefined) steps.push(Number(position));
    else if (doubleQuoted !== undefined) {
      const key = parseQuoted(doubleQuoted);
      if (key === undefined) return undefined;
      steps.push(key);
    } else steps.push(singleQuoted ?? (name === undefined || name === '*' ? EVERY : name));
  }
  return steps;
}

/** Reads text in double quotes with JSON's escapes. */
export function parseQuoted(quoted: string): string | undefined {
  try {
    return JSON.parse(quoted) as string;
  } catch {
    return undefined;
  }
}

/** What is inside an unknown is unknown, and what is inside a secret is secret. Undefined if there is nothing. */
export function valueAt(value: Value | undefined, path: Path): Value | undefined {
  let current = value;
  for (const [index, step] of path.entries()) {
    if (current === UNKNOWN) return UNKNOWN;
    if (current instanceof Secret) {
      const inner = valueAt(current.reveal(), path.slice(index));
      return inner === undefined ? undefined : secret(inner);
    }
    if (isList(current)) current = typeof step === 'number' ? current[step] : undefined;
    else current = isMapping(current) ? fieldOf(current, String(step)) : undefined;
  }
  return current;
}
