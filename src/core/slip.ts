/** Warnings about text that is valid, but most likely does not mean what its writer intended. */
import { isError, warning, type Diagnostic } from './diagnostic.js';
import { hasPassword } from './redaction.js';
import { lineText, positionOf, type SourceSpan } from './source.js';
import { SECRET_SOUNDING } from './synonyms.js';

const SLIP_CODES = ['literal-text', 'misplaced-key', 'misread-value', 'fixed-condition', 'unused-setting'] as const;
const REFUSALS: ReadonlySet<string> = new Set(['invalid-value', 'wrong-type', 'expression-type']);
const AS_WRITTEN = /(?:^|\s)#.*\bas written\b/i;
const HOW_TO_KEEP = 'If it is meant, end the line with the comment "# as written".';
const HOW_TO_KEEP_LINES = 'If it is meant, put the comment "# as written" on the line above its key.';

/** `1.000`, which is a thousand in many countries. A fraction is seldom written with a zero at its end. */
export const DOTTED_THOUSANDS: RegExp = /^-?[1-9]\d{0,2}\.\d\d0$/;

export interface Slip {
  readonly code: (typeof SLIP_CODES)[number];
  /** It quotes no value. */
  readonly message: string;
  readonly span: SourceSpan;
  /** The text to put in place of `span`. It is left out of the warning if the value may be secret. */
  readonly corrected?: string | undefined;
  /** The corrected text holds only the program's names, so it may be shown for a secret too. */
  readonly onlyNames?: boolean;
  /** It quotes no value. It follows the corrected text, or stands in for it. */
  readonly remedy: string;
}

const lineAt = ({ file }: SourceSpan, offset: number): number => positionOf(file, offset).line;

/** The comment counts on the first and the last line of the value, and alone on the line above. */
function isMeant(value: SourceSpan): boolean {
  const first = lineAt(value, value.start);
  const above = first > 1 ? lineText(value.file, first - 1) : '';
  const lines = [first, lineAt(value, value.end)].map((line) => lineText(value.file, line));
  return [...lines, /^\s*#/.test(above) ? above : ''].some((line) => AS_WRITTEN.test(line));
}

/** The warning for a slip inside `value`, unless its writer has marked it as meant. */
export function warnOfSlip(slip: Slip, value: SourceSpan = slip.span, secret = false): Diagnostic[] {
  // A program that is given as data has no comments, and no person typed its text.
  if (value.file.path.startsWith('(inline ') || isMeant(value)) return [];
  const { code, message, span, remedy } = slip;
  const line = lineAt(span, span.start);
  const nearby = lineText(span.file, line) + (line > 1 ? lineText(span.file, line - 1) : '');
  const isHidden = secret || hasPassword(lineText(span.file, line));
  const corrected = isHidden && !slip.onlyNames ? undefined : slip.corrected;
  const fix = corrected === undefined ? undefined : { span, text: corrected };
  const correction = corrected === undefined ? '' : `Write: ${corrected}\n`;
  const keep = lineAt(value, value.start) === lineAt(value, value.end) ? HOW_TO_KEEP : HOW_TO_KEEP_LINES;
  const concealed = secret || SECRET_SOUNDING.test(nearby) || undefined;
  return [warning(code, message, { span, hint: `${correction}${remedy} ${keep}`, fix, concealed })];
}

const isSlip = (one: Diagnostic): boolean =>
  one.span !== undefined && !isError(one) && (SLIP_CODES as readonly string[]).includes(one.code);

/**
 * One mistake gets one message, so a slip gives way to an error on its line. If that error refuses the value, the slip
 * is its cause, and lends it the corrected text.
 */
export function mergeSlips(diagnostics: readonly Diagnostic[]): readonly Diagnostic[] {
  const placeOf = ({ span }: Diagnostic): string | undefined => span && `${lineAt(span, span.start)} ${span.file.path}`;
  const slips = new Map(diagnostics.filter(isSlip).map((one) => [placeOf(one), one]));
  if (slips.size === 0) return diagnostics;
  const taken = new Set(diagnostics.filter(isError).map(placeOf));
  // A name that nothing reads may be the one that a wrong name in its file stands for.
  const misspelt = new Set(
    diagnostics.filter(({ code }) => /^unknown-(?:name|field)$/.test(code)).map(({ span }) => span?.file.path),
  );
  return diagnostics.flatMap((one) => {
    if (one.code === 'unused-setting' && misspelt.has(one.span?.file.path)) return [];
    if (isSlip(one)) return taken.has(placeOf(one)) ? [] : one;
    const cause = isError(one) && REFUSALS.has(one.code) ? slips.get(placeOf(one)) : undefined;
    // An error about the type has a remedy of its own, which only a corrected text improves on.
    return cause && (one.code === 'invalid-value' || cause.fix)
      ? { ...one, fix: cause.fix, hint: cause.hint?.slice(0, cause.hint.lastIndexOf(' If it is meant')) }
      : one;
  });
}
