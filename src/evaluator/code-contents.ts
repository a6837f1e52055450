import { resolve } from 'node:path';
import { childDeclaration, type Declaration } from '../core/declaration.js';
import { error, type Diagnostic } from '../core/diagnostic.js';
import type { Path } from '../core/path.js';
import type { SourceSpan } from '../core/source.js';
import { didYouMean, listWords } from '../core/spelling.js';
import { keysOf, mappingOf } from '../core/value.js';
import type { Reference } from '../expression/index.js';
import { LOOKUP_OPTIONS, OPTION_NAMES } from '../language/index.js';
import type { BuiltComponent, Child } from '../plugin/build-component.js';
import { spanInFile, spanOfStack, type GuardOptions } from '../plugin/guard-call.js';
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

function spanOfOrigin(site: CallSite | undefined, dir: string): SourceSpan | undefined {
  const span = site?.writtenAt && spanInFile(resolve(dir, site.writtenAt.file), site.writtenAt, dir);
  return span && { ...span, file: { ...span.file, sensitive: true, hidden: true } };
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
    if (!spans.has(site))
      spans.set(site, spanOfOrigin(site, guard.dir) ?? spanOfStack(site?.stack, guard.dir, guard.file));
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

  const looped = built.children.filter(({ loop }) => loop);
  const loopNames = new Set(looped.map(({ name }) => name));

  /** The type of the child that a root reads, and the fields that it reads from one item of that child. */
  const readOf = ({ name, keys, item }: Root): [ResolvedType | undefined, readonly string[]] => {
    if (item) return [types.get(item.name), item.fields];
    if (types.has(name)) return [types.get(name), keys.slice(loopNames.has(name) ? 1 : 0)];
    return [types.get(idOf(name, keys[0])), keys.slice(1)];
  };

  const hasFields = (root: Root): boolean => {
    const { site } = root;
    const [type, keys] = readOf(root);
    let shape: Declaration | undefined = type?.shape;
    for (const key of keys) {
      const fields: Declaration['fields'] = shape?.fields;
      shape = shape && childDeclaration(shape, /^\d+$/.test(key) ? Number(key) : key);
      if (!fields || shape) continue;
      const hint = didYouMean(key, keysOf(fields)) ?? `It has ${listWords(keysOf(fields))}.`;
      report(error('unknown-field', `${type?.text} has no field ${JSON.stringify(key)}`, { hint, span: spanAt(site) }));
      return false;
    }
    return true;
  };

  const leafOf = (recipe: Recipe, site: CallSite | undefined, loop: CallSite | undefined): Part => {
    const roots = rootsOf(recipe);
    const stray = roots.find((root) => root.loop && root.loop !== loop);
    if (stray) {
      const hint = 'Return it from the function of forEach. forEach then gives it for all items, by key.';
      const span = spanAt(site ?? stray.site ?? stray.loop);
      report(error('invalid-loop', 'a value of one item is used outside its forEach', { hint, span }));
      return BROKEN;
    }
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

  const partOf = (data: Snapshot, site?: CallSite, loop?: CallSite): Part => {
    if (data.kind === 'value') return { kind: 'constant', value: data.value };
    if (data.kind === 'output') return leafOf(data.recipe, site, loop);
    if (data.kind === 'list') return listPart(data.items.map((item) => partOf(item, site, loop)));
    return mappingPart(data.entries.map(([key, value]) => ({ key, value: partOf(value, site, loop) })));
  };

  const blockOf = ({ kind, name, key, site, loop, ...child }: Child): Block => {
    const type = types.get(idOf(name, key));
    const locate = ([first]: Path = []): SourceSpan | undefined =>
      spanAt(loop && (first === 'forEach' || first === 'key') ? loop.site : site);
    const properties = partOf(child.properties, site, loop?.site);
    const inLoop = loop && looped.filter((other) => other.loop === loop).map((other) => other.name);
    const mistakes = type ? checkOutline(properties, fieldsOf({ type, locate })) : [];
    mistakes.forEach(report);
    const known: readonly string[] = kind === 'lookup' ? LOOKUP_OPTIONS : OPTION_NAMES;
    const options = [...child.options].flatMap(([option, value]) => {
      if (known.includes(option)) return [[option, partOf(value, site, loop?.site)] as const];
      const hint = didYouMean(option, known) ?? `It takes ${listWords(['key', 'when', ...known])}.`;
      report(error('invalid-option', `a ${kind} has no option ${JSON.stringify(option)}`, { hint, span: locate() }));
      return [];
    });
    return {
      kind,
      name,
      type,
      properties,
      options: checkOptions(mappingOf(options), type, locate, report),
      when: child.when && partOf(child.when, site, loop?.site),
      forEach: loop && partOf(loop.items, loop.site),
      key: loop?.key && partOf(loop.key, loop.site, loop.site),
      siblings: inLoop?.slice(0, inLoop.indexOf(name)),
      broken: mistakes.length > 0,
      locate,
    };
  };

  return {
    children: built.children.map((child) => ({ block: blockOf(child), key: child.key })),
    outputs: new Map(Array.from(built.outputs, ([name, value]) => [name, partOf(value)])),
  };
}
