/** Works out from their values and dependencies which instances of a state file belong to which. */
import { MultiMap } from '../../../core/multi-map.js';
import { entriesOf, isList, reveal, type JsonObject } from '../../../core/value.js';
import type { Relations } from '../../../providers/terraform/minimal-inputs.js';
import { keywordsOf } from '../../../providers/terraform/name-words.js';
import { textsIn } from '../../../providers/terraform/values/writable-part.js';
import type { StateObject } from '../../../state/index.js';
import type { FileInstance } from './types.js';

type Relative = Pick<FileInstance, 'type' | 'resource' | 'attributes' | 'dependencies'>;

/** The attributes by which one object names another. */
const NAMES = ['id', 'arn', 'name', 'self_link'];

function namesOf({ attributes }: FileInstance): string[] {
  return NAMES.map((name) => attributes[name]).filter(
    (text): text is string => typeof text === 'string' && text !== '',
  );
}

/**
 * True if the attribute is the one in which `child` says where it belongs. Of `security_group_id` and
 * `source_security_group_id`, that is the one with the plainer name.
 */
function namesParent(child: Relative, attribute: string, parent: FileInstance): boolean {
  const noun = keywordsOf(parent.type).at(-1) ?? '';
  const given = entriesOf(child.attributes).filter(
    ([, value]) => (typeof value === 'string' && value) || isList(value),
  );
  const lengths = given
    .map(([name]) => keywordsOf(name))
    .flatMap((words) => (words.at(-1) === noun ? words.length : []));
  // Two objects can have one name by chance, so an attribute that says nothing of the type needs a dependency too.
  if (lengths.length === 0) return !/^(id|name)$/.test(attribute) && child.dependencies.includes(parent.resource);
  const words = keywordsOf(attribute);
  return words.at(-1) === noun && words.length === Math.min(...lengths);
}

/** True if the cloud made the id up, so that no program can have guessed it. */
function hasGeneratedId({ attributes: { id, ...others } }: Relative): boolean {
  return typeof id === 'string' && !id.startsWith('arn:') && !Object.values(others).includes(id);
}

/** An object from an earlier import may own a setting too. Its outputs are used as its attributes. */
function asRelative({ providerType, key, outputs }: StateObject): Relative {
  return { type: providerType, resource: key, attributes: reveal(outputs) as JsonObject, dependencies: [] };
}

export function findRelations(
  all: readonly FileInstance[],
  existing: readonly StateObject[],
): Map<FileInstance, Relations> {
  const current = all.filter(({ status }) => status !== 'deposed');
  const byName = new MultiMap<string, FileInstance>();
  const needs = new MultiMap<string, string>();
  for (const instance of current) {
    for (const name of namesOf(instance)) byName.add(name, instance);
    for (const other of instance.dependencies) needs.add(instance.resource, other);
  }

  const children = new MultiMap<Relative, Relative>();
  const dependants = new MultiMap<Relative, Relative>();
  const references = new MultiMap<Relative, string>();
  for (const relative of [...current, ...existing.map(asRelative)]) {
    const { type, resource, attributes, dependencies } = relative;
    const indirect = new Set(dependencies.flatMap((other) => [...needs.get(other)]));
    const direct = new Set(dependencies.filter((other) => !indirect.has(other)));
    const texts = entriesOf(attributes).flatMap(([name, value]) => textsIn(value).map((text) => ({ name, text })));
    for (const { name, text } of texts) {
      for (const other of byName.get(text)) {
        if (direct.has(other.resource)) references.add(relative, text);
        if (other.dependencies.includes(resource)) {
          if (hasGeneratedId(other)) dependants.add(relative, other);
        } else if (other.type !== type && namesParent(relative, name, other)) children.add(other, relative);
      }
    }
  }
  const relationsOf = (one: Relative): Relations => ({
    children: [...children.get(one)],
    dependants: [...dependants.get(one)],
    references: [...references.get(one)],
  });
  return new Map(all.map((one) => [one, relationsOf(one)]));
}
