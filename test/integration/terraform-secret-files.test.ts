// What reads back a file that a Terraform provider wrote from a secret.
import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readFiles } from '../support/folder.js';
import { terraformProject } from '../support/terraform-project.js';
import { fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
beforeAll(async () => void (fence = await fenceProviders()));
afterAll(() => fence.close());

test.each(['local_file', 'local_sensitive_file'])('a secret in a %s stays one', async (type) => {
  const word = 'q¶zx';
  const program = (outputs: object) => ({
    name: 'test',
    providers: { files: { source: 'terraform:hashicorp/local' } },
    config: { word: { type: 'string', secret: true } },
    resources: {
      a: { type, properties: { filename: 'a.txt', content: '${config.word}' } },
      copy: { type: 'local_file', properties: { filename: 'copy.txt', source: '${a.filename}' } },
      open: { type: 'local_file', properties: { filename: 'open.txt', content: 'open' } },
      reader: { type: 'local:Command', properties: { create: ['cat', '${copy.filename}'] } },
    },
    lookups: {
      found: { type: 'local_file', properties: { filename: '${a.filename}' } },
      plain: { type: 'local_file', properties: { filename: '${open.filename}' } },
    },
    outputs,
  });
  const outputs = { found: '${found}', read: '${reader.stdout}', plain: '${plain.content}' };
  const project = terraformProject(fence.env, program(outputs));
  expect((await project.deploy({ word })).outputs).toMatchObject({
    found: { filename: 'a.txt', content: '[secret]', content_base64: '[secret]' },
    read: '[secret]',
    plain: 'open',
  });

  rmSync(join(project.dir, '.drystone/.secret-files'), { recursive: true });
  project.write(program({ a: "${$file('a.txt')}", copy: "${$file('copy.txt')}", open: "${$file('open.txt')}" }));
  expect((await project.deploy({ word })).outputs).toEqual({ a: '[secret]', copy: '[secret]', open: 'open' });

  const stored = JSON.stringify(readFiles(join(project.dir, '.drystone')));
  const checksums = ['md5', 'sha1', 'sha256'].map((hash) => createHash(hash).update(word).digest('hex'));
  expect([word, ...checksums].filter((text) => stored.includes(text))).toEqual([]);
});
