/** Protobuf messages written as tables, which give both the wire format and the TypeScript types. */
import protobuf from 'protobufjs/light.js';
import type { INamespace } from 'protobufjs';

/** On the wire, a protobuf map is a repeated message with the key as field 1 and the value as field 2. */
type FieldSpec = readonly [number: number, type: string, rule?: 'repeated'];
export type MessageSpec = Readonly<Record<string, FieldSpec>>;
export type Tables = Readonly<Record<string, MessageSpec>>;

interface Scalars {
  readonly bool: boolean;
  readonly bytes: Uint8Array;
  readonly double: number;
  readonly int32: number;
  readonly string: string;
}

type OneOrMany<Spec, T, Absent> = Spec extends readonly [number, string, 'repeated'] ? readonly T[] : T | Absent;

/** A message that was received. A field that was not sent is null if it is a message, and otherwise zero or empty. */
export type Received<T extends Tables, Name extends keyof T> = {
  readonly [Field in keyof T[Name]]: T[Name][Field][1] extends keyof Scalars
    ? OneOrMany<T[Name][Field], Scalars[T[Name][Field][1]], never>
    : OneOrMany<T[Name][Field], Received<T, T[Name][Field][1]>, null>;
};

/** A message in which any field may be left out, as the protocol allows. */
export type Sent<T extends Tables, Name extends keyof T> = {
  readonly [Field in keyof T[Name]]?:
    | undefined
    | (T[Name][Field][1] extends keyof Scalars
        ? OneOrMany<T[Name][Field], Scalars[T[Name][Field][1]], never>
        : OneOrMany<T[Name][Field], Sent<T, T[Name][Field][1]>, null>);
};

export interface Codec<T extends Tables> {
  encode<Name extends keyof T & string>(name: Name, message: Sent<T, Name>): Uint8Array;
  /** A field that was sent is the result's own property. */
  decode<Name extends keyof T & string>(name: Name, bytes: Uint8Array): Received<T, Name>;
}

function rootOf(tables: Tables): protobuf.Root {
  const nested = Object.entries(tables).map(([key, spec]) => {
    const fields = Object.entries(spec).map(([name, [id, type, rule]]) => [name, { id, type, rule }] as const);
    // With proto2, a zero that was sent differs from a field that was not.
    return [key, { edition: 'proto2', fields: Object.fromEntries(fields) }] as const;
  });
  const root = protobuf.Root.fromJSON({ nested: Object.fromEntries(nested) } as INamespace);
  root.resolveAll();
  return root;
}

export function codecOf<const T extends Tables>(tables: T): Codec<T> {
  let root: protobuf.Root | undefined;
  const typeOf = (name: string): protobuf.Type => (root ??= rootOf(tables)).get(name) as protobuf.Type;
  return {
    encode: (name, message) => typeOf(name).encode(message).finish(),
    decode: (name, bytes) => typeOf(name).decode(bytes) as never,
  };
}
