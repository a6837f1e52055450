/** What AWS's schemas do not state about their types. */
import type { Pointer, TypeData } from './type-data.js';

const SECRET =
  /(Pass(word|phrase)(s|String|Plaintext|Param)?|Secret(String|Binary|Value|Code)?|Token(Value)?|Credentials?(Map)?|Auth(orization)?Code|Activation(Code|Key)|Keytab|HostKeyBody|ConnectionString|(Secret|Access|Restricted|Nwk|NwkS(Int|Enc)?|AppS|Private|Api|Auth|PreShared|Psk|License|Account|Signing|Hec|App|Application|Stream)Key(Value|Content|Pem)?|Psk)$/i;
const NO_SECRET =
  /^(Client(Request)?|Idempotency|Next|Creation|Change|Lock|Update|Version|Request|Id|Access|Refresh)Token$/;
const SECRETS_OF: Readonly<Record<string, RegExp>> = {
  'AWS::ApiGateway::ApiKey': /^Value$/,
  'AWS::Events::Connection': /^Value$/,
  'AWS::Cognito::UserPoolIdentityProvider': /^ProviderDetails$/,
  'AWS::Glue::Connection': /^ConnectionProperties$/,
  'AWS::IVS::StreamKey': /^Value$/,
  'AWS::Route53GlobalResolver::AccessToken': /^Value$/,
  'AWS::DMS::Endpoint': /^SecurityDbEncryption$/,
  'AWS::EVS::Environment': /^(Solution|Vsan)Key$/,
  'AWS::InspectorV2::CodeSecurityIntegration': /^(code|manifestCode)$/,
};

export function isSecretName(type: string, name: string): boolean {
  if (SECRETS_OF[type]?.test(name)) return true;
  // Outside Cognito, where they name a unit of time, these two are credentials.
  const isCredential = /^(Access|Refresh)Token$/.test(name) && !type.startsWith('AWS::Cognito::');
  return isCredential || (SECRET.test(name) && !NO_SECRET.test(name));
}

/** Conditional create-only properties that say what an object is or comes from. AWS refuses nearly every change to them. */
const IDENTITY =
  /^(KeySchema|LocalSecondaryIndexes|Engine|MasterUsername|\w*SnapshotIdentifier|Source(DB|Dbi)\w+|GlobalTableSourceArn|RestoreTime|UseLatestRestorableTime|EventBusName|DomainName|Region|VpcId|\w*GatewayId|LinkId|BlockDeviceMappings|DurableConfig)$/;

/** The other conditional ones are sent in place, which destroys nothing if AWS refuses. */
export const usuallyReplaces = (pointer: Pointer): boolean => IDENTITY.test(pointer);

const PASSWORD_OF_DATA =
  /^(SecretString|GenerateSecretString|(Master|Admin)UserPassword|RotateMasterUserPassword|TdeCredentialPassword)$/;

/** A handler compares with what it can read, so it would undo a rotation, make a new secret, or refuse the update. */
export function isSentOnce({ conditional = [], required = [] }: TypeData, pointer: Pointer): boolean {
  return !required.includes(pointer) && (PASSWORD_OF_DATA.test(pointer) || conditional.includes(pointer));
}

export const keepsOrder = (name: string): boolean =>
  /^(CacheBehaviors|Command|EntryPoint|Layers|Stages|Steps)$/.test(name);

/** Lists to which a resource of another type can add an item. */
export const SHARED_LISTS: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  'AWS::EC2::SecurityGroup': {
    SecurityGroupIngress: 'AWS::EC2::SecurityGroupIngress',
    SecurityGroupEgress: 'AWS::EC2::SecurityGroupEgress',
  },
  'AWS::IAM::Role': { Policies: 'AWS::IAM::RolePolicy', ManagedPolicyArns: 'AWS::IAM::ManagedPolicy' },
  'AWS::IAM::User': { Policies: 'AWS::IAM::UserPolicy', ManagedPolicyArns: 'AWS::IAM::ManagedPolicy' },
  'AWS::IAM::Group': { Policies: 'AWS::IAM::GroupPolicy', ManagedPolicyArns: 'AWS::IAM::ManagedPolicy' },
  'AWS::IAM::ManagedPolicy': { Roles: 'AWS::IAM::Role', Users: 'AWS::IAM::User', Groups: 'AWS::IAM::Group' },
};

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
