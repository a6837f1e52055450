import type { StackEvent, StepAction, StepInfo } from '../index.js';
import { pad } from './columns.js';
import { escapeLine } from './escape.js';
import { formatDuration } from './phrases.js';
import type { Style } from './style.js';

export type StepEvent = Extract<StackEvent, StepInfo>;

const VERBS: Readonly<Record<StepAction, { readonly running: string; readonly done: string }>> = {
  create: { running: 'creating', done: 'created' },
  update: { running: 'updating', done: 'updated' },
  delete: { running: 'deleting', done: 'deleted' },
  import: { running: 'importing', done: 'imported' },
  forget: { running: 'forgetting', done: 'forgot' },
};
const VERB_WIDTH = 'forgetting'.length;

function subject({ address, action, replacing }: StepInfo): string {
  return escapeLine(address) + (replacing ? ` (the ${action === 'create' ? 'new' : 'old'} one)` : '');
}

/** Gives `creating   orders`. */
export function formatRunning(step: StepInfo): string {
  return `${pad(VERBS[step.action].running, VERB_WIDTH)} ${subject(step)}`;
}

/** Renders the progress line for one event of a step. */
export function renderStep(event: StepEvent, style: Style): string {
  const { done } = VERBS[event.action];
  switch (event.type) {
    case 'step-started':
      return `  ${formatRunning(event)}\n`;
    case 'step-progress':
      return `  ${formatRunning(event)}: ${escapeLine(event.message)}\n`;
    case 'step-finished':
      return `  ${style('good', pad(done, VERB_WIDTH))} ${subject(event)} in ${formatDuration(event.milliseconds)}\n`;
    case 'step-failed':
      return `  ${style('danger', pad('FAILED', VERB_WIDTH))} ${subject(event)}: could not ${event.action} it\n`;
  }
}

export function renderSlowStep(step: StepInfo, milliseconds: number, style: Style): string {
  const line = `still ${VERBS[step.action].running} ${subject(step)} after ${formatDuration(milliseconds)}`;
  return `  ${style('faint', line)}\n`;
}
