// Each AWS template goes to prod on moto, gets an edit from a second clone, and is destroyed there.
import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { createProject, openStack, type DrystoneError, type Report, type Stack } from '../../src/index.js';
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

/** moto drops a distribution's error pages and adds settings of its own, so a distribution always differs there. */
const UNSETTLED = 'site/distribution';

async function deploy(stack: Stack) {
  return stack.up().catch((thrown: DrystoneError) => {
    const errors = thrown.diagnostics.filter(({ severity }) => severity === 'error');
    if (errors.every(({ code, message }) => code === 'not-settled' && message.includes(UNSETTLED)))
      return thrown.report!;
    throw thrown;
  });
}

function actionsBesidesUnsettled(report: Report) {
  const { [UNSETTLED]: _unsettled, ...others } = actionsIn(report);
  return others;
}

describe.concurrent('on moto', { timeout: 900_000 }, () => {
  test.for(AWS_TEMPLATES)(
    '$template',
    async ({ template, edit: [path, from, to], actions }, { expect, onTestFinished }) => {
      // `tempFolder` cannot tell concurrent tests apart.
      const root = mkdtempSync(join(tmpdir(), 'drystone-'));
      onTestFinished(() => rmSync(root, { recursive: true, force: true }));
      const [first, clone] = [join(root, 'first'), join(root, 'clone')];
      const prod = (dir: string) => openStack({ dir, env, stack: 'prod' });
      await createProject({ dir: first, template, name: 'shop' });
      const program = readFileSync(join(first, 'drystone.yaml'), 'utf8');
      writeFiles(first, { 'drystone.yaml': `${program}\nstate: ${join(root, 'state')}\n` });
      const { summary } = await deploy(await prod(first));

      cpSync(first, clone, { recursive: true, filter: (file) => basename(file) !== '.drystone' });
      rmSync(first, { recursive: true });
      expect(actionsBesidesUnsettled(await (await prod(clone)).preview())).toEqual({});
      editFile(clone, path, from, to);
      expect(actionsBesidesUnsettled(await deploy(await prod(clone)))).toEqual(actions);
      expect(actionsBesidesUnsettled(await (await prod(clone)).preview())).toEqual({});

      if (program.includes('protect:')) {
        await expect((await prod(clone)).destroy()).rejects.toThrow(/protect/);
        editFile(clone, 'drystone.yaml', "${stack = 'prod'}", '${false}');
        await (await prod(clone)).up();
      }
      expect((await (await prod(clone)).destroy()).summary.delete).toBe(summary.create);
    },
  );
});
