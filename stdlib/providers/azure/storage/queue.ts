import type { StorageQueue } from '@azure/arm-storage';
import type { Declarations, InferFields } from '../../../../src/plugin/index.js';
import { defineResource } from '../define.js';
import { forceDestroyInput } from '../force-destroy.js';
import { METADATA_INPUT } from '../labels.js';
import { notEmpty } from '../refusals.js';
import { ACCOUNT_INPUT, CHILD_NAME, CHILD_OUTPUTS, childLifecycle } from './child-lifecycle.js';

const INPUTS = {
  name: CHILD_NAME,
  account: ACCOUNT_INPUT,
  metadata: METADATA_INPUT,
  forceDestroy: forceDestroyInput('messages'),
} as const satisfies Declarations;

export const queue = defineResource({
  description: 'A queue in a storage account, where one application leaves messages for another.',
  example: ['account: myaccount', 'name: new-orders'].join('\n'),
  inputs: INPUTS,
  outputs: CHILD_OUTPUTS,
  ...childLifecycle<InferFields<typeof INPUTS>, StorageQueue>({
    noun: 'queue',
    path: 'queueServices/default/queues',
    namePattern: INPUTS.name.pattern,
    endpoint: 'queue',
    inputsOf: (_real, common, known) => ({ ...common, forceDestroy: known?.forceDestroy ?? false }),
    bodyOf: () => ({}),
    get: ({ storage, at, options }) => storage.queue.get(...at, options),
    create: ({ storage, at, options }, body) => storage.queue.create(...at, body, options),
    update: ({ storage, at, options }, body) => storage.queue.update(...at, body, options),
    guard({ approximateMessageCount: count }, label) {
      if (count) throw notEmpty(label, [count === 1 ? 'a message' : `about ${count} messages`]);
    },
    delete: ({ storage, at, options }) => storage.queue.delete(...at, options),
  }),
});
