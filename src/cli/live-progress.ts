import type { Report, StackEvent } from '../index.js';
import { escapeLine } from '../ui/escape.js';
import { ApplyProgress } from '../ui/live/apply-progress.js';
import { renderStep } from '../ui/render-step.js';
import type { Style } from '../ui/style.js';
import type { ProgressDisplay } from './progress.js';
import { say } from './say.js';
import type { Channel, Screen, Shown } from './terminal.js';

/** The milliseconds between redraws. Ink is not loaded for an apply that ends within the first tick. */
export const TICK = 125;

/** Returns the line that a finished step leaves in the scrollback. A failed step is followed by its causes. */
export function endedStep(event: StackEvent, style: Style): string {
  if (event.type === 'step-finished') return renderStep(event, style);
  if (event.type !== 'step-failed') return '';
  const causes = event.diagnostics.map(({ message }) => `${' '.repeat(13)}${escapeLine(message)}\n`);
  return renderStep(event, style) + causes.join('');
}

/** Prints each step as it ends, above a live view of the running steps. */
export function liveProgress(screen: Screen, stdout: Channel, style: Style): ProgressDisplay {
  let plan: Report | undefined;
  let progress: ApplyProgress | undefined;
  let shown: Shown | undefined;
  let timer: NodeJS.Timeout | undefined;

  async function show(started: ApplyProgress): Promise<void> {
    const { progressView } = await screen.loadViews();
    if (progress !== started) return;
    shown = screen.show(progressView(started, style, () => performance.now()));
    timer = setInterval(shown.redraw, TICK).unref();
  }

  function stop(): void {
    clearTimeout(timer);
    shown?.close();
    shown = progress = undefined;
  }

  function tell(event: StackEvent): void {
    if (event.type === 'plan') plan = event.plan;
    else if (event.type === 'result') stop();
    else if (event.type === 'apply-started') {
      const started = (progress = new ApplyProgress(plan, event.steps, performance.now()));
      // A display that cannot load must not stop the apply. The lines of ended steps still appear.
      timer = setTimeout(() => void show(started).catch(() => {}), TICK).unref();
    }
    progress?.tell(event, performance.now());
    const line = endedStep(event, style);
    if (line) say(stdout, line);
  }

  return { tell, stop };
}
