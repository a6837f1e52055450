import { partitionOf } from '../arn.js';
import { openSts } from '../connection/services.js';
import { defineLookup } from '../define.js';

export const callerIdentity = defineLookup({
  description: 'The AWS identity that the provider is signed in as, with its account and region.',
  example: '{}',
  inputs: {},
  outputs: {
    account: { type: 'string', description: 'The twelve-digit number of the account.' },
    arn: { type: 'string', description: 'The Amazon Resource Name of the user or role.' },
    userId: { type: 'string', description: 'The id that AWS gave the user or role.' },
    region: { type: 'string', description: "The provider's region." },
    partition: {
      type: 'string',
      description:
        'The partition, which is the second part of an ARN. It is "aws" except in regions such as China and GovCloud.',
    },
  },
  async read(context) {
    const sts = await openSts(context);
    const { Account = '', Arn = '', UserId = '' } = await sts.send('GetCallerIdentity', {});
    const { region = '' } = context.place;
    return { outputs: { account: Account, arn: Arn, userId: UserId, region, partition: partitionOf(region).name } };
  },
});
