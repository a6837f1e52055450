import { Failure } from '../core/diagnostic.js';
import { readStackSettings } from '../language/index.js';
import { projectFiles } from './project-files.js';
import { selectedStack, stackFiles } from './stack-names.js';

/** False too if the stack's file cannot be read, because only a file that says so makes a sandbox. */
export function isSandbox(dir: string, stackFile: string): boolean {
  return readStackSettings(projectFiles(dir), stackFile).value.sandbox;
}

/** The sandbox to suggest for trying an edit: the selected stack, `dev`, or any other. Undefined if there is none. */
export function sandboxStackIn(dir: string): string | undefined {
  try {
    const paths = stackFiles(dir);
    return [selectedStack(dir), 'dev', ...paths.keys()].find((name) => {
      const path = paths.get(name ?? '');
      return path !== undefined && isSandbox(dir, path);
    });
  } catch (thrown) {
    // A mistake in another stack's file must not spoil the result of a run.
    if (thrown instanceof Failure) return undefined;
    throw thrown;
  }
}
