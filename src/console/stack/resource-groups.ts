/** Draws any number of resources as a graph of a readable size. */
import { parseAddress } from '../../core/address.js';
import { MultiMap } from '../../core/multi-map.js';
import type { Resource } from '../../server/state/view-routes.js';

const MOST_BOXES = 40;
const MOST_NEIGHBOURS = 12;

/** From fine to coarse: each resource alone, by loop, by the program's top-level block, and by type. */
const GROUPINGS: readonly ((resource: Resource) => string)[] = [
  ({ address }) => address,
  ({ address }) =>
    parseAddress(address)
      ?.map(({ name, key }) => (key === undefined ? name : `${name}[…]`))
      .join('/') ?? address,
  ({ address }) => address.replace(/[[/].*/s, ' …'),
  ({ type }) => type,
];

export const isInGroup = (resource: Resource, group: string): boolean =>
  GROUPINGS.some((groupOf) => groupOf(resource) === group);

export interface Box {
  readonly id: string;
  readonly group: string;
  readonly members: readonly Resource[];
}

export interface Drawing {
  readonly boxes: readonly Box[];
  /** From what is needed to what needs it. */
  readonly arrows: readonly (readonly [string, string])[];
}

/** Takes the finest grouping that gives few enough boxes, or else the one that gives the fewest. */
function boxesOf(resources: readonly Resource[], most: number, side: string): Box[] {
  let fewest: Box[] | undefined;
  for (const groupOf of GROUPINGS) {
    const members = new MultiMap<string, Resource>();
    const groups = resources.map(groupOf);
    for (const [index, resource] of resources.entries()) members.add(groups[index] as string, resource);
    const boxes = [...new Set(groups)].map((group) => ({
      id: `${side} ${group}`,
      group,
      members: [...members.get(group)],
    }));
    if (boxes.length <= most) return boxes;
    if (!fewest || boxes.length < fewest.length) fewest = boxes;
  }
  return fewest ?? [];
}

export function wholeGraph(resources: readonly Resource[]): Drawing {
  const boxes = boxesOf(resources, MOST_BOXES, 'all');
  const boxAt = new Map(boxes.flatMap(({ id, members }) => members.map(({ address }) => [address, id])));
  const arrows = boxes.flatMap(({ id, members }) => {
    const needed = new Set(members.flatMap(({ dependsOn }) => dependsOn.map((address) => boxAt.get(address))));
    return [...needed].flatMap((from) => (from === undefined || from === id ? [] : [[from, id] as const]));
  });
  return { boxes, arrows };
}

/** One resource, with what it needs and what needs it. */
export function neighbourhood(resources: readonly Resource[], centre: Resource): Drawing {
  const needs = new Set(centre.dependsOn);
  const needed = resources.filter(({ address }) => needs.has(address));
  const needing = resources.filter(({ dependsOn }) => dependsOn.includes(centre.address));
  const [before, after] = [boxesOf(needed, MOST_NEIGHBOURS, 'before'), boxesOf(needing, MOST_NEIGHBOURS, 'after')];
  const id = 'centre';
  return {
    boxes: [...before, { id, group: centre.address, members: [centre] }, ...after],
    arrows: [...before.map((box) => [box.id, id] as const), ...after.map((box) => [id, box.id] as const)],
  };
}
