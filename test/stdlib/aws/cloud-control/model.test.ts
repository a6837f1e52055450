// Seeded sequences of edits, drift, failures and crashes. SEEDS=200 runs more of them.
import { expect, test } from 'vitest';
import type { Report } from '../../../../src/index.js';
import { seededRandom } from '../../../integration/model/random.js';
import { readFiles } from '../../../support/folder.js';
import { HOUR, strictCloud, type Switches } from './strict-cloud.js';

const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 5) }, (_, at) => at + 1);
const STEPS = 9;
const PLANTED = 'planted-7c1e5b';
const trust = (Service: string) => ({
  Statement: [{ Effect: 'Allow', Action: 'sts:AssumeRole', Principal: { Service } }],
});

/** The choices for each property. Between them the types have names or none, tags or none, and a parent. */
const TYPES: Record<string, [string, Record<string, unknown[]>]> = {
  queue: [
    'AWS::SQS::Queue',
    { QueueName: [undefined, 'a', 'b'], DelaySeconds: [undefined, 5, 9], Tags: [undefined, { a: '1' }, { b: '2' }] },
  ],
  vpc: ['AWS::EC2::VPC', { CidrBlock: ['10.0.0.0/16', '10.1.0.0/16'], EnableDnsSupport: [undefined, false, true] }],
  subnet: ['AWS::EC2::Subnet', { VpcId: ['${vpc.VpcId}'], CidrBlock: ['10.0.1.0/24', '10.0.2.0/24'] }],
  role: [
    'AWS::IAM::Role',
    { RoleName: [undefined, 'r'], Path: ['/', '/a/'], AssumeRolePolicyDocument: [trust('a'), trust('b')] },
  ],
  policy: [
    'AWS::IAM::RolePolicy',
    { RoleName: ['${role.RoleName}'], PolicyName: ['p', 'q'], PolicyDocument: [trust('a'), trust('b')] },
  ],
  user: [
    'AWS::IAM::User',
    {
      LoginProfile: [undefined, { Password: `${PLANTED}-1` }, { Password: `${PLANTED}-2` }],
      Groups: [undefined, ['x'], ['x', 'y']],
    },
  ],
  identity: [
    'AWS::CloudFront::CloudFrontOriginAccessIdentity',
    { CloudFrontOriginAccessIdentityConfig: [{ Comment: 'a' }, { Comment: 'b' }] },
  ],
};
const NEEDS: Record<string, string> = { subnet: 'vpc', policy: 'role' };
const CHANGING = /^(Create|Update|Delete)/;

test.each(SEEDS)('seed %i', async (seed) => {
  const { below } = seededRandom(String(seed));
  const random = () => below(1000) / 1000;
  const pick = <T>(choices: readonly T[]) => choices[below(choices.length)]!;
  const cloud = await strictCloud();
  const program: Record<string, { type: string; properties: Record<string, any> }> = {};
  const reports: Report[] = [];

  function edit() {
    for (const [name, [type, choices]] of Object.entries(TYPES)) {
      const old = program[name]?.properties;
      const values = Object.entries(choices).map(([key, all]) => [key, old && random() < 0.7 ? old[key] : pick(all)]);
      const isWanted = random() < 0.8 && (!NEEDS[name] || program[NEEDS[name]]);
      if (isWanted) program[name] = { type, properties: Object.fromEntries(values) };
      else delete program[name];
    }
  }

  function drift() {
    const object = pick(cloud.objects());
    if (object && random() < 0.3) cloud.storage.delete(object.key);
    else if (object?.model.QueueName) cloud.storage.set(object.key, { ...object.model, VisibilityTimeout: 77 });
    else if (object && program.user?.properties.Groups && object.model.UserName)
      cloud.storage.set(object.key, { ...object.model, Groups: ['other'] });
  }

  function storm(): Switches {
    let calls = random() < 0.6 ? Math.floor(random() * 4) : Infinity;
    const strikes = (operation: string) => (CHANGING.test(operation) || random() < 0.1) && calls-- === 0;
    const code = () => pick(['NotStabilized', 'Throttling', 'GeneralServiceException']);
    return {
      delay: () => pick([0, 0, 1, 4]),
      failure: () => (random() < 0.12 ? { code: code(), afterEffect: random() < 0.5 } : undefined),
      fault: () => (random() < 0.08 ? pick(['throttle', 'lose-reply'] as const) : undefined),
      crash: (operation) => (strikes(operation) ? pick(['before', 'after', 'after'] as const) : undefined),
    };
  }

  const recorded = () => cloud.run((stack) => stack.state.list());
  /** Does what the message asks of a person: looks in the cloud, and adopts or forgets. */
  async function answer({ diagnostics }: Report) {
    for (const { code, message } of diagnostics) {
      const address = code === 'outcome-unknown' && /creating (\w+)/.exec(message)![1]!;
      if (!address) continue;
      const known = await recorded();
      if (!known.some((entry) => entry.address === address && entry.status === 'pending')) continue;
      const stray = cloud.objects(`${TYPES[address]![0]}/`).find(({ id }) => !known.some((entry) => entry.id === id));
      await cloud.run((stack) => (stray ? stack.state.adopt(address, stray.id) : stack.state.forget(address)));
    }
  }

  for (let step = 0; step < STEPS; step++) {
    if (step === 0 || random() < 0.6) edit();
    if (random() < 0.3) drift();
    cloud.sent.length = 0;
    const plan = await cloud.preview(program);
    expect(cloud.sent.filter(({ operation }) => CHANGING.test(operation))).toEqual([]);
    await answer(plan);
    const result =
      random() < 0.12 ? await cloud.run((stack) => stack.destroy(), storm()) : await cloud.up(program, storm());
    reports.push(plan, result);

    // Nothing is deleted that the plan did not show, and every object is recorded or named by an open create.
    const doomed = result.changes.filter(({ action }) => action === 'delete' || action === 'replace');
    for (const { TypeName } of cloud.inputsOf('DeleteResource'))
      expect(doomed.map(({ type }) => type)).toContain(TypeName);
    const known = await recorded();
    for (const [type] of Object.values(TYPES)) {
      const strays = cloud.objects(`${type}/`).filter(({ id }) => !known.some((entry) => entry.id === id));
      const open = known.filter((entry) => entry.type === type && entry.status === 'pending');
      expect(strays.length, `${type} in step ${step}`).toBeLessThanOrEqual(open.length);
    }
    await answer(result);
    cloud.wait(pick([0, 0, 0, HOUR, 40 * HOUR, 200 * HOUR]));
  }

  let last = await cloud.up(program);
  for (let more = 0; more < 3 && last.status !== 'done'; more++)
    last = await answer(last).then(() => cloud.up(program));
  expect(last.diagnostics.filter(({ severity }) => severity === 'error')).toEqual([]);
  expect(await cloud.preview(program)).toMatchObject({ changes: [], drift: [] });
  expect(
    cloud
      .objects()
      .map(({ id }) => id)
      .sort(),
  ).toEqual((await recorded()).map(({ id }) => id!).sort());
  const model = (name: string) => cloud.objects(`${TYPES[name]![0]}/`)[0]?.model;
  expect(model('user')?.LoginProfile?.Password).toBe(program.user?.properties.LoginProfile?.Password);
  expect(model('vpc')?.EnableDnsSupport).toBe(program.vpc?.properties.EnableDnsSupport);
  expect(model('queue')?.DelaySeconds).toBe(program.queue && (program.queue.properties.DelaySeconds ?? 0));
  expect(model('subnet')?.VpcId).toBe(program.subnet && model('vpc').VpcId);

  const { 'drystone.yaml': _program, ...files } = readFiles(cloud.dir());
  expect(JSON.stringify([files, reports])).not.toContain(PLANTED);
  expect((await cloud.run((stack) => stack.destroy())).status).toBe('done');
  expect(cloud.objects()).toEqual([]);
});
