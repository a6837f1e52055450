import type { WatchUpdate } from '../../index.js';
import type { Context } from '../context.js';
import { configOverrides } from '../flags.js';
import { EXIT, type Outcome } from '../outcome.js';
import { lineDisplay } from '../watch/line-display.js';
import { screenDisplay } from '../watch/screen-display.js';

export async function watch(context: Context): Promise<Outcome> {
  const { api, flags, project, terminal, printEvent } = context;
  const { screen, signal } = terminal;
  const display = screen && !flags.json && !flags.events ? await screenDisplay(context, screen) : lineDisplay(context);
  const { host, onActivity } = display;
  const onUpdate = printEvent ? (update: WatchUpdate): void => printEvent({ type: 'watch', update }) : display.onUpdate;
  const choice = { stack: flags.stack, config: configOverrides(flags), apply: flags.apply };
  await display.run(await api.watchStack({ ...project, ...choice, host, onUpdate, onActivity, signal }));
  const status = signal.aborted ? EXIT.interrupted : EXIT.done;
  return { kind: 'value', data: null, text: () => '', streamed: { status } };
}
