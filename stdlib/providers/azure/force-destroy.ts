/**
 * Someone can recreate a resource after the plan was made, or unseen by a plan without a refresh. So
 * `forceDestroy` works only for a resource that has the mark when it is deleted.
 */
import { ProviderError, type Declaration, type Marked } from '../../../src/plugin/index.js';
import { bearsMark, type Labels } from './labels.js';

export function forceDestroyInput(contents: string): Declaration & { type: 'boolean'; default: false } {
  return {
    type: 'boolean',
    default: false,
    description: `Whether to delete the resource even if it contains ${contents}. Apply this setting before the run that deletes it.`,
  };
}

interface Forceable {
  readonly forceDestroy: boolean;
}

/** The update that switches `forceDestroy` on writes the mark. No other does. */
export function givesConsent({ before, inputs }: { readonly before: Forceable; readonly inputs: Forceable }): boolean {
  return inputs.forceDestroy && !before.forceDestroy;
}

/** `labels` are the real tags or metadata. `remove` refuses a resource with contents unless it is given `force`. */
export async function deleteWithConsent(
  { inputs, mark }: Marked & { readonly inputs: Forceable },
  labels: Labels | undefined,
  remove: (force: boolean) => Promise<void>,
): Promise<void> {
  const unmarked = inputs.forceDestroy && !bearsMark(labels, mark);
  try {
    await remove(inputs.forceDestroy && !unmarked);
  } catch (thrown) {
    if (!unmarked || !(thrown instanceof ProviderError) || thrown.code !== 'not-empty') throw thrown;
    throw new ProviderError(`${thrown.message}, and it no longer has Drystone's mark`, {
      code: 'not-empty',
      hint: 'Someone may have created another with the same name. If so, remove it from the state with "drystone state forget". If it is yours, empty it, or run "drystone up" once with "forceDestroy: false" and once with "forceDestroy: true".',
    });
  }
}
