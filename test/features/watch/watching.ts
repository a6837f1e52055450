import { onTestFinished, vi } from 'vitest';
import { watchStack, type WatchOptions, type WatchUpdate } from '../../../src/index.js';
import { actionsOf, codesOf, fakeProject } from '../../support/project.js';

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

/** A plan as its actions, and a mistake as its codes. */
export const gist = (update: WatchUpdate) => (update.type === 'plan' ? actionsOf(update.report) : codesOf(update));

export function planOf(update: WatchUpdate) {
  if (update.type !== 'plan') throw new Error(JSON.stringify(update.diagnostics));
  return update;
}

export async function deployedProject(resources: string[]) {
  const project = await fakeProject();
  await project.deploy(resources);
  return project;
}

export async function watching(dir: string, options: Partial<WatchOptions> = {}) {
  const updates: WatchUpdate[] = [];
  const watcher = await watchStack({ dir, onUpdate: (update) => void updates.push(update), ...options });
  onTestFinished(() => watcher.close());
  let taken = 0;
  /** The oldest update that has not been taken yet. */
  async function next() {
    await eventually(() => {
      if (updates.length === taken) throw new Error('No update came');
    });
    return updates[taken++]!;
  }
  return { watcher, updates, next, first: await next(), plan: async () => planOf(await next()) };
}
