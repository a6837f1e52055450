import type { ReportedDiagnostic, StackEvent } from '../index.js';
import type { Outcome } from './outcome.js';

/** Prints a command's output in one of three formats: plain, `--json` or `--events`. */
export interface Printer {
  tell(event: StackEvent): void;
  /** Called exactly once. */
  end(outcome: Outcome): void;
}

/** Returns a filter that drops the diagnostics it has already seen. */
export function onlyUnseen(): (diagnostics: readonly ReportedDiagnostic[]) => ReportedDiagnostic[] {
  const seen = new Set<string>();
  return (diagnostics) =>
    diagnostics.filter(({ severity, code, message, address, file, line, column }) => {
      const key = JSON.stringify([severity, code, message, address, file, line, column]);
      return !seen.has(key) && seen.add(key);
    });
}
