import type { ProjectOptions, StackChoice } from '../../../project/options.js';
import type { ReportedDiagnostic } from '../../../report/report.js';

export interface StateImportOptions extends ProjectOptions, StackChoice {
  /** A version 4 state file of Terraform, or an export of a Pulumi stack: absolute, or from `dir`. */
  readonly file: string;
  /** Imports objects even if they bear the mark of another stack. */
  readonly takeOver?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface StateImport {
  readonly dir: string;
  readonly stack: string;
  /** The files that were made or added to. */
  readonly files: readonly string[];
  /** `from` is the address that Terraform had, or Pulumi's URN. */
  readonly resources: readonly { readonly address: string; readonly type: string; readonly from: string }[];
  /** The config values that hold secrets, encrypted. */
  readonly secrets: readonly string[];
  /** What was left out, and what is still to be done. All are warnings. */
  readonly diagnostics: readonly ReportedDiagnostic[];
}
