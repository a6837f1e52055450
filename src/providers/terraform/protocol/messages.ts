/**
 * The parts of the plugin protocol that Drystone uses. The tables give both the wire format and the TypeScript types.
 * Versions 5 and 6 differ only in the names of methods and in `Attribute`.
 */
import { codecOf, type Codec, type MessageSpec, type Received, type Sent } from '../../../grpc/tables.js';

export type Protocol = 5 | 6;

const ATTRIBUTE = {
  name: [1, 'string'],
  type: [2, 'bytes'],
  description: [3, 'string'],
  required: [4, 'bool'],
  optional: [5, 'bool'],
  computed: [6, 'bool'],
  sensitive: [7, 'bool'],
  deprecated: [9, 'bool'],
} as const;
const VERSION_5_ATTRIBUTE: MessageSpec = { ...ATTRIBUTE, writeOnly: [10, 'bool'] };

const MESSAGES = {
  Empty: {},
  Dynamic: { msgpack: [1, 'bytes'], json: [2, 'bytes'] },
  Identity: { data: [1, 'Dynamic'] },
  Raw: { json: [1, 'bytes'] },
  Step: { name: [1, 'string'], key: [2, 'string'], index: [3, 'int32'] },
  AttributePath: { steps: [1, 'Step', 'repeated'] },
  Diagnostic: { severity: [1, 'int32'], summary: [2, 'string'], detail: [3, 'string'], path: [4, 'AttributePath'] },
  ClientCapabilities: { writeOnly: [2, 'bool'] },
  ServerCapabilities: { planDestroy: [1, 'bool'], schemaOptional: [2, 'bool'] },
  Entry: { name: [1, 'string'], bytes: [2, 'bytes'] },
  Schema: { version: [1, 'int32'], block: [2, 'Block'] },
  Block: {
    attributes: [2, 'Attribute', 'repeated'],
    blocks: [3, 'NestedBlock', 'repeated'],
    description: [4, 'string'],
    deprecated: [6, 'bool'],
  },
  Attribute: { ...ATTRIBUTE, nested: [10, 'NestedType'], writeOnly: [11, 'bool'] },
  NestedBlock: {
    name: [1, 'string'],
    block: [2, 'Block'],
    nesting: [3, 'int32'],
    min: [4, 'int32'],
    max: [5, 'int32'],
  },
  NestedType: { attributes: [1, 'Attribute', 'repeated'], nesting: [3, 'int32'] },
  IdentitySchema: { version: [1, 'int32'], attributes: [2, 'IdentityAttribute', 'repeated'] },
  IdentityAttribute: { name: [1, 'string'], type: [2, 'bytes'] },
  Imported: { type: [1, 'string'], state: [2, 'Dynamic'], private: [3, 'bytes'], identity: [4, 'Identity'] },
  Schemas: {
    provider: [1, 'bytes'],
    resources: [2, 'Entry', 'repeated'],
    dataSources: [3, 'Entry', 'repeated'],
    diagnostics: [4, 'Diagnostic', 'repeated'],
    capabilities: [6, 'ServerCapabilities'],
  },
  IdentitySchemas: { identities: [1, 'Entry', 'repeated'] },
  DiagnosticsResponse: { diagnostics: [1, 'Diagnostic', 'repeated'] },
  ValidateProviderRequest: { config: [1, 'Dynamic'] },
  ValidateProviderResponse: { diagnostics: [2, 'Diagnostic', 'repeated'] },
  ConfigureRequest: {
    terraformVersion: [1, 'string'],
    config: [2, 'Dynamic'],
    capabilities: [3, 'ClientCapabilities'],
  },
  ValidateRequest: { type: [1, 'string'], config: [2, 'Dynamic'], capabilities: [3, 'ClientCapabilities'] },
  ConfigRequest: { type: [1, 'string'], config: [2, 'Dynamic'] },
  UpgradeRequest: { type: [1, 'string'], version: [2, 'int32'], raw: [3, 'Raw'] },
  StateResponse: { state: [1, 'Dynamic'], diagnostics: [2, 'Diagnostic', 'repeated'] },
  IdentityResponse: { identity: [1, 'Identity'], diagnostics: [2, 'Diagnostic', 'repeated'] },
  ReadRequest: {
    type: [1, 'string'],
    prior: [2, 'Dynamic'],
    private: [3, 'bytes'],
    capabilities: [5, 'ClientCapabilities'],
    identity: [6, 'Identity'],
  },
  ReadResponse: {
    state: [1, 'Dynamic'],
    diagnostics: [2, 'Diagnostic', 'repeated'],
    private: [3, 'bytes'],
    identity: [5, 'Identity'],
  },
  PlanRequest: {
    type: [1, 'string'],
    prior: [2, 'Dynamic'],
    proposed: [3, 'Dynamic'],
    config: [4, 'Dynamic'],
    private: [5, 'bytes'],
    capabilities: [7, 'ClientCapabilities'],
    identity: [8, 'Identity'],
  },
  PlanResponse: {
    state: [1, 'Dynamic'],
    replace: [2, 'AttributePath', 'repeated'],
    private: [3, 'bytes'],
    diagnostics: [4, 'Diagnostic', 'repeated'],
    identity: [7, 'Identity'],
  },
  ApplyRequest: {
    type: [1, 'string'],
    prior: [2, 'Dynamic'],
    planned: [3, 'Dynamic'],
    config: [4, 'Dynamic'],
    private: [5, 'bytes'],
    identity: [7, 'Identity'],
  },
  ApplyResponse: {
    state: [1, 'Dynamic'],
    private: [2, 'bytes'],
    diagnostics: [3, 'Diagnostic', 'repeated'],
    legacy: [4, 'bool'],
    identity: [5, 'Identity'],
  },
  ImportRequest: {
    type: [1, 'string'],
    id: [2, 'string'],
    capabilities: [3, 'ClientCapabilities'],
    identity: [4, 'Identity'],
  },
  ImportResponse: { imported: [1, 'Imported', 'repeated'], diagnostics: [2, 'Diagnostic', 'repeated'] },
} as const satisfies Record<string, MessageSpec>;

type Messages = typeof MESSAGES;
export type MessageName = keyof Messages;

/** Each method has its request, its response, its name in version 6, and its name in version 5 if that differs. */
export const METHODS = {
  schema: ['Empty', 'Schemas', 'GetProviderSchema', 'GetSchema'],
  identitySchemas: ['Empty', 'IdentitySchemas', 'GetResourceIdentitySchemas'],
  validateProvider: [
    'ValidateProviderRequest',
    'ValidateProviderResponse',
    'ValidateProviderConfig',
    'PrepareProviderConfig',
  ],
  configure: ['ConfigureRequest', 'DiagnosticsResponse', 'ConfigureProvider', 'Configure'],
  validate: ['ValidateRequest', 'DiagnosticsResponse', 'ValidateResourceConfig', 'ValidateResourceTypeConfig'],
  validateData: ['ConfigRequest', 'DiagnosticsResponse', 'ValidateDataResourceConfig', 'ValidateDataSourceConfig'],
  upgrade: ['UpgradeRequest', 'StateResponse', 'UpgradeResourceState'],
  upgradeIdentity: ['UpgradeRequest', 'IdentityResponse', 'UpgradeResourceIdentity'],
  read: ['ReadRequest', 'ReadResponse', 'ReadResource'],
  plan: ['PlanRequest', 'PlanResponse', 'PlanResourceChange'],
  apply: ['ApplyRequest', 'ApplyResponse', 'ApplyResourceChange'],
  import: ['ImportRequest', 'ImportResponse', 'ImportResourceState'],
  readData: ['ConfigRequest', 'StateResponse', 'ReadDataSource'],
  stop: ['Empty', 'Empty', 'StopProvider', 'Stop'],
} as const satisfies Record<string, readonly [MessageName, MessageName, string, string?]>;

export type Method = keyof typeof METHODS;

export type Decoded<Name extends MessageName> = Received<Messages, Name>;
export type Message<Name extends MessageName> = Sent<Messages, Name>;

export type Request<M extends Method> = Message<(typeof METHODS)[M][0]>;
export type Response<M extends Method> = Decoded<(typeof METHODS)[M][1]>;

/** The fields in which a response returns one object. */
export type WireObject = Pick<Message<'Imported'>, 'state' | 'private' | 'identity'>;

const CODECS: Readonly<Record<Protocol, Codec<Messages>>> = {
  5: codecOf({ ...MESSAGES, Attribute: VERSION_5_ATTRIBUTE } as Messages),
  6: codecOf(MESSAGES),
};

export function encodeMessage<Name extends MessageName>(
  protocol: Protocol,
  name: Name,
  message: Message<Name>,
): Uint8Array {
  return CODECS[protocol].encode(name, message);
}

export function decodeMessage<Name extends MessageName>(
  protocol: Protocol,
  name: Name,
  bytes: Uint8Array,
): Decoded<Name> {
  return CODECS[protocol].decode(name, bytes);
}

export function methodPath(protocol: Protocol, method: Method): string {
  const [, , name, oldName = name] = METHODS[method] as readonly string[];
  return `/tfplugin${protocol}.Provider/${protocol === 5 ? oldName : name}`;
}
