import type { StackEvent } from '../index.js';
import { renderSlowStep, renderStep } from '../ui/render-step.js';
import type { Style } from '../ui/style.js';
import { say } from './say.js';
import type { Channel } from './terminal.js';

const REMINDER_INTERVAL = 10_000;

interface Running {
  readonly timer: NodeJS.Timeout;
  lastMessage?: string;
}

export interface ProgressDisplay {
  tell(event: StackEvent): void;
  stop(): void;
}

/** Prints a line as each step starts and ends, and a reminder while a slow one runs. */
export class Progress implements ProgressDisplay {
  readonly #running = new Map<string, Running>();
  readonly #channel: Channel;
  readonly #style: Style;

  constructor(channel: Channel, style: Style) {
    this.#channel = channel;
    this.#style = style;
  }

  tell(event: StackEvent): void {
    if (!('step' in event)) return;
    const running = this.#running.get(event.step);
    if (event.type === 'step-progress') {
      if (running?.lastMessage === event.message) return;
      if (running) running.lastMessage = event.message;
    } else {
      clearInterval(running?.timer);
      this.#running.delete(event.step);
    }
    if (event.type === 'step-started') {
      const started = performance.now();
      const remind = (): void => say(this.#channel, renderSlowStep(event, performance.now() - started, this.#style));
      this.#running.set(event.step, { timer: setInterval(remind, REMINDER_INTERVAL).unref() });
    }
    say(this.#channel, renderStep(event, this.#style));
  }

  stop(): void {
    for (const { timer } of this.#running.values()) clearInterval(timer);
    this.#running.clear();
  }
}
