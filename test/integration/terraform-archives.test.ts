import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { awsOnMoto, resource, TRUST } from '../support/aws-on-moto.js';
import { readFiles, writeFiles } from '../support/folder.js';
import { actionsIn } from '../support/terraform-project.js';

const aws = awsOnMoto();

const withCode = (call: string) => ({
  role: resource('aws_iam_role', { name: 'api', assume_role_policy: TRUST }),
  api: resource('aws_lambda_function', {
    function_name: 'api',
    role: '${role.arn}',
    runtime: 'nodejs20.x',
    handler: 'index.handler',
    filename: `\${${call}}`,
  }),
});

test("a change to a function's code is an update, and a clone with no archive can replace it with secret code", async () => {
  const project = aws.project(withCode("$archive('api')"));
  const cache = join(project.dir, '.drystone/.archives');
  /** Checks that the cloud has the only archive, and then deletes that, as a fresh clone has none. */
  async function deployedChecksum() {
    const sums = readdirSync(cache).map((name) =>
      createHash('sha256')
        .update(readFileSync(join(cache, name)))
        .digest('base64'),
    );
    const { Configuration } = JSON.parse(await aws.http('lambda', 'GET', '/2015-03-31/functions/api'));
    expect(sums).toEqual([Configuration.CodeSha256]);
    rmSync(cache, { recursive: true });
    return sums[0]!;
  }

  writeFiles(project.dir, { 'api/index.js': 'exports.handler = () => 1;' });
  expect((await project.up()).diagnostics).toEqual([]);
  const first = await deployedChecksum();

  writeFiles(project.dir, { 'api/index.js': 'exports.handler = () => 2;' });
  expect(actionsIn(await project.up())).toEqual({ api: 'update' });
  const second = await deployedChecksum();
  expect(second).not.toBe(first);

  project.write(withCode("$archive('api', { 'files': { 'key': $secret('hunter2') } })"));
  const report = await project.up({ replace: ['api'] });
  expect(actionsIn(report)).toEqual({ api: 'replace' });
  const hidden = await deployedChecksum();
  expect(JSON.stringify([report, readFiles(join(project.dir, '.drystone'))])).not.toContain(hidden);
});
