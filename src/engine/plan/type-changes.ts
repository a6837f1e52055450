/** Keeps a change of an object's type from deleting the object, and two types from managing one object. */
import { parseAddress } from '../../core/address.js';
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { MultiMap } from '../../core/multi-map.js';
import { containsUnknown } from '../../core/value.js';
import { textOf, type StateObject } from '../../state/index.js';
import { shellWord } from '../recovery.js';
import type { Deletion, Plan, PlannedResource } from './plan.js';
import type { PlannerSetting } from './resource-planner.js';
import {
  areUnrelated,
  cloudTypeOf,
  describe,
  isNamesake,
  mayBeEqual,
  signOfSameness,
  SIGNS,
  type Described,
  type Sign,
} from './twins.js';

interface Old extends Described {
  readonly real: StateObject;
  readonly deletion: Deletion | undefined;
}

interface New extends Described {
  readonly resource: PlannedResource;
}

interface Match {
  readonly now: New;
  readonly sign: Sign;
}

/** Each costs a few calls. */
const MOST_TRIED = 3;

const IN_SANDBOX =
  'A real stack stops here too, and shows the steps that keep the object. In a sandbox, the new type cannot import it.';

function describeOld(real: StateObject, { deletions }: Plan, { refresher }: PlannerSetting): Old[] {
  const { binding, provider } = refresher.accessTo(real);
  const type = cloudTypeOf(binding.source, provider, real.providerType);
  return type ? [{ ...describe(type, real, real), real, deletion: deletions.get(real.key) }] : [];
}

function describeNew(resource: PlannedResource, { instances }: PlannerSetting): New[] {
  const { node, action, planned, prior } = resource;
  const instance = instances.get(node.provider);
  const type = instance && cloudTypeOf(instance.node.source, instance.provider, node.providerType);
  const real = action === 'create' || action === 'replace' ? undefined : prior;
  return type ? [{ ...describe(type, planned, real), resource }] : [];
}

/** True if its own object is replaced because its type has changed, and nobody has asked for that. */
function isRetyped({ resource: { causes } }: New): boolean {
  return causes.some(({ kind }) => kind === 'type') && !causes.some(({ kind }) => kind === 'asked');
}

/** A resource whose own type has changed, and which would replace its object for that. */
function matchInPlace(old: Old, now: New): Match[] {
  if (!isRetyped(now) || old.type.cloud !== now.type.cloud) return [];
  const isInDoubt = !areUnrelated(old.type, now.type) || now.resource.node.options.import !== undefined;
  const sign = signOfSameness(old, now) ?? (isInDoubt ? 'not-known' : undefined);
  return sign ? [{ now, sign }] : [];
}

/** The id under which the new type finds the old object. Two types seldom spell an id alike, so each name is tried. */
async function importIdOf(
  old: Old,
  { now: { resource }, sign }: Match,
  setting: PlannerSetting,
): Promise<string | undefined> {
  const { context, instances, refresher } = setting;
  const { node, imported, inputs } = resource;
  if (imported) return node.options.import;
  const instance = instances.get(node.provider);
  const connected = instance && (await instances.connect(instance));
  if (!connected || typeof old.real.id !== 'string') return undefined;
  for (const id of old.names) {
    const request = {
      type: node.providerType,
      id,
      ...(!containsUnknown(inputs) && { inputs }),
      signal: context.signal,
    };
    const found = await refresher.limit(() => connected.connection.import(request));
    if (!found.ok || !found.value) continue;
    if ((sign === 'named' || sign === 'not-known') && isNamesake(old.real, found.value)) continue;
    const owners = refresher.state.withId({ providerType: node.providerType, id: found.value.id });
    if (owners.length === 0) return id;
  }
  return undefined;
}

function stepsToKeep({ real }: Old, { resource }: New, id: string | undefined, stack: string): string[] {
  const { node, prior, imported } = resource;
  const forget = `drystone state forget ${shellWord(real.address)}`;
  const hasObject = prior && !imported && prior.key !== real.key;
  if (hasObject || node.options.import !== undefined) return [`To keep the object as ${node.id} alone, run: ${forget}`];
  const literal = (text: string): string => (/^[^'\\]*$/.test(text) ? `'${text}'` : JSON.stringify(text));
  const parts = parseAddress(node.id) ?? [];
  const key = parts.at(-1)?.key;
  const condition = `stack = ${literal(stack)}${key === undefined ? '' : ` and each.key = ${literal(key)}`}`;
  const option = JSON.stringify(`\${${condition} ? ${literal(id ?? 'ID')} : null}`);
  const whatId = `   ID is the id that ${node.type} takes for it. As ${real.type}, its id is ${textOf(real.id)}.`;
  return [
    `To keep the object as ${node.id}:`,
    `1. Give ${node.id}${parts.length > 1 ? ", in its component's file," : ''} this:\n  options:\n    import: ${option}`,
    ...(id === undefined ? [whatId] : []),
    ...(key === undefined ? [] : ['   For each further item, write its condition and id in place of null.']),
    ...(parts.length > 1 ? ['   If the component is used more than once, pass each its id as an input.'] : []),
    `2. Run: ${forget}`,
  ];
}

function stepsToDelete({ real, deletion }: Old, { now, sign }: Match): string[] {
  const { node, prior, imported } = now.resource;
  if (!deletion || (imported && sign === 'same')) return [];
  if (prior?.key === real.key)
    return [`To delete it and create a new object, run: drystone up --replace ${shellWord(node.id)}`];
  const address = deletion.successor ?? real.address;
  const condition = now.exists ? 'they are two objects after all' : `${node.id} is to be a new object`;
  return [`If ${condition}, delete the old one first: drystone up --target ${shellWord(address)}`];
}

async function refuse(old: Old, matches: readonly Match[], setting: PlannerSetting): Promise<Diagnostic[]> {
  const { refresher, instances, context } = setting;
  let [best] = matches;
  let id: string | undefined;
  for (const match of matches.slice(0, MOST_TRIED)) {
    id = await importIdOf(old, match, setting);
    if (id === undefined) continue;
    best = match;
    break;
  }
  if (!best) return [];
  const { real, deletion } = old;
  const { node, prior } = best.now.resource;
  const both = `${real.address} (${real.type}) and ${node.id} (${node.type})`;
  const fate = deletion?.retain === false ? `this plan would delete ${real.address}` : 'only one can manage it';
  const message =
    prior?.key === real.key
      ? `the type of ${node.id} has changed from ${real.type} to ${node.type}, which would replace its object`
      : `${both} ${best.sign === 'same' ? 'are' : 'may be'} one real object, and ${fate}`;
  const at = { address: node.id, span: node.locate(['type']) };

  // A simulated object and an emulated one are kept apart, so neither can be imported as the other.
  const isApart = refresher.accessTo(real).binding.simulated !== instances.get(node.provider)?.simulated;
  const cannotImport = context.sandbox && id === undefined && (isApart || instances.get(node.provider)?.simulated);
  const stack = refresher.state.state().identity?.stack ?? '';
  const steps = [
    ...(cannotImport && deletion ? [IN_SANDBOX] : stepsToKeep(old, best.now, id, stack)),
    ...stepsToDelete(old, best),
  ];
  return [error('type-changed', message, { ...at, hint: ['Nothing has been touched.', ...steps].join('\n') })];
}

/** `objects` and `resources` are all that there are, also those that the plan leaves alone. */
export async function checkTypeChanges(
  plan: Plan,
  objects: readonly StateObject[],
  resources: readonly PlannedResource[],
  isTarget: (address: string) => boolean,
  setting: PlannerSetting,
): Promise<Diagnostic[]> {
  if (plan.deletions.size === 0 && !resources.some(({ imported }) => imported)) return [];
  const all = resources.flatMap((resource) => describeNew(resource, setting));
  const arriving = all.filter(({ resource }) => resource.action === 'create' || resource.imported);
  const byAddress = new Map(all.map((now) => [now.resource.node.id, now]));
  const byPrint = new MultiMap<string, New>();
  for (const now of all) for (const print of now.fingerprints) byPrint.add(print, now);
  const arrivingTypes = new Set(arriving.map(({ type }) => type.name));

  const matchesOf = (old: Old): Match[] => {
    const { deletion, real } = old;
    const successor = byAddress.get(deletion?.successor ?? '');
    const inPlace = successor ? matchInPlace(old, successor) : [];
    if (inPlace.length > 0) return inPlace;
    const isDoomed = deletion?.retain === false;
    const isRemoved = isDoomed && (successor ? isRetyped(successor) : deletion.why === 'removed');
    const mayBeMeant = isRemoved && [...arrivingTypes].some((name) => name !== old.type.name) ? arriving : [];
    const twins = old.fingerprints
      .flatMap((print) => [...byPrint.get(print)])
      .filter(({ resource, exists }) => resource.prior?.key !== real.key && (exists || isRemoved))
      .filter(({ resource: { imported, node }, exists, type }) =>
        isDoomed ? imported || !exists || mayBeEqual(old.type, type) : imported && plan.resources.has(node.id),
      );
    // In a loop, the item with the same key comes first.
    const keyOf = (address: string): string | undefined => /\[.*\]/.exec(address)?.[0];
    const rank = ({ now, sign }: Match): number =>
      2 * SIGNS.indexOf(sign) + Number(keyOf(now.resource.node.id) !== keyOf(real.address));
    return [...new Set([...twins, ...mayBeMeant])]
      .flatMap((now): Match[] => {
        const sign = signOfSameness(old, now);
        // To target the old object alone says that it is to go, also where its users need the new one first.
        const isMeant = isDoomed && !isTarget(now.resource.node.id) && !(now.resource.imported && sign === 'same');
        return sign && !isMeant ? [{ now, sign }] : [];
      })
      .sort((a, b) => rank(a) - rank(b));
  };
  const olds = all.length > 0 ? objects.flatMap((object) => describeOld(object, plan, setting)) : [];
  return (await Promise.all(olds.map((old) => refuse(old, matchesOf(old), setting)))).flat();
}
