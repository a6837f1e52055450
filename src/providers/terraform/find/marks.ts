/** With `markObjects`, a new object carries its mark in a tag until its create has answered. Only AWS can search for it. */
import { valueAt } from '../../../core/path.js';
import { isList, isMapping, reveal, type Mapping, type Value } from '../../../core/value.js';
import { namingOf } from '../facts/naming.js';
import { lookUp } from '../look-up.js';
import { CREATING_TAG } from '../ownership-marks.js';
import type { ResourceType, Stored } from '../stored-object.js';
import { byLookup, tryFetch } from './search.js';

const TAG_SEARCH = 'aws_resourcegroupstaggingapi_resources';

export function canBeMarked({ shape, client }: ResourceType): boolean {
  return (
    shape.fields.has('tags') && shape.fields.has('tags_all') && client.schema.dataSources.get(TAG_SEARCH) !== undefined
  );
}

/** The typed config with the mark among its tags. */
export function withMark(config: Value, mark: string): Mapping {
  const tags = valueAt(config, ['tags']);
  return { ...(config as Mapping), tags: { ...(isMapping(tags) && tags), [CREATING_TAG]: mark } };
}

/**
 * Searches for the object by its tag. Finding nothing does not prove that it is absent, because AWS indexes
 * tags with a delay.
 */
export async function findMarked(
  type: ResourceType,
  inputs: Mapping,
  mark: string,
  signal: AbortSignal,
): Promise<Stored | undefined> {
  const { client } = type;
  const where: Mapping = inputs['region'] === undefined ? {} : { region: reveal(inputs['region']) };
  const listed = await lookUp(
    client,
    TAG_SEARCH,
    { ...where, tag_filter: [{ key: CREATING_TAG, values: [mark] }] },
    signal,
  );
  const entries = listed.ok ? reveal(listed.value['resource_tag_mapping_list'] ?? null) : null;
  const [name] = namingOf(type).name ?? [];

  for (const entry of isList(entries) ? entries : []) {
    const arn = valueAt(entry, ['resource_arn']) as string;
    const tail = arn.split(/[/:]/).at(-1) ?? arn;
    const resource = arn
      .split(':')
      .slice(5)
      .join(':')
      .replace(/^[^/:]*[/:]/, '');
    const suffix = typeof where['region'] === 'string' ? `@${where['region']}` : '';
    const named = { ...where, [name ?? '']: tail };
    const tries = [
      () => byLookup({ type, inputs: named, view: named, place: undefined, signal }),
      ...[...new Set([resource + suffix, tail + suffix, arn])].map(
        (id) => () => tryFetch({ ...type, client: client.spare() }, id, signal),
      ),
    ];
    for (const attempt of tries) {
      const found = await attempt();
      const stored = typeof found === 'object' && 'stored' in found ? found.stored : undefined;
      if (stored && valueAt(stored.state, ['tags', CREATING_TAG]) === mark) return stored;
    }
  }
  return undefined;
}
