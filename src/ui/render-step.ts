import type { StackEvent, StepInfo } from '../index.js';
import { pad } from './columns.js';
import { escapeLine } from './escape.js';
import { formatDuration, STEP_VERBS, stepSubject } from './phrases.js';
import type { Style } from './style.js';

export type StepEvent = Extract<StackEvent, StepInfo>;

const VERB_WIDTH = 'forgetting'.length;

/** Gives `creating   orders`. */
export function formatRunning(step: StepInfo): string {
  return `${pad(STEP_VERBS[step.action].running, VERB_WIDTH)} ${stepSubject(step)}`;
}

/** Renders the progress line for one event of a step. */
export function renderStep(event: StepEvent, style: Style): string {
  const { done } = STEP_VERBS[event.action];
  switch (event.type) {
    case 'step-started':
      return `  ${formatRunning(event)}\n`;
    case 'step-progress':
      return `  ${formatRunning(event)}: ${escapeLine(event.message)}\n`;
    case 'step-finished':
      return `  ${style('good', pad(done, VERB_WIDTH))} ${stepSubject(event)} in ${formatDuration(event.milliseconds)}\n`;
    case 'step-failed':
      return `  ${style('danger', pad('FAILED', VERB_WIDTH))} ${stepSubject(event)}: could not ${event.action} it\n`;
  }
}

export function renderSlowStep(step: StepInfo, milliseconds: number, style: Style): string {
  const line = `still ${STEP_VERBS[step.action].running} ${stepSubject(step)} after ${formatDuration(milliseconds)}`;
  return `  ${style('faint', line)}\n`;
}
