/** Invents the values that AWS would choose for a new object. */
import { randomBytes, randomUUID } from 'node:crypto';
import type { Json, JsonObject } from '../../../../../src/plugin/index.js';
import { partitionOf } from '../../arn.js';
import { mapFields } from '../../cloud-control/compare.js';
import { fieldOf } from '../../cloud-control/documents.js';
import { declareType, type Property } from '../../cloud-control/properties.js';
import type { TypeData } from '../../cloud-control/type-data.js';
import { ACCOUNT, arnIn, type Call } from '../call.js';
import { isObject } from '../../../is-object.js';

const ID_PREFIXES: Readonly<Record<string, string>> = {
  SecurityGroup: 'sg',
  InternetGateway: 'igw',
  RouteTable: 'rtb',
  NatGateway: 'nat',
  NetworkInterface: 'eni',
  Instance: 'i',
  Volume: 'vol',
  LaunchTemplate: 'lt',
  TransitGateway: 'tgw',
  FileSystem: 'fs',
};
/** The values that AWS documents for settings that are left out, for the types whose programs often read them. */
const DEFAULTS: Readonly<Record<string, JsonObject>> = {
  'AWS::SQS::Queue': { DelaySeconds: 0, MessageRetentionPeriod: 345_600, VisibilityTimeout: 30 },
  'AWS::IAM::Role': { Path: '/', MaxSessionDuration: 3600 },
  'AWS::Lambda::Function': { MemorySize: 128, Timeout: 3 },
};
const DEEPEST = 4;

interface Naming {
  readonly call: Call;
  readonly type: TypeData;
  readonly model: JsonObject;
  readonly name: string;
}

const hex = (length: number): string => randomBytes(length).toString('hex').slice(0, length);

function ownArn({ call, type, model, name }: Naming): string {
  const [, service = '', kind = ''] = type.name.toLowerCase().split('::');
  const known: JsonObject = {
    ...model,
    Partition: partitionOf(call.region).name,
    Region: call.region,
    Account: ACCOUNT,
  };
  const part = (_: string, key: string): string => (typeof known[key] === 'string' ? known[key] : name);
  return type.arn?.replace(/\$\{(\w+)\}/g, part) ?? arnIn(call, service, `${kind}/${name}`);
}

function inventText(key: string, naming: Naming): string {
  const { call, type, name } = naming;
  const host = `${hex(10)}.sandbox.invalid`;
  if (/arns?$/i.test(key)) return ownArn(naming);
  if (key === 'QueueUrl') return `https://sqs.${call.region}.sandbox.invalid/${ACCOUNT}/${name}`;
  if (/(url|uri|endpoint)s?$/i.test(key)) return `https://${host}`;
  if (/ip(v4)?(Address)?$/i.test(key)) return '192.0.2.10';
  if (/(Domain|Dns|Host)(Name)?$|Address$|NameServers$/i.test(key)) return host;
  if (/(Time|Date|At|Timestamp)$/.test(key)) return '2020-01-01T00:00:00Z';
  if (/(Account|Owner)(Id)?$/.test(key)) return ACCOUNT;
  if (key === 'AvailabilityZone') return `${call.region}a`;
  if (key.endsWith('Port')) return '443';
  if (/Version(Number)?$/.test(key) && !type.identifier.includes(key)) return '1';
  return /(Id|Name|Identifier)$/i.test(key) ? name : `sandbox-${hex(8)}`;
}

function invent(key: string, property: Property, naming: Naming, depth = 0): Json | undefined {
  const { allowed, fields, items, type, oneOf } = property;
  if (depth > DEEPEST || property.document) return undefined;
  if (allowed)
    return allowed.find((each) => /^(active|available|ready)$/i.test(JSON.stringify(each).slice(1, -1))) ?? allowed[0];
  if (fields) return mapFields(fields as JsonObject, (_, name) => invent(name, fields[name] ?? {}, naming, depth + 1));
  if (type === 'list') return [invent(key, items ?? {}, naming, depth + 1) ?? []].flat();
  if (type === 'integer' || type === 'number') return key.endsWith('Port') ? 443 : (property.min ?? 1);
  if (type === 'boolean') return false;
  return type === 'map' || oneOf ? undefined : inventText(key, naming);
}

/** Fills in the read-only parts of a value. */
function filled(key: string, given: Json | undefined, property: Property, naming: Naming): Json | undefined {
  const { readOnly, fields = {} } = property;
  if (readOnly) return given ?? invent(key, property, naming);
  if (given !== undefined && !isObject(given)) return given;
  const own = Object.entries(fields).filter(([name, field]) => field.readOnly || fieldOf(given, name) !== undefined);
  if (own.length === 0 || (given === undefined && own.length < Object.keys(fields).length)) return given;
  const inner = own.map(([name, field]) => [name, filled(name, fieldOf(given, name), field, naming)] as const);
  return { ...given, ...Object.fromEntries(inner.filter(([, value]) => value !== undefined)) } as JsonObject;
}

function newName({ name }: TypeData): string {
  const [, service, kind = ''] = name.split('::');
  if (service === 'KMS') return randomUUID();
  return service === 'EC2' || service === 'EFS' ? `${ID_PREFIXES[kind] ?? kind.toLowerCase()}-${hex(17)}` : hex(12);
}

/** The model with its read-only values, its defaults, and every part of its identifier. */
export function completed(call: Call, type: TypeData, given: JsonObject): JsonObject {
  const chosen = given[type.namedBy?.at(-1) ?? ''];
  const isNamed = typeof chosen === 'string' && !type.name.startsWith('AWS::EC2::');
  const naming = { call, type, model: given, name: isNamed ? chosen : newName(type) };
  const { outputs } = declareType(type);
  const model: Record<string, Json> = { ...DEFAULTS[type.name], ...given };
  for (const [key, property] of Object.entries(outputs)) {
    const isPicked = type.identifier.includes(key) || key === 'AvailabilityZone';
    // An id of another kind than the object's name is still its own, and must differ from that of a namesake.
    const own = isNamed && key.endsWith('Id') ? { ...naming, name: hex(12) } : naming;
    const value = filled(key, model[key], isPicked ? { ...property, readOnly: true } : property, own);
    if (value !== undefined) model[key] = value;
  }
  return model;
}
