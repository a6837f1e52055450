/** Writes values as YAML for people to read. Text is always quoted, so that `"5"` and `5` look different. */
import { entriesOf, SECRET_TEXT, UNKNOWN_TEXT, type Json } from '../core/value.js';
import { safeJson } from './escape.js';

/** A list or a mapping that is longer than this gets a line for each item. */
const LONGEST_INLINE = 32;

const isList = (value: Json): value is readonly Json[] => Array.isArray(value);
const formatKey = (key: string): string => (/^[A-Za-z_][\w./-]*$/.test(key) ? key : safeJson(key));

/** Formats a value on one line. */
export function formatValue(value: Json | undefined): string {
  if (value === undefined) return '(not set)';
  if (value === SECRET_TEXT || value === UNKNOWN_TEXT) return value;
  if (value === null || typeof value !== 'object') return safeJson(value);
  if (isList(value)) return `[${value.map(formatValue).join(', ')}]`;
  const fields = entriesOf(value).map(([key, field]) => `${formatKey(key)}: ${formatValue(field)}`);
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}';
}

function itemLines(item: Json): string[] {
  return (blockOf(item) ?? [formatValue(item)]).map((line, index) => (index === 0 ? '- ' : '  ') + line);
}

function fieldLines([key, field]: [string, Json]): string[] {
  const block = blockOf(field);
  if (!block) return [`${formatKey(key)}: ${formatValue(field)}`];
  return [`${formatKey(key)}:`, ...block.map((line) => `  ${line}`)];
}

/** The lines of a list or a mapping that is too long for one line. Undefined for any other value. */
export function blockOf(value: Json | undefined): string[] | undefined {
  if (value === null || typeof value !== 'object' || formatValue(value).length <= LONGEST_INLINE) return undefined;
  return isList(value) ? value.flatMap(itemLines) : entriesOf(value).flatMap(fieldLines);
}
