// Each AWS template goes to prod on moto, gets an edit from a second clone, and is destroyed there.
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { createProject, openStack } from '../../src/index.js';
import { AWS_TEMPLATES, editFile } from '../support/aws-templates.js';
import { writeFiles } from '../support/folder.js';
import { startMoto } from '../support/moto.js';
import { actionsIn } from '../support/terraform-project.js';
import { fenceProviders, type Fence } from '../support/terraform.js';

let fence: Fence;
let moto: Awaited<ReturnType<typeof startMoto>>;
let env: Fence['env'];
beforeAll(async () => {
  [fence, moto] = await Promise.all([fenceProviders(), startMoto()]);
  await fence.admit(moto.url);
  env = { ...fence.env, AWS_ENDPOINT_URL: moto.url, DRYSTONE_PASSPHRASE: 'only for this test' };
});
afterAll(() => moto.stop().finally(() => fence.close()));

const STEADY = { changes: [], drift: [] };

describe.concurrent('on moto', { timeout: 900_000 }, () => {
  test.for(AWS_TEMPLATES)('$template', async ({ template, edit: [path, from, to], actions }, { expect, onTestFinished }) => {
    // `tempFolder` cannot tell concurrent tests apart.
    const root = mkdtempSync(join(tmpdir(), 'drystone-'));
    onTestFinished(() => rmSync(root, { recursive: true, force: true }));
    const [first, clone] = [join(root, 'first'), join(root, 'clone')];
    const prod = (dir: string) => openStack({ dir, env, stack: 'prod' });
    await createProject({ dir: first, template, name: 'shop' });
    const program = readFileSync(join(first, 'drystone.yaml'), 'utf8');
    writeFiles(first, { 'drystone.yaml': `${program}\nstate: ${join(root, 'state')}\n` });
    const { summary } = await (await prod(first)).up();

    cpSync(first, clone, { recursive: true, filter: (file) => basename(file) !== '.drystone' });
    rmSync(first, { recursive: true });
    expect(await (await prod(clone)).preview()).toMatchObject(STEADY);
    editFile(clone, path, from, to);
    expect(actionsIn(await (await prod(clone)).up())).toEqual(actions);
    expect(await (await prod(clone)).preview()).toMatchObject(STEADY);

    if (program.includes('protect:')) {
      await expect((await prod(clone)).destroy()).rejects.toThrow(/protect/);
      editFile(clone, 'drystone.yaml', "${stack = 'prod'}", '${false}');
      await (await prod(clone)).up();
    }
    expect((await (await prod(clone)).destroy()).summary.delete).toBe(summary.create);
  });
});
