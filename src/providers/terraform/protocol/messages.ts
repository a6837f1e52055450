/** The parts of the plugin protocol that Drystone uses. Versions 5 and 6 differ in method names and in `Attribute`. */
import protobuf from 'protobufjs/light.js';
import type { IField, INamespace } from 'protobufjs';

export type Protocol = 5 | 6;

/** Each field is `name number type`, with `*` after a repeated type. A map is a repeated entry on the wire. */
const MESSAGES = {
  Empty: '',
  Dynamic: 'msgpack 1 bytes, json 2 bytes',
  Identity: 'data 1 Dynamic',
  Raw: 'json 1 bytes',
  Step: 'name 1 string, key 2 string, index 3 int32',
  AttributePath: 'steps 1 Step*',
  Diagnostic: 'severity 1 int32, summary 2 string, detail 3 string, path 4 AttributePath',
  Client: 'writeOnly 2 bool',
  Server: 'planDestroy 1 bool, schemaOptional 2 bool',
  Entry: 'name 1 string, bytes 2 bytes',
  Schema: 'version 1 int32, block 2 Block',
  Block: 'attributes 2 Attribute*, blocks 3 NestedBlock*, description 4 string, deprecated 6 bool',
  NestedBlock: 'name 1 string, block 2 Block, nesting 3 int32, min 4 int32, max 5 int32',
  NestedType: 'attributes 1 Attribute*, nesting 3 int32',
  IdentitySchema: 'version 1 int32, attributes 2 IdentityAttribute*',
  IdentityAttribute: 'name 1 string, type 2 bytes',
  Imported: 'type 1 string, state 2 Dynamic, private 3 bytes, identity 4 Identity',
  Schemas:
    'provider 1 bytes, resources 2 Entry*, dataSources 3 Entry*, diagnostics 4 Diagnostic*, capabilities 6 Server',
  IdentitySchemas: 'identities 1 Entry*',
  Checked: 'diagnostics 1 Diagnostic*',
  ValidateProviderRequest: 'config 1 Dynamic',
  ValidateProviderResponse: 'diagnostics 2 Diagnostic*',
  ConfigureRequest: 'terraformVersion 1 string, config 2 Dynamic, client 3 Client',
  ValidateRequest: 'type 1 string, config 2 Dynamic, client 3 Client',
  ConfigRequest: 'type 1 string, config 2 Dynamic',
  UpgradeRequest: 'type 1 string, version 2 int32, raw 3 Raw',
  StateResponse: 'state 1 Dynamic, diagnostics 2 Diagnostic*',
  IdentityResponse: 'identity 1 Identity, diagnostics 2 Diagnostic*',
  ReadRequest: 'type 1 string, prior 2 Dynamic, private 3 bytes, client 5 Client, identity 6 Identity',
  ReadResponse: 'state 1 Dynamic, diagnostics 2 Diagnostic*, private 3 bytes, identity 5 Identity',
  PlanRequest:
    'type 1 string, prior 2 Dynamic, proposed 3 Dynamic, config 4 Dynamic, private 5 bytes, client 7 Client, ' +
    'identity 8 Identity',
  PlanResponse:
    'state 1 Dynamic, replace 2 AttributePath*, private 3 bytes, diagnostics 4 Diagnostic*, identity 7 Identity',
  ApplyRequest:
    'type 1 string, prior 2 Dynamic, planned 3 Dynamic, config 4 Dynamic, private 5 bytes, identity 7 Identity',
  ApplyResponse: 'state 1 Dynamic, private 2 bytes, diagnostics 3 Diagnostic*, legacy 4 bool, identity 5 Identity',
  ImportRequest: 'type 1 string, id 2 string, client 3 Client, identity 4 Identity',
  ImportResponse: 'imported 1 Imported*, diagnostics 2 Diagnostic*',
};
const ATTRIBUTE =
  'name 1 string, type 2 bytes, description 3 string, required 4 bool, optional 5 bool, computed 6 bool, ' +
  'sensitive 7 bool, deprecated 9 bool';
const ATTRIBUTE_ENDS = { 5: 'writeOnly 10 bool', 6: 'nested 10 NestedType, writeOnly 11 bool' };

export type MessageName = keyof typeof MESSAGES;

/** The request, the response, the name in version 6, and the name in version 5 if that differs. */
export const METHODS = {
  schema: ['Empty', 'Schemas', 'GetProviderSchema', 'GetSchema'],
  identitySchemas: ['Empty', 'IdentitySchemas', 'GetResourceIdentitySchemas'],
  validateProvider: [
    'ValidateProviderRequest',
    'ValidateProviderResponse',
    'ValidateProviderConfig',
    'PrepareProviderConfig',
  ],
  configure: ['ConfigureRequest', 'Checked', 'ConfigureProvider', 'Configure'],
  validate: ['ValidateRequest', 'Checked', 'ValidateResourceConfig', 'ValidateResourceTypeConfig'],
  validateData: ['ConfigRequest', 'Checked', 'ValidateDataResourceConfig', 'ValidateDataSourceConfig'],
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

export interface Dynamic {
  readonly msgpack?: Uint8Array | undefined;
  readonly json?: Uint8Array | undefined;
}

export interface WirePath {
  readonly steps: readonly { readonly name: string; readonly key: string; readonly index: number }[];
}

export interface WireDiagnostic {
  readonly severity: number;
  readonly summary: string;
  readonly detail: string;
  readonly path: WirePath | null;
}

/** One object as the provider hands it over. */
export interface WireObject {
  readonly state?: Dynamic | null | undefined;
  readonly private?: Uint8Array | undefined;
  readonly identity?: { readonly data: Dynamic | null } | null | undefined;
}

/** Any response: each method fills the fields that it has. */
export interface Response extends WireObject {
  readonly diagnostics?: readonly WireDiagnostic[];
  readonly replace?: readonly WirePath[];
  readonly legacy?: boolean;
  readonly imported?: readonly (WireObject & { readonly type: string })[];
}

function fieldsOf(text: string): Record<string, IField> {
  const fields = text.split(', ').filter(Boolean);
  return Object.fromEntries(
    fields.map((field) => {
      const [name = '', id, type = ''] = field.split(' ');
      return [name, { id: Number(id), type: type.replace('*', ''), ...(type.endsWith('*') && { rule: 'repeated' }) }];
    }),
  );
}

const roots = new Map<Protocol, protobuf.Root>();

function typeOf(protocol: Protocol, name: MessageName): protobuf.Type {
  let root = roots.get(protocol);
  if (!root) {
    const all = Object.entries({ ...MESSAGES, Attribute: `${ATTRIBUTE}, ${ATTRIBUTE_ENDS[protocol]}` });
    // With proto2 a field that is present keeps its zero, which tells the position 0 from no position.
    const nested = all.map(([message, text]) => [message, { edition: 'proto2', fields: fieldsOf(text) }]);
    root = protobuf.Root.fromJSON({ nested: Object.fromEntries(nested) } as INamespace);
    root.resolveAll();
    roots.set(protocol, root);
  }
  return root.get(name) as protobuf.Type;
}

export function encodeMessage(protocol: Protocol, name: MessageName, message: object): Uint8Array {
  return typeOf(protocol, name).encode(message).finish();
}

export function decodeMessage<T>(protocol: Protocol, name: MessageName, bytes: Uint8Array): T {
  return typeOf(protocol, name).decode(bytes) as T;
}

export function methodPath(protocol: Protocol, method: Method): string {
  const [, , name, oldName = name] = METHODS[method] as readonly string[];
  return `/tfplugin${protocol}.Provider/${protocol === 5 ? oldName : name}`;
}
