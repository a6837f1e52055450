/** The calls between Pulumi's engine and a provider. Drystone takes either side. */
import { GrpcError } from '../grpc/call.js';
import { codecOf, type Received, type Sent } from '../grpc/tables.js';
import { STRUCT_TABLES } from './struct.js';

const TABLES = {
  ...STRUCT_TABLES,
  Pair: { key: [1, 'string'], value: [2, 'string'] },
  PluginInfo: { version: [1, 'string'] },
  Schema: { schema: [1, 'string'] },
  ConfigureRequest: {
    variables: [1, 'Pair', 'repeated'],
    args: [2, 'Struct'],
    acceptSecrets: [3, 'bool'],
    sendsOldInputs: [5, 'bool'],
    sendsOldInputsToDelete: [6, 'bool'],
  },
  ConfigureResponse: { acceptSecrets: [1, 'bool'], supportsPreview: [2, 'bool'] },
  MissingKeys: { keys: [1, 'Pair', 'repeated'] },
  CheckRequest: {
    urn: [1, 'string'],
    olds: [2, 'Struct'],
    news: [3, 'Struct'],
    randomSeed: [5, 'bytes'],
    name: [6, 'string'],
    type: [7, 'string'],
  },
  Checked: { values: [1, 'Struct'], failures: [2, 'CheckFailure', 'repeated'] },
  CheckFailure: { property: [1, 'string'], reason: [2, 'string'] },
  DiffRequest: {
    id: [1, 'string'],
    urn: [2, 'string'],
    state: [3, 'Struct'],
    news: [4, 'Struct'],
    ignoreChanges: [5, 'string', 'repeated'],
    olds: [6, 'Struct'],
    name: [7, 'string'],
    type: [8, 'string'],
  },
  DiffResponse: {
    replaces: [1, 'string', 'repeated'],
    stables: [2, 'string', 'repeated'],
    deleteBeforeReplace: [3, 'bool'],
    changes: [4, 'int32'],
    diffs: [5, 'string', 'repeated'],
    detailedDiff: [6, 'DiffEntry', 'repeated'],
  },
  DiffEntry: { path: [1, 'string'], diff: [2, 'PropertyDiff'] },
  PropertyDiff: { kind: [1, 'int32'] },
  CreateRequest: {
    urn: [1, 'string'],
    news: [2, 'Struct'],
    timeout: [3, 'double'],
    preview: [4, 'bool'],
    name: [5, 'string'],
    type: [6, 'string'],
  },
  CreateResponse: { id: [1, 'string'], state: [2, 'Struct'] },
  ReadRequest: {
    id: [1, 'string'],
    urn: [2, 'string'],
    state: [3, 'Struct'],
    olds: [4, 'Struct'],
    name: [5, 'string'],
    type: [6, 'string'],
  },
  ReadResponse: { id: [1, 'string'], state: [2, 'Struct'], inputs: [3, 'Struct'] },
  UpdateRequest: {
    id: [1, 'string'],
    urn: [2, 'string'],
    state: [3, 'Struct'],
    news: [4, 'Struct'],
    timeout: [5, 'double'],
    ignoreChanges: [6, 'string', 'repeated'],
    preview: [7, 'bool'],
    olds: [8, 'Struct'],
    name: [9, 'string'],
    type: [10, 'string'],
  },
  UpdateResponse: { state: [1, 'Struct'] },
  DeleteRequest: {
    id: [1, 'string'],
    urn: [2, 'string'],
    state: [3, 'Struct'],
    timeout: [4, 'double'],
    olds: [5, 'Struct'],
    name: [6, 'string'],
    type: [7, 'string'],
  },
  InvokeRequest: { token: [1, 'string'], args: [2, 'Struct'] },
  ConstructRequest: {
    project: [1, 'string'],
    stack: [2, 'string'],
    dryRun: [4, 'bool'],
    monitor: [6, 'string'],
    type: [7, 'string'],
    name: [8, 'string'],
    inputs: [10, 'Struct'],
    organization: [17, 'string'],
    acceptsOutputValues: [25, 'bool'],
  },
  ConstructResponse: { urn: [1, 'string'], state: [2, 'Struct'] },
  InitFailed: { id: [1, 'string'], state: [2, 'Struct'], reasons: [3, 'string', 'repeated'], inputs: [4, 'Struct'] },
  Status: { code: [1, 'int32'], message: [2, 'string'], details: [3, 'Any', 'repeated'] },
  Any: { type: [1, 'string'], value: [2, 'bytes'] },
  LogRequest: { severity: [1, 'int32'], message: [2, 'string'], urn: [3, 'string'], ephemeral: [5, 'bool'] },
  Health: { status: [1, 'int32'] },
} as const;

type Tables = typeof TABLES;
export type Message<Name extends keyof Tables> = Received<Tables, Name>;
export type Draft<Name extends keyof Tables> = Sent<Tables, Name>;
export const MESSAGES = codecOf(TABLES);

/** The request and the response of each call to a provider. */
export const METHODS = {
  GetPluginInfo: ['Empty', 'PluginInfo'],
  GetSchema: ['Empty', 'Schema'],
  CheckConfig: ['CheckRequest', 'Checked'],
  DiffConfig: ['DiffRequest', 'DiffResponse'],
  Configure: ['ConfigureRequest', 'ConfigureResponse'],
  Check: ['CheckRequest', 'Checked'],
  Diff: ['DiffRequest', 'DiffResponse'],
  Create: ['CreateRequest', 'CreateResponse'],
  Read: ['ReadRequest', 'ReadResponse'],
  Update: ['UpdateRequest', 'UpdateResponse'],
  Delete: ['DeleteRequest', 'Empty'],
  Invoke: ['InvokeRequest', 'Checked'],
  Construct: ['ConstructRequest', 'ConstructResponse'],
  Attach: ['Empty', 'Empty'],
  Cancel: ['Empty', 'Empty'],
} as const;

export type Method = keyof typeof METHODS;
export type RequestOf<M extends Method> = (typeof METHODS)[M][0];
export type ResponseOf<M extends Method> = (typeof METHODS)[M][1];

export const pathOf = (method: Method): string => `/pulumirpc.ResourceProvider/${method}`;
export const LOG_PATH = '/pulumirpc.Engine/Log';

export const CHANGES = { unknown: 0, none: 1, some: 2 } as const;
export const SEVERITY = { debug: 0, info: 1, warning: 2, error: 3 } as const;

const DETAIL_TYPES = {
  InitFailed: 'type.googleapis.com/pulumirpc.ErrorResourceInitFailed',
  MissingKeys: 'type.googleapis.com/pulumirpc.ConfigureErrorMissingKeys',
} as const;
const UNKNOWN_STATUS = 2;

export function detailOf<Name extends keyof typeof DETAIL_TYPES>(
  error: GrpcError,
  name: Name,
): Message<Name> | undefined {
  const details = error.details && MESSAGES.decode('Status', error.details).details;
  const found = details?.find(({ type }) => type === DETAIL_TYPES[name]);
  return found && MESSAGES.decode(name, found.value);
}

/** The error that tells the engine that an object exists although its create or update failed. */
export function initFailedError(failed: Draft<'InitFailed'>): GrpcError {
  const message = failed.reasons?.join('\n') ?? '';
  const details = [{ type: DETAIL_TYPES.InitFailed, value: MESSAGES.encode('InitFailed', failed) }];
  return new GrpcError(message, UNKNOWN_STATUS, MESSAGES.encode('Status', { code: UNKNOWN_STATUS, message, details }));
}
