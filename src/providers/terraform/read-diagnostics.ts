import { Failure, isError, type Diagnostic } from '../../core/diagnostic.js';
import { formatPath, valueAt } from '../../core/path.js';
import { Redactor } from '../../core/redaction.js';
import { containsSecret, Secret, type Mapping } from '../../core/value.js';
import { withTerminalHint } from '../process/terminal-hint.js';
import type { Decoded } from './protocol/messages.js';
import type { Shape } from './schema/shape.js';
import { followPath } from './values/follow-path.js';

const WARNING = 2;

type WithDiagnostics = Partial<Decoded<'DiagnosticsResponse'>>;

export interface Subject {
  /** The name to use in messages: a type's name, or a phrase such as "the provider aws". */
  readonly name: string;
  readonly shape: Shape;
  /** The view that was sent, with its secret marks. */
  readonly inputs?: Mapping;
}

/** A response's diagnostics as problems, with paths into the view. They are not yet redacted. */
export function readDiagnostics(response: WithDiagnostics, subject: Subject, code: Diagnostic['code']): Diagnostic[] {
  return (response.diagnostics ?? []).map(({ severity, summary, detail, path: wirePath }) => {
    const { view, rest } = followPath(subject.shape, wirePath);
    const full = [...view, ...rest];
    // The keys of a secret mapping are secret too.
    const hidden = full.findIndex((_, index) => valueAt(subject.inputs, full.slice(0, index)) instanceof Secret);
    const path = hidden < 0 ? full : full.slice(0, hidden);
    // A secret of several lines has to be found before the text is split.
    const [first = '', ...others] = new Redactor(subject.inputs ?? {}).redact(summary).trim().split('\n');
    return {
      severity: severity === WARNING ? 'warning' : 'error',
      code,
      message: `${path.length > 0 ? `${formatPath(path)} of ` : ''}${subject.name}: ${first}`,
      hint: [...others, detail].join('\n').trim() || undefined,
      path,
      ...(path.length > 0 && containsSecret(valueAt(subject.inputs, path)) && { concealed: true }),
    };
  });
}

/** Gives the warnings, and throws a `Failure` if there is an error. */
export function checkResponse(
  response: WithDiagnostics,
  subject: Subject,
  code: Diagnostic['code'] = 'provider-error',
): Diagnostic[] {
  const problems = readDiagnostics(response, subject, code);
  if (problems.some(isError)) throw new Failure(problems.map(withTerminalHint));
  return problems;
}
