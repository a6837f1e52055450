import type { BlobContainer } from '@azure/arm-storage';
import { ProviderError, type Declarations, type InferFields } from '../../../../src/plugin/index.js';
import { defineResource } from '../define.js';
import { forceDestroyInput } from '../force-destroy.js';
import { METADATA_INPUT } from '../labels.js';
import { notEmpty } from '../refusals.js';
import { accountLabel } from './account-name.js';
import { containerContents } from './child-contents.js';
import { ACCOUNT_INPUT, CHILD_NAME, CHILD_NAME_PATTERN, CHILD_OUTPUTS, childLifecycle } from './child-lifecycle.js';

const INPUTS = {
  name: { ...CHILD_NAME, pattern: `^(?:${CHILD_NAME_PATTERN}|\\$web|\\$root)$` },
  account: ACCOUNT_INPUT,
  anonymousAccess: {
    type: 'string',
    default: 'Private',
    allowed: ['Private', 'Blob', 'Container'],
    description:
      'The level of public access. Blob lets anyone read a blob by its URL. Container also lets anyone list the blobs. Both need allowAnonymousAccess on the account.',
  },
  metadata: METADATA_INPUT,
  forceDestroy: forceDestroyInput('blobs'),
} as const satisfies Declarations;

export const container = defineResource({
  description: 'A container of blobs (files) in a storage account.',
  example: ['account: myaccount', 'name: invoices'].join('\n'),
  inputs: INPUTS,
  outputs: CHILD_OUTPUTS,
  ...childLifecycle<InferFields<typeof INPUTS>, BlobContainer>({
    noun: 'container',
    path: 'blobServices/default/containers',
    namePattern: INPUTS.name.pattern,
    endpoint: 'blob',
    inputsOf: ({ publicAccess = 'None' }, common, known) => ({
      ...common,
      forceDestroy: known?.forceDestroy ?? false,
      anonymousAccess: publicAccess === 'None' ? 'Private' : publicAccess,
    }),
    // The blob service stores the access level together with the stored access policies, so it is sent only to change it.
    bodyOf: ({ anonymousAccess: access }, before) =>
      access === before?.anonymousAccess ? {} : { publicAccess: access === 'Private' ? 'None' : access },
    admit(account, inputs) {
      if (inputs.anonymousAccess === 'Private' || account.allowBlobPublicAccess) return;
      throw new ProviderError(`${accountLabel(inputs.account)} does not allow anonymous access`, {
        code: 'invalid-value',
        path: ['anonymousAccess'],
        hint: 'Set "allowAnonymousAccess: true" on the account, or leave anonymousAccess out.',
      });
    },
    get: ({ storage, at, options }) => storage.blobContainers.get(...at, options),
    create: ({ storage, at, options }, body) => storage.blobContainers.create(...at, body, options),
    update: ({ storage, at, options }, body) => storage.blobContainers.update(...at, body, options),
    async guard(_real, label, call, at) {
      const contents = await containerContents(call, at, label);
      if (contents.length > 0) throw notEmpty(label, contents);
    },
    delete: ({ storage, at, options }) => storage.blobContainers.delete(...at, options),
  }),
});
