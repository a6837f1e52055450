import type { ReportedDiagnostic } from '../../report/report.js';

export interface Conversion {
  readonly dir: string;
  readonly name: string;
  /** Pulumi's name for the language. A program in any other than `yaml` stays as it is, and Drystone runs it. */
  readonly runtime: string;
  /** The files that were made. */
  readonly files: readonly string[];
  readonly stacks: readonly string[];
  /** False if there is an error among the diagnostics. Nothing can be deployed until each is mended. */
  readonly complete: boolean;
  /** The secrets that could not be decrypted, each with the command that sets it. */
  readonly secretsToSet: readonly { readonly stack: string; readonly name: string; readonly command: string }[];
  /** An error for each part that was not converted, and a warning for each that works differently. */
  readonly diagnostics: readonly ReportedDiagnostic[];
}
