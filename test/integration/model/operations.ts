// What can happen between two deployments: the user edits the program, and outsiders change the cloud.
import { isSame } from './oracle.js';
import { resourcesOf, type Group, type Resource } from './program.js';
import { addItem, newChild, type World } from './world.js';

/** What the operations of one round have in common. */
export interface Round {
  /** The groups that an operation has changed. */
  touched: Set<Group>;
  /** The groups that no further operation may change. */
  closed: Set<Group>;
  /** The resources to name with `--replace`, by their settings, since their addresses may still change. */
  replace: Set<Resource['settings']>;
  /** The least number of calls that will change something. */
  calls: number;
}

/** It returns what it did, or nothing if there is nothing that it applies to. */
type Operation = (world: World, round: Round) => Promise<string | undefined> | string | undefined;

const other = (choice: 0 | 1) => (1 - choice) as 0 | 1;
const label = ({ address, kind }: Resource) => `${address} (${kind.type})`;
const openGroups = (world: World, round: Round) => world.groups.filter((group) => !round.closed.has(group));

/** Makes an operation on one deployed resource, chosen from those that suit it. */
function onResource(
  suits: (resource: Resource, world: World, round: Round) => unknown,
  act: (resource: Resource, world: World, round: Round) => Promise<string | void> | string | void,
): Operation {
  return async (world, round) => {
    const deployed = resourcesOf(openGroups(world, round)).filter(({ settings }) => world.real.has(settings));
    const resource = world.random.pick(deployed.filter((candidate) => suits(candidate, world, round)));
    if (!resource) return undefined;
    round.touched.add(resource.group);
    return `${label(resource)} ${(await act(resource, world, round)) ?? ''}`;
  };
}

/** Changes addresses, and gives each deployed resource that moves its deployed address as an alias if asked to. */
function moving(world: World, group: Group, withAlias: boolean, move: () => void) {
  const before = resourcesOf([group]);
  move();
  for (const [index, { settings, address }] of resourcesOf([group]).entries()) {
    const earlier = before[index]!.address;
    if (withAlias && earlier !== address && world.real.has(settings)) settings.alias ??= earlier;
  }
}

const rename = (withAlias: boolean) =>
  onResource(
    () => true,
    ({ group, role }, world) => {
      moving(world, group, withAlias, () => (group.blocks[role] = world.fresh(role)));
      return `its block is now ${group.blocks[role]}`;
    },
  );

const rekey = (withAlias: boolean) =>
  onResource(
    ({ group }) => group.looped,
    ({ group, item }, world) => {
      moving(world, group, withAlias, () => (item.key = world.fresh('key')));
      return `its key is now ${item.key}`;
    },
  );

const create: Operation = (world, round) => {
  const hasRoom = ({ items, looped }: Group) => items.length < (looped ? 3 : 1) || items.some(({ child }) => !child);
  const group = world.random.pick(openGroups(world, round).filter(hasRoom));
  if (!group) return undefined;
  round.touched.add(group);
  round.calls++;
  const item = group.items.find(({ child }) => !child) ?? addItem(world, group);
  item.child ??= newChild(world);
  return resourcesOf([group])
    .filter((resource) => resource.item === item && !world.real.has(resource.settings))
    .map(label)
    .join(', ');
};

/** A stranger creates an object, and the program then asks for one of that name. */
const plant = onResource(
  ({ group, kind }, { rig }, { touched }) =>
    !touched.has(group) && !kind.keepsName && rig.oracle.can('plant', kind.type),
  async ({ group, item, role, kind, settings }, world, round) => {
    const { oracle } = world.rig;
    // A stranger's child would share the fate of its parent, so nothing else may happen to that.
    round.closed.add(group);
    round.calls++;
    const name = world.fresh('taken');
    const before = await oracle.list([group.pair]);
    const parent = role === 'child' ? world.real.get(item.parent) : undefined;
    await oracle.plant(kind.type, name, kind.edit?.[other(settings.edit)], parent);
    const after = await oracle.list([group.pair]);
    world.foreign.push(...after.filter((found) => !before.some((earlier) => isSame(earlier, found))));

    if (role === 'parent' && group.looped && world.random.bit()) {
      const added = addItem(world, group);
      Object.assign(added.parent, { name, edit: settings.edit });
      return `gets the neighbour ${added.key}, named ${name} like a stranger's object`;
    }
    settings.name = name;
    return `is now named ${name} like a stranger's object`;
  },
);

export const OPERATIONS = {
  create,
  edit: onResource(
    ({ kind }) => kind.edit,
    ({ kind, settings }, _world, round) => {
      settings.edit = other(settings.edit);
      round.calls++;
      return `to ${kind.edit![settings.edit]}`;
    },
  ),
  'rename with an alias': rename(true),
  'rename with no alias': rename(false),
  'rekey with an alias': rekey(true),
  'rekey with no alias': rekey(false),
  'change the real name': onResource(
    ({ kind }) => kind.naming !== 'none' && !kind.keepsName,
    ({ settings }, world, round) => {
      settings.name = world.fresh('name');
      round.calls++;
      return `to ${settings.name}`;
    },
  ),
  'replace by a property': onResource(
    ({ kind }) => kind.replace,
    ({ kind, settings }, _world, round) => {
      settings.replace = other(settings.replace);
      round.calls += 2;
      return `to ${kind.replace![settings.replace]}`;
    },
  ),
  'replace by the flag': onResource(
    () => true,
    ({ settings }, _world, round) => {
      round.replace.add(settings);
      round.calls += 2;
    },
  ),
  remove: onResource(
    () => true,
    ({ group, item, role }, _world, round) => {
      if (role === 'child') item.child = undefined;
      else group.items.splice(group.items.indexOf(item), 1);
      round.calls++;
    },
  ),
  'edit from outside': onResource(
    ({ kind }, { rig }) => rig.oracle.can('edit', kind.type),
    async ({ kind, settings }, { rig, real }, round) => {
      const found = real.get(settings)!;
      const value = kind.edit!.find((candidate) => candidate !== found.edit);
      await rig.oracle.edit(found, value);
      round.calls++;
      return `to ${value}`;
    },
  ),
  'delete from outside': onResource(
    // AWS refuses to delete many a parent that has children, and the model no longer knows a child that was removed.
    ({ group, role }, _world, { touched }) => role === 'child' || !touched.has(group),
    async ({ item, role }, { rig, real }, round) => {
      for (const settings of role === 'parent' ? [item.child, item.parent] : [item.child]) {
        if (!settings) continue;
        await rig.oracle.delete(real.get(settings)!);
        real.delete(settings);
        round.calls++;
      }
    },
  ),
  'plant a foreign object': plant,
} satisfies Record<string, Operation>;

export type OperationName = keyof typeof OPERATIONS;
