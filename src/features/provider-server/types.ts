import type { ProjectOptions } from '../../project/options.js';

export interface PulumiPluginOptions extends ProjectOptions {
  /** The provider's file, from `dir`. */
  readonly source: string;
  /** The Pulumi package's name, with which its types start. That of the file if left out. */
  readonly name?: string | undefined;
}

export interface ServeProviderOptions extends PulumiPluginOptions {
  /** The address that Pulumi gives a plugin. Progress and warnings go there, and the server stops when it has gone. */
  readonly engine?: string | undefined;
}

export interface InstallPluginOptions extends PulumiPluginOptions {
  /** The words that start Drystone's command line, such as `['drystone']`. */
  readonly command: readonly string[];
}

export interface ProviderServer {
  /** On 127.0.0.1. */
  readonly port: number;
  /** Resolves once the server has stopped. */
  readonly closed: Promise<void>;
  close(): Promise<void>;
}

export interface InstalledPlugin {
  readonly name: string;
  readonly version: string;
  /** The script that Pulumi starts. */
  readonly file: string;
}
