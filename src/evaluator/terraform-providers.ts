/** Where a Terraform provider is treated otherwise than the rest. */
import { declarationOf, type Declaration, type Declarations } from '../core/declaration.js';
import { entriesOf, mappingOf } from '../core/value.js';
import type { Node, Program } from '../language/index.js';
import { TERRAFORM_PREFIX } from '../plugin/plugin-loader.js';

export function isTerraform(source: string): boolean {
  return source.startsWith(TERRAFORM_PREFIX);
}

/** Such as `aws_vpc`. */
export function looksLikeTerraformType(text: string): boolean {
  return /^[a-z\d]+_\w+$/.test(text);
}

/** What all the program's instances of a source ask of its version, since they run one binary. */
export function constraintOf(program: Program, source: string): string | undefined {
  const blocks = [...program.providers.values()].filter((block) => block.source?.text === source);
  return [...new Set(blocks.flatMap(({ version }) => version?.text ?? []))].join(', ') || undefined;
}

function widenOne(declaration: Declaration, written: Node | undefined): Declaration {
  const { type, fields, items, values, optional, secret, description } = declaration;
  const block = fields ? declaration : declarationOf(items);
  if (block.fields) {
    const common = { optional, secret, description };
    if (written?.kind === 'mapping') return { ...common, type: 'object', fields: widen(block.fields, written) };
    const inner = { fields: widen(block.fields) };
    if (written?.kind === 'list') return { ...common, type: 'list', items: inner };
    return { ...common, type: 'any', ...(fields ? inner : { items: inner }) };
  }
  if (items) return { ...declaration, items: widenOne(declarationOf(items), undefined) };
  if (values) return { ...declaration, values: widenOne(declarationOf(values), undefined) };
  return type === 'number' ? { ...declaration, type: 'any' } : declaration;
}

const widened = new WeakMap<Declarations, Declarations>();

/**
 * A block may be written as a mapping or as a list, and a number may have more digits than JavaScript keeps. A
 * declaration can say neither, so these pass as they are, and the provider checks them when it plans. Where `written`
 * shows which form a block has, it is checked here.
 */
export function widen(declarations: Declarations, written?: Node): Declarations {
  const known = written ? undefined : widened.get(declarations);
  if (known) return known;
  const nodes = new Map(written?.kind === 'mapping' ? written.entries.map(({ key, value }) => [key, value]) : []);
  const result = mappingOf(
    entriesOf(declarations).map(([name, declared]) => [name, widenOne(declarationOf(declared), nodes.get(name))]),
  );
  if (!written) widened.set(declarations, result);
  return result;
}
