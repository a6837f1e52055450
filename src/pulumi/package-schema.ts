/** The parts of a Pulumi package's schema that Drystone reads or writes. */
import type { Json } from '../core/value.js';

export interface TypeSpec {
  readonly type?: string;
  readonly $ref?: string;
  readonly items?: TypeSpec;
  readonly additionalProperties?: TypeSpec;
  readonly oneOf?: readonly TypeSpec[];
}

export interface PropertySpec extends TypeSpec {
  readonly description?: string | undefined;
  readonly const?: Json;
  readonly default?: Json;
  readonly defaultInfo?: { readonly environment?: readonly string[] };
  readonly secret?: boolean | undefined;
  /** The caller has to replace the resource if this changes. */
  readonly replaceOnChanges?: boolean;
  /** The provider will ask for a replacement if this changes. */
  readonly willReplaceOnChanges?: boolean | undefined;
}

export type Properties = Readonly<Record<string, PropertySpec>>;

export interface ObjectSpec {
  readonly type?: string;
  readonly description?: string | undefined;
  readonly properties?: Properties | undefined;
  readonly required?: readonly string[] | undefined;
  readonly enum?: readonly { readonly value: Json }[];
}

/** Its `properties` are the outputs. */
export interface ResourceSpec extends ObjectSpec {
  readonly inputProperties?: Properties | undefined;
  readonly requiredInputs?: readonly string[] | undefined;
  readonly isComponent?: boolean;
  /** It exists only in the package's SDKs, and the provider does not know it. */
  readonly isOverlay?: boolean;
}

export interface FunctionSpec {
  readonly description?: string | undefined;
  readonly inputs?: ObjectSpec;
  readonly outputs?: ObjectSpec;
  readonly isOverlay?: boolean;
}

export interface PackageSpec {
  readonly name: string;
  readonly version?: string;
  readonly description?: string | undefined;
  readonly config?: { readonly variables?: Properties | undefined };
  readonly provider?: ResourceSpec;
  readonly resources?: Readonly<Record<string, ResourceSpec>>;
  readonly functions?: Readonly<Record<string, FunctionSpec>>;
  readonly types?: Readonly<Record<string, ObjectSpec>>;
  readonly language?: Json;
}

export const ANY_REF = 'pulumi.json#/Any';
export const ASSET_REF = 'pulumi.json#/Asset';
export const ARCHIVE_REF = 'pulumi.json#/Archive';
export const TYPES_REF = '#/types/';
