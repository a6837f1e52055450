import { createHash } from 'node:crypto';
import type { Json } from '../core/value.js';
import { cidrSubnet } from './cidr-subnet.js';
import { FunctionError } from './function-error.js';
import { fromJson, toJson } from './json-text.js';
import type { HostFunction } from './types.js';

function misuse(name: string, needs: string, example: string): never {
  throw new FunctionError(`$${name} needs ${needs}`, { code: 'expression-type', hint: `For example: ${example}.` });
}

/** A loop's key is always text, so `"2"` counts as a number. */
function numberIn(value: Json | undefined): number | undefined {
  if (typeof value === 'string' && /^-?\d+$/.test(value)) return Number(value);
  return typeof value === 'number' ? value : undefined;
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
    sha256(text, ...rest) {
      if (typeof text === 'string' && rest.length === 0) return createHash('sha256').update(text).digest('hex');
      return misuse('sha256', 'one text', '$sha256($toJson(settings))');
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
