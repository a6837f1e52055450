// A project whose provider runs the given code, for tests that need a real child process.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { vi } from 'vitest';
import { tempFolder } from '../support/folder.js';

/**
 * `create` is the body of the resource's hook. It can call `mark(name)`, which writes the process id to that file of
 * the project, and `until(name)`, which waits for that file.
 */
export const provider = (create = '') => `import { existsSync, writeFileSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
export default { resources: { Note: {
  inputs: { body: { type: 'string' } },
  async create({ dir, inputs, signal }) {
    const mark = (name) => (writeFileSync(dir + '/draft', String(process.pid)), renameSync(dir + '/draft', dir + '/' + name));
    const until = async (name) => { while (!existsSync(dir + '/' + name)) await sleep(5); };
    ${create}
    return { id: inputs.body };
  },
  find: () => undefined,
  delete() {},
} } };`;

/** Blocks the thread for good, without using the processor. */
export const BLOCK = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);';

/** The resource b waits for a. */
export const PROGRAM = `name: shop
providers: { acme: { source: ./acme.js } }
resources:
  a: { type: "acme:Note", properties: { body: a } }
  b: { type: "acme:Note", properties: { body: b }, options: { dependsOn: ["\${a}"] } }
`;

export const pluginProject = (create = '') =>
  tempFolder({ 'drystone.yaml': PROGRAM, 'stacks/dev.yaml': '', 'acme.js': provider(create) });

const waitUntil = (check: () => boolean) => vi.waitUntil(check, { timeout: 60_000, interval: 5 });

/** Waits for the plugin's `mark(name)`, and gives the id of its process. */
export async function marked(dir: string, name: string): Promise<number> {
  await waitUntil(() => existsSync(join(dir, name)));
  return Number(readFileSync(join(dir, name), 'utf8'));
}

export function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // An orphan stays listed until something reaps it, which in a container may be never.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

export const ended = (pid: number) => waitUntil(() => !isRunning(pid));
