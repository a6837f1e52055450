import type { Action, Location, Report, StepAction, StepInfo } from '../index.js';
import { escapeLine } from './escape.js';
import type { Style, Tone } from './style.js';

export const ACTIONS: Readonly<Record<Action, { readonly sign: string; readonly done: string; readonly tone: Tone }>> =
  {
    create: { sign: '+', done: 'created', tone: 'good' },
    update: { sign: '~', done: 'updated', tone: 'caution' },
    replace: { sign: '±', done: 'replaced', tone: 'danger' },
    delete: { sign: '-', done: 'deleted', tone: 'danger' },
    import: { sign: '<', done: 'imported', tone: 'good' },
    move: { sign: '>', done: 'moved', tone: 'caution' },
  };

export const STEP_VERBS: Readonly<Record<StepAction, { readonly running: string; readonly done: string }>> = {
  create: { running: 'creating', done: 'created' },
  update: { running: 'updating', done: 'updated' },
  delete: { running: 'deleting', done: 'deleted' },
  import: { running: 'importing', done: 'imported' },
  forget: { running: 'forgetting', done: 'forgot' },
};

export function stepSubject({ address, action, replacing }: StepInfo): string {
  return escapeLine(address) + (replacing ? ` (the ${action === 'create' ? 'new' : 'old'} one)` : '');
}

/** Gives `1 error` or `2 errors`. */
export function countOf(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Gives `1 to create, 4 unchanged` for a plan, and `1 created, 4 unchanged` for a result. */
export function formatSummary({ summary }: Pick<Report, 'summary'>, tense: 'planned' | 'done'): string {
  const counts = (Object.keys(ACTIONS) as Action[])
    .filter((action) => summary[action] > 0)
    .map((action) => `${summary[action]} ${tense === 'done' ? ACTIONS[action].done : `to ${action}`}`);
  if (summary.forget) counts.push(`${summary.forget} ${tense === 'done' ? 'forgotten' : 'to forget'}`);
  return [...counts, ...(summary.unchanged > 0 ? [`${summary.unchanged} unchanged`] : [])].join(', ');
}

/** What is known of a stack before it has a plan, and what a plan adds. */
export type Heading = Pick<Report, 'stack' | 'sandbox'> & Partial<Pick<Report, 'project' | 'real'>>;

export function formatHeader({ project, stack, sandbox, real }: Heading, style: Style): string {
  const title = style('strong', escapeLine(project === undefined ? stack : `${project} / ${stack}`));
  if (real) return `${title}   ${style('danger', '(sandbox with REAL resources: allowInSandbox)')}`;
  return sandbox
    ? `${title}   (sandbox: clouds are emulated on this computer)`
    : `${title}   ${style('danger', '(REAL stack: changes affect real resources)')}`;
}

/** Gives `cannot be changed in place (drystone.yaml:24)`. */
export function formatReason(reason: string, { file, line }: Partial<Location>): string {
  return escapeLine(file === undefined || line === undefined ? reason : `${reason} (${file}:${line})`);
}

export function formatDuration(milliseconds: number): string {
  if (milliseconds < 9950) return `${(milliseconds / 1000).toFixed(1)}s`;
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

/** Formats a command to suggest. It names the stack, because a different stack may be the selected one. */
export function commandFor(command: string, { stack }: Pick<Report, 'stack'>): string {
  return `drystone ${command} --stack ${escapeLine(stack)}`;
}

/** What a plan with simulated providers proves, and what it does not. `quote` makes a provider's name safe to show. */
export function rehearsalNotes(
  { simulated = [], changes }: Report,
  quote: (name: string) => string = escapeLine,
): string[] {
  if (changes.length === 0) return [];
  const namesOf = (approximate: boolean): string =>
    simulated.flatMap((one) => (one.approximate === approximate ? quote(one.name) : [])).join(', ');
  const [exact, approximate] = [namesOf(false), namesOf(true)];
  return [
    exact && `Simulated: ${exact}. The real provider checks values and plans changes.`,
    approximate && `Simulated from the schema alone: ${approximate}. This plan is approximate.`,
    simulated.length > 0 ? 'Ids are invented. Permissions, quotas and taken names are not checked.' : '',
  ].filter(Boolean);
}
