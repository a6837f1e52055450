/** Pulumi's calls carry properties as protobuf's `Struct`, which is JSON. */
import { entriesOf, isList, isMapping, mappingOf, type Json, type Mapping, type Value } from '../core/value.js';
import type { Received, Sent } from '../grpc/tables.js';
import { fromPulumi, toPulumi } from './values.js';

/** Spread these into the tables of a service. */
export const STRUCT_TABLES = {
  Empty: {},
  Struct: { fields: [1, 'StructField', 'repeated'] },
  StructField: { key: [1, 'string'], value: [2, 'Value'] },
  ListValue: { values: [1, 'Value', 'repeated'] },
  Value: {
    nothing: [1, 'int32'],
    number: [2, 'double'],
    text: [3, 'string'],
    flag: [4, 'bool'],
    struct: [5, 'Struct'],
    list: [6, 'ListValue'],
  },
} as const;

type Tables = typeof STRUCT_TABLES;

function pack(value: Value): Sent<Tables, 'Value'> {
  if (isList(value)) return { list: { values: value.map(pack) } };
  if (isMapping(value))
    return { struct: { fields: entriesOf(value).map(([key, field]) => ({ key, value: pack(field) })) } };
  if (typeof value === 'string') return { text: value };
  if (typeof value === 'number') return { number: value };
  return typeof value === 'boolean' ? { flag: value } : { nothing: 0 };
}

function unpack(value: Received<Tables, 'Value'> | null): Json {
  if (value?.list) return value.list.values.map(unpack);
  if (value?.struct) return unpackFields(value.struct);
  const kind = (['text', 'number', 'flag'] as const).find((one) => value && Object.hasOwn(value, one));
  return value && kind ? value[kind] : null;
}

/** Senders give the keys in no fixed order, so they are sorted. */
function unpackFields({ fields }: Received<Tables, 'Struct'>): Json {
  return mappingOf(fields.toSorted((a, b) => (a.key < b.key ? -1 : 1)).map(({ key, value }) => [key, unpack(value)]));
}

export function toStruct(properties: Mapping): Sent<Tables, 'Struct'> {
  return pack(toPulumi(properties)).struct ?? {};
}

export function fromStruct(struct: Received<Tables, 'Struct'> | null): Mapping {
  return struct ? (fromPulumi(unpackFields(struct)) as Mapping) : {};
}
