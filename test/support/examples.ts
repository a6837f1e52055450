import { cpSync, existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { globSync } from 'tinyglobby';
import { expect } from 'vitest';
import { openProject, openStack } from '../../src/index.js';
import { tempFolder } from './folder.js';

export const EXAMPLES = fileURLToPath(new URL('../../examples', import.meta.url));

/** A copy outside the checkout, without whatever state trying the example has left in it. */
export function copyExample(name: string) {
  const dir = tempFolder();
  cpSync(join(EXAMPLES, name), dir, { recursive: true, filter: (path) => basename(path) !== '.drystone' });
  return dir;
}

/**
 * The folder of each project among the examples, such as `aws-orders` or `stack-outputs/app`. Pulumi programs need their
 * packages, so terraform-pulumi-examples.test.ts has those.
 */
export const EXAMPLE_PROJECTS = globSync('**/drystone.yaml', { cwd: EXAMPLES })
  .map(dirname)
  .filter((project) => !existsSync(join(EXAMPLES, project, 'Pulumi.yaml')))
  .sort();

export const usesTerraform = (project: string) =>
  readFileSync(join(EXAMPLES, project, 'drystone.yaml'), 'utf8').includes('source: terraform:');

export const SLIP =
  /^(?:literal-text|misplaced-key|misread-value|fixed-condition|plain-secret|unused-setting|unused-file)$/;

/** Checks that a project is valid in every stack, and that its dev stack is a sandbox that deploys and is destroyed. */
export async function rehearseExample(dir: string, env: NodeJS.ProcessEnv = process.env) {
  const stack = await openStack({ dir, env, stack: 'dev' });
  expect(await (await openProject({ dir, env })).listStacks()).toContainEqual(
    expect.objectContaining({ name: 'dev', sandbox: true }),
  );
  const { summary, real } = await stack.up();
  expect(real).toBeUndefined();
  expect(summary.create).toBeGreaterThan(0);
  const { valid, diagnostics } = await (await openProject({ dir, env })).validate();
  expect({ valid, slips: diagnostics.filter(({ code }) => SLIP.test(code)) }).toEqual({ valid: true, slips: [] });
  expect(await stack.preview()).toMatchObject({ changes: [], drift: [], outputChanges: [] });
  expect((await stack.destroy()).summary.delete).toBe(summary.create);
}
