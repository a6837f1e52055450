/** The data that describes a resource type: shipped, or made from what the account's registry says. */
import type { Schema } from '../../../specs/declare.js';
import { readSpec } from '../../../specs/read-spec.js';

/** A place in a type's properties, such as `Code/ZipFile`. It has no steps for the items of lists. */
export type Pointer = string;

export interface Tagging {
  readonly property: string;
  /** The fields for a tag's name and value, if tags are a list. Otherwise they are a mapping. */
  readonly pair?: readonly [string, string] | undefined;
  /** Tags can be given only to a new object. */
  readonly fixed?: boolean | undefined;
  /** The type does not accept the mark as a tag's name. */
  readonly unmarked?: boolean | undefined;
}

export interface TypeData extends Schema {
  readonly name: string;
  readonly definitions?: Readonly<Record<string, Schema>> | undefined;
  readonly identifier: readonly Pointer[];
  readonly readOnly?: readonly Pointer[] | undefined;
  readonly writeOnly?: readonly Pointer[] | undefined;
  readonly createOnly?: readonly Pointer[] | undefined;
  readonly conditional?: readonly Pointer[] | undefined;
  /** The service reports these in another form than it is given, such as an ARN for an id. */
  readonly rewritten?: readonly Pointer[] | undefined;
  readonly noUpdate?: boolean | undefined;
  readonly deleteFirst?: boolean | undefined;
  readonly tagging?: Tagging | undefined;
  /** The properties that together name an object uniquely. Its own name is last. */
  readonly namedBy?: readonly string[] | undefined;
  readonly naming?: { readonly input: string; readonly maxLength: number; readonly separator: '-' | '_' | '' };
  /** The property that names what an object lives inside, and the type of that. */
  readonly parent?: readonly [property: string, type: string] | undefined;
  readonly holdsData?: boolean | undefined;
  /** The form of its ARN, with `${Region}` and the like. */
  readonly arn?: string | undefined;
}

interface Index {
  /** The types that Cloud Control serves, with their descriptions. */
  readonly served: Readonly<Record<string, string>>;
  /** The types that only CloudFormation has, with the Terraform type that does the same, or empty text. */
  readonly unserved: Readonly<Record<string, string>>;
}

export const typeIndex = (): Index => readSpec<Index>('aws', 'index');

/** The name of the file that holds a type. */
export const partOf = (type: string): string => `service-${type.split('::')[1]?.toLowerCase()}`;

export function shippedType(type: string): TypeData | undefined {
  if (!Object.hasOwn(typeIndex().served, type)) return undefined;
  return readSpec<Record<string, TypeData>>('aws', partOf(type))[type];
}

/** What is assumed of a type while the registry has not been asked. */
export const unknownType = (name: string): TypeData => ({ name, identifier: [], additionalProperties: true });
