import { partitionOf } from '../arn.js';
import { openSts } from '../connection/services.js';
import { defineLookup } from '../define.js';

export const callerIdentity = defineLookup({
  description: 'Who Drystone is signed in to AWS as, and where it works.',
  example: '{}',
  inputs: {},
  outputs: {
    account: { type: 'string', description: 'The twelve-digit number of the account.' },
    arn: { type: 'string', description: 'The Amazon Resource Name of the user or role.' },
    userId: { type: 'string', description: 'The id that AWS gave the user or role.' },
    region: { type: 'string', description: "The provider's region." },
    partition: { type: 'string', description: 'The second part of every ARN here, usually "aws".' },
  },
  async read(context) {
    const sts = await openSts(context);
    const { Account = '', Arn = '', UserId = '' } = await sts.send('GetCallerIdentity', {});
    const { region = '' } = context.place;
    return { outputs: { account: Account, arn: Arn, userId: UserId, region, partition: partitionOf(region).name } };
  },
});
