/** Makes the resource type of one kind. What calls the cluster loads when it is first needed. */
import { didYouMean, nearest } from '../../../src/plugin/index.js';
import type { CallContext, Claim, Declarations, Json, Mistake, ResourceHooks } from '../../../src/plugin/index.js';
import { claimOf } from './claim.js';
import type { Client } from './client/client.js';
import { declareFields, inputsOf, outputsOf, standardFields } from './declarations.js';
import { destroysData, holdsData, idOf, namespaceOf, parentsOf, type KnownKind } from './facts.js';
import { groupKind, isStandardGroup, parseKind, standardKinds, typeOf, type Kind } from './kinds.js';
import { FORCE_CONFLICTS, FORCE_DESTROY, MARK, REVISION, WAIT, withAt, type KubeObject } from './object.js';
import { isAwaited } from './readiness.js';
import type { Settings } from './settings.js';

type Hooks = ResourceHooks<KubeObject, Readonly<Record<string, Json | undefined>>, Settings, Client>;
type Definition = Hooks & { readonly inputs: Declarations; readonly outputs: Declarations };

const lifecycle = (): Promise<typeof import('./lifecycle.js')> => import('./lifecycle.js');

const inCluster = (name: string): Claim => ({ name, within: ['cluster'] });

function namespaceFor(kind: KnownKind, { metadata }: KubeObject, config: Settings): string | undefined {
  // The scope of another kind may be learnt only later, which must not show as a change.
  if (!Object.hasOwn(standardKinds(), typeOf(kind))) return metadata.namespace ?? config.namespace;
  return kind.namespaced ? (metadata.namespace ?? config.namespace ?? 'default') : undefined;
}

function* annotationMistakes({ metadata: { annotations = {} } }: KubeObject): Generator<Mistake> {
  const switches = [WAIT, FORCE_CONFLICTS, FORCE_DESTROY];
  for (const name of Object.keys(annotations).filter((key) => key.startsWith('drystone-'))) {
    const path = ['metadata', 'annotations', name];
    if (name === MARK || name === REVISION)
      yield { path, message: `Drystone writes the annotation ${name} itself`, hint: 'Remove it.' };
    else if (!switches.includes(name))
      yield {
        path,
        severity: 'warning',
        message: `Drystone has no annotation ${name}`,
        hint: didYouMean(name, switches),
      };
    else if (!['true', 'false'].includes(annotations[name] ?? ''))
      yield { path, message: `the annotation ${name} must be "true" or "false"` };
  }
}

function definitionOf(kind: KnownKind, fields?: Declarations, description?: string, warning?: Mistake): Definition {
  const awaited = isAwaited(kind);
  const hooks: Hooks = {
    check({ inputs, report }) {
      if (warning) report(warning);
      for (const mistake of annotationMistakes(inputs)) report(mistake);
    },
    derive: {
      'metadata.namespace': ({ inputs, config }) => namespaceFor(kind, inputs, config) as Json,
      'metadata.labels': ({ inputs: { metadata }, config: { defaultLabels } }) =>
        (defaultLabels ? { ...defaultLabels, ...metadata.labels } : metadata.labels) as Json,
      apiVersion: () => undefined as never,
      kind: () => undefined as never,
    },
    predict: {
      ...(kind.namespaced !== undefined && { id: ({ inputs }) => idOf(kind, inputs) }),
      ...(awaited && { ready: () => true }),
    } as Hooks['predict'],
    replaces({ inputs, before }) {
      const [now, was] = [inputs, before].map((one) => namespaceOf({ namespaced: true, ...kind }, one));
      return now === was ? [] : [{ path: ['metadata', 'namespace'], reason: 'cannot be changed in place' }];
    },
    claim: ({ inputs }) => inCluster(claimOf(kind.group, kind.kind, namespaceOf(kind, inputs), inputs.metadata.name)),
    parent({ inputs }) {
      const parents = parentsOf(kind, inputs).map(inCluster);
      return parents.length > 1 ? parents : parents[0];
    },
    holdsData: ({ inputs }) => holdsData(kind, inputs),
    destroysData: ({ inputs, before }) => destroysData(kind, inputs, before),
    review: async (call) => (await import('./review.js')).review(kind, call),
    create: async (call) => (await lifecycle()).create(kind, call),
    read: async (call) => (await lifecycle()).read(kind, call),
    update: async (call) => (await lifecycle()).update(kind, call),
    delete: async (call) => (await lifecycle()).remove(kind, call),
    find: async (call) => (await lifecycle()).find(kind, call),
    import: async (call) => (await lifecycle()).describe(kind, call),
    setMark: async (call) => (await lifecycle()).setMark(kind, call),
    lookup: {
      by: ['metadata'],
      id: ({ inputs, config }) => {
        const namespace = inputs.metadata.namespace ?? config.namespace;
        return idOf(kind, withAt(inputs, ['metadata', 'namespace'], namespace));
      },
    },
  };
  return {
    description,
    example: 'metadata:\n  name: example',
    inputs: inputsOf(kind, fields, kind.namespaced),
    outputs: outputsOf(kind, fields, awaited),
    kind: groupKind(kind),
    overwrites: true,
    resumable: true,
    looseOutputs: true,
    ...hooks,
  };
}

/** A kind of a standard group that the data lacks is a slip, unless it could come from another release of Kubernetes. */
function isSlip({ group, version, kind }: Kind): boolean {
  const standard = Object.keys(standardKinds()).flatMap((type) => parseKind(type) ?? []);
  if (!isStandardGroup(group)) return !group.includes('.');
  if (!/^v\d+(?:(?:alpha|beta)\d+)?$/.test(version)) return true;
  if (standard.some((one) => one.group === group && one.kind === kind)) return false;
  const isBeside = (one: Kind): boolean => one.group === group && nearest(kind, [one.kind]) !== undefined;
  return standard.some((one) => one.kind === kind || isBeside(one));
}

export function defineKind(type: string): Definition | undefined {
  const kind = parseKind(type);
  if (!kind) return undefined;
  const standard = standardKinds()[type];
  if (standard) {
    const { schema, description, ...serving } = standard;
    return definitionOf({ ...kind, ...serving }, standardFields(schema), description);
  }
  if (isSlip(kind)) return undefined;
  if (!isStandardGroup(kind.group))
    return definitionOf(kind, undefined, 'A custom resource. The cluster checks its properties in a plan.');
  const types = Object.keys(standardKinds()).map((name) => `kubernetes:${name}`);
  const twin = types.find((name) => name.startsWith(`kubernetes:${kind.group}/`) && name.endsWith(`:${kind.kind}`));
  return definitionOf(kind, undefined, 'A kind that this version of Drystone has no description of.', {
    path: [],
    severity: 'warning',
    message: `kubernetes:${type} is not among the standard kinds that Drystone knows, so only the cluster can check it`,
    hint: twin ? `Did you mean "${twin}"?` : undefined,
  });
}

/** A kind that is not shipped, as the cluster describes it. */
export async function describeKind(
  call: CallContext<Settings, Client> & { readonly name: string },
): Promise<Definition | undefined> {
  const kind = parseKind(call.name);
  if (!kind || Object.hasOwn(standardKinds(), call.name)) return undefined;
  const { discover, schemasOf } = await import('./client/discovery.js');
  const served = await discover(call, kind);
  if (!served) return undefined;
  const found = await schemasOf(call, kind);
  const others = call.client.redefined.has(groupKind(kind)) ? 'pass' : 'warn';
  const fields = found?.schemas[found.name]?.properties && declareFields(found.schemas, found.name, others);
  // The outputs stay those that the program was checked against.
  return { ...definitionOf(served, fields), outputs: outputsOf(kind, undefined, isAwaited(kind)) };
}
