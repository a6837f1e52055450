/** A Drystone provider as a Pulumi package: the tokens of its types, and its schema. */
import { declarationOf, isRequired, takesOtherFields, typeOf } from '../../core/declaration.js';
import type { Declaration, Declarations, TypeName } from '../../core/declaration.js';
import { Failure } from '../../core/diagnostic.js';
import { entriesOf, keysOf, mappingOf } from '../../core/value.js';
import type { Provider, TypeSchema } from '../../plugin/provider-contract.js';
import { ANY_REF, TYPES_REF } from '../../pulumi/package-schema.js';
import type { ObjectSpec, PackageSpec, PropertySpec, ResourceSpec, TypeSpec } from '../../pulumi/package-schema.js';

export interface Package {
  readonly name: string;
  readonly version: string;
  readonly provider: Provider;
  /** Drystone's type for each token. */
  readonly resources: ReadonlyMap<string, string>;
  readonly functions: ReadonlyMap<string, string>;
}

/** Every Pulumi resource has these outputs already. */
export const RESERVED_OUTPUTS = new Set(['id', 'urn']);

const capitalized = (text: string): string =>
  text.replaceAll(/(?:^|[^A-Za-z\d]+)(.?)/g, (_, next: string) => next.toUpperCase());

/** `Note` is `acme:index:Note`, `dns:Zone` is `acme:dns:Zone`, and the lookup of `Note` is `acme:index:getNote`. */
function tokensOf(name: string, types: readonly string[], verb = ''): Map<string, string> {
  const tokens = new Map<string, string>();
  for (const type of types) {
    const modules = type.split(':');
    const last = capitalized(modules.pop() ?? '');
    const token = `${name}:${modules.join('/') || 'index'}:${verb}${verb ? last.replace(/^Get(?=[A-Z])/, '') : last}`;
    const other = tokens.get(token);
    if (other !== undefined) {
      const message = `the types ${other} and ${type} would both be ${token} in Pulumi`;
      throw new Failure({ code: 'plugin-error', message, hint: 'Rename one of them.' });
    }
    tokens.set(token, type);
  }
  return tokens;
}

export function packageOf(name: string, version: string, provider: Provider): Package {
  const resources = tokensOf(name, provider.resourceTypes);
  return { name, version, provider, resources, functions: tokensOf(name, provider.lookupTypes, 'get') };
}

function descriptionOf({ description, allowed, default: preset, secret }: Declaration): string | undefined {
  const choices = allowed && !secret && `One of ${allowed.map((one) => JSON.stringify(one)).join(', ')}.`;
  const usual = preset !== undefined && preset !== null && !secret && `The default is ${JSON.stringify(preset)}.`;
  return [description, choices, usual].filter(Boolean).join('\n') || undefined;
}

/** Pulumi has no nameless objects, so each one gets a type that is named after where it first appears. */
class SchemaWriter {
  readonly types: Record<string, ObjectSpec> = {};
  readonly #tokens = new Map<Declarations, string>();
  readonly #taken: Set<string>;

  constructor(taken: Iterable<string>) {
    this.#taken = new Set(taken);
  }

  objectOf(fields: Declarations, token: string, description?: string): ObjectSpec {
    const declared = entriesOf(fields).map(([name, one]) => [name, declarationOf(one)] as const);
    const properties = declared.map(([name, one]): [string, PropertySpec] => {
      const flags = { secret: one.secret, willReplaceOnChanges: one.replaces };
      return [name, { ...this.#typeOf(one, token + capitalized(name)), description: descriptionOf(one), ...flags }];
    });
    const required = declared.flatMap(([name, one]) => (isRequired(one) ? name : []));
    return { type: 'object', description, properties: mappingOf(properties), required };
  }

  #typeOf(declared: Declaration | TypeName | undefined, token: string): TypeSpec {
    const declaration = declarationOf(declared);
    const { fields, oneOf = [] } = declaration;
    if (oneOf.length > 1) return { oneOf: oneOf.map((form) => this.#typeOf(form, token)) };
    const type = typeOf(declaration);
    if (type === 'any') return { $ref: ANY_REF };
    if (type === 'list') return { type: 'array', items: this.#typeOf(declaration.items, token) };
    if (type !== 'map' && type !== 'object') return { type };
    if (fields && keysOf(fields).length > 0 && !takesOtherFields(fields))
      return { $ref: TYPES_REF + this.#named(fields, token) };
    return { type: 'object', additionalProperties: this.#typeOf(declaration.values, token) };
  }

  #named(fields: Declarations, wanted: string): string {
    const known = this.#tokens.get(fields);
    if (known) return known;
    const start = wanted.replace(/:get(?=[^:]*$)/, ':Get');
    let token = start;
    for (let count = 2; this.#taken.has(token); count++) token = `${start}${count}`;
    this.#taken.add(token);
    this.#tokens.set(fields, token);
    this.types[token] = this.objectOf(fields, token);
    return token;
  }
}

/** As in Drystone, a resource's inputs can be read among its outputs. */
function resourceOf(writer: SchemaWriter, { description, inputs, outputs }: TypeSchema, token: string): ResourceSpec {
  const given = writer.objectOf(inputs, token);
  const all = entriesOf({ ...inputs, ...outputs }).filter(([name]) => !RESERVED_OUTPUTS.has(name));
  const { properties, required } = writer.objectOf(mappingOf(all), token);
  return { description, properties, required, inputProperties: given.properties, requiredInputs: given.required };
}

export function schemaOf({ name, version, provider, resources, functions }: Package): PackageSpec {
  const writer = new SchemaWriter(resources.keys());
  const settings = writer.objectOf(provider.settings, `${name}:index:Provider`);
  const resourceSpecs = [...resources].flatMap(([token, type]) => {
    const schema = provider.resourceSchema(type);
    return schema ? [[token, resourceOf(writer, schema, token)] as const] : [];
  });
  const functionSpecs = [...functions].map(([token, type]) => {
    const { description, inputs = {}, outputs = {} } = provider.lookupSchema(type) ?? {};
    const spec = {
      description,
      inputs: writer.objectOf(inputs, token),
      outputs: writer.objectOf({ ...inputs, ...outputs }, token),
    };
    return [token, spec] as const;
  });
  const ownVersion = { respectSchemaVersion: true };
  return {
    name,
    version,
    description: provider.description,
    config: { variables: settings.properties },
    provider: { inputProperties: settings.properties, requiredInputs: settings.required },
    resources: mappingOf(resourceSpecs),
    functions: mappingOf(functionSpecs),
    types: writer.types,
    language: { nodejs: ownVersion, python: ownVersion, go: ownVersion, csharp: ownVersion },
  };
}
