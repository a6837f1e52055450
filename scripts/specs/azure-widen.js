// Joins two schemas into one that takes whatever either takes. A `$ref` is the definition itself.

const kindOf = (schema) => (schema.$ref ? 'object' : schema.type);
const formsOf = ({ oneOf, $ref, type, items, additionalProperties, examples, enum: choices }) =>
  oneOf ?? [{ $ref, type, items, additionalProperties, examples, enum: choices }];
const union = (a = [], b = []) => [...new Set([...a, ...b])];

/** With `marksDropped`, a field that only the first schema has, or that only it can write, is marked `dropped`. */
export function widener(marksDropped = false) {
  const joined = new Map();

  function joinDefinitions(a, b) {
    if (a === b) return a;
    if (!joined.has(a)) joined.set(a, new Map());
    if (joined.get(a).has(b)) return joined.get(a).get(b);
    const required = (b.required ?? []).filter((name) => a.required?.includes(name));
    const definition = { title: b.title ?? a.title, properties: {}, required };
    joined.get(a).set(b, definition);
    for (const name of union(Object.keys(b.properties ?? {}), Object.keys(a.properties ?? {}))) {
      const [first, second] = [a, b].map(({ properties = {} }) => Object.hasOwn(properties, name) && properties[name]);
      const field = first && second ? widen(first, second) : first || second;
      const dropped = marksDropped && first && !first.readOnly && (!second || second.readOnly);
      definition.properties[name] = dropped ? { ...field, dropped } : field;
    }
    // A mapping with no fields of its own takes any key.
    const [first, second] = [a, b].map(
      (one) => one.additionalProperties ?? (one.properties ? undefined : { type: 'any' }),
    );
    definition.additionalProperties = first && second ? widen(first, second) : (first ?? second);
    return definition;
  }

  function joinForms(a, b) {
    if (a.$ref || b.$ref) return { $ref: joinDefinitions(a.$ref ?? a, b.$ref ?? b) };
    if (a.type === 'array') return { type: 'array', items: widen(a.items, b.items) };
    if (a.additionalProperties && b.additionalProperties)
      return { type: 'object', additionalProperties: widen(a.additionalProperties, b.additionalProperties) };
    const choices = union(b.enum ?? b.examples, a.enum ?? a.examples);
    return { type: a.type, ...(choices.length > 0 && { [a.enum && b.enum ? 'enum' : 'examples']: choices }) };
  }

  function widen(a, b) {
    const forms = new Map();
    for (const form of [...formsOf(a), ...formsOf(b)]) {
      const alike = forms.get(kindOf(form));
      forms.set(kindOf(form), alike ? joinForms(alike, form) : form);
    }
    return {
      ...(forms.size > 1 ? { oneOf: [...forms.values()] } : [...forms.values()][0]),
      description: b.description ?? a.description,
      ...(a.readOnly && b.readOnly && { readOnly: true }),
      ...(a.writeOnly && b.writeOnly && { writeOnly: true }),
      ...((a.secret || b.secret) && { secret: true }),
    };
  }

  return widen;
}
