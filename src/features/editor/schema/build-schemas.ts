import { declarationOf, TYPE_NAMES, type Declarations } from '../../../core/declaration.js';
import { entriesOf, fieldOf, mappingOf, type JsonObject } from '../../../core/value.js';
import type { SchemaKind } from '../../../project/editor-files.js';
import type { CatalogProvider, Meanings, Section } from '../catalog.js';
import * as language from './language-keys.js';
import { thenApply, ValueSchemas } from './value-schemas.js';


/** What the schemas know besides the language. */
export interface Vocabulary {
  readonly providers: readonly CatalogProvider[];
  /** By the spelling of `type` or `source` in a program's files, and in a component's. */
  readonly inPrograms: ReadonlyMap<string, Meanings>;
  readonly inComponents: ReadonlyMap<string, Meanings>;
  /** Left out, any name is taken for a config value. */
  readonly config?: Declarations | undefined;
}

type Parts = Readonly<Record<string, JsonObject>>;

const STALE = 'If it is new, run: drystone schema';

/** A mapping with these keys. `parts` has the schemas that a declaration cannot express. */
function form(values: ValueSchemas, keys: language.Keys, parts: Parts = {}): JsonObject {
  const several = (): JsonObject =>
    values.share('several', { anyOf: [{ type: 'array', items: values.computed('string') }, values.computed('string')] });
  const properties = Object.entries(keys).map(([name, declaration]): [string, JsonObject] => {
    const part = fieldOf(parts, name) ?? (declaration.several && several());
    return [name, part ? { description: declaration.description ?? '', ...part } : values.computed(declaration)];
  });
  return {
    type: ['object', 'null'],
    properties: mappingOf(properties),
    patternProperties: { '^(x-|<<$)': {} },
    additionalProperties: false,
  };
}

const named = (each: JsonObject): JsonObject => ({ type: ['object', 'null'], additionalProperties: each });

/** If `key` has this value, then `target` has this schema. */
function whenKeyIs(key: string, value: string, target: string, schema: JsonObject): JsonObject {
  return {
    if: { type: 'object', required: [key], properties: { [key]: { const: value } } },
    ...thenApply({ properties: { [target]: schema } }),
  };
}

/** Suggests the known names, and accepts whatever else matches `others`. */
function suggested(known: readonly (readonly [string, string | undefined])[], others: JsonObject = {}): JsonObject {
  const anyText = { type: 'string', ...others };
  if (known.length === 0) return anyText;
  const choices = { enum: known.map(([name]) => name), enumDescriptions: known.map(([, about = '']) => about) };
  return { anyOf: [choices, anyText] };
}

function inSection(types: ReadonlyMap<string, Meanings>, section: Section): [string, NonNullable<Meanings[Section]>][] {
  return [...types].flatMap(([name, meanings]) => (meanings[section] ? [[name, meanings[section]]] : []));
}

function declarations(values: ValueSchemas, keys: language.Keys): JsonObject {
  const self = { $ref: '#/definitions/declaration' };
  const parts = { items: self, values: self, fields: named(self) };
  const short = values.literal({ type: 'string', allowed: TYPE_NAMES });
  const either = (of: language.Keys): JsonObject => ({
    ...form(values, of, parts),
    type: ['object', 'string', 'null'],
    if: { type: 'string' },
    ...thenApply(short),
  });
  // The first of its kind gets the bare name, which `self` relies on.
  values.share('declaration', either(language.DECLARATION_KEYS));
  return named(values.share('declaration', either(keys)));
}

function blocks(
  values: ValueSchemas,
  section: 'resources' | 'lookups',
  types: ReadonlyMap<string, Meanings>,
  { providers }: Vocabulary,
): JsonObject {
  const known = inSection(types, section);
  // A provider of the project's own may gain a type any day. Those that are built in do not, unless a cluster defines it.
  const closed = providers.filter(({ name, source, generated }) => name === source && !generated?.prefix).map(({ name }) => name);
  const others = { pattern: `^(?!(${closed.join('|')}):)`, patternErrorMessage: 'To list the types: drystone explain' };
  const type = suggested(
    known.map(([name, { description }]) => [name, description]),
    others,
  );
  const isLoose = (name: string): boolean => providers.some((one) => one.looseInputs && one.types.has(name));
  const options = form(values, section === 'resources' ? language.OPTION_KEYS : language.LOOKUP_OPTION_KEYS);
  return named({
    ...form(values, language.RESOURCE_KEYS, { type, options }),
    required: ['type'],
    allOf: known.map(([name, { inputs }]) => whenKeyIs('type', name, 'properties', values.fields(inputs, isLoose(name)))),
  });
}

function providerBlocks(values: ValueSchemas, { providers }: Vocabulary): JsonObject {
  const settingsOf = ({ settings, looseInputs }: CatalogProvider): JsonObject => values.fields(settings, looseInputs);
  const source = suggested(providers.map((provider) => [provider.source, provider.description]));
  const block = values.share('provider', {
    ...form(values, language.PROVIDER_KEYS, { source }),
    allOf: providers.map((provider) => whenKeyIs('source', provider.source, 'config', settingsOf(provider))),
  });
  const byName = providers
    .filter((provider) => provider.name === provider.source)
    .map((provider): [string, JsonObject] => {
      const implied = { if: { required: ['source'] }, else: { properties: { config: settingsOf(provider) } } };
      return [provider.name, { description: provider.description ?? '', allOf: [block, implied] }];
    });
  return { ...named(block), properties: mappingOf(byName) };
}

function policyBlocks(values: ValueSchemas, { inPrograms }: Vocabulary): JsonObject {
  const known = inSection(inPrograms, 'policies');
  const source = suggested(known.map(([name, { description }]) => [name, description]));
  const allOf = known.map(([name, { inputs }]) =>
    whenKeyIs('source', name, 'config', values.fields(inputs)),
  );
  return named({ ...form(values, language.POLICY_KEYS, { source }), ...(allOf.length > 0 && { allOf }) });
}

function configValues(values: ValueSchemas, { config }: Vocabulary): Parts {
  if (!config) return {};
  const properties = entriesOf(config).map(([name, declared]): [string, JsonObject] => {
    const declaration = declarationOf(declared);
    const { description, default: usual, ...shape } = values.literal(declaration);
    // Editors take no suggestions from inside an `else`.
    const notes = {
      ...(description && { description }),
      ...(usual !== undefined && { default: usual }),
      ...(declaration.allowed && !declaration.secret && { examples: declaration.allowed }),
    };
    return [name, { ...notes, if: { type: 'object', required: ['encrypted'] }, else: shape }];
  });
  return {
    config: {
      type: ['object', 'null'],
      properties: mappingOf(properties),
      patternProperties: { '^<<$': {} },
      additionalProperties: false,
      errorMessage: `The program declares no such config value. ${STALE}`,
    },
  };
}

function document(title: string, build: (values: ValueSchemas) => JsonObject): JsonObject {
  const values = new ValueSchemas();
  const root = build(values);
  return { $schema: 'http://json-schema.org/draft-07/schema#', title, ...root, definitions: values.definitions };
}

/** Each stands alone, so that an editor needs one file and no network. */
export function buildSchemas(vocabulary: Vocabulary): Record<SchemaKind, JsonObject> {
  const body = (values: ValueSchemas, types: ReadonlyMap<string, Meanings>): Parts => ({
    resources: blocks(values, 'resources', types, vocabulary),
    lookups: blocks(values, 'lookups', types, vocabulary),
  });
  return {
    program: document('Drystone program', (values) =>
      form(values, language.PROGRAM_KEYS, {
        ...body(values, vocabulary.inPrograms),
        config: declarations(values, language.DECLARATION_KEYS),
        providers: providerBlocks(values, vocabulary),
        functions: named({ ...form(values, language.FUNCTION_KEYS), type: ['string', 'object'] }),
        policies: policyBlocks(values, vocabulary),
      }),
    ),
    component: document('Drystone component', (values) =>
      form(values, language.COMPONENT_KEYS, {
        ...body(values, vocabulary.inComponents),
        inputs: declarations(values, language.INPUT_KEYS),
        providers: named(form(values, language.NEEDED_PROVIDER_KEYS)),
      }),
    ),
    stack: document('Drystone stack', (values) => form(values, language.STACK_KEYS, configValues(values, vocabulary))),
    // A test may give a wrong value on purpose, so the values of its config are not checked.
    test: document('Drystone tests', (values) => {
      const names = entriesOf(vocabulary.config ?? {}).map(([name, declared]): [string, JsonObject] => [
        name,
        { description: declarationOf(declared).description ?? '' },
      ]);
      const config = { type: ['object', 'null'], properties: mappingOf(names) };
      return form(values, language.TEST_FILE_KEYS, { tests: named(form(values, language.TEST_KEYS, { config })) });
    }),
  };
}
