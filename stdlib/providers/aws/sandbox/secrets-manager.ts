import { randomBytes, randomUUID } from 'node:crypto';
import type {
  CreateSecretRequest,
  DeleteSecretRequest,
  DescribeSecretRequest,
  GetSecretValueRequest,
  PutSecretValueRequest,
  RestoreSecretRequest,
  TagResourceRequest,
  UntagResourceRequest,
  UpdateSecretRequest,
} from '@aws-sdk/client-secrets-manager';
import { arnIn, load, Refusal, save, type Call } from './call.js';
import { operation, type Operations } from './json-protocol.js';
import { addTags, type Tag } from './tag-rules.js';

export interface StoredSecret {
  readonly ARN: string;
  readonly Name: string;
  readonly CreatedDate: number;
  Description?: string | undefined;
  KmsKeyId?: string | undefined;
  Tags: Tag[];
  DeletedDate?: number | undefined;
  /** Deleted without recovery. It is described once more before it goes. */
  doomed?: boolean;
  /** The current version, then the previous one. */
  versions: { id: string; text: string }[];
}

const STAGES = ['AWSCURRENT', 'AWSPREVIOUS'];
export const secretKey = (call: Call, name: string): string => `secretsmanager/${call.region}/${name}`;
const invalid = (message: string): Refusal => new Refusal('InvalidParameterException', message);
const notFound = (what = 'secret'): Refusal =>
  new Refusal('ResourceNotFoundException', `Secrets Manager can't find the specified ${what}.`);

export const secretOperations: Operations = {
  CreateSecret: operation<CreateSecretRequest>(
    ['Name', 'Description', 'KmsKeyId', 'SecretString', 'ClientRequestToken', 'Tags'],
    (input, call) => {
      const { Name = '' } = input;
      if (!/^[\w/+=.@-]{1,512}$/.test(Name)) {
        throw new Refusal('ValidationException', 'Invalid name. It must have 1 to 512 letters, digits or -/_+=.@');
      }
      const existing = load<StoredSecret>(call, secretKey(call, Name));
      if (existing?.DeletedDate) {
        // The sandbox gives this error once, and then acts as if the recovery days were over.
        call.storage.delete(secretKey(call, Name));
        const message =
          "You can't create this secret because a secret with this name is already scheduled for deletion.";
        throw new Refusal('InvalidRequestException', message);
      }
      if (existing) throw new Refusal('ResourceExistsException', `The secret ${Name} already exists.`);
      const ARN = arnIn(call, 'secretsmanager', `secret:${Name}-${randomBytes(3).toString('hex')}`);
      const secret = {
        ARN,
        Name,
        CreatedDate: Date.now() / 1000,
        Tags: addTags([], input.Tags, invalid),
        versions: [],
      };
      return change(call, secret, input);
    },
  ),

  DescribeSecret: operation<DescribeSecretRequest>(['SecretId'], ({ SecretId }, call) => {
    const { versions, doomed, ...described } = secretOf(call, SecretId);
    if (doomed) call.storage.delete(secretKey(call, described.Name));
    return { ...described, VersionIdsToStages: Object.fromEntries(versions.map(({ id }, at) => [id, [STAGES[at]]])) };
  }),

  GetSecretValue: operation<GetSecretValueRequest>(['SecretId', 'VersionStage'], (input, call) => {
    const { VersionStage = 'AWSCURRENT' } = input;
    const { ARN, Name, versions } = liveSecret(call, input.SecretId);
    const version = versions[STAGES.indexOf(VersionStage)];
    if (!version) throw notFound(`secret value for staging label: ${VersionStage}`);
    return { ARN, Name, VersionId: version.id, SecretString: version.text, VersionStages: [VersionStage] };
  }),

  PutSecretValue: operation<PutSecretValueRequest>(
    ['SecretId', 'SecretString', 'ClientRequestToken'],
    (input, call) => {
      if (input.SecretString === undefined)
        throw new Refusal('InvalidRequestException', 'You must provide SecretString.');
      return change(call, liveSecret(call, input.SecretId), input);
    },
  ),

  UpdateSecret: operation<UpdateSecretRequest>(
    ['SecretId', 'Description', 'KmsKeyId', 'SecretString', 'ClientRequestToken'],
    (input, call) => change(call, liveSecret(call, input.SecretId), input),
  ),

  TagResource: operation<TagResourceRequest>(['SecretId', 'Tags'], ({ SecretId, Tags }, call) => {
    const secret = liveSecret(call, SecretId);
    return store(call, { ...secret, Tags: addTags(secret.Tags, Tags, invalid) });
  }),

  UntagResource: operation<UntagResourceRequest>(['SecretId', 'TagKeys'], ({ SecretId, TagKeys }, call) => {
    const secret = liveSecret(call, SecretId);
    return store(call, { ...secret, Tags: secret.Tags.filter(({ Key }) => !TagKeys?.includes(Key)) });
  }),

  DeleteSecret: operation<DeleteSecretRequest>(
    ['SecretId', 'RecoveryWindowInDays', 'ForceDeleteWithoutRecovery'],
    ({ SecretId, RecoveryWindowInDays: days, ForceDeleteWithoutRecovery: doomed = false }, call) => {
      if (days !== undefined && (doomed || days < 7 || days > 30)) {
        throw invalid('RecoveryWindowInDays must be 7 to 30, and cannot be used with ForceDeleteWithoutRecovery.');
      }
      const secret = doomed ? secretOf(call, SecretId) : liveSecret(call, SecretId);
      const DeletedDate = Date.now() / 1000;
      const DeletionDate = DeletedDate + (doomed ? 0 : (days ?? 30) * 86_400);
      return { ...store(call, { ...secret, DeletedDate, doomed }), DeletionDate };
    },
  ),

  RestoreSecret: operation<RestoreSecretRequest>(['SecretId'], ({ SecretId }, call) => {
    const secret = secretOf(call, SecretId);
    if (secret.doomed) throw notFound();
    return store(call, { ...secret, DeletedDate: undefined });
  }),
};

/** Takes a name or an ARN. */
function secretOf(call: Call, id = ''): StoredSecret {
  const name = /^arn:.*?:secret:(.+)-\w{6}$/.exec(id)?.[1];
  const secret = load<StoredSecret>(call, secretKey(call, name ?? id));
  if (!secret || (name !== undefined && secret.ARN !== id)) throw notFound();
  return secret;
}

function liveSecret(call: Call, id: string | undefined): StoredSecret {
  const secret = secretOf(call, id);
  if (!secret.DeletedDate) return secret;
  const message = "You can't perform this operation on the secret because it was marked for deletion.";
  throw new Refusal('InvalidRequestException', message);
}

function store(call: Call, secret: StoredSecret): object {
  save(call, secretKey(call, secret.Name), secret);
  return { ARN: secret.ARN, Name: secret.Name };
}

function change(call: Call, secret: StoredSecret, input: Omit<UpdateSecretRequest, 'SecretId'>): object {
  const { Description = secret.Description, KmsKeyId = secret.KmsKeyId, SecretString: text } = input;
  const { ClientRequestToken: id = randomUUID() } = input;
  if (Description && Description.length > 2048) throw invalid('The description must have at most 2048 characters.');
  if (text !== undefined) {
    if (text === '' || Buffer.byteLength(text) > 65_536) throw invalid('SecretString must have 1 to 65536 bytes.');
    const repeated = secret.versions.find((version) => version.id === id);
    if (!repeated) secret.versions = [{ id, text }, ...secret.versions].slice(0, STAGES.length);
    else if (repeated.text !== text)
      throw new Refusal('ResourceExistsException', "You can't modify an existing version.");
  }
  const changed = { ...secret, Description: Description || undefined, KmsKeyId: KmsKeyId || undefined };
  return { ...store(call, changed), VersionId: text === undefined ? undefined : id };
}
