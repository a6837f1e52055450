import type { Json, SandboxRequest, SandboxStorage } from '../../../../src/plugin/index.js';
import { arnOf } from '../arn.js';

export const ACCOUNT = '123456789012';

/** One request, with the region that it was signed for. */
export interface Call {
  readonly request: SandboxRequest;
  readonly storage: SandboxStorage;
  readonly region: string;
}

/** An error that the service answers with. Each protocol gives it its own shape. */
export class Refusal extends Error {
  readonly code: string;
  readonly status: number;

  constructor(code: string, message: string, status = 400) {
    super(message);
    this.code = code;
    this.status = status;
  }
}

export function arnIn({ region }: Call, service: string, resource: string): string {
  return arnOf({ region, account: ACCOUNT }, service, resource);
}

/** Gives a copy, so that a request that is refused halfway has changed nothing. */
export function load<T>({ storage }: Call, key: string): T | undefined {
  return structuredClone(storage.get(key)) as T | undefined;
}

export function save({ storage }: Call, key: string, value: object): void {
  storage.set(key, JSON.parse(JSON.stringify(value)) as Json);
}

export function bodyText({ request }: Call): string {
  return Buffer.from(request.body).toString('utf8');
}
