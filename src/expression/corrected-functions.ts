import { isUtf8 } from 'node:buffer';
import { losesDigits } from './exact-number.js';
import { FunctionError } from './function-error.js';
import type { Original } from './load-jsonata.js';
import { fromMillis, toMillis } from './time-functions.js';

/** Its arguments have been checked against the signature of JSONata's function. */
type Corrected = (original: Original, ...args: never[]) => unknown;

function base64decode(_: Original, written: string): string {
  const encoded = written.replace(/\s+/g, '').replace(/==?$/, '');
  if (/[^\w+/-]/.test(encoded) || encoded.length % 4 === 1) {
    const hint = 'Base64 has only letters, digits, "+" and "/", and "=" at its end. Check that all of it was copied.';
    throw new FunctionError('$base64decode was given text that is not Base64', { hint });
  }
  const bytes = Buffer.from(encoded, 'base64');
  if (isUtf8(bytes)) return bytes.toString('utf8');
  const hint = 'An expression can hold only text. Pass other data on as Base64, without decoding it.';
  throw new FunctionError('$base64decode was given data that is not UTF-8 text', { hint });
}

function refuseRounding(name: string, text: string): never {
  const hint = 'A number holds about 15 digits. Keep a longer one, such as an id, as text.';
  throw new FunctionError(`$${name} would change the digits of ${JSON.stringify(text.slice(0, 60))}`, { hint });
}

/** Stand-ins for those of JSONata's functions that give a wrong result for some input, and no error. */
export const CORRECTED_FUNCTIONS: ReadonlyMap<string, Corrected> = new Map(
  Object.entries<Corrected>({
    base64encode: (_, text: string) => Buffer.from(text, 'utf8').toString('base64'),
    base64decode,
    split(original, text: string, separator: unknown, limit: number | undefined) {
      if (separator !== '' || (limit ?? 0) < 0) return original('split', text, separator, limit);
      return Array.from(text).slice(0, limit);
    },
    number(original, value: unknown) {
      const number = original('number', value);
      return typeof value === 'string' && losesDigits(value) ? refuseRounding('number', value) : number;
    },
    parseInteger(original, text: string, picture: string) {
      const number = original('parseInteger', text, picture) as number;
      return Math.abs(number) > Number.MAX_SAFE_INTEGER ? refuseRounding('parseInteger', text) : number;
    },
    fromMillis,
    toMillis,
  }),
);
