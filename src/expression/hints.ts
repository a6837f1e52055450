import { didYouMean, distance, fold, listWords, nearest } from '../core/spelling.js';
import { ifRenamed, missingResource, missingValue, otherToolsName, withoutPrefix } from './name-hints.js';
import type { ExpressionDiagnostic, Range, StaticScope } from './types.js';
import { BUILT_IN_FUNCTIONS, FOREIGN_FUNCTIONS, OPERATOR_FUNCTIONS, REFUSED_FUNCTIONS } from './vocabulary.js';

export const ESCAPE_HINT = 'If this is meant as plain text, such as a variable of a shell, write $${ for ${.';
export const JOIN_HINT = "Join text with &, as in name & '-logs'. Turn text into a number with $number(...).";

export function problem(
  code: ExpressionDiagnostic['code'],
  { start, end }: Range,
  message: string,
  hint?: string,
): ExpressionDiagnostic {
  return { code, message, hint, start, end };
}

/** A piece of the expression as written, on one line and not too long for a message. */
export function excerpt(text: string, { start, end }: Range): string {
  const written = text.slice(start, Math.min(end, start + 200)).replace(/\s+/g, ' ');
  return written.length > 60 ? `${written.slice(0, 57)}...` : written;
}

/** For `count-1`, where `count` exists. */
function subtractionHint(word: string, candidates: readonly string[]): string | undefined {
  const dash = word.lastIndexOf('-');
  const [left, right] = [word.slice(0, dash), word.slice(dash + 1)];
  if (dash < 1 || !candidates.includes(left)) return undefined;
  return `A minus without spaces is part of the name. To subtract, write ${left} - ${right}.`;
}

/** The nearest spelling, or else a subtraction that was read as one name. */
export function spellingHint(word: string, candidates: readonly string[]): string | undefined {
  const subtraction = subtractionHint(word, candidates);
  const spelling = didYouMean(word, candidates);
  if (!subtraction) return spelling;
  const isLeftSide = word.startsWith(`${nearest(word, candidates)}-`);
  return spelling && !isLeftSide ? `${spelling} ${subtraction}` : subtraction;
}

const CONSTANTS = new Map(Object.entries({ true: 'true', false: 'false', null: 'null', none: 'null', nil: 'null' }));

/** `text` is the template. `fields` are those of the item, for a name inside a filter or a projection. */
export function unknownName(
  name: string,
  range: Range,
  scope: StaticScope,
  text = '',
  fields: readonly string[] = [],
): ExpressionDiagnostic {
  const steps = /^(?:\.(?:[\w-]+|\*))*/.exec(text.slice(range.end, range.end + 200))?.[0] ?? '';
  const path = [name, ...steps.split('.').slice(1)];
  const message = `there is nothing named ${JSON.stringify(name)}`;
  const isAlone = text[range.start - 1] === '{' && text[range.end] === '}';
  const own = scope.explainUnknown?.(name);
  const isMisspelt = path.length > 1 && nearest(name, scope.names()) !== undefined;
  const shorter = isMisspelt ? undefined : withoutPrefix(path, scope);
  // A component cannot read the program's names, but it may have an input of that name.
  const isInput = shorter?.startsWith('inputs.') && (name === 'config' || path.length === 1);
  const meant = own === undefined || isInput ? shorter : undefined;
  if (meant === undefined)
    return problem('unknown-name', range, message, own ?? nameHint(path, scope, fields, isAlone));
  const whole = { start: range.start, end: range.end + steps.length };
  const hint = path.length > 1 ? `Write ${meant} in place of ${path.join('.')}.` : `Did you mean ${meant}?`;
  return { ...problem('unknown-name', whole, message, hint), replacement: meant };
}

function nameHint(path: readonly string[], scope: StaticScope, fields: readonly string[], isAlone: boolean): string {
  const [name = ''] = path;
  const constant = CONSTANTS.get(name.toLowerCase());
  if (constant === 'null' && !/^null$/i.test(name)) return `Write null for no value, or '${name}' for the text.`;
  if (constant) return `Write ${constant}, in lower case.`;
  const spelling = spellingHint(name, [...fields, ...scope.names()]);
  const isMisspelt = nearest(name, scope.names()) !== undefined;
  if (/^(?:txt|json|csv|ya?ml|html|md|sh|sql|pem)$/.test(path.at(-1) ?? '') && path.length > 1)
    return `The name of a file needs quotes: '${path.join('.')}'.`;
  if (fields.length === 0 && /[a-z]/.test(name) && scope.shapeOf('each') && (isAlone || path.length > 1)) {
    const item = ['each.value', ...path.slice(1)].join('.');
    const isSingular = scope.shapeOf(`${name}s`) !== undefined || withoutPrefix([`${name}s`], scope) !== undefined;
    if (isSingular || !(spelling ?? otherToolsName(path)))
      return `For the item of the loop, write ${item}. ${ifRenamed(scope)}`;
  }
  // A name that starts with another letter, and differs in more, is seldom a slip of the fingers.
  const near = nearest(name, scope.names());
  if (near && fields.length === 0 && fold(near)[0] !== fold(name)[0] && distance(fold(near), fold(name)) > 1)
    return ifRenamed(scope);
  if (spelling && (isMisspelt || fields.length > 0)) return spelling;
  if (/^[A-Z][A-Z\d_]*$/.test(name) && path.length === 1)
    return `For a value of your own, declare it under "config:", and write config.NAME. ${ESCAPE_HINT}`;
  if (fields.length > 0) return `The item has ${listWords(fields)}. Text needs quotes: '${name}'.`;
  const known = otherToolsName(path) ?? spelling;
  if (known) return known;
  if (path.length > 1) return missingResource(path, scope);
  const setting = nearest(name, Object.keys(scope.shapeOf('config')?.fields ?? {}));
  if (setting) return `Did you mean config.${setting}?`;
  return isAlone
    ? `${missingValue(name, scope)} ${ESCAPE_HINT}`
    : `Text inside an expression needs quotes: '${name}'. ${ifRenamed(scope)} ${ESCAPE_HINT}`;
}

/** For a call of a function that does not exist. */
export function functionHint(name: string, others: Iterable<string>, ask = 'Did you mean $NAME?'): string {
  const match = nearestFunction(name, others);
  return (
    OPERATOR_FUNCTIONS.get(name.toLowerCase()) ??
    (match
      ? ask.replace('NAME', () => match)
      : 'There is no such built-in function. A function of your own must be listed under "functions", and is called with a $ before its name.')
  );
}

function nearestFunction(name: string, others: Iterable<string>): string | undefined {
  return FOREIGN_FUNCTIONS.get(name.toLowerCase()) ?? nearest(name, [...BUILT_IN_FUNCTIONS, ...others]);
}

export function refusedFunction(name: string, range: Range): ExpressionDiagnostic | undefined {
  const hint = REFUSED_FUNCTIONS.get(name);
  if (hint === undefined) return undefined;
  const reason = name === 'eval' ? 'it hides what the expression reads' : 'its result differs on every run';
  return problem('expression-refused', range, `$${name} cannot be used, because ${reason}`, hint);
}

export function unknownVariable(
  name: string,
  range: Range,
  scope: StaticScope,
  variables: Iterable<string> = [],
): ExpressionDiagnostic {
  if (scope.shapeOf(name)) {
    const found = problem('unknown-name', range, `there is nothing named $${name}`, `Write ${name}, without the $.`);
    return { ...found, replacement: name };
  }
  const hint = functionHint(name, [...(scope.functions?.keys() ?? []), ...variables]);
  return problem('unknown-function', range, `there is no function or variable named $${name}`, hint);
}

/** For `list.length` and its like. */
export function sizeHint(key: string, subject: string, kind: 'list' | 'text' | 'mapping'): string | undefined {
  if (key !== 'length' && key !== 'size' && key !== 'count') return undefined;
  return kind === 'text' ? `Write $length(${subject}).` : `Write $count(${subject}).`;
}

export function notText(subject: string, range: Range, kind: 'list' | 'mapping'): ExpressionDiagnostic {
  const hint =
    kind === 'list'
      ? `Join its items with $join(${subject}, ', '), pick one with [0], or write $toJson(${subject}).`
      : `Pick one of its fields with a dot, or write $toJson(${subject}).`;
  return problem('expression-type', range, `${subject} is a ${kind}, which cannot be part of a text`, hint);
}
