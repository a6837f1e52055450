/** The messages between a runner and its parent. docs/internals/watch.md describes them. */
import { messageOf } from '../core/diagnostic.js';
import { DrystoneError, type Question, type Report, type ReportedDiagnostic } from '../report/report.js';
import type { RunHost, TimedEvent } from '../report/run-host.js';

export interface CallMessage {
  readonly type: 'call';
  /** Every message about this call has the same id. */
  readonly id: number;
  readonly operation: string;
  readonly input: unknown;
  /** Which functions the parent's host has. A run behaves differently when there is nobody to ask. */
  readonly host: { readonly tell: boolean; readonly ask: boolean };
  /** The signal was aborted before the call began. */
  readonly aborted: boolean;
  /** The message of an uncaught error, which may hold a secret, can be shown. */
  readonly showSecrets: boolean;
}

export type ParentMessage =
  | CallMessage
  | { readonly type: 'abort'; readonly id: number }
  | { readonly type: 'answer'; readonly id: number; readonly approved: boolean }
  | { readonly type: 'exit' };

export type ChildMessage = { readonly id: number } & (
  | { readonly type: 'event'; readonly event: TimedEvent }
  | { readonly type: 'question'; readonly question: Question }
  | { readonly type: 'item'; readonly item: unknown }
  | { readonly type: 'return'; readonly value: unknown }
  /** `fatal`: there has been an uncaught error, so every later call would fail too. */
  | { readonly type: 'throw'; readonly error: SerializedError; readonly fatal?: true }
);

/** What the child gives to an operation, besides its input. */
export interface OperationContext {
  readonly host: RunHost;
  readonly signal: AbortSignal;
  /** Sends a partial result, such as that of one test, to the caller's `onItem`. */
  readonly sendItem: (item: unknown) => void;
}

export type Operations = Readonly<Record<string, (input: never, context: OperationContext) => Promise<unknown>>>;

export type SerializedError =
  | {
      readonly kind: 'failure';
      readonly diagnostics: readonly ReportedDiagnostic[];
      readonly report?: Report | undefined;
    }
  | { readonly kind: 'bug'; readonly message: string; readonly stack: string | undefined };

export function serializeError(thrown: unknown): SerializedError {
  if (thrown instanceof DrystoneError)
    return { kind: 'failure', diagnostics: thrown.diagnostics, report: thrown.report };
  return { kind: 'bug', message: messageOf(thrown), stack: thrown instanceof Error ? thrown.stack : undefined };
}

export function deserializeError(error: SerializedError): Error {
  if (error.kind === 'failure') return new DrystoneError(error.diagnostics, error.report);
  return Object.assign(new Error(error.message), { stack: error.stack });
}
