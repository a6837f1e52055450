import { valueAt } from '../../../core/path.js';
import { isList, type Mapping, type Value } from '../../../core/value.js';
import type { Counterpart } from '../../../plugin/provider-contract.js';
import { digitsOf, guidOf, hostOf } from '../../simulated/invent.js';
import { ARN_FORMS, ID_FORMS, ID_PREFIXES } from './aws-forms.js';
import { fillIn, lastPart, textIn, type Recipe, type Subject } from './recipe.js';

/** The account of the built-in provider's emulator. */
const ACCOUNT = '123456789012';
const CALLER = `<GetCallerIdentityResponse xmlns="https://sts.amazonaws.com/doc/2011-06-15/"><GetCallerIdentityResult>
<Arn>arn:aws:iam::${ACCOUNT}:user/sandbox</Arn><UserId>AIDASANDBOX</UserId><Account>${ACCOUNT}</Account>
</GetCallerIdentityResult></GetCallerIdentityResponse>`;
const NO_TABLE = JSON.stringify({ __type: 'com.amazonaws.dynamodb.v20120810#ResourceNotFoundException' });
const ZONES = ['a', 'b', 'c'];
const KEY_TYPES: Mapping = { S: 'string', N: 'number', B: 'binary' };

const regionOf = ({ view, settings }: Subject): string => textIn(view, 'region') ?? textIn(settings, 'region') ?? '';

function partitionOf(region: string): string {
  return region.startsWith('cn-') ? 'aws-cn' : region.startsWith('us-gov-') ? 'aws-us-gov' : 'aws';
}

/** The id and the ARN of an object. `type` may be another than the subject's, for an object that it only refers to. */
function identifiers(type: string, subject: Subject): { readonly id: string; readonly arn: string } {
  const { view, name, hex, identity } = subject;
  const region = regionOf(subject);
  const [, service = '', ...words] = type.split('_');
  const prefix = ID_PREFIXES.get(type);
  const parts: Record<string, string | undefined> = {
    name,
    region,
    account: ACCOUNT,
    hex: hex.slice(0, 16),
    short: hex.slice(0, 10),
    upper: `Z${hex.slice(0, 13).toUpperCase()}`,
    guid: guidOf(hex),
    path: textIn(view, 'path') ?? '/',
    id: prefix && `${prefix}-0${hex.slice(0, 16)}`,
  };
  const fill = (form: string): string => {
    const partOf = (key: string): string | undefined =>
      parts[key] ?? (textIn(view, key) && lastPart(textIn(view, key) ?? ''));
    return fillIn(form, partOf, hex.slice(0, 10));
  };

  const [only, another] = identity?.filter((key) => key !== 'account_id' && key !== 'region') ?? [];
  const ofIdentity = only && !another ? only : undefined;
  const idForm = ID_FORMS.get(type) ?? (ofIdentity?.endsWith('arn') && !textIn(view, ofIdentity) ? '{arn}' : undefined);
  const given = ofIdentity && textIn(view, ofIdentity);
  parts['id'] ??=
    idForm && idForm !== '{arn}'
      ? fill(idForm)
      : (given ?? (ofIdentity === 'id' ? undefined : name) ?? hex.slice(0, 10));
  const usual = prefix
    ? `ec2:{region}:{account}:${[service, ...words].join('-').replace(/^(ec2|default)-/, '')}/{id}`
    : `${service}:{region}:{account}:${words.join('-') || service}/{name|id}`;
  const arn = `arn:${partitionOf(region)}:${fill(ARN_FORMS.get(type) ?? usual)}`;
  return { id: idForm === '{arn}' ? arn : parts['id'], arn };
}

/** The type that a property such as `default_route_table_id` or `kms_key_arn` refers to. */
function typeNamedBy(noun: string, table: ReadonlyMap<string, string>): string | undefined {
  const words = noun.split('_');
  const endings = words.map((_, at) => words.slice(at).join('_'));
  return endings
    .flatMap((end) => ['', 'iam_', 'ec2_', 'ebs_', 'sns_'].map((service) => `aws_${service}${end}`))
    .find((type) => table.has(type));
}

function particular(subject: Subject, id: string, arn: string): Mapping {
  const { type, view, name, hex } = subject;
  const region = regionOf(subject);
  const host = hostOf(hex);
  const image = `ami-0${hex.slice(0, 16)}`;
  const port = /postgres/.test(textIn(view, 'engine') ?? '') ? 5432 : 3306;
  const invoked = `${arn.split(':', 2).join(':')}:apigateway:${region}:lambda:path/2015-03-31/functions/${arn}/invocations`;
  switch (type) {
    case 'aws_availability_zones':
      return {
        id: region,
        names: ZONES.map((zone) => region + zone),
        zone_ids: ZONES.map((_, at) => `${region}-az${at + 1}`),
      };
    case 'aws_ami':
      return { image_id: id, architecture: 'x86_64', root_device_name: '/dev/xvda', virtualization_type: 'hvm' };
    case 'aws_ssm_parameter':
      return /^\/aws\/service\/.*\b(ami|image_id)\b/.test(name ?? '') ? { value: image, insecure_value: image } : {};
    case 'aws_subnets':
      return { ids: ZONES.map((zone) => `subnet-0${hex.slice(0, 15)}${zone}`) };
    case 'aws_sqs_queue':
      return { url: id };
    case 'aws_kms_key':
      return { key_id: id };
    case 'aws_route53_zone':
      return { zone_id: id };
    case 'aws_lambda_function':
    case 'aws_lambda_alias':
      return { invoke_arn: invoked, qualified_arn: `${arn}:$LATEST`, version: '$LATEST' };
    case 'aws_api_gateway_rest_api':
    case 'aws_apigatewayv2_api':
      return { execution_arn: `arn:${partitionOf(region)}:execute-api:${region}:${ACCOUNT}:${id}` };
    case 'aws_ecr_repository':
      return { repository_url: `${host}/${name}`, registry_id: ACCOUNT };
    case 'aws_db_instance':
      return { address: host, endpoint: `${host}:${port}`, port };
    case 'aws_rds_cluster':
      return { endpoint: host, reader_endpoint: `ro-${host}`, port };
    case 'aws_acm_certificate': {
      const domain = textIn(view, 'domain_name') ?? host;
      const record = { resource_record_name: `_${hex.slice(0, 32)}.${domain}.`, resource_record_type: 'CNAME' };
      return { domain_validation_options: [{ domain_name: domain, ...record, resource_record_value: `${host}.` }] };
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
  outputs(subject) {
    const { id, arn } = identifiers(subject.type, subject);
    const noun = subject.type.split('_').at(-1);
    return {
      id,
      arn,
      region: regionOf(subject),
      [`${noun}_id`]: id,
      [`${noun}_arn`]: arn,
      ...particular(subject, id, arn),
    };
  },
  byName(name, hex, subject) {
    if (/(^|_)(account_id|owner_id|owner_account|owner|catalog_id|registry_id)$/.test(name)) return ACCOUNT;
    if (name === 'availability_zone') return regionOf(subject) + ZONES[0];
    if (/(^|_)region$/.test(name)) return regionOf(subject);
    if (/zone_id$/.test(name)) return `Z${digitsOf(hex, 13)}`;
    const [, noun = '', kind] = /^(?:(.*)_)?(id|arn)$/.exec(name) ?? [];
    const type = kind && typeNamedBy(noun || subject.type.replace(/s$/, ''), kind === 'id' ? ID_PREFIXES : ARN_FORMS);
    if (!type && kind !== 'arn') return undefined;
    const other = { ...subject, view: { region: regionOf(subject) }, name: undefined, identity: undefined, hex };
    return identifiers(type || subject.type, other)[kind === 'id' ? 'id' : 'arn'];
  },
  counterpartOf,
};
