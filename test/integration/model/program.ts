// What the model's user wants to exist, and the Drystone program that says so.
import { stringify } from 'yaml';
import { AWS_SETTINGS } from '../../support/terraform.js';
import { fillBlanks, propertiesOf, type Kind, type Pair } from './catalogue.js';

export type Role = 'parent' | 'child';

/** The values of one resource. */
export interface Settings {
  name: string;
  number: number;
  edit: 0 | 1;
  replace: 0 | 1;
  /** An earlier address. */
  alias?: string | undefined;
}

/** One parent, and its child if it has one. */
export interface Item {
  key: string;
  parent: Settings;
  child?: Settings | undefined;
}

/** The two blocks of the program that hold one pair. Unless they are loops, they have one item at most. */
export interface Group {
  pair: Pair;
  blocks: Record<Role, string>;
  looped: boolean;
  items: Item[];
}

export interface Resource {
  group: Group;
  item: Item;
  role: Role;
  kind: Kind;
  settings: Settings;
  address: string;
}

/** Each parent comes before its child. */
export function resourcesOf(groups: readonly Group[]): Resource[] {
  return groups.flatMap((group) =>
    group.items.flatMap((item) =>
      (['parent', 'child'] as const).flatMap((role) => {
        const settings = item[role];
        const address = group.looped ? `${group.blocks[role]}[${item.key}]` : group.blocks[role];
        return settings ? [{ group, item, role, kind: group.pair[role], settings, address }] : [];
      }),
    ),
  );
}

function plainBlock({ group, kind, settings }: Resource) {
  return {
    type: kind.type,
    properties: propertiesOf(kind, { ...settings, parent: group.blocks.parent }),
    options: settings.alias && { aliases: [settings.alias] },
  };
}

function loopBlock(resources: readonly Resource[]) {
  const { group, kind } = resources[0]!;
  const entries = resources.map(({ item, settings: { name, number, edit, replace, alias } }) => [
    item.key,
    { name, number, edit: kind.edit?.[edit], replace: kind.replace?.[replace], alias: alias ?? null },
  ]);
  const blanks = ['name', 'number', 'edit', 'replace'].map((blank) => [blank, `\${each.value.${blank}}`]);
  return {
    type: kind.type,
    forEach: Object.fromEntries(entries),
    properties: fillBlanks(kind.properties, Object.fromEntries(blanks), `${group.blocks.parent}[each.key]`),
    options: resources.some(({ settings }) => settings.alias) ? { aliases: ['${each.value.alias}'] } : undefined,
  };
}

export function programFor(groups: readonly Group[]) {
  const blocks = groups.flatMap((group) =>
    Object.entries(group.blocks).flatMap(([role, name]) => {
      const resources = resourcesOf([group]).filter((resource) => resource.role === role);
      if (resources.length === 0) return [];
      return [[name, group.looped ? loopBlock(resources) : plainBlock(resources[0]!)]];
    }),
  );
  const aws = { source: 'terraform:hashicorp/aws', config: AWS_SETTINGS };
  return stringify({ name: 'model', providers: { aws }, resources: Object.fromEntries(blocks) });
}
