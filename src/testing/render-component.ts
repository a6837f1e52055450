import { resolve } from 'node:path';
import { addressOf } from '../core/address.js';
import { conformFields } from '../core/conform.js';
import { childDeclaration, declarationOf, type Declaration, type Declarations } from '../core/declaration.js';
import type { Diagnostic } from '../core/diagnostic.js';
import {
  containsSecret,
  containsUnknown,
  display,
  entriesOf,
  fieldOf,
  isMapping,
  mapChildren,
  mappingOf,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../core/value.js';
import { buildComponent, isLateInput, type Child } from '../plugin/build-component.js';
import { isComponent } from '../plugin/define-component.js';
import type { Untyped } from '../plugin/define-resource.js';
import { realPathOf } from '../plugin/real-path.js';
import type { Snapshot } from '../plugin/recipe.js';
import { resolveOutput, type ReadRoot } from '../plugin/resolve-output.js';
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

/** An output that is a whole resource stands for its address in `dependsOn`. */
function asAddresses(option: Snapshot): Snapshot {
  if (option.kind === 'list') return { kind: 'list', items: option.items.map(asAddresses) };
  let recipe = option.kind === 'output' ? option.recipe : undefined;
  while (recipe && 'of' in recipe) recipe = recipe.of;
  return recipe?.kind === 'child' ? { kind: 'value', value: addressOf(undefined, recipe.name, recipe.key) } : option;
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
  };
  const built = valueOf(await buildComponent(definition, request, guard));
  const keyed = new Set(built.children.flatMap((child) => (child.key === undefined ? [] : [child.name])));
  const known = new Map<string, Mapping>();

  const read: ReadRoot = (root, keys) => {
    if (root === 'inputs') return { value: inputs, rest: keys };
    const [field, ...rest] = keyed.has(root) ? keys.slice(1) : keys;
    const fields = known.get(addressOf(undefined, root, keyed.has(root) ? keys[0] : undefined)) ?? {};
    if (field === undefined) return { value: fields, rest };
    return Object.hasOwn(fields, field) ? { value: fields[field], rest } : { value: UNKNOWN, rest: [] };
  };
  const evaluate = async (parts: Snapshot): Promise<Mapping> => {
    const value = valueOf(await resolveOutput({ kind: 'all', parts }, read, guard));
    return isMapping(value) ? mappingOf(entriesOf(value).filter(([, field]) => field !== null)) : {};
  };
  const show = (value: Mapping): Record<string, Untyped> => display(value, options.showSecrets) as Mapping;

  // A child can only read those that were declared before it, so one pass in order is enough.
  const rendered: Record<Child['kind'], [string, RenderedChild][]> = { resource: [], lookup: [] };
  for (const child of built.children) {
    const address = addressOf(undefined, child.name, child.key);
    const properties = await evaluate(child.properties);
    known.set(address, { ...properties, ...mappingOfInputs(fieldOf(results, address) ?? {}) });
    const entries = [...child.options].map(
      ([key, each]) => [key, key === 'dependsOn' || key === 'replaceWith' ? asAddresses(each) : each] as const,
    );
    const given = await evaluate({ kind: 'mapping', entries });
    rendered[child.kind].push([address, { type: child.type, properties: show(properties), options: show(given) }]);
  }
  const stray = Object.keys(results).find((address) => !known.has(address));
  if (stray !== undefined) throw new Error(`There is a result for ${stray}, which the component does not declare`);
  const outputs = show(await evaluate({ kind: 'mapping', entries: [...built.outputs] }));
  return { resources: mappingOf(rendered.resource), lookups: mappingOf(rendered.lookup), outputs };
}
