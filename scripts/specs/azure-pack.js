// Makes one part for each namespace. New data is laid over the shipped data, so that it takes every program that did.
import { widener } from './azure-widen.js';

/** The schema with each schema inside it, and each `$ref`, mapped. */
function mapSchema(schema, mapRef) {
  const inner = (one) => one && mapSchema(one, mapRef);
  const { $ref, items, additionalProperties, oneOf, properties, required } = schema;
  return {
    ...schema,
    $ref: $ref && mapRef($ref),
    items: inner(items),
    additionalProperties: inner(additionalProperties),
    oneOf: oneOf?.map(inner),
    properties: properties && Object.fromEntries(Object.entries(properties).map(([name, one]) => [name, inner(one)])),
    required: required?.length > 0 ? required : undefined,
  };
}

function unpack({ types, definitions }) {
  const linked = new Map(Object.keys(definitions).map((key) => [key, { title: key.replace(/_\d+$/, '') }]));
  const link = (schema) => mapSchema(schema, (key) => linked.get(key));
  for (const [key, definition] of linked) Object.assign(definition, link(definitions[key]));
  return Object.values(types).map((type) => ({ ...type, body: link(type.body) }));
}

function pack(types) {
  const [keys, counts, definitions] = [new Map(), new Map(), {}];
  const keyOf = (definition) => {
    if (keys.has(definition)) return keys.get(definition);
    const title = definition.title.replaceAll(/[^A-Za-z\d]/g, '');
    counts.set(title, (counts.get(title) ?? 0) + 1);
    keys.set(definition, counts.get(title) > 1 ? `${title}_${counts.get(title)}` : title);
    return keys.get(definition);
  };
  const entries = types.map((type) => [type.name.toLowerCase(), { ...type, body: mapSchema(type.body, keyOf) }]);
  // The loop also visits the definitions that it comes upon.
  for (const [definition, key] of keys) definitions[key] = mapSchema({ ...definition, title: undefined }, keyOf);
  return JSON.parse(JSON.stringify({ types: Object.fromEntries(entries), definitions }));
}

/** What a resource gets without asking (a name, a location, tags, its scope) stays as it was first shipped. */
function carryOver(old, fresh, widen) {
  if (!old || !fresh) return old ?? fresh;
  return {
    ...old,
    versions: [...new Set([...fresh.versions, ...old.versions])],
    scopes: [...new Set([...old.scopes, ...fresh.scopes])],
    location: old.location ?? (fresh.location && 'optional'),
    body: widen(old.body, fresh.body),
  };
}

export function packParts(types, shippedParts) {
  const byName = (list) => new Map(list.map((type) => [type.name.toLowerCase(), type]));
  const [fresh, shipped] = [byName(types), byName(shippedParts.flatMap(unpack))];
  const widen = widener(true);
  const all = [...new Set([...fresh.keys(), ...shipped.keys()])]
    .sort((a, b) => (a < b ? -1 : 1))
    .map((key) => carryOver(shipped.get(key), fresh.get(key), widen));
  const namespaceOf = ({ name }) => name.split('/')[0].toLowerCase();
  const parts = [...new Set(all.map(namespaceOf))].map((namespace) => [
    namespace,
    pack(all.filter((type) => namespaceOf(type) === namespace)),
  ]);
  return { index: { types: all.map(({ name }) => name) }, ...Object.fromEntries(parts) };
}
