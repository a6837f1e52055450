/** The phase `live`: one warm watcher, which plans each draft of a settings form. */
import { watchStack, type StackOptions, type Watcher, type WatchUpdate } from '../../index.js';
import { diagnosticsOf } from '../diagnostics.js';
import type { LiveDraft, LiveResult } from '../protocol.js';
import { resultOf } from './do-work.js';
import { outlineOf } from './outline.js';

/** It goes on until the runner ends the process. */
export async function planLive(
  unpack: () => Promise<StackOptions>,
  get: <T>(route: string) => Promise<T>,
  post: (route: string, body: LiveResult) => Promise<unknown>,
): Promise<never> {
  let unpacked: Promise<StackOptions> | undefined;
  let warm: { readonly seed: string; readonly watcher: Watcher } | undefined;
  let latest: WatchUpdate | undefined;

  async function start(seed: string): Promise<void> {
    await warm?.watcher.close();
    warm = undefined;
    const options = await (unpacked ??= unpack());
    const outline = await outlineOf(options);
    if (outline) await post('live', { outline });
    let planned = (): void => {};
    const firstPlan = new Promise<void>((resolve) => (planned = resolve));
    const watcher = await watchStack({
      ...options,
      server: options.server && { ...options.server, seed },
      // This process is the program's own, and its files never change.
      isolate: false,
      onUpdate(update) {
        latest = update;
        planned();
      },
    });
    await Promise.race([firstPlan, watcher.closed]);
    warm = { seed, watcher };
  }

  async function plan({ tag, seed }: LiveDraft): Promise<void> {
    await (warm?.seed === seed ? warm.watcher.replan() : start(seed));
    const update = latest;
    latest = undefined;
    if (!update) throw new Error('the watcher has closed');
    const { report, diagnostics } =
      update.type === 'plan' ? resultOf('planned', update.report) : { ...update, report: undefined };
    await post('live', { tag, report, diagnostics });
  }

  for (let after = ''; ;) {
    const { draft } = await get<{ draft?: LiveDraft }>(`draft?after=${encodeURIComponent(after)}`);
    if (!draft) continue;
    after = draft.tag;
    await plan(draft).catch((thrown: unknown) => post('live', { tag: draft.tag, diagnostics: diagnosticsOf(thrown) }));
  }
}
