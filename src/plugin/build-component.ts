import { addressOf, NAME_PATTERN } from '../core/address.js';
import { declaresAnywhere, type Declaration, type TypeName } from '../core/declaration.js';
import { entriesOf, mappingOf, type Mapping } from '../core/value.js';
import type { BuildContext, ComponentDefinition, Surroundings } from './define-component.js';
import { guardCall, type GuardOptions } from './guard-call.js';
import { callSite, outputFrom } from './output.js';
import { copyData, isPlainObject, snapshotOf } from './plain-data.js';
import type { Answer } from './provider-contract.js';
import type { CallSite, Snapshot } from './recipe.js';

/** One call of `resource` or `lookup`. Its type, properties and options have not been checked. */
export interface Child {
  readonly kind: 'resource' | 'lookup';
  readonly name: string;
  readonly key: string | undefined;
  readonly type: string;
  readonly properties: Snapshot;
  readonly options: ReadonlyMap<string, Snapshot>;
  readonly site: CallSite;
}

export interface BuiltComponent {
  readonly children: readonly Child[];
  readonly outputs: ReadonlyMap<string, Snapshot>;
}

export interface BuildRequest extends Surroundings {
  /** The inputs that have a value, checked against their declarations. The value of a late one is not read. */
  readonly inputs: Mapping;
}

/** True for an input that arrives as an output. */
export function isLateInput(declared: Declaration | TypeName | undefined): boolean {
  return declaresAnywhere(declared, ({ deferred, secret }) => deferred || secret);
}

function snapshotFields(data: unknown, complaint: string): Map<string, Snapshot> {
  if (data !== undefined && data !== null && !isPlainObject(data)) throw new TypeError(complaint);
  const whole = snapshotOf(data);
  return new Map(whole.kind === 'mapping' ? whole.entries : []);
}

/** Runs a component's `build`, and gives what it declared. It needs no program, provider or engine. */
export async function buildComponent(
  definition: ComponentDefinition,
  { inputs: given, ...surroundings }: BuildRequest,
  guard: GuardOptions,
): Promise<Answer<BuiltComponent>> {
  const children: Child[] = [];
  const addresses = new Set<string>();
  const keyed = new Map<string, boolean>();
  let open = true;

  const declare =
    (kind: Child['kind']) =>
    (name: unknown, type: unknown, properties?: unknown, given?: unknown): unknown => {
      if (!open) throw new TypeError(`${kind}() only works while build runs, and not inside apply`);
      if (typeof name !== 'string' || !NAME_PATTERN.test(name) || name === 'inputs') {
        throw new TypeError(
          `${typeof name === 'string' ? JSON.stringify(name) : 'this'} cannot be a name: a name starts with a letter, goes on with letters, digits, - and _, and is not "inputs". For any other text, use the option "key"`,
        );
      }
      if (typeof type !== 'string') throw new TypeError(`the type of ${name} must be text`);
      const options = snapshotFields(given, `the options of ${name} must be a mapping`);
      const key = keyOf(options.get('key'), name);
      options.delete('key');
      const address = addressOf(undefined, name, key);
      if (addresses.has(address)) throw new TypeError(`${address} is declared twice`);
      if (keyed.get(name) === (key === undefined))
        throw new TypeError(`${name} is declared with a key and without one`);
      addresses.add(address);
      keyed.set(name, key !== undefined);
      children.push({ kind, name, key, type, properties: snapshotOf(properties ?? {}), options, site: callSite() });
      return outputFrom({ kind: 'child', name, key });
    };

  const inputs = mappingOf(
    entriesOf(given).map(([name, value]): [string, unknown] => [
      name,
      isLateInput(definition.inputs?.[name]) ? outputFrom({ kind: 'input', name }) : copyData(value),
    ]),
  );
  const context = { ...surroundings, inputs, resource: declare('resource'), lookup: declare('lookup') };
  const answer = await guardCall(async () => {
    const result: unknown = await definition.build(context as BuildContext<never>);
    return snapshotFields(result, 'build must return a mapping of outputs, such as { name: bucket.name }, or nothing');
  }, guard);
  open = false;
  return answer.ok
    ? { ok: true, value: { children, outputs: answer.value } }
    : { ok: false, problems: answer.problems };
}

function keyOf(given: Snapshot | undefined, name: string): string | undefined {
  if (given === undefined) return undefined;
  if (given.kind === 'value' && (typeof given.value === 'string' || typeof given.value === 'number'))
    return String(given.value);
  throw new TypeError(`the key of ${name} must be plain text`);
}
