/** Keeps a provider that comes with a component from acting elsewhere than the provider whose settings it takes. */
import { error, type Diagnostic } from '../../core/diagnostic.js';
import { display, entriesOf, mappingOf, type Mapping, type Value } from '../../core/value.js';
import { describePlace } from '../connections.js';
import type { EngineContext } from '../context.js';
import type { Instance, Instances } from './instances.js';
import type { PlannedResource } from './plan.js';

const spell = (value: Value | undefined): string => JSON.stringify(display(value ?? null, true)).toLowerCase();
const describe = (place: Mapping): string => describePlace(display(place) as Mapping);

/** Equal settings are not enough, because each provider reads the environment in its own way. */
async function compare(instance: Instance, instances: Instances): Promise<Diagnostic[]> {
  const { name, follows } = instance.node;
  const leader = follows && instances.get(follows.id);
  if (!follows || !leader) return [];
  const [own, theirs] = await Promise.all([instances.connect(instance), instances.connect(leader)]);
  if (!own || !theirs) return [];
  const [here, there] = [own.binding.place, theirs.binding.place];
  const refuse = (message: string): Diagnostic[] => [
    error('ambiguous-provider', message, {
      hint: `Nothing has been touched. ${follows.hint}`,
      span: instance.node.locate([]),
    }),
  ];
  if (!here || !there) {
    if (instance.config[follows.setting] || leader.config[follows.setting]) return compare(leader, instances);
    return refuse(`there is no telling whether the providers ${name} and ${leader.node.name} point at the same place`);
  }
  const apart = entriesOf(here).filter(([part, value]) => part in there && spell(value) !== spell(there[part]));
  if (apart.length === 0) return compare(leader, instances);
  const wanted = mappingOf(apart.map(([part]) => [part, there[part] ?? null]));
  return refuse(
    `the provider ${name}, which a component needs, points at ${describe(mappingOf(apart))}, ` +
      `while the provider ${leader.node.name} points at ${describe(wanted)}`,
  );
}

export async function checkLeaders(
  resources: readonly PlannedResource[],
  instances: Instances,
  { sandbox }: EngineContext,
): Promise<Diagnostic[]> {
  if (sandbox) return [];
  const acting = new Set(resources.filter(({ action }) => action !== 'none').map(({ node }) => node.provider));
  const checks = instances.all().flatMap((one) => (acting.has(one.node.id) ? compare(one, instances) : []));
  return (await Promise.all(checks)).flat();
}
