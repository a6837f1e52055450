import type { Views } from '../ui/ink/load-views.js';
import type { View } from '../ui/live/view.js';
import type { Screen } from './terminal.js';

/** Shows a view until the user answers. Returns undefined if the user interrupts. */
export async function askOnScreen<T>(
  screen: Screen,
  signal: AbortSignal,
  makeView: (views: Views, answer: (value: T) => void) => View,
): Promise<T | undefined> {
  const views = await screen.loadViews();
  if (signal.aborted) return undefined;
  return new Promise((resolve) => {
    const end = (value: T | undefined): void => {
      signal.removeEventListener('abort', abandon);
      shown.close();
      resolve(value);
    };
    const abandon = (): void => end(undefined);
    const shown = screen.show(makeView(views, end));
    signal.addEventListener('abort', abandon);
  });
}
