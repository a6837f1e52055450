import { openSecretsManager } from '../connection/services.js';
import { defineLookup } from '../define.js';
import { readValue } from './read-secret.js';

export const secretValue = defineLookup({
  description: 'The value of a secret in Secrets Manager. It stays secret wherever it is used.',
  example: 'name: payments/api-key',
  inputs: {
    name: {
      type: 'string',
      min: 1,
      max: 2048,
      reference: 'name',
      description: 'The secret: a reference to it, its name or its ARN.',
    },
    versionStage: {
      type: 'string',
      default: 'AWSCURRENT',
      min: 1,
      max: 256,
      description: 'The label of the version to read. AWSPREVIOUS gives the one before the current one.',
    },
  },
  outputs: {
    value: { type: 'string', secret: true, description: 'The secret text. A binary secret is given as base64.' },
    arn: { type: 'string', description: "The secret's Amazon Resource Name." },
    versionId: { type: 'string', description: 'The id of the version that was read.' },
  },
  async read(context) {
    const found = await readValue(await openSecretsManager(context), context.inputs.name, context.inputs.versionStage);
    if (!found) return undefined;
    return { outputs: { value: found.SecretString ?? '', arn: found.ARN ?? '', versionId: found.VersionId ?? '' } };
  },
});
