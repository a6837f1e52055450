import type { Diagnostic } from '../../core/diagnostic.js';
import type { Path } from '../../core/path.js';
import type { Mapping, Value } from '../../core/value.js';
import type { TypeSchema } from '../../plugin/provider-contract.js';

/** The provider that stands for one of Pulumi's packages. */
export interface MappedPackage {
  /** The name of its instance in a program that Drystone writes. */
  readonly name: string;
  /** Such as `terraform:hashicorp/aws`, or the name of a built-in provider. */
  readonly source: string;
  readonly version?: string | undefined;
  /** Pulumi's config keys for the package, or the inputs of an explicit provider, as its settings. */
  settings(given: Mapping, declared: TypeSchema['inputs']): Translated;
}

/** A problem's `path` is by Pulumi's names. Nothing is left out of `value` without one. */
export interface Translated {
  readonly value: Mapping;
  readonly problems: readonly Diagnostic[];
}

/** One of Pulumi's resource types or functions. */
export interface MappedType {
  readonly kind: 'resource' | 'lookup';
  /** As a program writes it: `aws_s3_bucket`, `AWS::SQS::Queue` or `local:Command`. */
  readonly type: string;
  /** As its provider knows it. */
  readonly providerType: string;
  readonly package: MappedPackage;
  /** `schema` is what the provider declares for the type. */
  translator(schema: TypeSchema): Translator;
}

export interface InputOptions {
  /** Replaces a value that is not data, such as an asset. `path` is by Pulumi's names. */
  readonly special?: (value: Mapping, path: Path, wanted: 'path' | 'content') => Value;
  /**
   * The checksum of an asset, for a provider that notices new content only through one. Undefined if the path that
   * `special` gave changes with the content.
   */
  readonly hash?: (asset: Mapping, form: 'sha256-base64' | 'md5-hex') => Value | undefined;
}

/** Between Pulumi's names and shapes, and Drystone's. Unknown and secret parts stay so, at any depth. */
export interface Translator {
  inputs(given: Mapping, options?: InputOptions): Translated;
  /** A resource's or lookup's whole value, as Pulumi's SDK expects it. */
  outputs(value: Mapping): Mapping;
  /** The reverse of `outputs`, for the state in an export. */
  state(outputs: Mapping): Translated;
  /** For an option such as `ignoreChanges`. Undefined if there is no such input. */
  inputPath(path: Path): Path | undefined;
  /** For a reference to an output. It has a 0 where Pulumi has one value for a list. Undefined if there is no such output. */
  outputPath(path: Path): Path | undefined;
}
