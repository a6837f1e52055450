import { fieldOf } from '../../core/value.js';
import type { Report, StackEvent, StepInfo } from '../../index.js';

export interface RunningStep {
  readonly step: StepInfo;
  readonly since: number;
  /** The provider's latest progress message. */
  readonly message?: string;
}

/** How far an apply has come, worked out from its events. */
export class ApplyProgress {
  readonly running: Map<string, RunningStep> = new Map();
  /** The addresses whose first step has not begun. */
  readonly waiting: Set<string>;
  readonly steps: number;
  readonly since: number;
  finished = 0;
  failed = 0;
  stopping = false;
  #waitsFor: Readonly<Record<string, readonly string[]>> = {};

  constructor(plan: Report | undefined, steps: number, now: number) {
    this.waiting = new Set(plan?.changes.filter(({ action }) => action !== 'move').map(({ address }) => address));
    this.steps = steps;
    this.since = now;
  }

  /** Returns the address of an unfinished change that the change at `address` is waiting for. */
  awaitedBy(address: string): string | undefined {
    const running = new Set([...this.running.values()].map(({ step }) => step.address));
    return fieldOf(this.#waitsFor, address)?.find((other) => running.has(other) || this.waiting.has(other));
  }

  tell(event: StackEvent, now: number): void {
    if (event.type === 'stopping') this.stopping = true;
    else if (event.type === 'apply-started') this.#waitsFor = event.waitsFor ?? {};
    else if (event.type === 'step-started') {
      this.waiting.delete(event.address);
      this.running.set(event.step, { step: event, since: now });
    } else if (event.type === 'step-progress') {
      const running = this.running.get(event.step);
      if (running) this.running.set(event.step, { ...running, message: event.message });
    } else if (event.type === 'step-finished' || event.type === 'step-failed') {
      this.waiting.delete(event.address);
      this.running.delete(event.step);
      this[event.type === 'step-failed' ? 'failed' : 'finished']++;
    }
  }
}
