/** Keeps a provider that the program does not declare from creating objects elsewhere than the declared ones do. */
import { error, type Diagnostic } from '../../core/diagnostic.js';
import type { Peer } from '../../core/graph.js';
import { listWords } from '../../core/spelling.js';
import { display, entriesOf, mappingOf, type Mapping, type Value } from '../../core/value.js';
import { describePlace } from '../connections.js';
import type { EngineContext } from '../context.js';
import type { Instance, Instances } from './instances.js';
import type { PlannedResource } from './plan.js';

interface Disagreement {
  readonly peer: string;
  /** What the peer does otherwise, in words. */
  readonly differences: readonly string[];
  /** The settings that would make the built-in provider do the same. */
  readonly settings: Mapping;
}

const NAMES_TO_LIST = 3;

/** A replacement in the same place, or of an object that has vanished, puts nothing in a new place. */
function takesNewPlace({ action, recorded, causes }: PlannedResource): boolean {
  return (action === 'create' && !recorded) || causes.some(({ kind }) => kind === 'place');
}

const spell = (value: Value | undefined): string => JSON.stringify(display(value ?? null, true)).toLowerCase();

async function compare(
  peer: Peer,
  own: Mapping,
  instances: Instances,
  { connections }: EngineContext,
): Promise<Disagreement | undefined> {
  const [instance, binding] = [instances.get(peer.id), instances.bindings.get(peer.id)];
  if (!instance || !binding) return undefined;
  const { place: written, signIn, defaults } = peer.settingsIn(instance.config);
  // A peer that cannot connect is judged by its settings. If it has resources, those report the failure.
  const connected = instance.known ? await connections.connect(binding) : undefined;
  const reported = connected?.ok ? connected.value.place : undefined;
  const place: Mapping = { ...reported, ...written };

  const apart = entriesOf(place).filter(([part, value]) => spell(reported?.[part] ?? value) !== spell(own[part]));
  const differences = [
    ...(apart.length > 0 ? [`points at ${describePlace(display(mappingOf(apart)) as Mapping)}`] : []),
    ...(reported ? [] : Object.keys(signIn).map((name) => `signs in with ${name}`)),
    ...Object.keys(defaults).map((name) => `sets ${name}`),
  ];
  if (differences.length === 0) return undefined;
  return {
    peer: instance.node.name,
    differences,
    settings: { ...mappingOf(apart), ...written, ...signIn, ...defaults },
  };
}

function refusal(
  { node, provider }: Instance,
  own: Mapping,
  resources: readonly PlannedResource[],
  { peer, differences, settings }: Disagreement,
): Diagnostic {
  const addresses = resources.map((resource) => resource.node.id);
  const rest = addresses.splice(NAMES_TO_LIST).length;
  const names = listWords(rest > 0 ? [...addresses, `${rest} more`] : addresses);
  const message =
    `${names} would be created in ${describePlace(own)} by the built-in provider ${node.source}, which is not ` +
    `declared, while the provider ${peer} ${listWords(differences)}`;

  const offered = entriesOf(settings).filter(([name]) => name in provider.settings);
  const config = offered.map(([name, value]) => `${name}: ${JSON.stringify(display(value))}`).join(', ');
  const hint = [
    'Nothing has been touched. Providers do not share settings, so add this under "providers:"',
    `  ${node.name}: { source: ${node.source}, config: { ${config} } }`,
    ...(offered.length < Object.keys(settings).length ? [`It has to sign in to the same account as ${peer}.`] : []),
    'A new place replaces what it has deployed so far. To keep the present place, leave its config out.',
  ].join('\n');
  return error('ambiguous-provider', message, {
    hint,
    span: resources[0]?.node.locate(['type']),
    address: addresses[0],
  });
}

/** One error for each undeclared provider that has new objects and agrees with none of its peers. */
export async function checkPeers(
  resources: readonly PlannedResource[],
  instances: Instances,
  context: EngineContext,
): Promise<Diagnostic[]> {
  if (context.sandbox) return [];
  const check = async (instance: Instance): Promise<Diagnostic[]> => {
    const { id, peers = [] } = instance.node;
    const own = instances.bindings.get(id)?.place;
    if (!own || peers.length === 0) return [];
    const goesThrough = (used: string): boolean => used === id || instances.get(used)?.node.follows?.id === id;
    const placed = resources.filter((resource) => goesThrough(resource.node.provider) && takesNewPlace(resource));
    if (placed.length === 0) return [];
    const found = await Promise.all(peers.map((peer) => compare(peer, own, instances, context)));
    return found[0] && found.every(Boolean) ? [refusal(instance, own, placed, found[0])] : [];
  };
  return (await Promise.all(instances.all().map(check))).flat();
}
