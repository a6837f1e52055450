/** What a value means under its declaration, whatever its spelling and the order of its sets. */
import { childDeclaration, declarationOf, typeOf, type Declaration } from './declaration.js';
import { display, isList, isMapping, keysOf, Secret, type Value } from './value.js';

const ANY = declarationOf('any');

export function childOf(declaration: Declaration, step: string | number): Declaration {
  return childDeclaration(declaration, step) ?? ANY;
}

/**
 * True for a missing value and for an empty list or map. An empty object does not count, because it may switch a
 * feature on.
 */
export function isNothing(value: Value | undefined, declaration: Declaration): boolean {
  if (value === undefined) return true;
  const plain = value instanceof Secret ? value.reveal() : value;
  const type = typeOf(declaration);
  if (type === 'list') return isList(plain) && plain.length === 0;
  return type === 'map' && isMapping(plain) && keysOf(plain).length === 0;
}

/** Text that is equal for two known values exactly if they mean the same. */
export function meaningOf(value: Value, declaration: Declaration, loose: boolean): string {
  if (value instanceof Secret) return meaningOf(value.reveal(), declaration, loose);
  if (declaration.canonical) {
    try {
      return `=${meaningOf(declaration.canonical(display(value, true) as never), ANY, false)}`;
    } catch {
      // A value that has no canonical form, such as broken JSON, only equals itself.
    }
  }
  if (isList(value)) {
    const items = value.map((item, index) => meaningOf(item, childOf(declaration, index), loose));
    return `[${(declaration.unordered ? items.sort() : items).join()}]`;
  }
  if (!isMapping(value)) return JSON.stringify(value);
  const fields = keysOf(value).flatMap((key) => {
    const [field, declared] = [value[key], childOf(declaration, key)];
    if (field === undefined || (loose && isNothing(field, declared))) return [];
    return `${JSON.stringify(key)}:${meaningOf(field, declared, loose)}`;
  });
  return `{${fields.sort().join()}}`;
}
