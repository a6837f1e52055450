import { childDeclaration, typeOf, type Declaration } from '../core/declaration.js';
import { mapChildren, Secret, type Value } from '../core/value.js';
import { matchesIn, secretWithMatches } from './matches.js';
import { measure } from './measure.js';

export interface Settling {
  /** Leave them marked wherever nothing is declared of the value. */
  readonly keepMatches?: boolean | undefined;
  /** For no match where no list is wanted. An empty list if left out. */
  readonly onNothing?: () => Value;
}

export function takesAnything(declaration: Declaration | undefined): boolean {
  if (!declaration) return true;
  const { allowed, pattern, min, max, reference } = declaration;
  return typeOf(declaration) === 'any' && [allowed, pattern, min, max, reference].every((rule) => rule === undefined);
}

/**
 * Resolves the matches stored in a value. They become a list where a list is declared. Elsewhere a single match
 * becomes that item.
 */
export function settleMatches(value: Value, declaration?: Declaration, how: Settling = {}): Value {
  if (typeof value !== 'object' || (how.keepMatches && takesAnything(declaration))) return value;
  if (!measure(value).holdsMatches) return value;
  if (value instanceof Secret) return secretWithMatches(settleMatches(value.reveal(), declaration, how));
  const items = matchesIn(value);
  if (items && items.length < 2 && !(declaration && typeOf(declaration) === 'list')) {
    const [only] = items;
    return only === undefined ? (how.onNothing?.() ?? items) : settleMatches(only, declaration, how);
  }
  return mapChildren(items ?? value, (child, step) =>
    settleMatches(child, declaration && childDeclaration(declaration, step), how),
  );
}
