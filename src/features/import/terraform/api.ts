import type { ProjectOptions, StackChoice } from '../../../deploy/types.js';
import type { ReportedDiagnostic } from '../../../report/report.js';

export interface AddProviderOptions extends ProjectOptions {
  /** NAMESPACE/NAME or HOST/NAMESPACE/NAME, with or without `terraform:`. */
  readonly source: string;
  /** A version or a constraint. Left out: what the program asks for, or else the newest. */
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
  /** What the program asks for. This and the rest are only for Terraform providers. */
  readonly constraint?: string | undefined;
  /** The version that is installed, or else the locked one. */
  readonly version?: string | undefined;
  readonly installed?: boolean | undefined;
}

export interface TerraformImportOptions extends ProjectOptions, StackChoice {
  /** A version 4 state file: absolute, or from `dir`. */
  readonly file: string;
  readonly signal?: AbortSignal | undefined;
}

export interface TerraformImport {
  readonly dir: string;
  readonly stack: string;
  /** The files that were made or added to. */
  readonly files: readonly string[];
  /** `from` is the address that Terraform had. */
  readonly resources: readonly { readonly address: string; readonly type: string; readonly from: string }[];
  /** The config values that hold secrets, encrypted. */
  readonly secrets: readonly string[];
  /** What was left out, and what is still to be done. All are warnings. */
  readonly diagnostics: readonly ReportedDiagnostic[];
}
