/** Reporting an error that a timer or a promise threw outside any call. */
import { codeOf, messageOf } from '../core/diagnostic.js';
import type { Report, ReportedDiagnostic } from '../report/report.js';

/** How a run ended. */
export interface Ending {
  readonly diagnostics: readonly ReportedDiagnostic[];
  readonly report?: Report | undefined;
}

/** The error's message has not been redacted, so it is left out unless secrets were asked for. Its frames are safe. */
function uncaughtDiagnostic(thrown: unknown, showSecrets: boolean): ReportedDiagnostic {
  const error = thrown instanceof Error ? thrown : undefined;
  const kind = [error?.name, codeOf(error)].filter(Boolean).join(' ') || 'an error';
  const trace = error?.stack?.replace(error.message, '') ?? '';
  const frames = trace.split('\n').filter((line) => /^\s+at /.test(line));
  const said = showSecrets ? `: ${messageOf(thrown)}` : '';
  const remedy = 'A plugin must wait for all the work that it starts.';
  return {
    severity: 'error',
    code: 'plugin-error',
    message: `work that a plugin left running in the background failed with ${kind}${said}`,
    hint: showSecrets ? remedy : `${remedy} The error's own words may hold a secret: --show-secrets shows them.`,
    ...(frames.length > 0 ? { stack: frames.join('\n') } : {}),
  };
}

/** An uncaught error interrupts the run. This reports the error as the failure, in place of the interruption. */
export function blameUncaught(
  { diagnostics, report }: Ending,
  errors: readonly unknown[],
  showSecrets: boolean,
): Ending {
  const causes = errors.map((thrown) => uncaughtDiagnostic(thrown, showSecrets));
  const distinct = new Map(causes.map((cause) => [JSON.stringify(cause), cause]));
  return {
    diagnostics: [...diagnostics.filter(({ code }) => code !== 'interrupted'), ...distinct.values()],
    report: report?.status === 'interrupted' ? { ...report, status: 'failed' } : report,
  };
}
