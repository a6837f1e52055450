import type { Declarations } from '../core/declaration.js';
import type { Located } from '../core/graph.js';
import type { SourceSpan } from '../core/source.js';
import type { Shape } from '../expression/index.js';
import type { Body, Component, OptionName } from '../language/index.js';
import type { ComponentDefinition } from '../plugin/define-component.js';
import type { Part } from './form.js';
import type { Kind, SplitType } from './provider-catalog.js';
import type { ProviderInstance } from './provider-instance.js';
import type { ProviderNeed } from './provider-needs.js';

interface TypeBase {
  /** As written. */
  readonly text: string;
  readonly inputs: Declarations;
  /** What an expression can read from it. */
  readonly shape: Shape;
}

export interface ProvidedType extends TypeBase {
  readonly kind: 'provided';
  readonly typeName: SplitType;
  /** Its provider builds it from other resources. */
  readonly isComponent?: boolean | undefined;
  readonly outputs: Declarations;
  /** The provider instances that it could use if `options.provider` is not set. */
  readonly candidates: readonly ProviderInstance[];
}

export interface YamlComponent extends TypeBase {
  readonly kind: 'yaml';
  readonly needs: readonly ProviderNeed[];
  readonly component: Component;
  /** The location of its first use, for errors that are the same in every use. */
  readonly firstUse: SourceSpan | undefined;
}

export interface CodeComponent extends TypeBase {
  readonly kind: 'code';
  readonly needs: readonly ProviderNeed[];
  readonly definition: ComponentDefinition;
  /** An absolute path. */
  readonly file: string;
}

export type ResolvedType = ProvidedType | YamlComponent | CodeComponent;

/** A resource, lookup or use of a component, checked as far as is possible without values. */
export interface Block extends Pick<Located, 'locate'> {
  readonly kind: Kind;
  readonly name: string;
  /** Undefined after a mistake. */
  readonly type: ResolvedType | undefined;
  readonly properties: Part;
  readonly options: Readonly<Partial<Record<OptionName, Part>>>;
  readonly when?: Part | undefined;
  readonly forEach?: Part | undefined;
  readonly key?: Part | undefined;
  /** In code: the blocks declared before it in the same `forEach`. It can read their items of the same key. */
  readonly siblings?: readonly string[] | undefined;
  /** A mistake in its shape or its properties has been reported, so its properties are not checked again. */
  readonly broken: boolean;
}

/** The program or a YAML component. It is checked once, however often it is used. */
export interface Contents {
  readonly variables: ReadonlyMap<string, Part>;
  readonly blocks: readonly Block[];
  readonly outputs: ReadonlyMap<string, Part>;
  readonly refusedNames: Body['refusedNames'];
}
