import type { ProjectOptions, StackChoice } from '../../project/options.js';
import type { Location, ReportedDiagnostic } from '../../report/report.js';

/** `stack` is for tests that name none, and `config` overrides theirs. */
export interface TestOptions extends ProjectOptions, StackChoice {
  /** Absolute, or from the project's folder. Left out: every `*.test.yaml` in the project. */
  readonly files?: readonly string[] | undefined;
  /** Only the tests whose name holds this text. */
  readonly name?: string | undefined;
  readonly signal?: AbortSignal | undefined;
  readonly onResult?: ((result: TestResult) => void) | undefined;
}

export interface TestResult extends Location {
  readonly name: string;
  readonly passed: boolean;
  /** Why it failed. */
  readonly diagnostics: readonly ReportedDiagnostic[];
}

export interface TestRun {
  readonly tests: readonly TestResult[];
  readonly summary: { readonly passed: number; readonly failed: number };
  /** About files that look like tests and were not run. Left out if there are none. */
  readonly warnings?: readonly ReportedDiagnostic[];
}
