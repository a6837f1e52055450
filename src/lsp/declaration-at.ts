/** What the language and the types declare for each place in a file. */
import {
  childDeclaration,
  declarationOf,
  fieldsWithin,
  type Declaration,
  type Declarations,
} from '../core/declaration.js';
import type { Path } from '../core/path.js';
import { mappingOf } from '../core/value.js';
import * as keys from '../features/editor/schema/language-keys.js';
import type { Declared, Node } from '../language/index.js';
import type { KnownTypes } from './known-types.js';
import type { ProjectModel } from './project-model.js';
import { textAt } from './tree.js';

/** What completion and hover work from. */
export interface OpenFile {
  readonly model: ProjectModel;
  readonly types: KnownTypes;
  readonly path: string;
  readonly root: Node | undefined;
}

export function declarationsOf(declared: ReadonlyMap<string, Declared>): Declarations {
  return mappingOf(Array.from(declared, ([name, { declaration }]) => [name, declaration]));
}

/** The keys of the language, with what `parts` adds to some of them. */
function form(described: keys.Keys, parts: Readonly<Record<string, Declaration>> = {}): Declaration {
  return { fields: mappingOf(Object.entries(described).map(([key, own]) => [key, { ...own, ...parts[key] }])) };
}

const named = (each: Declaration): Declaration => ({ type: 'map', values: each });

/** A declaration may hold others, but none deeper than the path goes. */
function declarationForm(described: keys.Keys, depth: number): Declaration {
  const inner = depth > 0 ? declarationForm(keys.DECLARATION_KEYS, depth - 1) : {};
  return form(described, { items: inner, values: inner, fields: named(inner) });
}

/** The form of the whole file. Where that depends on a `type` or a `source`, it is right for the block at `at`. */
async function formOfFile({ model, types, path, root }: OpenFile, at: Path): Promise<Declaration> {
  const kind = model.kindOf(path);
  const config = { fields: declarationsOf(model.program.config) };
  if (kind === 'stack') return form(keys.STACK_KEYS, { config });
  if (kind === 'test') return form(keys.TEST_FILE_KEYS, { tests: named(form(keys.TEST_KEYS, { config })) });

  const [section, name = ''] = at;
  const chosen = textAt(root, [
    ...at.slice(0, 2),
    section === 'resources' || section === 'lookups' ? 'type' : 'source',
  ]);
  const meanings = chosen && section !== 'providers' ? await types.meaningsOf(chosen, path) : undefined;
  const block = (inputs: Declarations | undefined, options: keys.Keys): Declaration =>
    named(form(keys.RESOURCE_KEYS, { properties: { fields: inputs }, options: form(options) }));
  const body = {
    resources: block(meanings?.resources?.inputs, keys.OPTION_KEYS),
    lookups: block(meanings?.lookups?.inputs, keys.LOOKUP_OPTION_KEYS),
  };
  if (kind === 'component') {
    const inputs = named(declarationForm(keys.INPUT_KEYS, at.length));
    return form(keys.COMPONENT_KEYS, { ...body, inputs, providers: named(form(keys.NEEDED_PROVIDER_KEYS)) });
  }
  return form(keys.PROGRAM_KEYS, {
    ...body,
    config: named(declarationForm(keys.DECLARATION_KEYS, at.length)),
    providers: named(form(keys.PROVIDER_KEYS, { config: { fields: types.settingsOf(chosen ?? String(name)) } })),
    functions: named(form(keys.FUNCTION_KEYS)),
    policies: named(form(keys.POLICY_KEYS, { config: { fields: meanings?.policies?.inputs } })),
  });
}

/** A list of blocks may be written as one block, and an expression reads a field from each item of a list. */
export function fieldsOf(declaration: Declaration | undefined): Declarations | undefined {
  return declaration && fieldsWithin(declaration);
}

export function stepInto(declaration: Declaration | undefined, step: string | number): Declaration | undefined {
  if (!declaration) return undefined;
  const inner =
    typeof step === 'number'
      ? declarationOf(declaration.items ?? declaration)
      : childDeclaration({ ...declaration, fields: fieldsOf(declaration) }, step);
  return inner && declaration.secret ? { ...inner, secret: true } : inner;
}

export async function declarationAt(file: OpenFile, at: Path): Promise<Declaration | undefined> {
  return at.reduce(stepInto, await formOfFile(file, at));
}
