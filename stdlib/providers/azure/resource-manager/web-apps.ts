/** A web app's GET shows only a stub of its `siteConfig`, and a list in a PUT replaces all settings of that kind. */
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { isList, jsonAt } from './json.js';
import { counterpart } from './merge-body.js';
import { fetchBody } from './requests.js';
import { labelOf, type Target } from './target.js';
import { isObject } from '../../is-object.js';

/** The body with the program's own `siteConfig`, and with the settings that others, such as a deployment, have added. */
export async function withSiteConfig(
  target: Target,
  body: JsonObject,
  before: JsonObject,
  inputs: JsonObject,
): Promise<JsonObject> {
  const { call, id, version } = target;
  const config = { ...(jsonAt(inputs, 'properties', 'siteConfig') as Record<string, Json> | undefined) };
  for (const list of ['appSettings', 'connectionStrings']) {
    const [old, own] = [jsonAt(before, 'properties', 'siteConfig', list), config[list]];
    if (!old && !own) continue;
    const path = `${id}/config/${list.toLowerCase()}/list`;
    const real = await fetchBody(call, `read the ${list} of ${labelOf(target)}`, 'POST', path, version);
    const others = Object.entries((jsonAt(real, 'properties') ?? {}) as JsonObject)
      .filter(([name]) => !counterpart({ name }, old) && !counterpart({ name }, own))
      .map(([name, value]): Json =>
        isObject(value) ? { name, connectionString: value.value ?? '', type: value.type ?? null } : { name, value },
      );
    config[list] = [...(isList(own) ? own : []), ...others];
  }
  const { siteConfig: _stub, ...properties } = (body.properties ?? {}) as JsonObject;
  return { ...body, properties: { ...properties, ...(Object.keys(config).length > 0 && { siteConfig: config }) } };
}
