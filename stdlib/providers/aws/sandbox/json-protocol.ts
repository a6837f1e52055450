import { randomUUID } from 'node:crypto';
import type { SandboxResponse } from '../../../../src/plugin/index.js';
import { bodyText, Refusal, type Call } from './call.js';

export interface Operation {
  /** The request's fields that are emulated. Any other is refused, never silently ignored. */
  readonly takes: readonly string[];
  readonly run: (input: never, call: Call) => object;
}

export type Operations = Readonly<Record<string, Operation>>;

export function operation<Input>(
  takes: readonly (keyof Input & string)[],
  run: (input: Input, call: Call) => object,
): Operation {
  return { takes, run };
}

/** Serves the protocol of Cloud Control, DynamoDB and Secrets Manager: a POST of JSON, with the operation named in a header. */
export function serveJson(operations: Operations, call: Call): SandboxResponse {
  const name = call.request.headers['x-amz-target']?.split('.')[1] ?? '';
  const found = Object.hasOwn(operations, name) ? operations[name] : undefined;
  if (!found) throw new Refusal('UnknownOperationException', `The sandbox does not emulate the operation "${name}"`);
  const input = parseObject(bodyText(call));
  if (!input) throw new Refusal('SerializationException', 'The request is not a JSON object');
  const other = Object.keys(input).find((field) => !found.takes.includes(field));
  if (other) throw new Refusal('ValidationException', `The sandbox does not emulate ${other} in ${name}`);
  return reply(200, found.run(input as never, call));
}

export function jsonRefusal({ code, message, status }: Refusal): SandboxResponse {
  return reply(status, { __type: code, message });
}

export function parseObject(text: string): Record<string, unknown> | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value && !Array.isArray(value) ? (value as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

function reply(status: number, body: object): SandboxResponse {
  const headers = { 'content-type': 'application/x-amz-json-1.0', 'x-amzn-requestid': randomUUID() };
  return { status, headers, body: JSON.stringify(body) };
}
