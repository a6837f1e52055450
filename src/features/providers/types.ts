import type { ProjectOptions } from '../../project/options.js';

export interface AddProviderOptions extends ProjectOptions {
  /** NAMESPACE/NAME or HOST/NAMESPACE/NAME, with or without `terraform:`. */
  readonly source: string;
  /** A version or a constraint. The default is the program's constraint, or else the newest version. */
  readonly version?: string | undefined;
  /** Its name in the program. */
  readonly name?: string | undefined;
  /** Takes the newest version that is allowed, not the locked one. */
  readonly upgrade?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface AddedProvider {
  readonly name: string;
  readonly source: string;
  readonly version: string;
  /** The files that were changed. */
  readonly files: readonly string[];
}

export interface ProviderEntry {
  readonly name: string;
  readonly source: string;
  /** The program's version constraint. Only Terraform providers have this field and the ones below. */
  readonly constraint?: string | undefined;
  /** The version that is installed, or else the locked one. */
  readonly version?: string | undefined;
  readonly installed?: boolean | undefined;
  /** A component brings it, and the program does not declare it. */
  readonly brought?: true;
}

export interface InstallComponentsOptions extends ProjectOptions {
  /** Only the components whose git address contains this text. */
  readonly repository?: string | undefined;
  /** Pins the commit that each tag or branch names now. */
  readonly upgrade?: boolean | undefined;
}

/** One version of a git repository that components come from. */
export interface InstalledComponent {
  readonly repository: string;
  readonly version: string;
  readonly commit: string;
  /** The commit that was pinned before an upgrade changed it. */
  readonly previous?: string;
}
