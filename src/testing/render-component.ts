import { resolve } from 'node:path';
import { addressOf } from '../core/address.js';
import { toText } from '../core/conform-scalars.js';
import { conformFields } from '../core/conform.js';
import { childDeclaration, declarationOf, type Declaration, type Declarations } from '../core/declaration.js';
import type { Diagnostic } from '../core/diagnostic.js';
import {
  containsSecret,
  containsUnknown,
  display,
  entriesOf,
  fieldOf,
  isList,
  isMapping,
  mapChildren,
  mappingOf,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../core/value.js';
import { buildComponent, isLateInput, type Child } from '../plugin/build-component.js';
import type { Loop } from '../plugin/build-loop.js';
import { isComponent } from '../plugin/define-component.js';
import type { Untyped } from '../plugin/define-resource.js';
import { realPathOf } from '../plugin/real-path.js';
import type { Snapshot } from '../plugin/recipe.js';
import { currentItemName, resolveOutput, rootsOf, type ReadRoot } from '../plugin/resolve-output.js';
import { folderFiles } from './folder-files.js';
import { HarnessError, valueOf } from './harness-error.js';
import { mappingOfInputs, type Inputs } from './provider-harness.js';

export interface RenderOptions {
  /** Its properties. Any part may be `secret(...)` or `UNKNOWN`. */
  readonly inputs?: Inputs;
  /** What its resources and lookups give back, by address: `{ token: { result: 'abc' } }`. The rest is unknown. */
  readonly results?: Readonly<Record<string, Inputs>>;
  /** The project's folder, for `files` and `readFile`. The current one if left out. */
  readonly dir?: string;
  readonly project?: string;
  readonly stack?: string;
  /** The name that it is used under, and its own folder as a path from `dir`. */
  readonly component?: { readonly name?: string; readonly dir?: string };
  readonly showSecrets?: boolean;
}

export interface RenderedChild {
  readonly type: string;
  readonly properties: Readonly<Record<string, Untyped>>;
  /** Those that it was given. `dependsOn` holds addresses. */
  readonly options: Readonly<Record<string, Untyped>>;
}

/** Plain JSON, by address inside the component. Secrets and unknowns show as they do in a plan. */
export interface RenderedComponent {
  readonly resources: Readonly<Record<string, RenderedChild>>;
  readonly lookups: Readonly<Record<string, RenderedChild>>;
  readonly outputs: Readonly<Record<string, Untyped>>;
}

function markSecrets(value: Value, declared: Declaration | undefined): Value {
  if (!declared || declared.secret) return declared ? secret(value) : value;
  return mapChildren(value, (child, step) => markSecrets(child, childDeclaration(declared, step)));
}

function checkInputs(given: Inputs, declared: Declarations): Mapping {
  const { value, problems } = conformFields(mappingOfInputs(given), declared, 'the component');
  const refused = entriesOf(value).flatMap(([name, input]): Diagnostic[] => {
    if (isLateInput(declared[name]) || !(containsSecret(input) || containsUnknown(input))) return [];
    const [code, needs] = containsSecret(input)
      ? (['secret-not-allowed', 'secret'] as const)
      : (['not-known-yet', 'deferred'] as const);
    return [{ code, path: [name], message: `the input ${name} needs "${needs}: true" to take this value` }];
  });
  if (problems.length + refused.length > 0) throw new HarnessError([...problems, ...refused]);
  return mappingOf(entriesOf(value).map(([name, input]) => [name, markSecrets(input, declarationOf(declared[name]))]));
}

/** An output that is a whole resource stands for its address in `dependsOn`. `key` is that of the current loop item. */
function asAddresses(option: Snapshot, key: string | undefined): Snapshot {
  if (option.kind === 'list') return { kind: 'list', items: option.items.map((item) => asAddresses(item, key)) };
  let recipe = option.kind === 'output' ? option.recipe : undefined;
  while (recipe && 'of' in recipe) recipe = recipe.of;
  if (!recipe || !('name' in recipe) || recipe.kind === 'input' || recipe.name === undefined) return option;
  const ownKey = recipe.kind === 'child' ? recipe.key : undefined;
  return { kind: 'value', value: addressOf(undefined, recipe.name, recipe.kind === 'each' ? key : ownKey) };
}

type Each = { readonly key?: string; readonly value: Value };

/** The items of a `forEach`. As in YAML, the key of a list's item is the item itself, or its `name`. */
async function itemsOf(loop: Loop, resolve: (part: Snapshot, each?: Each) => Promise<Value>): Promise<Each[]> {
  const items = await resolve(loop.items);
  if (!isList(items) && !isMapping(items))
    throw new Error('The items of a forEach are not a known list or mapping. Give them under "results"');
  const found: Each[] = [];
  for (const [step, value] of isList(items) ? items.entries() : entriesOf(items)) {
    const named = typeof step === 'string' ? step : undefined;
    const usual = named ?? (isMapping(value) ? fieldOf(value, 'name') : value);
    const key = toText((loop.key ? await resolve(loop.key, { key: named, value }) : usual) ?? null);
    if (key === undefined) throw new Error('An item of a forEach has no key that is known text');
    found.push({ key, value });
  }
  return found;
}

/**
 * Runs the result of `defineComponent` with no engine and no providers, and gives what it declares. Its inputs are
 * checked; the types and properties of its children are not, and a component inside it is not opened.
 */
export async function renderComponent(definition: object, options: RenderOptions = {}): Promise<RenderedComponent> {
  if (!isComponent(definition)) throw new TypeError('renderComponent takes the result of defineComponent');
  const { project = 'test', stack = 'dev', results = {}, component: { name = 'test', dir: own = '.' } = {} } = options;
  const dir = resolve(options.dir ?? '.');
  const files = folderFiles(dir);
  const guard = { what: 'the component', dir };
  const inputs = checkInputs(options.inputs ?? {}, definition.inputs ?? {});
  const request = {
    inputs,
    project,
    stack,
    component: { name, address: name, dir: own },
    files: (glob: string) => files.glob(glob),
    readFile: (path: string) => files.read(path),
    realPath: (path: string) => realPathOf(dir, path),
    makeArchive: (args: readonly Value[]): Value => (containsSecret(args) ? secret(UNKNOWN) : UNKNOWN),
  };
  const built = valueOf(await buildComponent(definition, request, guard));
  const keyed = new Set(built.children.flatMap((child) => (child.key !== undefined || child.loop ? [child.name] : [])));
  const currentItems = new Map(built.children.map((child) => [currentItemName(child.name), child.name]));
  const known = new Map<string, Mapping>();
  const loops = new Map<string, [string, Mapping][]>();

  const reader =
    (each: Each | undefined): ReadRoot =>
    (root, keys) => {
      if (root === 'inputs') return { value: inputs, rest: keys };
      if (each && root === 'each') return { value: each, rest: keys };
      const sibling = currentItems.get(root);
      if (sibling !== undefined) return reader(each)(sibling, [each?.key ?? '', ...keys]);
      if (keyed.has(root) && keys.length === 0) return { value: mappingOf(loops.get(root) ?? []), rest: [] };
      const [field, ...rest] = keyed.has(root) ? keys.slice(1) : keys;
      const fields = known.get(addressOf(undefined, root, keyed.has(root) ? keys[0] : undefined)) ?? {};
      if (field === undefined) return { value: fields, rest };
      return Object.hasOwn(fields, field) ? { value: fields[field], rest } : { value: UNKNOWN, rest: [] };
    };
  const resolvePart = async (parts: Snapshot, each?: Each): Promise<Value> =>
    valueOf(await resolveOutput({ kind: 'all', parts }, reader(each), guard)) ?? null;
  const evaluate = async (parts: Snapshot, each?: Each): Promise<Mapping> => {
    const value = await resolvePart(parts, each);
    return isMapping(value) ? mappingOf(entriesOf(value).filter(([, field]) => field !== null)) : {};
  };
  const show = (value: Mapping): Record<string, Untyped> => display(value, options.showSecrets) as Mapping;

  // A child can only read those that were declared before it, so one pass in order is enough.
  const rendered: Record<Child['kind'], [string, RenderedChild][]> = { resource: [], lookup: [] };
  // A field that `results` lacks is unknown, also where it is read from every item of a loop.
  const columns = [...built.outputs.values(), ...built.children.map((child) => child.properties)]
    .flatMap((parts) => rootsOf({ kind: 'all', parts }))
    .flatMap(({ item }) => item?.fields.slice(0, 1) ?? []);
  const unknownColumns = mappingOf(columns.map((field) => [field, UNKNOWN]));
  for (const child of built.children) {
    for (const each of child.loop ? await itemsOf(child.loop, resolvePart) : [undefined]) {
      if (child.when && (await resolvePart(child.when, each)) === false) continue;
      const key = each?.key ?? child.key;
      const address = addressOf(undefined, child.name, key);
      const properties = await evaluate(child.properties, each);
      const fields = { ...properties, ...mappingOfInputs(fieldOf(results, address) ?? {}) };
      known.set(address, fields);
      if (each)
        loops.set(child.name, [...(loops.get(child.name) ?? []), [key ?? '', { ...unknownColumns, ...fields }]]);
      const entries = [...child.options].map(
        ([option, part]) =>
          [option, option === 'dependsOn' || option === 'replaceWith' ? asAddresses(part, key) : part] as const,
      );
      const given = await evaluate({ kind: 'mapping', entries }, each);
      rendered[child.kind].push([address, { type: child.type, properties: show(properties), options: show(given) }]);
    }
  }
  const stray = Object.keys(results).find((address) => !known.has(address));
  if (stray !== undefined) throw new Error(`There is a result for ${stray}, which the component does not declare`);
  const outputs = show(await evaluate({ kind: 'mapping', entries: [...built.outputs] }));
  return { resources: mappingOf(rendered.resource), lookups: mappingOf(rendered.lookup), outputs };
}
