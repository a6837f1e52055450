import { randomUUID } from 'node:crypto';
import type { DescribeSecretResponse } from '@aws-sdk/client-secrets-manager';
import {
  ProviderError,
  type Existing,
  type InferFields,
  type Marked,
  type WithOwnership,
} from '../../../../src/plugin/index.js';
import { alreadyExists } from '../already-exists.js';
import { isBase64 } from '../base64.js';
import { isAwsError, type AwsError } from '../connection/aws-error.js';
import { MINUTE } from '../connection/service.js';
import { openSecretsManager, type SecretsManager } from '../connection/services.js';
import { defineResource } from '../define.js';
import { same } from '../fingerprint.js';
import { checkTags, markOf, mergeTags, tagChanges, tagList, tagsInput, tagsOf } from '../tags.js';
import { describeSecret, NOT_FOUND, readValue } from './read-secret.js';

const DEFAULT_KEY = 'alias/aws/secretsmanager';
const DEFAULT_RECOVERY_DAYS = 30;
const MAX_BYTES = 65_536;

const secretInputs = {
  name: {
    type: 'string',
    optional: true,
    replaces: true,
    pattern: '^[A-Za-z0-9/_+=.@-]{1,512}$',
    message: "A secret's name is 1 to 512 characters long, and has only letters, digits and / _ + = . @ -.",
    description: 'The name in AWS. If you leave it out, Drystone generates one.',
  },
  value: {
    type: 'string',
    optional: true,
    secret: true,
    min: 1,
    description: 'The secret text. If you leave it out, Drystone neither reads nor changes the value.',
  },
  description: {
    type: 'string',
    optional: true,
    max: 2048,
    description: 'What the secret is for. This text is not secret.',
  },
  kmsKey: {
    type: 'string',
    optional: true,
    min: 1,
    max: 2048,
    description:
      'The ARN or alias of the KMS key that encrypts the secret. By default, AWS uses a key that it manages.',
  },
  recoveryDays: {
    type: 'integer',
    default: DEFAULT_RECOVERY_DAYS,
    min: 0,
    max: 30,
    description:
      'The number of days in which a deleted secret can be restored: 7 to 30, or 0 to delete it at once. Its name cannot be reused in that time.',
  },
  tags: tagsInput,
} as const;

type SecretInputs = InferFields<typeof secretInputs>;

export const secretClaim = (name: string | undefined): string => `secret/${name}`;

export const secret = defineResource({
  description: 'A secret in Secrets Manager, such as a password or an API key, with its value.',
  example: `description: Key of the payment service
value: \${config.apiKey}`,
  inputs: secretInputs,
  outputs: {
    arn: { type: 'string', stable: true, description: 'The Amazon Resource Name (ARN), for use in policies.' },
  },
  naming: { maxLength: 512 },
  // A value that the program gives can be set again. The keys are looked at, so that the value is not read.
  holdsData: ({ inputs }) => !Object.hasOwn(inputs, 'value'),
  resumable: true,
  claim: ({ inputs }) => secretClaim(inputs.name),
  derive: { tags: mergeTags },
  predict: { id: ({ inputs }) => inputs.name ?? '' },
  check({ inputs, report }) {
    if (inputs.recoveryDays > 0 && inputs.recoveryDays < 7) {
      const hint = 'Give 7 to 30, or 0 to delete it at once and for good.';
      report({ path: ['recoveryDays'], message: 'AWS keeps a deleted secret for at least 7 days', hint });
    }
    checkTags(inputs.tags, report);
    if (Buffer.byteLength(inputs.value ?? '') > MAX_BYTES) {
      report({ path: ['value'], message: 'the value is over the 64 KB that Secrets Manager allows' });
    }
  },

  async create(context) {
    const { inputs, mark } = context;
    const { name = '' } = inputs;
    const secrets = await openSecretsManager(context);
    const arn = await createSecret(secrets, inputs, mark);
    await context.checkpoint(name);
    await updateSecret(secrets, arn, inputs);
    return { id: name, outputs: { arn }, ownership: { mark, origin: arn } };
  },

  async read(context) {
    const secrets = await openSecretsManager(context);
    const real = await describeOurs(secrets, context);
    return real && !real.DeletedDate ? readSecret(secrets, real, context.inputs) : undefined;
  },

  async update(context) {
    const secrets = await openSecretsManager(context);
    const arn = context.outputs.arn ?? (await describeOurs(secrets, context))?.ARN;
    if (arn === undefined) {
      const hint = 'Run the command again to see a new plan.';
      throw new ProviderError(`the secret ${context.id} no longer exists`, { code: 'not-found', hint });
    }
    await updateSecret(secrets, arn, context.inputs);
    return { outputs: { arn } };
  },

  async setMark(context) {
    const { outputs, mark } = context;
    const secrets = await openSecretsManager(context);
    await secrets.send('TagResource', { SecretId: outputs.arn, Tags: tagList({}, mark) });
    await secrets.catchUp(
      () => describeSecret(secrets, outputs.arn),
      (real) => markOf(real?.Tags) === mark,
    );
  },

  async delete(context) {
    const { recoveryDays } = context.inputs;
    const secrets = await openSecretsManager(context);
    const real = await describeOurs(secrets, context);
    if (!real || real.DeletedDate) return;
    const SecretId = real.ARN ?? '';
    const when = recoveryDays === 0 ? { ForceDeleteWithoutRecovery: true } : { RecoveryWindowInDays: recoveryDays };
    try {
      await secrets.sendUnless(NOT_FOUND, 'DeleteSecret', { SecretId, ...when });
    } catch (thrown) {
      if (!isAwsError(thrown, 'InvalidRequestException') || !thrown.afterLostReply) throw thrown;
      const after = await describeSecret(secrets, SecretId);
      if (after && !after.DeletedDate) throw thrown;
    }
    await secrets.waitFor(`the secret ${context.id} to be deleted`, async () => {
      const left = await describeSecret(secrets, SecretId);
      return !left || (recoveryDays > 0 && left.DeletedDate) ? true : undefined;
    });
  },

  async find(context) {
    const secrets = await openSecretsManager(context);
    const real = await describeSecret(secrets, context.inputs.name ?? '');
    if (!real || real.DeletedDate || markOf(real.Tags) !== context.mark) return undefined;
    return readSecret(secrets, real, context.inputs);
  },

  async import(context) {
    const secrets = await openSecretsManager(context);
    const real = await describeSecret(secrets, context.id);
    return real && !real.DeletedDate ? readSecret(secrets, real, undefined) : undefined;
  },

  lookup: { by: ['name'], id: ({ inputs }) => inputs.name ?? '' },
});

/** The ARN distinguishes our secret from a later one of the same name. After an interrupted create, the mark does. */
async function describeOurs(
  secrets: SecretsManager,
  { id, outputs, mark }: Marked & Existing<SecretInputs, { readonly arn?: string }>,
): Promise<DescribeSecretResponse | undefined> {
  if (outputs.arn !== undefined) return describeSecret(secrets, outputs.arn);
  const isMarked = (found: DescribeSecretResponse | undefined): boolean => markOf(found?.Tags) === mark;
  const real = await secrets.catchUp(() => describeSecret(secrets, id), isMarked);
  return isMarked(real) ? real : undefined;
}

/** Gives the ARN of a new secret, or of one that bears the mark. */
async function createSecret(secrets: SecretsManager, inputs: SecretInputs, mark: string): Promise<string> {
  const { name = '' } = inputs;
  const before = await describeSecret(secrets, name);
  if (before && markOf(before.Tags) === mark) {
    if (before.DeletedDate) await secrets.send('RestoreSecret', { SecretId: before.ARN });
    return before.ARN ?? '';
  }
  if (before && !before.DeletedDate) throw alreadyExists(`the secret ${name}`, name, 'name');

  const request = {
    Name: name,
    Description: inputs.description,
    KmsKeyId: inputs.kmsKey,
    SecretString: inputs.value,
    ClientRequestToken: randomUUID(),
    Tags: tagList(inputs.tags, mark),
  };
  const isHeld = (error: AwsError): boolean =>
    error.awsCode === 'InvalidRequestException' && /delet/.test(error.message);
  try {
    // A name stays taken for some seconds after its secret has gone for good.
    const lingers = (error: AwsError): boolean => !before && isHeld(error);
    return (await secrets.persist(() => secrets.send('CreateSecret', request), lingers, 2 * MINUTE)).ARN ?? '';
  } catch (thrown) {
    if (!isAwsError(thrown, 'ResourceExistsException', 'InvalidRequestException')) throw thrown;
    if (isHeld(thrown)) throw nameHeld(name, secrets.sandbox);
    if (thrown.awsCode === 'InvalidRequestException') throw thrown;
    const real = await secrets.catchUp(() => describeSecret(secrets, name), Boolean);
    if (real && markOf(real.Tags) === mark) return real.ARN ?? '';
    throw real?.DeletedDate ? nameHeld(name, secrets.sandbox) : alreadyExists(`the secret ${name}`, name, 'name');
  }
}

function nameHeld(name: string, sandbox: boolean): ProviderError {
  const remedy = sandbox
    ? 'The sandbox lets those days pass at once: run "drystone up" again.'
    : 'Choose another name, leave the name out, or restore the old secret in the AWS console and import it.';
  return new ProviderError(`the name ${name} is held by a deleted secret until its recovery days are over`, {
    code: 'already-exists',
    path: ['name'],
    hint: `${remedy} With "recoveryDays: 0", a secret frees its name when it is deleted.`,
  });
}

/** `known` supplies the inputs that AWS does not store, and says whether to read the value. An import has none. */
async function readSecret(
  secrets: SecretsManager,
  real: DescribeSecretResponse,
  known: SecretInputs | undefined,
): Promise<Existing<SecretInputs, { arn: string }> & WithOwnership> {
  const { ARN: arn = '', Name: name = '' } = real;
  const managed = !known || known.value !== undefined;
  const inputs = {
    name,
    value: managed ? (await readValue(secrets, arn))?.SecretString : undefined,
    description: real.Description || (known?.description === '' ? '' : undefined),
    kmsKey: ownKey(real.KmsKeyId) ?? (ownKey(known?.kmsKey) ? undefined : known?.kmsKey),
    recoveryDays: known?.recoveryDays ?? DEFAULT_RECOVERY_DAYS,
    tags: tagsOf(real.Tags),
  };
  return { id: name, inputs, outputs: { arn }, ownership: { mark: markOf(real.Tags), origin: arn } };
}

function ownKey(key: string | undefined): string | undefined {
  return key && !key.endsWith(DEFAULT_KEY) ? key : undefined;
}

/** Updates the secret from its real settings to `wanted`. */
async function updateSecret(secrets: SecretsManager, SecretId: string, wanted: SecretInputs): Promise<void> {
  const describe = (): Promise<DescribeSecretResponse | undefined> => describeSecret(secrets, SecretId);
  const real = await secrets.catchUp(describe, Boolean);
  const settingsOf = (found: DescribeSecretResponse | undefined): unknown[] => [
    found?.Description ?? '',
    ownKey(found?.KmsKeyId),
  ];
  const settings = [wanted.description ?? '', ownKey(wanted.kmsKey)];

  if (!real || !same(settingsOf(real), settings)) {
    const KmsKeyId = ownKey(real?.KmsKeyId) === ownKey(wanted.kmsKey) ? undefined : (wanted.kmsKey ?? DEFAULT_KEY);
    await secrets.send('UpdateSecret', { SecretId, Description: wanted.description ?? '', KmsKeyId });
  }
  const { remove, set } = tagChanges(tagsOf(real?.Tags), wanted.tags);
  if (remove.length > 0) await secrets.send('UntagResource', { SecretId, TagKeys: remove });
  if (set.length > 0) await secrets.send('TagResource', { SecretId, Tags: set });
  await secrets.catchUp(
    describe,
    (found) => same(settingsOf(found), settings) && same(tagsOf(found?.Tags), wanted.tags),
  );

  const { value } = wanted;
  if (value === undefined) return;
  const read = (): ReturnType<typeof readValue> => readValue(secrets, SecretId);
  const current = await read();
  if (current?.SecretString === value) return;
  // Bytes are shown as base64, so a new value in that form is bytes too.
  const isBytes = current?.SecretBinary !== undefined && isBase64(value);
  const content = isBytes ? { SecretBinary: Buffer.from(value, 'base64') } : { SecretString: value };
  await secrets.send('PutSecretValue', { SecretId, ...content, ClientRequestToken: randomUUID() });
  await secrets.catchUp(read, (found) => found?.SecretString === value);
}
