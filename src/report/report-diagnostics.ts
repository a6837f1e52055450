import type { Diagnostic, RelatedLocation } from '../core/diagnostic.js';
import { hasPassword, type Redactor } from '../core/redaction.js';
import { mergeSlips } from '../core/slip.js';
import { lineText, positionOf, type Position, type SourceSpan } from '../core/source.js';
import type { Excerpt, Location, ReportedDiagnostic, ShownLocation } from './report.js';
import { suggestedFix } from './suggested-fix.js';

/** Of a longer line, only the part around the mistake is shown. */
const WIDTH = 160;
/** A key and the name of a value, such as `password: ${config.password}`, with no room for a secret beside them. */
const ONLY_A_REFERENCE = /^ *(?:- +)?[\w-]+: +(["']?)\$\{[A-Za-z][\w-]*(?:\.[\w-]+)+\}\1 *$/;

export function locationOf(span: SourceSpan): Location;
export function locationOf(span: SourceSpan | undefined): Partial<Location>;
export function locationOf(span: SourceSpan | undefined): Partial<Location> {
  return span ? { file: span.file.path, ...positionOf(span.file, span.start) } : {};
}

const isSafe = (text: string, redactor: Redactor): boolean => !hasPassword(text) && redactor.redact(text) === text;

function excerptOf(span: SourceSpan, { line, column }: Location, redactor: Redactor): Excerpt | undefined {
  const whole = lineText(span.file, line);
  const skip = whole.length > WIDTH ? Math.max(0, column - 1 - WIDTH / 2) : 0;
  const text = whole.slice(skip, skip + WIDTH);
  if (!isSafe(whole, redactor)) return undefined;

  const above = line > 1 && skip === 0 && !span.file.sensitive ? lineText(span.file, line - 1) : '';
  const context =
    above.trim() !== '' && isSafe(above, redactor) ? [{ line: line - 1, text: above.slice(0, WIDTH) }] : [];
  const start = column - 1 - skip;
  const length = Math.max(1, Math.min(span.end - span.start, text.length - start));
  return { lines: [...context, { line, text }], start, length };
}

function shown(span: SourceSpan, concealed: boolean | undefined, redactor: Redactor): ShownLocation {
  const location = locationOf(span);
  if (span.file.hidden) return location;
  if (concealed && (span.file.sensitive || !ONLY_A_REFERENCE.test(lineText(span.file, location.line)))) return location;
  const excerpt = excerptOf(span, location, redactor);
  if (!excerpt) return location;
  // The line above a concealed one may hold the secret.
  return { ...location, excerpt: concealed ? { ...excerpt, lines: excerpt.lines.slice(-1) } : excerpt };
}

function endAndFix(diagnostic: Diagnostic, redactor: Redactor): Pick<ReportedDiagnostic, 'end' | 'fix'> {
  const { span, concealed, fix = suggestedFix(diagnostic) } = diagnostic;
  const textOf = ({ file, start, end }: SourceSpan): string => file.text.slice(start, end);
  const endOf = ({ file, end }: SourceSpan): Position => positionOf(file, end);
  // On a line that may hold a secret, only a word that the hint itself shows is offered.
  const isShown =
    fix && isSafe(fix.text, redactor) && isSafe(textOf(fix.span), redactor) && !(concealed && diagnostic.fix);
  return {
    ...(span && !concealed && isSafe(textOf(span), redactor) && { end: endOf(span) }),
    ...(isShown && { fix: { ...locationOf(fix.span), end: endOf(fix.span), text: fix.text } }),
  };
}

/** The same for two diagnostics that tell of one mistake. */
export const mistakeKey = ({ code, message, span }: Diagnostic): string =>
  `${code}\n${message}\n${span?.file.path}\n${span?.start}`;

const RENAMED = 'If you renamed it';

/** The same for the places that one slip shows in: the uses of a missing name, or the types of a missing provider. */
function causeOf({ code, message, hint, concealed, related, span }: Diagnostic): string | undefined {
  const setting = /^(?:the program declares no config|config has no field) (".*")$/.exec(message)?.[1];
  if (setting) return setting;
  const [, component = span?.file.path ?? '', input] =
    /^(?:inputs has no field|(\S+\.ya?ml) has no input) (".*")$/.exec(message) ?? [];
  if (input) return `${component.replace(/.*\//, '')}\n${input}`;
  if (concealed) return undefined;
  if (code === 'unknown-field' && hint?.includes(' has no forEach, so ')) return `${hint}\n${span?.file.path}`;
  const refused = code === 'invalid-name' ? /^"[^"]* [^"]*"/ : /(?<=^Did you mean )"[^"]* [^"]*"/;
  const name =
    /^(?:invalid|unknown)-name$/.test(code) && refused.exec(code === 'invalid-name' ? message : (hint ?? ''))?.[0];
  if (name) return `name ${name}`;
  // A provider's setting that no file holds is refused by each resource that takes it.
  if (code === 'invalid-value' && /^the provider’s location|is not an Azure region/.test(message)) return message;
  if (code === 'missing-value' && /switched off$| has no key "/.test(message))
    return `${message}\n${span?.file.path}\n${/^This happens in .*/m.exec(hint ?? '')?.[0]}`;
  const uses = related?.map(({ span }) => `${span.file.path}:${span.start}`).join() ?? '';
  if (code === 'unknown-type' && !uses) return /^It is a Terraform type\. Add its provider: .*/.exec(hint ?? '')?.[0];
  // The items of a list are most often all written in the same wrong way.
  const misshapen = /^Write it as \[?\{/.test(hint ?? '') && /^(.*?) (?:must be|has no) /.exec(message)?.[1];
  if (misshapen) return `${misshapen.replace(/\[\d+\]/g, '')}\n${hint}\n${uses}`;
  const remedy = hint?.includes(RENAMED) ? '' : hint;
  return code === 'unknown-name' || code === 'unknown-field' ? `${message}\n${remedy}\n${uses}` : undefined;
}

/** Keeps the first message of each cause, and lists the other places under it. */
function foldRepeats(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  const firsts = new Map<
    string,
    { related: RelatedLocation[]; hint?: string | undefined; concealed?: boolean | undefined }
  >();
  return diagnostics.flatMap((diagnostic) => {
    const { span } = diagnostic;
    const cause = causeOf(diagnostic);
    if (!span || cause === undefined) return [diagnostic];
    const known = firsts.get(cause);
    if (known) {
      known.related.push({ message: 'also here', span });
      // A name that is missing in several places was most likely renamed.
      const hints = [known.hint, diagnostic.hint];
      const hint = hints.find((one) => one?.startsWith(RENAMED)) ?? hints.find((one) => one?.includes(RENAMED));
      if (hint) known.hint = hint;
      known.concealed ||= diagnostic.concealed;
      return [];
    }
    const first = { ...diagnostic, related: [...(diagnostic.related ?? [])] };
    firsts.set(cause, first);
    return [first];
  });
}

/** Quotes are not asked for in text that the correction of a loop replaces. */
function isRewritten({ code, span }: Diagnostic, all: readonly Diagnostic[]): boolean {
  if (code !== 'needs-quotes' || !span) return false;
  const covers = ({ file, start, end }: SourceSpan): boolean =>
    file.path === span.file.path && start <= span.start && span.end <= end;
  return all.some((other) => other.code === 'invalid-loop' && other.fix && covers(other.fix.span));
}

/** Gives each mistake once, in the order of the files, with lines in place of offsets and no secret unless asked. */
export function reportDiagnostics(
  diagnostics: readonly Diagnostic[],
  redactor: Redactor,
  showSecrets = false,
): ReportedDiagnostic[] {
  const distinct = new Map<string, Diagnostic>();
  const fileOrder = new Map<string | undefined, number>();
  for (const diagnostic of mergeSlips(diagnostics)) {
    if (isRewritten(diagnostic, diagnostics)) continue;
    const { span } = diagnostic;
    const key = mistakeKey(diagnostic);
    if (!distinct.has(key)) distinct.set(key, diagnostic);
    if (span && !fileOrder.has(span.file.path)) fileOrder.set(span.file.path, fileOrder.size);
  }
  const rank = ({ span }: Diagnostic): number => fileOrder.get(span?.file.path) ?? fileOrder.size;

  const sorted = [...distinct.values()].sort(
    (a, b) => rank(a) - rank(b) || (a.span?.start ?? 0) - (b.span?.start ?? 0),
  );
  return foldRepeats(sorted).map((diagnostic) => {
    const { severity = 'error', code, message, hint, secretHint, span, concealed } = diagnostic;
    const { related, address, rename, stack } = diagnostic;
    return {
      severity,
      code,
      message: redactor.redact(message),
      ...(hint && { hint: redactor.redact(hint) }),
      ...(showSecrets && secretHint && { hint: secretHint.reveal() as string }),
      ...(span && shown(span, concealed, redactor)),
      ...endAndFix(diagnostic, redactor),
      ...(address && { address }),
      ...(related?.length && {
        related: related.map((place) => ({
          message: redactor.redact(place.message),
          ...shown(place.span, concealed, redactor),
        })),
      }),
      ...(rename && { rename }),
      ...(stack && { stack: redactor.redact(stack) }),
    };
  });
}
