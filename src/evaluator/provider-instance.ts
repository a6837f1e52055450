import type { ProviderBlock } from '../language/index.js';
import type { Provider } from '../plugin/provider-contract.js';

export interface ProviderInstance {
  readonly name: string;
  readonly source: string;
  /** Undefined for a provider that the program does not declare. */
  readonly block: ProviderBlock | undefined;
  /** Undefined if it could not be loaded, which has been reported. */
  readonly provider: Provider | undefined;
  /** It is here only because a component needs it. */
  readonly brought?: true;
  /** The provider of the same cloud whose settings it takes. */
  readonly follows?: ProviderInstance | undefined;
}
