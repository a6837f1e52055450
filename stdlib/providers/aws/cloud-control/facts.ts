/** What AWS's schemas do not state about their types. */
import type { Pointer, TypeData } from './type-data.js';

const SECRET =
  /(Pass(word|phrase)(String|Plaintext)?|Secret(String|Binary|Value|Code)?|Token|Credentials?|ConnectionString|(Secret|SecretAccess|Private|Api|Auth|PreShared|Psk|License|Account|Signing|Hec|App|Application|Stream)Key(Value|Content|Pem)?|Psk)$/i;
const NO_SECRET =
  /^(Client(Request)?|Idempotency|Next|Creation|Change|Lock|Update|Version|Request|Id|Access|Refresh)Token$/;
const SECRETS_OF: Readonly<Record<string, RegExp>> = {
  'AWS::ApiGateway::ApiKey': /^Value$/,
  'AWS::Events::Connection': /^Value$/,
  'AWS::Cognito::UserPoolIdentityProvider': /^ProviderDetails$/,
  'AWS::Glue::Connection': /^ConnectionProperties$/,
  'AWS::Amplify::App': /^AccessToken$/,
};

export function isSecretName(type: string, name: string): boolean {
  if (SECRETS_OF[type]?.test(name)) return true;
  // Outside Cognito, where they name a unit of time, these two are credentials.
  const isCredential = /^(Access|Refresh)Token$/.test(name) && !type.startsWith('AWS::Cognito::');
  return isCredential || (SECRET.test(name) && !NO_SECRET.test(name));
}

/** Conditional create-only properties that AWS changes in place in all usual cases, on objects that are costly to replace. */
const IN_PLACE: Readonly<Record<string, RegExp>> = {
  'AWS::EC2::Instance': /^(InstanceType|UserData|EbsOptimized|SecurityGroupIds|PrivateDnsNameOptions)$/,
  'AWS::ElastiCache::ReplicationGroup': /^(AuthToken|NodeGroupConfiguration)$/,
  'AWS::Neptune::DBInstance': /./,
  'AWS::NeptuneGraph::Graph': /^ProvisionedMemory$/,
  'AWS::RDS::DBInstance':
    /^(AutoMinorVersionUpgrade|BackupRetentionPeriod|DBParameterGroupName|MultiAZ|PreferredMaintenanceWindow)$/,
};

export const isUpdatedInPlace = (type: string, pointer: Pointer): boolean => IN_PLACE[type]?.test(pointer) ?? false;

const DATA_ENDING = /(Bucket|Database|Volume|Disk|Repository|Snapshot|Vault|FileSystem|Backup|Data[sS]tore|::Table)$/;
const DATA_PROPERTY = /^(DeletionProtection|(Skip)?FinalSnapshot|(Backup|Message|Snapshot)Retention|AllocatedStorage$)/;
/** Types that only join or configure others. */
const GLUE_ENDING =
  /(Policy|Attachment|Association|Assignment|Rule|Permissions?|Member|Membership|Configuration|Config|Acl|ACL|Alias|Route|RecordSet|Tag|Filter|Settings|Ingress|Egress)$/;

export function holdsData({ name, holdsData: known, properties = {} }: TypeData): boolean | 'unknown' {
  if (known !== undefined) return known;
  const hasHint = Object.keys(properties).some((property) => DATA_PROPERTY.test(property));
  if (GLUE_ENDING.test(name)) return hasHint && 'unknown';
  return hasHint || DATA_ENDING.test(name) || 'unknown';
}
