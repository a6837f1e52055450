import type { FastifySchemaCompiler } from 'fastify';
import type { TSchema } from 'typebox';
import { Compile, type Validator } from 'typebox/compile';
import { Convert } from 'typebox/value';
import { invalid } from './refusal.js';

const DEEPEST = 64;

/** Marks a body that is only ever stored as JSON, which can hold any character. */
export const ANY_TEXT = { 'x-any-text': true };

/** What a database or a recursive function could not take. */
function faultIn(value: unknown, anyText: boolean, depth = 0): string | undefined {
  if (typeof value === 'string')
    return !anyText && /[\0\p{Cs}]/u.test(value) ? 'holds a character that is not text' : undefined;
  if (typeof value !== 'object' || value === null || value instanceof Uint8Array) return undefined;
  if (depth > DEEPEST) return `is nested more than ${DEEPEST} levels deep`;
  for (const item of Object.entries(value).flat()) {
    const fault = faultIn(item, anyText, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

/** A body must have the right types as it is. No message quotes a value, since it may be a secret. */
export const compileValidator: FastifySchemaCompiler<TSchema> = ({ schema, httpPart }) => {
  const part = httpPart === 'body' ? 'body' : httpPart === 'params' ? 'path' : 'query';
  let validator: Validator | undefined;
  return (given: unknown) => {
    const fault = faultIn(given, 'x-any-text' in schema);
    if (fault) return { error: invalid(`the ${part} ${fault}`) };
    validator ??= Compile(schema);
    const value = part === 'body' ? given : Convert(schema, given);
    if (validator.Check(value)) return { value };
    const problems = validator.Errors(value).map(({ instancePath, message }) => `${part}${instancePath} ${message}`);
    return {
      error: invalid([...new Set(problems)].slice(0, 5).join('; '), 'See /api/openapi.json for what it takes.'),
    };
  };
};
