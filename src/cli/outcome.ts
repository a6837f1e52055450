import { messageOf } from '../core/diagnostic.js';
import type { Report, ReportedDiagnostic } from '../index.js';
import { fitText } from '../ui/fit-text.js';
import type { Style } from '../ui/style.js';

export const EXIT = { done: 0, failed: 1, changesFound: 2, interrupted: 130 } as const;

/** How a command ended. Commands return this and do not print it, so that exactly one ending is printed. */
export type Outcome =
  | {
      readonly kind: 'value';
      /** For programs. */
      readonly data: unknown;
      /** For people. There is a width only on a terminal. */
      readonly text: (style: Style, width?: number) => string;
      /** On a terminal, text that is taller than the window goes to a pager. */
      readonly paged?: boolean;
      readonly warnings?: readonly ReportedDiagnostic[];
      /** The data reports a failure, such as an invalid program, so the exit status is 1. */
      readonly failed?: boolean;
      /** The exit status, if it is neither 0 nor 1. */
      readonly status?: number;
      /** The command printed its data as it went, and ends with this status. */
      readonly streamed?: { readonly status: number };
    }
  | { readonly kind: 'report'; readonly report: Report; readonly changesFound?: boolean }
  | {
      readonly kind: 'failure';
      readonly diagnostics: readonly ReportedDiagnostic[];
      readonly report?: Report | undefined;
      /** Further fields for the JSON document, where there is no report. */
      readonly body?: object;
    };

/** The text is printed exactly as it is. */
export function valueOutcome(data: unknown, text: string): Outcome {
  return { kind: 'value', data, text: () => text };
}

/** The text is sentences or a table, which are fitted to a terminal. */
export function proseOutcome(data: unknown, text: string, warnings: readonly ReportedDiagnostic[] = []): Outcome {
  return { kind: 'value', data, text: (_style, width) => fitText(text, width), warnings };
}

export function exitStatus(outcome: Outcome): number {
  if (outcome.kind === 'value')
    return outcome.streamed?.status ?? outcome.status ?? (outcome.failed ? EXIT.failed : EXIT.done);
  const status = outcome.report?.status;
  if (status === 'interrupted') return EXIT.interrupted;
  if (outcome.kind === 'failure') {
    return outcome.diagnostics.some(({ code }) => code === 'interrupted') ? EXIT.interrupted : EXIT.failed;
  }
  if (status !== 'done' && status !== 'planned') return EXIT.failed;
  return outcome.changesFound ? EXIT.changesFound : EXIT.done;
}

export function bugDiagnostic(thrown: unknown): ReportedDiagnostic {
  return {
    severity: 'error',
    code: 'internal-error',
    message: `Drystone ran into a bug of its own: ${messageOf(thrown)}`,
    hint: 'This is not a mistake in your program. Please report it, with the lines below.',
    ...(thrown instanceof Error && thrown.stack ? { stack: thrown.stack } : {}),
  };
}

export function cutShortDiagnostic(cause: 'interrupted' | 'abandoned'): ReportedDiagnostic {
  const hint = 'Run the command again: Drystone first finds out what became of the unfinished work.';
  return cause === 'interrupted'
    ? { severity: 'error', code: 'interrupted', message: 'stopped without waiting for running work', hint }
    : { severity: 'error', code: 'plugin-error', message: 'a plugin ended the process, or never answered', hint };
}
