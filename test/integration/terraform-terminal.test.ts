import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { awsOnMoto, resource } from '../support/aws-on-moto.js';
import { tempFolder } from '../support/folder.js';
import { failure } from '../support/project.js';
import { terraformProject } from '../support/terraform-project.js';

const aws = awsOnMoto();

test('a credential_process that asks on the terminal fails with a hint', async () => {
  const bin = tempFolder({ ask: '#!/bin/sh\nread code < /dev/tty || exit 1\n' });
  chmodSync(join(bin, 'ask'), 0o755);
  const config = join(tempFolder({ config: `[profile asks]\ncredential_process = ${join(bin, 'ask')}\n` }), 'config');
  const settings = { region: 'us-east-1', profile: 'asks', shared_config_files: [config] };
  const project = terraformProject(aws.fence.env, {
    name: 'test',
    providers: { 'tf-aws': { source: 'terraform:hashicorp/aws', config: settings } },
    resources: { mode: resource('aws_ssm_parameter', { name: 'mode', type: 'String', value: 'live' }) },
  });
  const { diagnostics } = await failure((await project.open()).preview());
  expect(diagnostics).toMatchObject([{ hint: expect.stringContaining('A provider runs without a terminal') }]);
});
