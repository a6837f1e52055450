import type { Json } from '../../../core/value.js';
import { decodeMessage, type Decoded, type Protocol } from '../protocol/messages.js';
import { shapeOfType, type Field, type ObjectShape, type Shape } from './shape.js';

/** A provider's answers, as it gave them. */
export interface RawSchema {
  readonly protocol: Protocol;
  readonly schemas: Uint8Array;
  readonly identities: Uint8Array;
}

export interface Schema {
  readonly version: number;
  readonly shape: ObjectShape;
  readonly description?: string | undefined;
}

const COLLECTIONS: Readonly<Record<number, 'list' | 'set' | 'map'>> = { 2: 'list', 3: 'set', 4: 'map' };
const GROUP = 5;

const readType = (json: Uint8Array): Shape => shapeOfType(JSON.parse(Buffer.from(json).toString()) as Json);

function attributeField(attribute: Decoded<'Attribute'>): Field {
  const { nested, type, required, optional, computed, sensitive, writeOnly, deprecated, description } = attribute;
  const kind = nested && COLLECTIONS[nested.nesting];
  const item = nested ? objectOf(nested) : readType(type);
  const shape: Shape = kind ? { kind, item } : item;
  const flags = { required, computed, sensitive, writeOnly, deprecated, description };
  return { shape, form: nested ? 'nested' : 'value', settable: Boolean(required || optional), ...flags };
}

function blockField({ block, nesting, min, max }: Decoded<'NestedBlock'>): Field {
  const kind = COLLECTIONS[nesting];
  const item = objectOf(block);
  return {
    shape: kind ? { kind, item, min, max, single: kind !== 'map' && max === 1 } : item,
    form: nesting === GROUP ? 'group' : 'block',
    settable: true,
    required: min > 0,
    deprecated: block?.deprecated,
    description: block?.description,
  };
}

function objectOf(block: Partial<Decoded<'Block'>> | null): ObjectShape {
  const fields = new Map<string, Field>();
  for (const attribute of block?.attributes ?? []) fields.set(attribute.name, attributeField(attribute));
  for (const nested of block?.blocks ?? []) fields.set(nested.name, blockField(nested));
  return { kind: 'object', fields };
}

/** Schemas by name. Each is decoded when it is first asked for. */
class SchemaTable {
  readonly #bytes: ReadonlyMap<string, Uint8Array>;
  readonly #decode: (bytes: Uint8Array) => Schema;
  readonly #decoded = new Map<string, Schema>();

  constructor(entries: readonly Decoded<'Entry'>[], decode: (bytes: Uint8Array) => Schema) {
    this.#bytes = new Map(entries.map(({ name, bytes }) => [name, bytes]));
    this.#decode = decode;
  }

  names(): string[] {
    return [...this.#bytes.keys()].sort();
  }

  get(name: string): Schema | undefined {
    const bytes = this.#bytes.get(name);
    if (bytes && !this.#decoded.has(name)) this.#decoded.set(name, this.#decode(bytes));
    return this.#decoded.get(name);
  }
}

export interface ProviderSchema {
  readonly settings: Schema;
  readonly resources: SchemaTable;
  readonly dataSources: SchemaTable;
  readonly identities: SchemaTable;
  /** It wants to plan a delete too. */
  readonly planDestroy: boolean;
  /** It works without having been asked for its schema. */
  readonly schemaOptional: boolean;
}

export function indexSchema({ protocol, schemas, identities }: RawSchema): ProviderSchema {
  const decodeSchema = (bytes: Uint8Array): Schema => {
    const wire = decodeMessage(protocol, 'Schema', Buffer.from(bytes));
    return { version: wire.version, shape: objectOf(wire.block), description: wire.block?.description || undefined };
  };
  const decodeIdentity = (bytes: Uint8Array): Schema => {
    const wire = decodeMessage(protocol, 'IdentitySchema', Buffer.from(bytes));
    const fields = wire.attributes.map(
      ({ name, type }): [string, Field] => [name, { shape: readType(type), form: 'value', settable: false }],
    );
    return { version: wire.version, shape: { kind: 'object', fields: new Map(fields) } };
  };
  const wire = decodeMessage(protocol, 'Schemas', schemas);
  const identityEntries = decodeMessage(protocol, 'IdentitySchemas', identities).identities;
  return {
    settings: decodeSchema(wire.provider),
    resources: new SchemaTable(wire.resources, decodeSchema),
    dataSources: new SchemaTable(wire.dataSources, decodeSchema),
    identities: new SchemaTable(identityEntries, decodeIdentity),
    planDestroy: wire.capabilities?.planDestroy ?? false,
    schemaOptional: wire.capabilities?.schemaOptional ?? false,
  };
}
