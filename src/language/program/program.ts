import type { Declaration, Declarations } from '../../core/declaration.js';
import type { SourceFile, SourceSpan } from '../../core/source.js';
import type { MappingEntry, MappingNode, Node, ScalarNode, Text } from '../node.js';

/** Something that the user gave a name. Every map of these is by name, in the order written. */
export interface Named {
  readonly name: string;
  readonly nameSpan: SourceSpan;
  /** The file it stands in. Paths of components and plugins are relative to that file. */
  readonly file: SourceFile;
}

/** A named thing with keys of its own. One with a mistake is kept, so that using its name causes no second error. */
export interface Block extends Named {
  /** All of it, for `locate`. */
  readonly node: Node;
  /** A mistake in its shape has been reported, so parts may be missing. Report nothing as missing from it. */
  readonly broken: boolean;
}

/** A config value, or an input of a component. A broken one is declared as an optional `any`, secret if it was. */
export interface Declared extends Block {
  readonly declaration: Declaration;
}

/** A variable or an output. */
export interface NamedValue extends Named {
  readonly value: Node;
}

export const OPTION_NAMES = [
  'dependsOn',
  'provider',
  'protect',
  'retainOnDelete',
  'ignoreChanges',
  'replaceOnChanges',
  'replaceWith',
  'deleteBeforeReplace',
  'holdsData',
  'aliases',
  'import',
  'takeOver',
  'additionalSecretOutputs',
  'timeouts',
  'sandboxOutputs',
] as const;
export type OptionName = (typeof OPTION_NAMES)[number];

/** A resource, a use of a component, or a lookup. A part that is left out or empty is undefined. */
export interface ResourceBlock extends Block {
  /** Undefined only if the block is broken. */
  readonly type: Text | undefined;
  readonly description: string | undefined;
  /** A scalar holds an expression that gives all the properties. */
  readonly properties: MappingNode | ScalarNode | undefined;
  /** Only their names are checked. A lookup takes just `dependsOn`, `provider` and `sandboxOutputs`. */
  readonly options: Readonly<Partial<Record<OptionName, Node>>>;
  readonly when: Node | undefined;
  readonly forEach: Node | undefined;
  readonly key: Node | undefined;
}

export interface ProviderBlock extends Block {
  /** As written. Left out, the provider is the built-in one of the block's name. */
  readonly source: Text | undefined;
  readonly version: Text | undefined;
  /** A scalar holds an expression that gives all the settings. */
  readonly config: MappingNode | ScalarNode | undefined;
  readonly allowInSandbox: boolean;
  readonly markObjects: boolean;
}

export interface FunctionBlock extends Named {
  /** A path or an npm package, as written. Undefined if a mistake in it has been reported. */
  readonly source: Text | undefined;
}

export type PolicyLevel = 'block' | 'warn';

interface PolicyBase extends Block {
  readonly description: string | undefined;
  /** The stacks that it applies to. Left out: all of them. */
  readonly stacks: readonly Text[] | undefined;
  /** Left out: `block`, or what the plugin says. */
  readonly level: PolicyLevel | undefined;
  /** It also runs in `destroy`. */
  readonly onDestroy: boolean | undefined;
}

export interface PluginPolicyBlock extends PolicyBase {
  readonly kind: 'plugin';
  readonly source: Text;
  readonly config: MappingNode | ScalarNode | undefined;
}

export interface RulePolicyBlock extends PolicyBase {
  readonly kind: 'rule';
  /** Left out: every type. */
  readonly types: readonly Text[] | undefined;
  readonly when: Node | undefined;
  readonly require: Node;
  /** It may hold expressions. */
  readonly message: ScalarNode | undefined;
}

/** A policy with neither `source` nor `require` is reported and left out. */
export type PolicyBlock = PluginPolicyBlock | RulePolicyBlock;

/** What a program and a YAML component have in common. Variables, lookups and resources never share a name. */
export interface Body {
  /** The main file. */
  readonly file: SourceFile;
  /** The files that a program includes. */
  readonly included?: readonly SourceFile[];
  readonly description: string | undefined;
  readonly variables: ReadonlyMap<string, NamedValue>;
  readonly lookups: ReadonlyMap<string, ResourceBlock>;
  readonly resources: ReadonlyMap<string, ResourceBlock>;
  readonly outputs: ReadonlyMap<string, NamedValue>;
  /** Reserved words that were given as names, which has been reported. A use of one may mean either thing. */
  readonly refusedNames: ReadonlySet<string>;
  /** False if a file or a section could not be read. Names may be missing then, so evaluating it would mislead. */
  readonly complete: boolean;
}

/** A program with its included files. Only syntax and shape have been checked. */
export interface Program extends Body {
  /** Empty if it is missing or wrong, which has been reported. */
  readonly name: string;
  readonly state: Text | undefined;
  /** The key `program`: the path of a program in code, which declares more resources, lookups and outputs. */
  readonly code: Text | undefined;
  readonly config: ReadonlyMap<string, Declared>;
  readonly providers: ReadonlyMap<string, ProviderBlock>;
  readonly functions: ReadonlyMap<string, FunctionBlock>;
  readonly policies: ReadonlyMap<string, PolicyBlock>;
}

export interface Component extends Body {
  /** The providers that it needs. Each has only a source and a version. */
  readonly providers: ReadonlyMap<string, ProviderBlock>;
  readonly inputs: ReadonlyMap<string, Declared>;
  /** The same inputs, in the form that `conform` takes as `fields`. */
  readonly declarations: Declarations;
}

/** What destroy needs from a program that may be broken. */
export interface ProgramIdentity {
  readonly name: string | undefined;
  readonly state: Text | undefined;
  /** True if the name was read, and `state` was read or is surely not there. */
  readonly sure: boolean;
}

export interface TestCase extends Block {
  readonly stack: Text | undefined;
  /** For `resolveConfig`, as `written`. */
  readonly config: MappingNode | undefined;
  /** By address. They win over the options of the same name. */
  readonly sandboxOutputs: readonly MappingEntry[];
  readonly run: 'preview' | 'up';
  /** Each holds an expression. */
  readonly expect: readonly ScalarNode[];
  readonly expectError: Text | undefined;
}
