import { messageOf } from '../core/diagnostic.js';
import { withoutByteOrderMark } from '../core/text.js';
import { entriesOf, isList, isMapping, mappingOf, type Json, type Value } from '../core/value.js';
import { losesDigits } from './exact-number.js';
import { FunctionError } from './function-error.js';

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

/** Like `JSON.parse`, with the keys in their written order. A number that would be rounded stays text. */
export function fromJson(written: string): Json {
  const text = withoutByteOrderMark(written);
  try {
    JSON.parse(text);
  } catch (thrown) {
    const hint = 'JSON needs double quotes around keys and text, and no comma after the last item.';
    throw new FunctionError(`$fromJson cannot read the text: ${messageOf(thrown).replace(/\s+/g, ' ')}`, { hint });
  }
  const marked = text.replace(QUOTED_OR_NUMBER, (token, colon?: string) => {
    // With a mark in front no key looks like a number, so none is moved.
    if (colon) return `"_${token.slice(1)}`;
    return !token.startsWith('"') && losesDigits(token) ? `"${token}"` : token;
  });
  return JSON.parse(marked, (_, value: Value) =>
    isMapping(value) ? mappingOf(Object.entries(value).map(([key, item]) => [key.slice(1), item])) : value,
  ) as Json;
}
