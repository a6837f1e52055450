import type { Report, StackEvent, WatchActivity, Watcher, WatchUpdate } from '../../index.js';
import { messageOf } from '../../core/diagnostic.js';
import type { WatchCommand } from '../../ui/ink/views.js';
import { ApplyProgress } from '../../ui/live/apply-progress.js';
import type { Heading } from '../../ui/phrases.js';
import { renderDiagnostics } from '../../ui/render-diagnostics.js';
import { hasChanges } from '../../ui/plan-words.js';
import { renderPlan } from '../../ui/render-plan.js';
import { formatApplied } from '../../ui/render-watch.js';
import { approve } from '../approval.js';
import { askOnScreen } from '../ask-on-screen.js';
import type { Context } from '../context.js';
import { endedStep, TICK } from '../live-progress.js';
import { say } from '../say.js';
import { styleFor } from '../style-for.js';
import type { Screen, Shown } from '../terminal.js';
import type { WatchDisplay } from './display.js';

interface Status {
  activity: WatchActivity;
  readonly appliesSaves: boolean;
  heading?: Heading;
  progress?: ApplyProgress | undefined;
  refusal?: string | undefined;
}

/** Shows the watch in the whole window. Applied plans and their results stay in the scrollback afterwards. */
export async function screenDisplay(context: Context, screen: Screen): Promise<WatchDisplay> {
  const { terminal, flags, project } = context;
  const { stdout, signal } = terminal;
  const style = styleFor(stdout, terminal, flags);
  const status: Status = { activity: 'planning', appliesSaves: flags.apply === true };
  let watcher: Watcher | undefined;
  let shown: Shown | undefined;
  let timer: NodeJS.Timeout | undefined;
  let latest: WatchUpdate | undefined;
  let applying: Report | undefined;
  let applyWanted = false;

  async function switchStack(running: Watcher): Promise<void> {
    if (status.appliesSaves) {
      status.refusal = 'With --apply, a switch would deploy at once. Quit, and start again with --stack.';
      return;
    }
    const stacks = running.listStacks().map((name) => ({ name, description: name === running.stack ? 'now' : '' }));
    const name = await askOnScreen<string | undefined>(screen, signal, (views, answer) =>
      views.choiceView('Which stack should be watched?', stacks, style, answer),
    );
    if (name !== undefined && name !== running.stack) await running.switchStack(name);
  }

  async function apply(running: Watcher): Promise<void> {
    // While a save is being planned, the latest update is out of date.
    const known = status.activity === 'idle' ? latest : undefined;
    if (known?.type === 'mistake') status.refusal = 'There is no plan to apply until the errors are fixed.';
    else if (known && !hasChanges(known.report)) status.refusal = 'There is nothing to apply.';
    else if (!applyWanted) {
      applyWanted = true;
      await running.apply().finally(() => (applyWanted = false));
    }
  }

  function runCommand(command: WatchCommand): void {
    if (!watcher) return;
    status.refusal = undefined;
    const actions = {
      apply,
      stack: switchStack,
      refresh: (one: Watcher) => one.refresh(),
      quit: (one: Watcher) => one.close(),
    };
    void actions[command](watcher)
      .catch((thrown: unknown) => (status.refusal = messageOf(thrown)))
      .finally(() => shown?.redraw());
  }

  function endProgress(): void {
    clearInterval(timer);
    status.progress = applying = undefined;
  }

  function tell(event: StackEvent): void {
    if (event.type === 'notice') project.host?.tell?.(event);
    else if (event.type === 'plan') applying = event.plan;
    else if (event.type === 'apply-started') {
      if (applying) say(stdout, `${renderPlan(applying, style)}\n`);
      status.progress = new ApplyProgress(applying, event.steps, performance.now());
      timer = setInterval(() => shown?.redraw(), TICK).unref();
    } else if (event.type === 'result') {
      const { result } = event;
      // The result is printed now, because no update follows an interrupted apply.
      if (status.progress) {
        const { status: ending, diagnostics } = result;
        const verdict =
          ending === 'planned' ? '' : formatApplied({ status: ending, report: result, diagnostics }, style);
        stdout.write(renderDiagnostics(diagnostics, style, stdout.columns));
        say(stdout, `\n${verdict}\n\n`);
      }
      endProgress();
    }
    status.progress?.tell(event, performance.now());
    say(stdout, endedStep(event, style));
  }

  const view = (await screen.loadViews()).watchView(status, style, () => performance.now(), runCommand);
  return {
    host: { tell, ask: ({ plan }) => approve(context, plan) },
    onUpdate(update) {
      endProgress();
      status.refusal = undefined;
      view.update((latest = update));
      shown?.redraw();
    },
    onActivity(activity) {
      status.activity = activity;
      shown?.redraw();
    },
    async run(started) {
      watcher = started;
      status.heading = { stack: started.stack, sandbox: started.sandbox };
      shown = screen.show(view);
      try {
        await started.closed;
      } finally {
        endProgress();
        shown.close();
      }
    },
  };
}
