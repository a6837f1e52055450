/** A declaration's rules in the form's words. They answer at once, and the plan checks every value again. */
import { compilePattern } from '../../core/compile-pattern.js';
import { toChoice, toInteger, toNumber } from '../../core/conform-scalars.js';
import { childDeclaration, isRequired, typeOf, type Declaration } from '../../core/declaration.js';
import { fieldOf, type Json, type JsonObject } from '../../core/value.js';
import { sentence } from '../shared/words.js';

const UNITS: Readonly<Record<string, readonly [string, string]>> = {
  string: ['character', 'characters'],
  list: ['item', 'items'],
  map: ['entry', 'entries'],
};

export const asList = (value: Json | undefined): readonly Json[] => (Array.isArray(value) ? (value as Json[]) : []);
export const asObject = (value: Json | undefined): JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as JsonObject) : {};

/** Turns `maxOrders` and `max_orders` into "Max orders". */
export function labelOf(name: string): string {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .split(/[\s_-]+/)
    .filter(Boolean);
  const text = words.map((word) => (/^[A-Z][a-z\d]+$/.test(word) ? word.toLowerCase() : word)).join(' ') || name;
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A value within a sentence. */
export function inWords(value: Json | undefined): string {
  if (value === undefined || value === null) return 'nothing';
  if (typeof value === 'boolean') return value ? 'yes' : 'no';
  if (typeof value !== 'object') return value === '' ? 'empty' : String(value);
  const inner = (part: Json): string => (typeof part === 'object' ? `(${inWords(part)})` : inWords(part));
  const entries = Object.entries(value).map(([key, part]) => `${Array.isArray(value) ? '' : `${key}: `}${inner(part)}`);
  return entries.join(', ') || 'none';
}

/** Such as "from 1 to 9" or "at least 3 characters". */
export function rangeOf(declaration: Declaration): string | undefined {
  const { min, max } = declaration;
  const unit = UNITS[typeOf(declaration)]?.[(max ?? min) === 1 ? 0 : 1];
  const counted = (count: number): string => (unit ? `${count} ${unit}` : String(count));
  if (min === undefined) return max === undefined ? undefined : `at most ${counted(max)}`;
  if (max === undefined) return `at least ${counted(min)}`;
  return min === max ? `exactly ${counted(max)}` : `from ${min} to ${counted(max)}`;
}

function sizeOf(value: Json): number {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? Array.from(value).length : Object.keys(value ?? {}).length;
}

/** What is wrong with the value itself, apart from its parts. */
export function problemOf(given: Json | undefined, declaration: Declaration): string | undefined {
  const { allowed, pattern, min = -Infinity, max = Infinity, message } = declaration;
  const type = typeOf(declaration);
  if (given === undefined || given === null || (given === '' && isRequired(declaration))) {
    if (!isRequired(declaration)) return undefined;
    if (type === 'list' || type === 'map') return 'This needs a value. Add one.';
    return allowed || type === 'boolean' ? 'Choose one.' : 'Fill this in.';
  }
  const value = type === 'integer' ? toInteger(given) : type === 'number' ? toNumber(given) : given;
  if (value === undefined)
    return type === 'integer' ? 'Enter a whole number, such as 12.' : 'Enter a number, such as 1.5.';
  if (type === 'any') return undefined;
  const broken = (rule: string): string => (message ? sentence(message.trim()) : rule);
  if (allowed && toChoice(value, allowed) === undefined) return broken('Choose one from the list.');
  const size = sizeOf(value as Json);
  if (size < min || size > max) return broken(`It must ${type in UNITS ? 'have' : 'be'} ${rangeOf(declaration)}.`);
  const fits = pattern === undefined || typeof value !== 'string' || compilePattern(pattern).test(value);
  return fits ? undefined : broken(`It must match the pattern ${pattern}`);
}

/** True if the value, or any part of it, has a problem. */
export function hasProblem(value: Json | undefined, declaration: Declaration): boolean {
  if (problemOf(value, declaration)) return true;
  if (typeof value !== 'object' || value === null || typeOf(declaration) === 'any') return false;
  if (Array.isArray(value)) {
    return asList(value).some((item, index) => hasProblem(item, childDeclaration(declaration, index) ?? {}));
  }
  return Object.keys(declaration.fields ?? value).some((key) =>
    hasProblem(fieldOf(asObject(value), key), childDeclaration(declaration, key) ?? {}),
  );
}
