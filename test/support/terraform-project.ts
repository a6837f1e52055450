import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse, stringify } from 'yaml';
import { openStack, type Report, type StackOptions } from '../../src/index.js';
import { tempFolder, writeFiles } from './folder.js';

type Environment = Record<string, string | undefined>;

export const actionsIn = (report: Report) =>
  Object.fromEntries(report.changes.map(({ address, action }) => [address, action]));

/** A project in a temporary folder, with one real stack. */
export function terraformProject(env: Environment, program: string | object = 'name: test', stackName?: string) {
  const dir = tempFolder({ 'stacks/dev.yaml': '' });
  const write = (next: string | object) =>
    writeFiles(dir, { 'drystone.yaml': typeof next === 'string' ? next : stringify(next) });
  const open = (options: StackOptions = {}) => openStack({ dir, env, stack: stackName, ...options });
  write(program);
  return {
    dir,
    write,
    open,
    /** Deploys, and checks that nothing is left to do and that nothing seems to have drifted. */
    async deploy(config: StackOptions['config'] = {}) {
      const stack = await open({ config });
      const report = await stack.up({ allowDataLoss: true });
      const { changes, drift } = await stack.preview();
      expect({ changes, drift }).toEqual({ changes: [], drift: [] });
      return report;
    },
  };
}

/** One stack of a copy of an example. `edit` changes its program. */
export function exampleProject(env: Environment, name: string, stack: string, edit?: (program: any) => void) {
  const project = terraformProject(env, undefined, stack);
  cpSync(new URL(`../../examples/${name}`, import.meta.url), project.dir, { recursive: true });
  if (edit) {
    const program = parse(readFileSync(join(project.dir, 'drystone.yaml'), 'utf8'));
    edit(program);
    project.write(program);
  }
  return project;
}
