/**
 * An id in Azure is only a name, which passes to whatever is made after a deletion by hand. So `forceDestroy` counts
 * only for a resource that bears the mark, and the update that switches it on writes the mark.
 */
import { ProviderError, type Declaration, type Marked } from '../../../src/plugin/index.js';
import { bearsMark, markIn, type Labels } from './labels.js';

export function forceDestroyInput(contents: string): Declaration & { type: 'boolean'; default: false } {
  return {
    type: 'boolean',
    default: false,
    description: `Delete it even if it holds ${contents}. Apply this setting before the run that deletes it.`,
  };
}

interface Forceable {
  readonly forceDestroy: boolean;
}

export function givesConsent(before: Forceable, after: Forceable): boolean {
  return after.forceDestroy && !before.forceDestroy;
}

/**
 * The mark that an update leaves on a resource. While `forceDestroy` stays on, it is the one that is there, or bringing
 * a namesake's tags into line would hand over its contents.
 */
export async function markAfterUpdate(
  { before, inputs, mark }: Marked & { readonly before: Forceable; readonly inputs: Forceable },
  realLabels: () => Promise<Labels | undefined> | Labels | undefined,
): Promise<string | undefined> {
  return before.forceDestroy && inputs.forceDestroy ? markIn(await realLabels()) : mark;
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
    throw new ProviderError(`${thrown.message}, and it no longer bears Drystone's mark`, {
      code: 'not-empty',
      hint: 'Someone may have made another of the same name; if so, drop it with "drystone state forget". If it is yours, empty it, or run "drystone up" once with "forceDestroy: false" and once with "forceDestroy: true".',
    });
  }
}
