import { entriesOf, fieldOf } from '../core/value.js';
import type { ProviderDefinition } from '../plugin/define-provider.js';
import type { ResourceType } from '../providers/typescript/resource-type.js';
import * as checks from './conformance-checks.js';
import { inputsOf, type CaseKind, type ChangeSample, type TypeSample } from './conformance-sample.js';
import { openProvider, type HarnessOptions } from './open-provider.js';
import type { TestObject } from './provider-harness.js';

export interface ConformanceCase {
  /** Such as `dynamodb:Table: is found after a crash`. */
  readonly name: string;
  readonly type: string;
  /** Rejects if the provider misbehaves. Cases share nothing, so they can run in any order. */
  readonly run: () => Promise<void>;
}

/** A function is called anew for each case, when it runs: for a server that is started later, or a fresh folder. */
type Options = HarnessOptions | (() => HarnessOptions | Promise<HarnessOptions>);
type Check = readonly [title: string, check: (trial: checks.Trial) => void | Promise<void>];

function titleOf({ name, set, action }: ChangeSample, index: number): string {
  const what = name ?? (typeof set === 'function' ? `change ${index + 1}` : Object.keys(set).join(' and '));
  const verb = { update: 'is changed in place', replace: 'replaces it', none: 'is no change' }[action];
  return `${what} ${verb}, and can be undone`;
}

/** The calls that a type has. */
type Hooks = Partial<Record<'read' | 'import' | 'lookup' | 'find' | 'claim', unknown>> & Pick<ResourceType, 'naming'>;

/** Pulumi's protocol has no call that finds an object, or that says which name it takes. */
const PULUMI_HOOKS: Hooks = { read: true, import: true };

function has(type: Hooks, hook: keyof Hooks): boolean {
  return type[hook] !== undefined;
}

function checksOf(sample: TypeSample, type: Hooks): Check[] {
  const { changes = [], except = {} } = sample;
  const drifting = sample.drift ? undefined : changes.find((each) => each.action === 'update' && !each.recordedOnly);
  const nameInput = type.naming && (type.naming.input ?? 'name');
  const optional: [kind: CaseKind, applies: unknown, ...Check][] = [
    [
      'drift',
      type.read && (sample.drift ?? drifting),
      'drift is seen and undone',
      (trial) => checks.checkDrift(trial, drifting),
    ],
    ['import', has(type, 'import') || has(type, 'read'), 'an import gives an empty plan', checks.checkImport],
    ['lookup', type.lookup, 'can be looked up', checks.checkLookup],
    ['find', has(type, 'find'), 'is found after a crash', checks.checkFind],
    ['retry', has(type, 'find'), 'a second try with the same mark carries on', checks.checkRetry],
    [
      'refuse',
      has(type, 'claim'),
      'refuses an object with another mark',
      (trial) => checks.checkRefusal(trial, nameInput),
    ],
    ['delete', true, 'is gone after a delete, and can be deleted twice', checks.checkDelete],
  ];
  return [
    ['is created, and the next plan is empty', checks.checkCreate],
    ['has a change for every input', checks.checkCoverage],
    ...changes.map((change, index): Check => [titleOf(change, index), (trial) => checks.checkChange(trial, change)]),
    ...optional.filter(([kind, applies]) => applies && !except[kind]).map(([, , ...check]): Check => check),
  ];
}

/**
 * The cases that every resource type has to pass. Hand each to your test runner:
 * `for (const { name, run } of conformanceCases(provider, samples)) test(name, run)`.
 * With `faults` among the options, the same cases run under throttling or lost replies.
 */
export function conformanceCases(
  definition: object | string,
  samples: TypeSample | readonly TypeSample[],
  options: Options = {},
): ConformanceCase[] {
  const hooksOf = (type: string): Hooks | undefined =>
    typeof definition === 'string'
      ? PULUMI_HOOKS
      : ((fieldOf((definition as ProviderDefinition).resources ?? {}, type) ??
          (definition as ProviderDefinition).generated?.define(type)) as ResourceType | undefined);
  return [samples].flat().flatMap((sample) => {
    const type = hooksOf(sample.type);
    if (!type) throw new Error(`The provider has no resource type ${sample.type}`);
    return checksOf(sample, type).map(([title, check]) => {
      const name = `${sample.type}: ${title}`;
      const run = async (): Promise<void> => {
        const given = typeof options === 'function' ? await options() : options;
        // Each case draws its own faults, so that between them they hit every kind of request.
        const harness = await openProvider(definition, { ...given, seed: `${given.seed ?? 1}/${name}` });
        // A sandbox's objects go with its memory.
        const tidy = (): Promise<void> => (harness.url && !given.storage ? Promise.resolve() : harness.deleteAll());
        try {
          const parents: Record<string, TestObject> = {};
          harness.sandbox.calm = true;
          for (const [key, parent] of entriesOf(sample.parents ?? {})) {
            parents[key] = await harness.create(parent.type, inputsOf(parent.inputs, parents));
          }
          harness.sandbox.calm = false;
          const inputs = inputsOf(sample.inputs, parents);
          await check({ harness, sample, parents, inputs, readable: has(type, 'read'), findable: has(type, 'find') });
          await tidy();
        } catch (thrown) {
          // The first failure is the one to report.
          await tidy().catch(() => undefined);
          throw thrown;
        } finally {
          await harness.close();
        }
      };
      return { name, type: sample.type, run };
    });
  });
}
