import { toNumber } from '../../../core/conform-scalars.js';
import type { Json } from '../../../core/value.js';

const SAFE_DIGITS = 15;

/** The number that a text stands for, or the text itself if JavaScript would round it or it is no number. */
export function exactNumber(text: string): number | string {
  const number = toNumber(text);
  if (number === undefined) return text;
  if (/^\s*[+-]?\d+\s*$/.test(text)) return Number.isSafeInteger(number) ? number : BigInt(text).toString();
  const digits = text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
  return digits.length <= SAFE_DIGITS || String(number) === text ? number : text.trim();
}

/** One spelling for a number, whether it is held as a number or as text. */
export function numberText(number: number | string): string {
  return Number.isInteger(number) ? BigInt(number).toString() : String(number);
}

/** `JSON.parse`, except that a number which would be rounded becomes text. Use it to read a Terraform state file. */
export function parseExactJson(text: string): Json {
  const token = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;
  const quoted = text.replace(token, (part) =>
    part.startsWith('"') || typeof exactNumber(part) === 'number' ? part : `"${part}"`,
  );
  return JSON.parse(quoted) as Json;
}
