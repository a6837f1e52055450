import { childDeclaration, type Declaration } from '../core/declaration.js';
import { error, type Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import { didYouMean, listWords } from '../core/spelling.js';
import { keysOf, mappingOf } from '../core/value.js';
import type { Reference } from '../expression/index.js';
import { LOOKUP_OPTIONS, OPTION_NAMES } from '../language/index.js';
import type { BuiltComponent, Child } from '../plugin/build-component.js';
import { spanOfStack, type GuardOptions } from '../plugin/guard-call.js';
import type { CallSite, Recipe, Snapshot } from '../plugin/recipe.js';
import { rootsOf, type Root } from '../plugin/resolve-output.js';
import type { Block, ResolvedType } from './block.js';
import { checkComponents, fieldsOf, type Library } from './check-body.js';
import { checkOutline } from './check-properties.js';
import { BROKEN, listPart, mappingPart, type Part } from './form.js';
import { checkOptions } from './option-values.js';

export interface CodeContents {
  readonly children: readonly { readonly block: Block; readonly key: string | undefined }[];
  readonly outputs: ReadonlyMap<string, Part>;
}

/** Turns what a `build` declared into the same blocks that YAML gives, with the same checks. */
export async function codeContents(
  library: Library,
  built: BuiltComponent,
  guard: GuardOptions & { readonly file: string },
  report: (diagnostic: Diagnostic) => void,
): Promise<CodeContents> {
  const spans = new Map<CallSite | undefined, SourceSpan | undefined>();
  const spanAt = (site: CallSite | undefined): SourceSpan | undefined => {
    if (!spans.has(site)) spans.set(site, spanOfStack(site?.stack, guard.dir, guard.file));
    return spans.get(site);
  };
  const types = new Map<string, ResolvedType | undefined>();
  const idOf = (name: string, key: string | undefined): string => (key === undefined ? name : `${name}\n${key}`);
  for (const { kind, name, key, type: text, site } of built.children) {
    types.set(
      idOf(name, key),
      await library.types.resolve({ kind, text, file: guard.file, span: () => spanAt(site), report }),
    );
  }
  await checkComponents(library);

  const hasFields = ({ name, keys, site }: Root): boolean => {
    const isKeyed = !types.has(name);
    const type = types.get(isKeyed ? idOf(name, keys[0]) : name);
    let shape: Declaration | undefined = type?.shape;
    for (const key of keys.slice(isKeyed ? 1 : 0)) {
      const fields: Declaration['fields'] = shape?.fields;
      shape = shape && childDeclaration(shape, /^\d+$/.test(key) ? Number(key) : key);
      if (!fields || shape) continue;
      const hint = didYouMean(key, keysOf(fields)) ?? `It has ${listWords(keysOf(fields))}.`;
      report(error('unknown-field', `${type?.text} has no field ${JSON.stringify(key)}`, { hint, span: spanAt(site) }));
      return false;
    }
    return true;
  };

  const leafOf = (recipe: Recipe, site: CallSite | undefined): Part => {
    const roots = rootsOf(recipe);
    if (roots.filter((root) => !hasFields(root)).length > 0) return BROKEN;
    // There is no text for ranges to count in, so a range's start says which root it belongs to.
    const references = roots.map(({ name, keys }, at): Reference => {
      const range = { start: at, end: at };
      return {
        ...range,
        name,
        steps: keys.map((key) => ({ ...range, kind: 'field', key })),
        guarded: false,
        possible: false,
      };
    });
    return { kind: 'output', recipe, guard, references, spanOf: ({ start }) => spanAt(roots[start]?.site ?? site) };
  };

  const partOf = (data: Snapshot, site?: CallSite): Part => {
    if (data.kind === 'value') return { kind: 'constant', value: data.value };
    if (data.kind === 'output') return leafOf(data.recipe, site);
    if (data.kind === 'list') return listPart(data.items.map((item) => partOf(item, site)));
    return mappingPart(data.entries.map(([key, value]) => ({ key, value: partOf(value, site) })));
  };

  const blockOf = ({ kind, name, key, site, ...child }: Child): Block => {
    const type = types.get(idOf(name, key));
    const locate = (): SourceSpan | undefined => spanAt(site);
    const properties = partOf(child.properties, site);
    const mistakes = type ? checkOutline(properties, fieldsOf({ type, locate })) : [];
    mistakes.forEach(report);
    const known: readonly string[] = kind === 'lookup' ? LOOKUP_OPTIONS : OPTION_NAMES;
    const options = [...child.options].flatMap(([option, value]) => {
      if (known.includes(option)) return [[option, partOf(value, site)] as const];
      const hint = didYouMean(option, known) ?? `It takes ${listWords(['key', ...known])}.`;
      report(error('invalid-option', `a ${kind} has no option ${JSON.stringify(option)}`, { hint, span: locate() }));
      return [];
    });
    return {
      kind,
      name,
      type,
      properties,
      options: checkOptions(mappingOf(options), type, locate, report),
      broken: mistakes.length > 0,
      locate,
    };
  };

  return {
    children: built.children.map((child) => ({ block: blockOf(child), key: child.key })),
    outputs: new Map(Array.from(built.outputs, ([name, value]) => [name, partOf(value)])),
  };
}
