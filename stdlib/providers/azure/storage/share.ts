import type { FileShare } from '@azure/arm-storage';
import type { Declarations, InferFields } from '../../../../src/plugin/index.js';
import { failureOf } from '../client/failure.js';
import { defineResource } from '../define.js';
import { forceDestroyInput } from '../force-destroy.js';
import { METADATA_INPUT } from '../labels.js';
import { notEmpty } from '../refusals.js';
import { shareContents } from './child-contents.js';
import { ACCOUNT_INPUT, CHILD_NAME, CHILD_OUTPUTS, childLifecycle } from './child-lifecycle.js';

const DEFAULT_TIER = 'TransactionOptimized';

const INPUTS = {
  name: CHILD_NAME,
  account: ACCOUNT_INPUT,
  quota: {
    type: 'integer',
    default: 100,
    min: 1,
    max: 102_400,
    description:
      'The maximum size of the share, in GiB. In a Premium account it must be at least 100, and you pay for this size.',
  },
  accessTier: {
    type: 'string',
    default: DEFAULT_TIER,
    allowed: [DEFAULT_TIER, 'Hot', 'Cool', 'Premium'],
    // In a Premium account the only tier is Premium, so the default stands for that tier there.
    canonical: (tier: string): string => (tier === 'Premium' ? DEFAULT_TIER : tier),
    description:
      'The access tier. Hot and Cool cost less for storage and more for each transaction. In a Premium account the tier is always Premium.',
  },
  protocol: {
    type: 'string',
    default: 'SMB',
    allowed: ['SMB', 'NFS'],
    replaces: true,
    description: 'The protocol that clients use to mount the share. NFS needs an account of kind FileStorage.',
  },
  metadata: METADATA_INPUT,
  forceDestroy: forceDestroyInput('files or snapshots'),
} as const satisfies Declarations;

type Inputs = InferFields<typeof INPUTS>;

export const share = defineResource({
  description: 'A file share in a storage account, which computers mount as a network drive.',
  example: ['account: myaccount', 'name: reports', 'quota: 50'].join('\n'),
  inputs: INPUTS,
  outputs: CHILD_OUTPUTS,
  ...childLifecycle<Inputs, FileShare>({
    noun: 'file share',
    path: 'fileServices/default/shares',
    namePattern: INPUTS.name.pattern,
    endpoint: 'file',
    inputsOf: (real, common, known) => ({
      ...common,
      quota: real.shareQuota ?? INPUTS.quota.max,
      accessTier: (real.accessTier ?? DEFAULT_TIER) as Inputs['accessTier'],
      protocol: real.enabledProtocols === 'NFS' ? 'NFS' : 'SMB',
      forceDestroy: known?.forceDestroy ?? false,
    }),
    bodyOf: ({ quota, accessTier, protocol }, before) => ({
      ...(quota !== before?.quota && { shareQuota: quota }),
      ...(accessTier !== (before?.accessTier ?? DEFAULT_TIER) && { accessTier }),
      ...(!before && { enabledProtocols: protocol }),
    }),
    get: ({ storage, at, options }) => storage.fileShares.get(...at, { ...options, expand: 'stats' }),
    create: ({ storage, at, options }, body) => storage.fileShares.create(...at, body, options),
    update: ({ storage, at, options }, body) => storage.fileShares.update(...at, body, options),
    async guard({ shareUsageBytes: bytes }, label, call, at) {
      // The size leaves out empty files, and lags behind new ones.
      const contents = bytes ? [`files (${bytes} bytes)`] : await shareContents(call, at, label);
      if (contents.length > 0) throw notEmpty(label, contents);
    },
    async delete({ storage, at, options }, force, label) {
      try {
        await storage.fileShares.delete(...at, { ...options, include: force ? 'snapshots' : 'none' });
      } catch (thrown) {
        throw failureOf(thrown).code === 'ShareHasSnapshots' ? notEmpty(label, ['snapshots']) : thrown;
      }
    },
  }),
});
