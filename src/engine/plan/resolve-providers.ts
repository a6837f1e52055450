import { error, type Diagnostic } from '../../core/diagnostic.js';
import { sameValue } from '../../core/value.js';
import type { ProviderBinding, ProviderRecord, StateObject } from '../../state/index.js';
import { describePlace } from '../connections.js';
import type { EngineContext } from '../context.js';
import { changedOrigin } from '../identity.js';
import { diagnose } from '../diagnose.js';
import { bind, type Connected, type Instance, type Instances } from './instances.js';

const isFile = (source: string): boolean => source.startsWith('.');

/** A provider's file may move, as long as the instance keeps its name. */
export function sameProvider(a: ProviderBinding, b: ProviderBinding): boolean {
  return a.source === b.source || (a.name === b.name && isFile(a.source) && isFile(b.source));
}

/**
 * True if an instance of the program reaches the objects that were made through `old`. Where a provider cannot report
 * its place, an instance is taken to be the same one under the same name, with the same settings, or after a rename.
 */
export function samePlace(old: ProviderBinding, now: ProviderBinding, declared: ReadonlySet<string>): boolean {
  if (!sameProvider(old, now) || old.simulated !== now.simulated) return false;
  if (old.place && now.place) return sameValue(old.place, now.place);
  return old.name === now.name || !declared.has(old.name) || sameValue(old.config, now.config);
}

/** What to do about new settings of a provider that cannot report its place, if they turn out to point elsewhere. */
export interface UnconfirmedPlace {
  readonly objects: readonly StateObject[];
  readonly response: 'stop' | 'use-stored';
}

export function stillReal({ name }: ProviderBinding, { node }: Instance): Diagnostic {
  const message = `this sandbox has real resources that were made through the provider ${name}, and they cannot become simulated ones`;
  const hint =
    `Nothing has been touched. Set allowInSandbox: true on ${node.name} again and destroy them, and then remove it.\n` +
    `To leave them as they are and stop managing them: drystone state forget --provider ${name}`;
  return error('sandbox-refused', message, { hint, span: node.locate([]) });
}

const OBJECTS_TO_COMPARE = 3;

/** Finds a connection to the objects of each provider record: the program's if it points there, else the stored one. */
export class ProviderResolver {
  readonly diagnostics: Diagnostic[] = [];
  readonly bindings = new Map<string, ProviderBinding>();
  readonly #context: EngineContext;
  readonly #instances: Instances;
  readonly #declared: ReadonlySet<string>;
  readonly #unconfirmed: UnconfirmedPlace | undefined;
  readonly #reached = new Map<string, Promise<Connected | undefined>>();

  constructor(
    context: EngineContext,
    instances: Instances,
    declared: ReadonlySet<string>,
    unconfirmed?: UnconfirmedPlace,
  ) {
    this.#unconfirmed = unconfirmed;
    this.#context = context;
    this.#instances = instances;
    this.#declared = declared;
  }

  /** The first call for a record decides. Undefined, with a diagnostic, if its place cannot be reached. */
  record(record: ProviderRecord, candidates: readonly Instance[]): Promise<Connected | undefined> {
    const reached = this.#reached.get(record.key) ?? this.#resolver(record, candidates);
    this.#reached.set(record.key, reached);
    return reached;
  }

  async #resolver(record: ProviderRecord, candidates: readonly Instance[]): Promise<Connected | undefined> {
    const reached = await this.#find(record, candidates);
    if (reached) this.bindings.set(record.key, reached.binding);
    return reached;
  }

  /** True if the stored settings still show an object that the new ones lack, or for which they show a namesake. */
  async #pointsElsewhere(record: ProviderRecord, { connection, binding }: Connected): Promise<boolean> {
    if (!this.#unconfirmed || (binding.place && record.place) || sameValue(record.config, binding.config)) return false;
    const stored = await this.#context.connections.connect(record);
    if (!stored.ok) return false;
    const provider = await this.#context.connections.providerOf(binding);
    const objects = this.#unconfirmed.objects.filter(({ provider }) => provider === record.key);
    for (const prior of objects.slice(0, OBJECTS_TO_COMPARE)) {
      const request = { type: prior.providerType, prior, mark: prior.key, signal: this.#context.signal };
      const [before, now] = [await stored.value.read(request), await connection.read(request)];
      if (!before.ok || !before.value || !now.ok) continue;
      const schema = provider?.resourceSchema(prior.providerType);
      // Where a type has outputs that tell one object from its namesake, inputs may differ with the settings alone.
      const differs = schema?.originIn
        ? changedOrigin(schema, before.value.outputs, now.value?.outputs ?? {}) !== undefined
        : !sameValue(before.value.inputs, now.value?.inputs);
      if (!now.value || differs) return true;
    }
    return false;
  }

  async #find(record: ProviderRecord, candidates: readonly Instance[]): Promise<Connected | undefined> {
    const namesake = this.#instances.all().find(({ node }) => node.name === record.name);
    const related = [...new Set(namesake ? [namesake, ...candidates] : candidates)].filter(({ node, config }) =>
      sameProvider(record, { ...node, config }),
    );
    const heir = related.find((one) => one === namesake || !one.simulated) ?? related[0];
    if (heir?.simulated && !record.simulated) {
      this.diagnostics.push(stillReal(record, heir));
      return undefined;
    }
    if (record.real && (await this.#context.connections.providerOf(record))?.sandbox) {
      const message = `this sandbox has real resources that were made through the provider ${record.name}, which now has an emulator`;
      const hint =
        'Nothing has been touched. Destroy them with the version of the provider that made them.\n' +
        `To leave them as they are and stop managing them: drystone state forget --provider ${record.name}`;
      this.diagnostics.push(error('sandbox-refused', message, { hint, span: namesake?.node.locate([]) }));
      return undefined;
    }
    for (const instance of related) {
      const { name } = instance.node;
      if (!instance.known || instance.simulated !== record.simulated) continue;
      const connected = await this.#instances.connect(instance);
      if (!connected && instance === namesake) return undefined;
      if (!connected || !samePlace(record, connected.binding, this.#declared)) continue;
      if (!(await this.#pointsElsewhere(record, connected))) return connected;
      if (this.#unconfirmed?.response === 'use-stored') continue;
      const message = `the new settings of the provider ${name} do not reach the resources that its earlier ones made`;
      const hint =
        'Nothing has been touched. Put the earlier settings back. To move the resources, keep those and add a provider of ' +
        'another name for the new place. To let go of them instead, run: drystone refresh';
      this.diagnostics.push(error('place-changed', message, { hint, span: instance.node.locate(['config']) }));
      return undefined;
    }

    const { key: _key, place, ...stored } = record;
    const answer = await this.#context.connections.connect(stored);
    if (!answer.ok) {
      const need = `The stack has resources that were made through the provider ${record.name}, in ${describePlace(place)}.`;
      const problems = answer.problems.map((problem) => ({ ...problem, hint: `${need} ${problem.hint ?? ''}`.trim() }));
      this.diagnostics.push(...diagnose(problems, undefined));
      return undefined;
    }
    const connected = bind(stored, answer.value);
    // If the earlier settings no longer say where they point, while the program's point elsewhere, the place is lost.
    const now = connected.binding.place ?? (namesake && this.#instances.bindings.get(namesake.node.id)?.place);
    if (!place || !now || sameValue(place, now)) return connected;

    const message = `this stack's ${record.name} resources are in ${describePlace(place)}, but the provider now points at ${describePlace(now)}`;
    const hint =
      'The settings that made them no longer lead there, so the credentials or environment variables have changed. ' +
      'Switch back to those that this stack was deployed with. Nothing has been touched.\n' +
      `If that place is gone for good, let go of them: drystone state forget --provider ${record.name}`;
    this.diagnostics.push(error('place-changed', message, { hint, span: namesake?.node.locate([]) }));
    return undefined;
  }
}
