import { valueAt } from '../../../core/path.js';
import { isList, UNKNOWN, type Mapping, type Value } from '../../../core/value.js';
import type { Counterpart } from '../../../plugin/provider-contract.js';
import { digitsOf, guidOf, hostOf } from '../../simulated/invent.js';
import { ARN_FORMS, ID_FORMS, ID_PREFIXES, OUTPUT_FORMS, SERVICES } from './aws-forms.js';
import { fillIn, textIn, type Recipe, type Subject } from './recipe.js';

/** The account of the built-in provider's emulator. */
const ACCOUNT = '123456789012';
const CALLER = `<GetCallerIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><GetCallerIdentityResult>
<Arn>arn:aws:iam::${ACCOUNT}:user/sandbox</Arn><UserId>AIDASANDBOX</UserId><Account>${ACCOUNT}</Account>
</GetCallerIdentityResult></GetCallerIdentityResponse>`;
const NO_TABLE = JSON.stringify({ __type: 'com.amazonaws.dynamodb.v20120810#ResourceNotFoundException' });
const ZONES = ['a', 'b', 'c'];
const BALANCERS: Readonly<Record<string, string>> = { network: 'net', gateway: 'gwy' };
/** A part of a database engine's name, with its port and a version. */
const ENGINES = [
  ['postgres', 5432, '17.4'],
  ['sqlserver', 1433, '16.00'],
  ['oracle', 1521, '19'],
  ['mariadb', 3306, '11.4'],
] as const;
const MYSQL = ['mysql', 3306, '8.0'] as const;
const KEY_TYPES: Mapping = { S: 'string', N: 'number', B: 'binary' };

const regionOf = ({ view, settings }: Subject): string => textIn(view, 'region') ?? textIn(settings, 'region') ?? '';

function partitionOf(region: string): string {
  return region.startsWith('cn-') ? 'aws-cn' : region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';
}

/** Such as `euw1-az2` for `eu-west-1b`. */
function zoneIdOf(zone: string): string {
  const number = Number.parseInt(zone.slice(-1), 36) - 9;
  return `${zone.slice(0, -1).replace(/-(?:([ns])(?:orth|outh))?([a-z])[a-z]*-/, '$1$2')}-az${number}`;
}

/** The service of a type, and the words of its name that are left for the kind of object. */
function serviceOf(type: string): readonly [string, string] {
  const words = type.split('_').slice(1);
  const length = SERVICES.has(words.slice(0, 2).join('_')) ? 2 : 1;
  const [start, kind] = [words.slice(0, length).join('_'), words.slice(length).join('-')];
  if (ID_PREFIXES.has(type) && !/^(ec2|ebs|efs|fsx|default)$/.test(start)) return ['ec2', words.join('-')];
  return [start === 'default' ? 'ec2' : (SERVICES.get(start) ?? start), kind || start];
}

function usualArnForm(type: string): string {
  const [service, kind] = serviceOf(type);
  const region = /^(iam|cloudfront|organizations|globalaccelerator)$/.test(service) ? '' : '{region}';
  const separator = /^(rds|elasticache|redshift|lambda)$/.test(service) ? ':' : '/';
  return `${service}:${region}:{account}:${kind}${separator}{id}`;
}

/** What the object's properties give for a blank of a form. */
function propertyIn(view: Mapping, blank: string): string | undefined {
  const [, part, key = blank] = /^(name|path)_in_(.*)/.exec(blank) ?? [];
  const text = textIn(view, key);
  return part ? text?.replace(part === 'name' ? /^.*[:/]/ : /^[^/]*\/+/, '') : text;
}

function nameOf({ view, name }: Subject): string | undefined {
  if (view['name'] !== UNKNOWN) return name;
  const isFifo = (view['fifo_queue'] ?? view['fifo_topic']) === true;
  return propertyIn(view, 'name_in_arn') ?? (isFifo ? `${name}.fifo` : name);
}

/** The id, the ARN and the other outputs that have a form. */
function formed(subject: Subject): Record<string, string> {
  const { type, view, hex, identity } = subject;
  const region = regionOf(subject);
  const name = nameOf(subject);
  const parts: Record<string, string | undefined> = {
    name,
    region,
    partition: partitionOf(region),
    account: ACCOUNT,
    default: 'default',
    hex: hex.slice(0, 16),
    short: hex.slice(0, 10),
    upper: hex.slice(0, 13).toUpperCase(),
    digits: digitsOf(hex, 10),
    guid: guidOf(hex),
    path: textIn(view, 'path') ?? '/',
    balancer: BALANCERS[textIn(view, 'load_balancer_type') ?? ''] ?? 'app',
    published: view['publish'] === true ? '1' : '$LATEST',
  };
  const fill = (form: string): string => fillIn(form, (key) => parts[key] ?? propertyIn(view, key), hex.slice(0, 10));

  const [only, another] = identity?.filter((key) => key !== 'account_id' && key !== 'region') ?? [];
  const key = another ? undefined : only;
  const ofIdentity = key === 'id' ? '{short}' : key?.endsWith('arn') && !textIn(view, key) ? '{arn}' : undefined;
  const prefix = ID_PREFIXES.get(type);
  const idForm = prefix ? `${prefix}-0{hex}` : (ID_FORMS.get(type) ?? ofIdentity ?? `{${key ?? 'name'}|name}`);
  // A lookup may have been given its id or its ARN.
  parts['id'] = textIn(view, 'id') ?? fill(idForm === '{arn}' ? '{name}' : idForm);
  const resource = fill(ARN_FORMS.get(type) ?? usualArnForm(type)).replace(':parameter//', ':parameter/');
  const arn = (parts['arn'] = textIn(view, 'arn') ?? `arn:${parts['partition']}:${resource}`);
  const id = (parts['id'] = idForm === '{arn}' ? arn : parts['id']);

  const noun = type.split('_').at(-1);
  const others = Object.entries(OUTPUT_FORMS[type] ?? {}).map(([output, form]) => [output, fill(form)] as const);
  return {
    id,
    arn,
    region,
    ...(name && { name }),
    [`${noun}_id`]: id,
    [`${noun}_arn`]: arn,
    ...Object.fromEntries(others),
  };
}

/** The type that a property such as `default_route_table_id` or `kms_key_arn` refers to. */
function typeNamedBy(noun: string, table: ReadonlyMap<string, string>): string | undefined {
  const words = noun.split('_');
  const endings = words.map((_, at) => words.slice(at).join('_'));
  return endings
    .flatMap((end) => ['', 'iam_', 'ec2_', 'ebs_', 'kms_', 'sns_'].map((service) => `aws_${service}${end}`))
    .find((type) => table.has(type) && type !== 'aws_iam_group');
}

/** The id or the ARN of another object, of which only a property's name tells the type. */
function referredTo(property: string, hex: string, subject: Subject): string | undefined {
  const [, noun, kind] = /^(?:(.*)_)?(id|arn)$/.exec(property.replace(/kms_key_id$/, 'kms_key_arn')) ?? [];
  if (!kind) return undefined;
  const own = subject.type.replace(/s$/, '');
  const guess = noun ? `aws_${serviceOf(own)[0]}_${noun}` : own;
  const type = typeNamedBy(noun ?? own, kind === 'id' ? ID_PREFIXES : ARN_FORMS) ?? (kind === 'arn' && guess);
  const [view, name] = [{ region: regionOf(subject) }, propertyIn(subject.view, `name_in_${noun}_name`)];
  return type ? formed({ ...subject, type, view, name, identity: undefined, hex })[kind] : undefined;
}

/** The provider plans one for each domain, in the order of the domains. A wildcard shares the record of its parent. */
function validationOptions({ view, hex }: Subject): Value {
  const others = view['subject_alternative_names'];
  const domains = [view['domain_name'], ...(isList(others) ? others : [])].filter((one) => typeof one === 'string');
  return [...new Set(domains)].sort().map((domain) => ({
    domain_name: domain,
    resource_record_name: `_${hex.slice(0, 32)}.${domain.replace(/^\*\./, '')}.`,
    resource_record_type: 'CNAME',
    resource_record_value: `_${hex.slice(32)}.sandbox.invalid.`,
  }));
}

function databaseOutputs({ type, view, hex }: Subject): Mapping {
  const [, usualPort, usualVersion] = ENGINES.find(([engine]) => textIn(view, 'engine')?.includes(engine)) ?? MYSQL;
  const port = typeof view['port'] === 'number' ? view['port'] : usualPort;
  const version = textIn(view, 'engine_version') ?? usualVersion;
  const address = hostOf(hex);
  return {
    address,
    port,
    endpoint: type === 'aws_db_instance' ? `${address}:${port}` : address,
    engine_version: version,
    engine_version_actual: version,
  };
}

/** The outputs that are more than a form with blanks. */
function particular(subject: Subject): Mapping {
  const { type, name = '', hex } = subject;
  const region = regionOf(subject);
  const zones = ZONES.map((zone) => region + zone);
  const host = hostOf(hex);
  const image = `ami-0${hex.slice(0, 16)}`;
  switch (type) {
    case 'aws_availability_zones':
      return { id: region, names: zones, zone_ids: zones.map(zoneIdOf) };
    case 'aws_subnets':
      return { ids: ZONES.map((zone) => `subnet-0${hex.slice(0, 15)}${zone}`) };
    case 'aws_ssm_parameter':
      return /^\/aws\/service\/.*\b(ami|image_id)\b/.test(name) ? { value: image, insecure_value: image } : {};
    case 'aws_route53_zone':
      return { name_servers: [1, 2, 3, 4].map((number) => `ns-${number}.${host}`) };
    case 'aws_route53_record':
      // Only the zone's id is known here, so a name within the zone gets an invented domain.
      return { fqdn: name.includes('.') ? name.replace(/\.$/, '') : `${name}.${host}`.replace(/^\./, '') };
    case 'aws_db_instance':
    case 'aws_rds_cluster':
    case 'aws_rds_cluster_instance':
      return databaseOutputs(subject);
    case 'aws_acm_certificate':
      return { domain_validation_options: validationOptions(subject) };
    case 'aws_eks_cluster': {
      const certificate = `-----BEGIN CERTIFICATE-----\n${hex}\n-----END CERTIFICATE-----\n`;
      return {
        // Only a cluster on an Outpost has this id.
        cluster_id: null,
        certificate_authority: [{ data: Buffer.from(certificate).toString('base64') }],
        identity: [{ oidc: [{ issuer: `https://oidc.eks.${region}.sandbox.invalid/id/${hex.slice(0, 32)}` }] }],
      };
    }
    default:
      return {};
  }
}

function keyOf(outputs: Mapping, property: string): Value {
  const name = textIn(outputs, property);
  const attributes = outputs['attribute'];
  const attribute = (isList(attributes) ? attributes : []).find((one) => valueAt(one, ['name']) === name);
  return name ? { name, type: KEY_TYPES[textIn(attribute ?? null, 'type') ?? 'S'] ?? null } : null;
}

function counterpartOf(type: string, outputs: Mapping): Counterpart | undefined {
  const base = { source: 'aws', config: { region: outputs['region'] ?? null } };
  if (type === 'aws_s3_bucket')
    return { ...base, type: 's3:Bucket', inputs: { name: outputs['bucket'] ?? null, blockPublicAccess: false } };
  if (type !== 'aws_dynamodb_table') return undefined;
  const inputs = {
    name: outputs['name'] ?? null,
    partitionKey: keyOf(outputs, 'hash_key'),
    sortKey: keyOf(outputs, 'range_key'),
  };
  return { ...base, type: 'dynamodb:Table', inputs };
}

export const aws: Recipe = {
  copied: ['region', 'default_tags', 'ignore_tags', 'skip_region_validation'],
  defaults: { region: 'us-east-1' },
  signIn: () => ({
    access_key: 'sandbox',
    secret_key: 'sandbox',
    max_retries: 1,
    skip_metadata_api_check: true,
    s3_use_path_style: true,
  }),
  answer({ headers, body }) {
    if (body.includes('Action=GetCallerIdentity')) return [200, 'text/xml', CALLER];
    // The plan for an existing table reads it, and goes on if it is not found.
    return headers['x-amz-target']?.includes('DynamoDB_20120810.DescribeTable')
      ? [400, 'application/x-amz-json-1.0', NO_TABLE]
      : undefined;
  },
  place: (settings) => ({ account: ACCOUNT, region: textIn(settings, 'region') ?? '' }),
  pureLookups: `iam_policy_document caller_identity region partition arn default_tags service service_principal
    billing_service_account cloudtrail_service_account elb_service_account elb_hosted_zone_id lb_hosted_zone_id
    elastic_beanstalk_hosted_zone ecr_lifecycle_policy_document cloudwatch_log_data_protection_policy_document`
    .split(/\s+/)
    .map((type) => `aws_${type}`),
  outputs: (subject) => ({ ...formed(subject), ...particular(subject) }),
  byName(name, hex, subject) {
    const zone = textIn(subject.view, 'availability_zone') ?? regionOf(subject) + ZONES[0];
    if (/(^|_)(account_id|owner_id|owner_account|owner|catalog_id|registry_id)$/.test(name)) return ACCOUNT;
    if (name === 'availability_zone') return zone;
    if (name === 'availability_zone_id') return zoneIdOf(zone);
    if (/(^|_)region$/.test(name)) return regionOf(subject);
    if (name.endsWith('zone_id')) return `Z${digitsOf(hex, 13)}`;
    if (name === 'path' && subject.type.startsWith('aws_iam_')) return '/';
    // Their names suggest a JSON document and an address, which they are not.
    if (name === 'ssl_policy' || name === 'preserve_client_ip') return null;
    if (name === 'website_endpoint') return hostOf(hex);
    return referredTo(name, hex, subject);
  },
  counterpartOf,
};
