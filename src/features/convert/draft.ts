/** The new program while it is put together. */
import type { Path } from '../../core/path.js';
import type { SourceSpan } from '../../core/source.js';
import { mappingOf, type Json, type JsonObject } from '../../core/value.js';
import { RESERVED_NAMES, type MappingEntry, type Node, type Origin } from '../../language/index.js';
import { nameFor } from '../../pulumi/addresses.js';

const SECTIONS = ['config', 'variables', 'providers', 'lookups', 'resources', 'outputs'] as const;
export type Section = (typeof SECTIONS)[number];

export const originOf = (path: Path, { keySpan, value }: MappingEntry): Origin => ({
  path,
  key: keySpan,
  value: value.span,
});

/** For a value whose parts keep their names. */
export function originsWithin(path: Path, node: Node): Origin[] {
  if (node.kind === 'scalar') return [];
  if (node.kind === 'list')
    return node.items.flatMap((item, at) => [
      { path: [...path, at], value: item.span },
      ...originsWithin([...path, at], item),
    ]);
  return node.entries.flatMap((entry) => [
    originOf([...path, entry.key], entry),
    ...originsWithin([...path, entry.key], entry.value),
  ]);
}

/** A valid name that is not in `taken`, to which it is added. */
export function claimName(wanted: string, taken: Set<string>, inExpressions = true): string {
  const valid = nameFor(wanted);
  const base = inExpressions && RESERVED_NAMES.has(valid) ? `my-${valid}` : valid;
  let name = base;
  for (let count = 2; taken.has(name); count++) name = `${base}-${count}`;
  taken.add(name);
  return name;
}

/** Leaves out the fields that are undefined. */
export function present(fields: Readonly<Record<string, Json | undefined>>): JsonObject {
  return mappingOf(
    Object.entries(fields).flatMap(([key, value]) => (value === undefined ? [] : [[key, value] as const])),
  );
}

export class Draft {
  readonly origins: Origin[] = [];
  readonly #entries: { section: Section; name: string; value: Json; order: number }[] = [];

  /** Entries are written in the order of the places that they come from. */
  add(section: Section, name: string, value: Json, from?: SourceSpan): void {
    this.#entries.push({ section, name, value, order: from && !from.file.sensitive ? from.start : Infinity });
  }

  sections(): JsonObject {
    const sorted = this.#entries.toSorted((a, b) => (a.order === b.order ? 0 : a.order - b.order));
    return mappingOf(
      SECTIONS.flatMap((section) => {
        const entries = sorted.filter((entry) => entry.section === section);
        return entries.length > 0
          ? [[section, mappingOf(entries.map(({ name, value }) => [name, value]))] as const]
          : [];
      }),
    );
  }
}
