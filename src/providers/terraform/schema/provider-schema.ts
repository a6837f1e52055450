import type { Json } from '../../../core/value.js';
import { decodeMessage, type Protocol } from '../protocol/messages.js';
import { shapeOfType, type Field, type ObjectShape, type Shape } from './shape.js';

interface WireAttribute extends Pick<Field, 'required' | 'computed' | 'sensitive' | 'writeOnly' | 'deprecated'> {
  readonly name: string;
  readonly type: Uint8Array;
  readonly description?: string;
  readonly optional?: boolean;
  readonly nested?: { readonly attributes: readonly WireAttribute[]; readonly nesting: number } | null;
}

interface WireBlock {
  readonly attributes: readonly WireAttribute[];
  readonly blocks?: readonly WireNestedBlock[];
  readonly description?: string;
  readonly deprecated?: boolean;
}

interface WireNestedBlock {
  readonly name: string;
  readonly block: WireBlock | null;
  readonly nesting: number;
  readonly min: number;
  readonly max: number;
}

type Entries = readonly { readonly name: string; readonly bytes: Uint8Array }[];

interface WireSchemas {
  readonly provider: Uint8Array;
  readonly resources: Entries;
  readonly dataSources: Entries;
  readonly capabilities: { readonly planDestroy: boolean; readonly schemaOptional: boolean } | null;
}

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

function attributeField(attribute: WireAttribute): Field {
  const { nested, type, required, optional, computed, sensitive, writeOnly, deprecated, description } = attribute;
  const kind = nested && COLLECTIONS[nested.nesting];
  const item = nested ? objectOf(nested) : shapeOfType(JSON.parse(Buffer.from(type).toString()) as Json);
  const shape: Shape = kind ? { kind, item } : item;
  const flags = { required, computed, sensitive, writeOnly, deprecated, description };
  return { shape, form: nested ? 'nested' : 'value', settable: Boolean(required || optional), ...flags };
}

function blockField({ block, nesting, min, max }: WireNestedBlock): Field {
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

function objectOf(block: WireBlock | null): ObjectShape {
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

  constructor(entries: Entries, decode: (bytes: Uint8Array) => Schema) {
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
    const wire = decodeMessage<{ version: number; block: WireBlock | null }>(protocol, 'Schema', Buffer.from(bytes));
    return { version: wire.version, shape: objectOf(wire.block), description: wire.block?.description || undefined };
  };
  const decodeIdentity = (bytes: Uint8Array): Schema => {
    const wire = decodeMessage<WireBlock & { version: number }>(protocol, 'IdentitySchema', Buffer.from(bytes));
    return { version: wire.version, shape: objectOf(wire) };
  };
  const wire = decodeMessage<WireSchemas>(protocol, 'Schemas', schemas);
  const identityEntries = decodeMessage<{ identities: Entries }>(protocol, 'IdentitySchemas', identities).identities;
  return {
    settings: decodeSchema(wire.provider),
    resources: new SchemaTable(wire.resources, decodeSchema),
    dataSources: new SchemaTable(wire.dataSources, decodeSchema),
    identities: new SchemaTable(identityEntries, decodeIdentity),
    planDestroy: wire.capabilities?.planDestroy ?? false,
    schemaOptional: wire.capabilities?.schemaOptional ?? false,
  };
}
