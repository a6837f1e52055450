import { basename } from 'node:path';
import { isAbsolute } from 'node:path';
import type { Answer, Provider } from './provider-contract.js';

/**
 * Finds and loads plugins, each once. A source is the name of a built-in provider, `std:Name`, an npm package,
 * `terraform:NAMESPACE/NAME`, `pulumi:NAME`, `pulumi:PATH`, a git address, or a path. A path starts with `./` or `../`,
 * from the project's folder.
 */
export interface PluginLoader {
  /** The providers that a program may use without declaring them. */
  readonly builtInProviders: readonly string[];
  /** A Terraform provider has one version for a project, so only the first call's `version` counts. */
  provider(source: string, version?: VersionWish): Promise<Answer<Provider>>;
  /** A component, a function or a policy. The caller checks that it is what it wanted. */
  module(source: string): Promise<Answer<LoadedModule>>;
}

/**
 * Limits on a call that only checks text, as an editor's does. `read-only` writes nothing. `no-code` also starts no
 * provider's program, so a provider is known only by a schema that is in the cache.
 */
export type Access = 'read-only' | 'no-code';

export const TERRAFORM_PREFIX = 'terraform:';
export const PULUMI_PREFIX = 'pulumi:';

/** What the start of a provider's source says about it, before it is loaded. */
export interface SourceScheme {
  readonly prefix: string;
  /** Its types have whole names, such as `aws_vpc`. Those of other providers start with the instance's name. */
  readonly wholeTypeNames: boolean;
  /** It is downloaded, at the version in the project's lock file. */
  readonly downloaded: boolean;
  /** It is a program with a process of its own, and not code that Drystone loads. */
  readonly ownProcess: boolean;
}

const SCHEMES: readonly SourceScheme[] = [
  { prefix: TERRAFORM_PREFIX, wholeTypeNames: true, downloaded: true, ownProcess: true },
  { prefix: PULUMI_PREFIX, wholeTypeNames: false, downloaded: false, ownProcess: true },
];
/** A built-in provider, a file or an npm package. */
const NO_SCHEME: SourceScheme = { prefix: '', wholeTypeNames: false, downloaded: false, ownProcess: false };

export function schemeOf(source: string): SourceScheme {
  return SCHEMES.find(({ prefix }) => source.startsWith(prefix)) ?? NO_SCHEME;
}

/** The built-in provider of a type that goes by its vendor's own name, such as `AWS::SQS::Queue` or `Microsoft.Web/sites`. */
export function providerOfVendorType(type: string): 'aws' | 'azure' | undefined {
  if (/^(?!git::)[A-Za-z\d]+::/.test(type)) return 'aws';
  return /^(?:[A-Z]\w*|microsoft)(?:\.\w+)+\/(?!.*\.(?:ya?ml|[cm]?[jt]s)$)/.test(type) ? 'azure' : undefined;
}

/** A provider's type as a program writes it. `prefix` is the name that the provider goes by. */
export function writtenType(source: string, prefix: string, type: string): string {
  return schemeOf(source).wholeTypeNames || providerOfVendorType(type) === source ? type : `${prefix}:${type}`;
}

/** Holds a folder for each commit that components come from. It is in the project, so paths are alike in every clone. */
export const CHECKOUTS = '.drystone/components';

export function isGitAddress(source: string): boolean {
  return source.startsWith('git+');
}

export const LOCK_FILE = 'drystone.lock';

/** The lock file decides what the source stands for. */
export function isLocked(source: string): boolean {
  return schemeOf(source).downloaded || isGitAddress(source);
}

export function isPath(source: string): boolean {
  return /^\.\.?(?:[/\\]|$)/.test(source) || isAbsolute(source);
}

/** With neither part, the version is the locked one. */
export interface VersionWish {
  /** What the program asks for. */
  readonly constraint?: string | undefined;
  /** What state says was used last. Without a constraint, the provider is at least this new. */
  readonly recorded?: string | undefined;
}

export type LoadedModule =
  /** `file` is absolute. `value` is its default export. */
  | { readonly kind: 'code'; readonly file: string; readonly value: unknown }
  | { readonly kind: 'yaml'; readonly file: string };

/** The name that a plugin's types go by when its instances are called otherwise: `./providers/acme.ts` is `acme`. */
export function nameOfSource(source: string): string {
  if (source.startsWith(PULUMI_PREFIX))
    return basename(source.slice(PULUMI_PREFIX.length)).replace(/^pulumi-resource-|\.exe$/g, '');
  return basename(source).replace(/\.[cm]?[jt]s$/, '');
}
