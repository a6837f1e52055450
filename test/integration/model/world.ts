// All that the model knows during the life of one stack.
import type { Pair } from './catalogue.js';
import { isSame, type Found } from './oracle.js';
import type { Group, Item, Settings } from './program.js';
import type { Random } from './random.js';
import type { Rig } from './rig.js';

export interface World {
  rig: Rig;
  random: Random;
  pairs: readonly Pair[];
  groups: Group[];
  /** The real object of each resource at the last check, unless an outsider has deleted it since. */
  real: Map<Settings, Found>;
  /** Strangers' objects, as they were when they were planted. */
  foreign: Found[];
  /** Gives a name that has not been used yet. */
  fresh(stem: string): string;
  /** Records a step, for the account of a fault. */
  note: (step: string) => void;
}

export function newWorld(rig: Rig, random: Random, pairs: readonly Pair[], note: World['note']): World {
  let count = 0;
  const fresh = (stem: string) => `${stem}${++count}`;
  const groups = pairs.map((pair) => ({
    pair,
    blocks: { parent: fresh('parent'), child: fresh('child') },
    looped: random.bit() === 1,
    items: [],
  }));
  return { rig, random, pairs, groups, real: new Map(), foreign: [], fresh, note };
}

const newSettings = ({ random }: World, name: string): Settings => ({
  name,
  number: random.below(128),
  edit: random.bit(),
  replace: random.bit(),
});

/** Children start with one name, so that their ids repeat across parents. */
export const newChild = (world: World) => newSettings(world, 'kid');

export function addItem(world: World, group: Group): Item {
  const item = { key: world.fresh('key'), parent: newSettings(world, world.fresh('name')), child: newChild(world) };
  group.items.push(item);
  return item;
}

export const withoutForeign = ({ foreign }: World, listing: readonly Found[]) =>
  listing.filter((found) => !foreign.some((planted) => isSame(planted, found)));
