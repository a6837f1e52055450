/** Combines planned, invented and given values. */
import { valueAt, type Path } from '../../core/path.js';
import { copyMarks } from '../../core/redaction.js';
import { entriesOf, isList, isMapping, mapChildren, reveal, UNKNOWN, withFields } from '../../core/value.js';
import type { Mapping, Value } from '../../core/value.js';

/** The path of each part for which `test` holds. It does not look inside such a part. */
export function pathsWhere(value: Value, test: (part: Value) => boolean, path: Path = []): Path[] {
  if (test(value)) return [path];
  const children = isList(value) ? [...value.entries()] : isMapping(value) ? entriesOf(value) : [];
  return children.flatMap(([key, child]) => pathsWhere(child, test, [...path, key]));
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((step, at) => path[at] === step);
}

/** Replaces each part for which `replace` gives a value. Secret marks stay. */
export function replaceParts<T extends Value>(value: T, replace: (part: Value, path: Path) => Value | undefined): T {
  const visit = (part: Value, path: Path): Value => {
    const replaced = replace(part, path);
    return replaced === undefined ? mapChildren(part, (child, key) => visit(child, [...path, key])) : replaced;
  };
  return copyMarks(visit(reveal(value), []), value) as T;
}

/** Takes each unknown part from the same place in `source`. */
export function fillFrom<T extends Value>(value: T, source: Value): T {
  return replaceParts(value, (part, path) => (part === UNKNOWN ? (valueAt(source, path) ?? null) : undefined));
}

/** Mappings are merged at any depth, and what was secret stays so. */
export function layOver(base: Mapping, given: Mapping = {}): Mapping {
  const merged = entriesOf(given).map(([key, part]) => {
    const under = valueAt(base, [key]);
    return [key, isMapping(under) && isMapping(part) ? layOver(under, part) : copyMarks(part, under)] as const;
  });
  return withFields(base, merged);
}
