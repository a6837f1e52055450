/** A provider's types, declared from its package's schema when they are first asked for. */
import { openFields, type Declaration, type Declarations, type TypeName } from '../../core/declaration.js';
import { entriesOf, fieldOf, keysOf, mappingOf, type Mapping } from '../../core/value.js';
import type { LookupSchema, ResourceSchema } from '../../plugin/provider-contract.js';
import { ARCHIVE_REF, ASSET_REF, TYPES_REF } from '../../pulumi/package-schema.js';
import type { ObjectSpec, PackageSpec, Properties, PropertySpec, TypeSpec } from '../../pulumi/package-schema.js';
import { ARCHIVE, ASSET } from './assets.js';

export interface PulumiType<Schema = ResourceSchema> {
  readonly token: string;
  readonly schema: Schema;
}

const SCALARS = new Set(['string', 'number', 'integer', 'boolean']);
/** Drystone has to replace a resource for a change in these. A copy of a declaration keeps a symbol. */
const CALLER_REPLACES = Symbol('callerReplaces');

export const callerReplaces = (declaration: Declaration): boolean => CALLER_REPLACES in declaration;

/** Descriptions are Markdown, and go on with examples in each of Pulumi's languages. */
function summaryOf(description: string | undefined): string | undefined {
  const [text = ''] = (description ?? '').split(/^#+ |\{\{%|<!--|```/m, 1);
  return text.replaceAll(/<\/?span[^>]*>/g, '').trim() || undefined;
}

/** `acme:storage/bucket:Bucket` is `storage:Bucket`. */
function shortName(token: string): string {
  const [, module = '', name = ''] = token.split(':');
  const parts = module.split('/');
  if (parts.length > 1 && parts.at(-1)?.toLowerCase() === name.toLowerCase()) parts.pop();
  return `${parts.join('/')}:${name}`;
}

/** Defaults and choices hold only for inputs. A provider may return anything. */
class Declarer {
  readonly #types: NonNullable<PackageSpec['types']>;
  readonly #isInput: boolean;
  readonly #shared = new Map<ObjectSpec, Declarations>();

  constructor({ types = {} }: PackageSpec, isInput: boolean) {
    this.#types = types;
    this.#isInput = isInput;
  }

  fieldsOf(spec: ObjectSpec): Declarations {
    const known = this.#shared.get(spec);
    if (known) return known;
    const fields: Record<string, Declaration> = {};
    this.#shared.set(spec, fields);
    for (const [name, property] of entriesOf(spec.properties ?? {})) {
      fields[name] = this.#property(property, spec.required?.includes(name) === true);
    }
    return fields;
  }

  #property(spec: PropertySpec, isRequired: boolean): Declaration {
    const type = this.#type(spec);
    const description = [summaryOf(spec.description), type.description].filter(Boolean).join('\n');
    const fromEnvironment = (spec.defaultInfo?.environment?.length ?? 0) > 0;
    const preset = this.#isInput && !fromEnvironment ? (spec.const ?? spec.default) : undefined;
    const replaces = this.#isInput && (spec.replaceOnChanges || spec.willReplaceOnChanges);
    return {
      ...type,
      ...(description && { description }),
      ...(preset === undefined ? { optional: !isRequired || fromEnvironment } : { default: preset }),
      ...(spec.secret && { secret: true }),
      ...(replaces && { replaces }),
      ...(replaces && spec.replaceOnChanges && { [CALLER_REPLACES]: true }),
    };
  }

  #type({ type = '', $ref, items, additionalProperties, oneOf }: TypeSpec): Declaration {
    if ($ref) return this.#follow($ref);
    if (oneOf) return this.#isInput ? { oneOf: oneOf.map((form) => this.#type(form)) } : {};
    if (type === 'array') return { type: 'list', items: this.#type(items ?? {}) };
    if (type === 'object') return { type: 'map', values: this.#type(additionalProperties ?? {}) };
    return SCALARS.has(type) ? { type: type as TypeName } : {};
  }

  #follow(reference: string): Declaration {
    if (reference === ASSET_REF) return ASSET;
    if (reference === ARCHIVE_REF) return ARCHIVE;
    if (reference.includes('#/resources/')) return this.#isInput ? { type: 'string', reference: 'id' } : {};
    const token = reference.startsWith(TYPES_REF) ? decodeURIComponent(reference.slice(TYPES_REF.length)) : '';
    const spec = fieldOf(this.#types, token);
    if (spec?.enum)
      return { ...this.#type(spec), ...(this.#isInput && { allowed: spec.enum.map(({ value }) => value) }) };
    // A type of another package is not known here, so any value passes.
    return spec?.properties ? { type: 'object', fields: this.fieldsOf(spec), ref: shortName(token) } : {};
  }
}

/** One kind of type. Each goes by its short name, by its token, and in the module `index` by its last part. */
class TypeIndex<Spec, Schema> {
  readonly #specs: ReadonlyMap<string, Spec>;
  readonly #tokens = new Map<string, string>();
  readonly #declare: (spec: Spec, token: string) => Schema;
  readonly #declared = new Map<string, PulumiType<Schema>>();
  readonly names: string[] = [];

  constructor(specs: readonly [string, Spec][], declare: (spec: Spec, token: string) => Schema) {
    this.#specs = new Map(specs);
    this.#declare = declare;
    const whole = (token: string): string => token.slice(token.indexOf(':') + 1);
    for (const [token] of specs) this.#tokens.set(whole(token), token);
    for (const [token] of specs) {
      const name = this.#tokens.has(shortName(token)) ? whole(token) : shortName(token);
      this.#tokens.set(name, token);
      this.names.push(name);
    }
  }

  get(name: string): PulumiType<Schema> | undefined {
    const token =
      this.#tokens.get(name) ?? this.#tokens.get(name.includes(':') ? shortName(`:${name}`) : `index:${name}`) ?? '';
    const spec = this.#specs.get(token);
    if (spec && !this.#declared.has(token)) this.#declared.set(token, { token, schema: this.#declare(spec, token) });
    return this.#declared.get(token);
  }
}

export interface PackageTypes {
  readonly spec: PackageSpec;
  readonly settingSpecs: Properties;
  readonly settings: Declarations;
  readonly resources: Pick<TypeIndex<unknown, ResourceSchema>, 'names' | 'get'>;
  readonly components: Pick<TypeIndex<unknown, ResourceSchema>, 'names' | 'get'>;
  readonly functions: Pick<TypeIndex<unknown, LookupSchema>, 'names' | 'get'>;
}

export function declarePackage(spec: PackageSpec): PackageTypes {
  const [input, output] = [new Declarer(spec, true), new Declarer(spec, false)];
  const resourcesWhere = (isComponent: boolean): PackageTypes['resources'] => {
    const all = entriesOf(spec.resources ?? {});
    const specs = all.filter(([, one]) => !one.isOverlay && Boolean(one.isComponent) === isComponent);
    return new TypeIndex(specs, (one, token): ResourceSchema => {
      // A schema may put this flag on the output of the same name.
      const properties = mappingOf(
        entriesOf(one.inputProperties ?? {}).map(([name, property]) => {
          const replaceOnChanges = property.replaceOnChanges || fieldOf(one.properties ?? {}, name)?.replaceOnChanges;
          return [name, { ...property, replaceOnChanges: replaceOnChanges === true }];
        }),
      );
      const inputs = input.fieldsOf({ properties, required: one.requiredInputs });
      const settingsIn = (all: Mapping): Mapping =>
        mappingOf(entriesOf(all).filter(([name]) => Object.hasOwn(inputs, name)));
      const description = summaryOf(one.description);
      const outputs = output.fieldsOf(one);
      return { description, inputs, outputs, kind: token, isComponent, stateOnly: false, escapesSandbox: false, settingsIn };
    });
  };
  // A function that takes `__self__` is a resource's method.
  const functions = entriesOf(spec.functions ?? {}).filter(
    ([, one]) => !one.isOverlay && !keysOf(one.inputs?.properties ?? {}).includes('__self__'),
  );
  const settingSpecs = spec.provider?.inputProperties ?? spec.config?.variables ?? {};
  return {
    spec,
    settingSpecs,
    settings: input.fieldsOf({ properties: settingSpecs, required: spec.provider?.requiredInputs }),
    resources: resourcesWhere(false),
    components: resourcesWhere(true),
    functions: new TypeIndex(functions, ({ description, inputs = {}, outputs }) => ({
      description: summaryOf(description),
      inputs: input.fieldsOf(inputs),
      outputs: outputs?.properties ? output.fieldsOf(outputs) : openFields({}),
    })),
  };
}
