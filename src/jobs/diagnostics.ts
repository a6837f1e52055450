import { Failure, messageOf } from '../core/diagnostic.js';
import { Redactor } from '../core/redaction.js';
import { reportDiagnostics } from '../report/report-diagnostics.js';
import { DrystoneError, type ReportedDiagnostic } from '../report/report.js';

/** Whatever stops a job is told to the server, so that no run ends without a reason. */
export function diagnosticsOf(thrown: unknown): readonly ReportedDiagnostic[] {
  if (thrown instanceof DrystoneError) return thrown.diagnostics;
  if (thrown instanceof Failure) return reportDiagnostics(thrown.diagnostics, new Redactor());
  return [{ severity: 'error', code: 'job-failed', message: `the job could not go on: ${messageOf(thrown)}` }];
}
