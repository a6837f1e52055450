import { addressOf, NAME_PATTERN } from '../core/address.js';
import { declaresAnywhere, type Declaration, type TypeName } from '../core/declaration.js';
import { entriesOf, mappingOf, type Mapping, type Value } from '../core/value.js';
import { conditionOf, loopResult, openLoop, type Loop } from './build-loop.js';
import type { BuildContext, ChildOptions, ComponentDefinition, Surroundings } from './define-component.js';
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
  readonly when: Snapshot | undefined;
  /** The `forEach` that it was declared in. */
  readonly loop: Loop | undefined;
  readonly site: CallSite;
}

export interface BuiltComponent {
  readonly children: readonly Child[];
  readonly outputs: ReadonlyMap<string, Snapshot>;
}

export interface BuildRequest extends Surroundings {
  /** The inputs that have a value, checked against their declarations. The value of a late one is not read. */
  readonly inputs: Mapping;
  /** Gives the value of a call of `archive`. */
  readonly makeArchive: (args: readonly Value[]) => Value;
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
  { inputs: given, makeArchive, ...surroundings }: BuildRequest,
  guard: GuardOptions,
): Promise<Answer<BuiltComponent>> {
  const children: Child[] = [];
  const addresses = new Set<string>();
  const keyed = new Map<string, boolean>();
  let open = true;
  let loop: Loop | undefined;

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
      if (loop && options.has('key'))
        throw new TypeError(`${name} gets its key from forEach: give the option "key" to forEach instead`);
      const key = keyOf(options.get('key'), name);
      const condition = options.get('when');
      options.delete('key');
      options.delete('when');
      options.delete('writtenAt');
      const address = addressOf(undefined, name, key);
      if (addresses.has(address)) throw new TypeError(`${address} is declared twice`);
      if (keyed.get(name) === (key === undefined))
        throw new TypeError(`${name} is declared with a key and without one`);
      addresses.add(address);
      keyed.set(name, key !== undefined);
      const when = condition && conditionOf(condition, name);
      const site = Object.assign(callSite(), { writtenAt: (given as ChildOptions | null | undefined)?.writtenAt });
      children.push({ kind, name, key, type, properties: snapshotOf(properties ?? {}), options, when, loop, site });
      return outputFrom(loop ? { kind: 'each', loop: loop.site, name } : { kind: 'child', name, key });
    };

  const forEach = (items: unknown, body: (each: unknown) => unknown, options?: unknown): unknown => {
    if (loop) throw new TypeError('forEach cannot be used inside forEach: move the inner loop into a component');
    const opened = openLoop(items, options);
    loop = opened.loop;
    try {
      return loopResult(body(opened.each), opened.loop.site);
    } finally {
      loop = undefined;
    }
  };

  const archive = (folder: unknown, options: unknown = {}): unknown => {
    const parts = snapshotOf([folder, options]);
    return outputFrom({ kind: 'call', of: { kind: 'all', parts }, run: makeArchive, site: callSite() });
  };

  const inputs = mappingOf(
    entriesOf(given).map(([name, value]): [string, unknown] => [
      name,
      isLateInput(definition.inputs?.[name]) ? outputFrom({ kind: 'input', name }) : copyData(value),
    ]),
  );
  const context = {
    ...surroundings,
    inputs,
    resource: declare('resource'),
    lookup: declare('lookup'),
    forEach,
    archive,
  };
  const answer = await guardCall(async () => {
    const result: unknown = await definition.build(context as BuildContext<never>);
    if (keyed.has('each') && children.some((child) => child.loop))
      throw new TypeError('"each" cannot be a name where forEach is used');
    return snapshotFields(result, 'it must return a mapping of outputs, such as { name: bucket.name }, or nothing');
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
