import { createHash } from 'node:crypto';
import type { Json } from '../core/value.js';
import { cidrHost, cidrSubnet } from './cidr.js';
import { fromCsv, type CsvOptions } from './csv-text.js';
import { FunctionError } from './function-error.js';
import { fromJson, toJson } from './json-text.js';
import { optionsOf } from './options-of.js';
import type { HostFunction } from './types.js';

function misuse(name: string, needs: string, example: string): never {
  throw new FunctionError(`$${name} needs ${needs}`, { code: 'expression-type', hint: `For example: ${example}.` });
}

/** A loop's key is always text, so `"2"` counts as a number. */
function numberIn(value: Json | undefined): number | undefined {
  if (typeof value === 'string' && /^-?\d+$/.test(value)) return Number(value);
  return typeof value === 'number' ? value : undefined;
}

function csvOptions(given: Json | undefined): CsvOptions {
  const { separator, header } = optionsOf('fromCsv', given, ['separator', 'header']);
  if (separator !== undefined && (typeof separator !== 'string' || !/^[^"\r\n\ufeff]$/.test(separator)))
    misuse('fromCsv', 'one character as its separator', "$fromCsv(text, { 'separator': ';' })");
  if (header !== undefined && (typeof header !== 'number' || !Number.isInteger(header) || header < 1))
    misuse('fromCsv', 'the number of a line as its header', "$fromCsv(text, { 'header': 3 })");
  return { separator, header };
}

/** The functions on plain data that JSONata lacks. */
export const ADDED_FUNCTIONS: ReadonlyMap<string, HostFunction> = new Map(
  Object.entries<HostFunction>({
    toJson(value?: Json, ...rest) {
      const [indented = false] = rest;
      if (value !== undefined && typeof indented === 'boolean' && rest.length < 2) return toJson(value, { indented });
      return misuse('toJson', 'one value, and perhaps true to indent it', '$toJson(policy)');
    },
    fromJson(text, ...rest) {
      if (typeof text === 'string' && rest.length === 0) return fromJson(text);
      return misuse('fromJson', 'one text', "$fromJson($file('data.json'))");
    },
    fromCsv(text, ...rest) {
      if (typeof text === 'string' && rest.length < 2) return fromCsv(text, csvOptions(rest[0]));
      return misuse('fromCsv', 'one text, and perhaps a mapping of options', "$fromCsv($file('teams.csv'))");
    },
    lines(text, ...rest) {
      if (typeof text !== 'string' || rest.length > 0) return misuse('lines', 'one text', "$lines($file('hosts.txt'))");
      return text.split(/[\r\n]/).flatMap((line) => line.trim() || []);
    },
    md5(text, ...rest) {
      if (typeof text === 'string' && rest.length === 0) return createHash('md5').update(text).digest('hex');
      return misuse('md5', 'one text', "$md5($file('index.html'))");
    },
    sha1(text, ...rest) {
      if (typeof text === 'string' && rest.length === 0) return createHash('sha1').update(text).digest('hex');
      return misuse('sha1', 'one text', "$sha1($file('index.html'))");
    },
    sha256(text, ...rest) {
      if (typeof text === 'string' && rest.length === 0) return createHash('sha256').update(text).digest('hex');
      return misuse('sha256', 'one text', '$sha256($toJson(settings))');
    },
    cidrHost(...args) {
      const [cidr, index] = [args[0], numberIn(args[1])];
      if (typeof cidr === 'string' && index !== undefined && args.length === 2) return cidrHost(cidr, index);
      return misuse('cidrHost', 'a network and a number', "$cidrHost('10.0.2.0/24', 5)");
    },
    cidrSubnet(...args) {
      const [cidr] = args;
      const [newBits, index] = [numberIn(args[1]), numberIn(args[2])];
      if (typeof cidr === 'string' && newBits !== undefined && index !== undefined && args.length === 3) {
        return cidrSubnet(cidr, newBits, index);
      }
      return misuse('cidrSubnet', 'a network and two numbers', "$cidrSubnet('10.0.0.0/16', 8, 2)");
    },
  }),
);
