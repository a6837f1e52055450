import type { Answer, Provider } from './provider-contract.js';

/**
 * Finds and loads plugins, each once. A source is the name of a built-in provider, `std:Name`, an npm package, or a
 * path from the project's folder that starts with `./` or `../`.
 */
export interface PluginLoader {
  /** The providers that a program may use without declaring them. */
  readonly builtInProviders: readonly string[];
  provider(source: string): Promise<Answer<Provider>>;
  /** A component, a function or a policy. The caller checks that it is what it wanted. */
  module(source: string): Promise<Answer<LoadedModule>>;
}

export type LoadedModule =
  /** `file` is absolute. `value` is its default export. */
  | { readonly kind: 'code'; readonly file: string; readonly value: unknown }
  | { readonly kind: 'yaml'; readonly file: string };
