/** What a program asks of Drystone, in Pulumi's names. */
import type { SourceSpan } from '../../../core/source.js';
import type { Mapping, Value } from '../../../core/value.js';
import type { Urn } from '../../../pulumi/addresses.js';
import type { Message } from './messages.js';

/** With what it inherits from its parent, and after the transforms. */
export interface CallOptions
  extends Partial<Omit<Message<'Options'>, 'aliases' | 'replacementTrigger' | 'provider' | 'dependsOn' | 'hooks'>> {
  readonly aliases?: readonly Urn[];
  readonly replacementTrigger?: Value | undefined;
}

export interface Call {
  /** The program waits for an answer to each kind but `component` and `provider`. */
  readonly kind: 'resource' | 'component' | 'provider' | 'read' | 'invoke' | 'inputs';
  /** The same in every run: its URN, or for an invoke all that it asks. It may hold a secret. */
  readonly key: string;
  readonly urn: Urn;
  /** A read has only `id`. */
  readonly properties: Mapping;
  /** The URNs of what it depends on, with its parent. */
  readonly dependsOn: readonly string[];
  readonly propertyDependencies?: ReadonlyMap<string, readonly string[]>;
  /** The URN of an explicit provider. */
  readonly provider: string | undefined;
  readonly options: CallOptions;
  readonly span: SourceSpan;
}

/** The key of the call with which a provider's component asks for its inputs, and the id of the node that has them. */
export const INPUTS = 'program:inputs';

export const isAwaited = ({ kind }: Call): boolean => kind !== 'component' && kind !== 'provider';
