import { messageOf } from '../core/diagnostic.js';
import { positionOf } from '../core/source.js';
import { withoutByteOrderMark } from '../core/text.js';
import { entriesOf, isList, isMapping, mappingOf, type Json, type Value } from '../core/value.js';
import { losesDigits } from './exact-number.js';
import { DataError } from './function-error.js';

export interface JsonStyle {
  readonly indented?: boolean;
  readonly sorted?: boolean;
}

/** Like `JSON.stringify`, but keys such as "10" and "2" keep the order in which they were written. */
export function toJson(value: Value, style: JsonStyle = {}, margin = '\n'): string {
  const inner = `${margin}  `;
  const enclose = (open: string, parts: readonly string[], close: string): string =>
    style.indented && parts.length > 0
      ? `${open}${inner}${parts.join(`,${inner}`)}${margin}${close}`
      : `${open}${parts.join(',')}${close}`;
  if (isList(value))
    return enclose(
      '[',
      value.map((item) => toJson(item, style, inner)),
      ']',
    );
  if (!isMapping(value)) return JSON.stringify(value);
  const parts = entriesOf(value).map(
    ([key, item]) => `${JSON.stringify(key)}:${style.indented ? ' ' : ''}${toJson(item, style, inner)}`,
  );
  return enclose('{', style.sorted ? parts.sort() : parts, '}');
}

const QUOTED_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|-?\d[\d.eE+-]*/g;

function faultIn(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (thrown) {
    return messageOf(thrown);
  }
}

/** Whether more text could make valid JSON of it. */
function mayContinue(start: string): boolean {
  const fault = faultIn(start);
  if (fault === undefined || fault.startsWith('Unexpected end')) return true;
  return Number(/JSON at position (\d+)(?: \(line .*\))?$/.exec(fault)?.[1]) >= start.length;
}

/** `JSON.parse` gives no position for some mistakes, so this looks for the longest start that has none. */
function explainFault(text: string): DataError {
  let good = 0;
  for (let bad = text.length + 1; bad - good > 1;) {
    const middle = Math.floor((good + bad) / 2);
    if (mayContinue(text.slice(0, middle))) good = middle;
    else bad = middle;
  }
  const [found] = text.slice(good, good + 2);
  const { line } = positionOf({ path: '', text }, found ? good : text.trimEnd().length);
  const cause = found ? `${JSON.stringify(found)} is not expected here` : 'the JSON ends too early';
  const hint = 'JSON needs double quotes around keys and text, a comma between items, and none after the last item.';
  return new DataError(cause, line, hint);
}

/** Like `JSON.parse`, with the keys in their written order. A number that would be rounded stays text. */
export function fromJson(written: string): Json {
  const text = withoutByteOrderMark(written);
  if (faultIn(text) !== undefined) throw explainFault(text);
  const marked = text.replace(QUOTED_OR_NUMBER, (token, colon?: string) => {
    // With a mark in front no key looks like a number, so none is moved.
    if (colon) return `"_${token.slice(1)}`;
    return !token.startsWith('"') && losesDigits(token) ? `"${token}"` : token;
  });
  return JSON.parse(marked, (_, value: Value) =>
    isMapping(value) ? mappingOf(Object.entries(value).map(([key, item]) => [key.slice(1), item])) : value,
  ) as Json;
}
