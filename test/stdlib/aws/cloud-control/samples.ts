import type { TypeSample } from '../../../../src/testing/index.js';
import aws from '../../../../stdlib/providers/aws/index.js';

const trust = (Action: unknown) => ({
  Version: '2012-10-17',
  Statement: [{ Effect: 'Allow', Action, Principal: '*' }],
});

/** One lifecycle serves every property, so only one of each kind is changed. */
const withRestUnchanged = (sample: TypeSample): TypeSample => ({
  ...sample,
  unchanged: Object.keys(aws.generated!.define(sample.type)!.inputs),
});

export const samples: TypeSample[] = (
  [
    {
      type: 'AWS::SQS::Queue',
      inputs: {},
      changes: [
        { set: { DelaySeconds: 5 }, from: { DelaySeconds: 1 }, action: 'update' },
        { set: { Tags: { a: '2', c: '3' } }, from: { Tags: { a: '1', b: '2' } }, action: 'update' },
        { set: { QueueName: 'second' }, from: { QueueName: 'first' }, action: 'replace' },
      ],
    },
    {
      type: 'AWS::IAM::Role',
      inputs: { AssumeRolePolicyDocument: trust('sts:AssumeRole') },
      changes: [
        { set: { AssumeRolePolicyDocument: trust('sts:TagSession') }, action: 'update' },
        {
          name: 'a policy as text',
          set: { AssumeRolePolicyDocument: JSON.stringify(trust(['sts:AssumeRole'])) },
          action: 'none',
        },
        {
          name: 'the order of a set',
          set: { ManagedPolicyArns: ['b', 'a'] },
          from: { ManagedPolicyArns: ['a', 'b'] },
          action: 'none',
        },
      ],
    },
    {
      type: 'AWS::SSM::Parameter',
      inputs: { Name: 'colour', Type: 'String', Value: 'red' },
      changes: [{ set: { Value: 'green', Tags: [{ Key: 'a', Value: '1' }] }, action: 'update' }],
    },
  ] satisfies TypeSample[]
).map(withRestUnchanged);
