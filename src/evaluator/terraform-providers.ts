/** The special cases for Terraform providers. */
import { declarationOf, holdsSecret, type Declaration, type Declarations } from '../core/declaration.js';
import { entriesOf, mappingOf } from '../core/value.js';
import type { Node } from '../language/index.js';

/** Such as `aws_vpc`. */
export function looksLikeTerraformType(text: string): boolean {
  return /^[a-z\d]+_\w+$/.test(text);
}

/** Settings go into state as they are, so with `guard` a block that is not looked into is secret if a part of it is. */
function widenOne(declaration: Declaration, written: Node | undefined, guard: boolean): Declaration {
  const { type, fields, items, values, optional, secret, description } = declaration;
  const block = fields ? declaration : declarationOf(items);
  if (block.fields) {
    const common = { optional, secret, description };
    const inner = { fields: widenFields(block.fields, written, guard) };
    if (written?.kind === 'mapping') return { ...common, type: 'object', ...inner };
    if (written?.kind === 'list') return { ...common, type: 'list', items: inner };
    return {
      ...common,
      secret: guard ? holdsSecret(declaration) : secret,
      type: 'any',
      ...(fields ? inner : { items: inner }),
    };
  }
  if (items) return { ...declaration, items: widenOne(declarationOf(items), undefined, guard) };
  if (values) return { ...declaration, values: widenOne(declarationOf(values), undefined, guard) };
  return type === 'number' ? { ...declaration, type: 'any' } : declaration;
}

function widenFields(declarations: Declarations, written: Node | undefined, guard: boolean): Declarations {
  const nodes = new Map(written?.kind === 'mapping' ? written.entries.map(({ key, value }) => [key, value]) : []);
  return mappingOf(
    entriesOf(declarations).map(([name, declared]) => [
      name,
      widenOne(declarationOf(declared), nodes.get(name), guard),
    ]),
  );
}

const widened = new WeakMap<Declarations, Declarations>();

/**
 * A block may be written as a mapping or as a list, and a number may have more digits than JavaScript keeps. A
 * declaration can say neither, so these pass as they are, and the provider checks them when it plans.
 */
export function widenInputs(declarations: Declarations): Declarations {
  const result = widened.get(declarations) ?? widenFields(declarations, undefined, false);
  widened.set(declarations, result);
  return result;
}

/** The same for settings. Where `written` shows which form a block has, it is checked at once. */
export function widenSettings(declarations: Declarations, written: Node | undefined): Declarations {
  return widenFields(declarations, written, true);
}
