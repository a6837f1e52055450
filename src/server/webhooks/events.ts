/** An event is a row of the audit log. A webhook chooses events by name, by family as in `run.*`, or all with `*`. */
import type { JsonObject } from '../../core/value.js';

export interface WebhookEvent {
  /** It stays the same when the event is sent again. */
  readonly id: string;
  readonly type: string;
  readonly timestamp: string;
  readonly data: {
    readonly actor: string;
    readonly project?: string | undefined;
    readonly stack?: string | undefined;
    readonly target?: string | undefined;
    /** For an event of a run: what its requester wrote. */
    readonly message?: string | undefined;
    readonly details: JsonObject;
  };
}

/** The events that can be chosen by name, and how a chat message says each of its subject. */
export const EVENTS: Readonly<Record<string, string>> = {
  'run.request': 'was requested',
  'run.waiting': 'is waiting for approval',
  'run.approve': 'was approved',
  'run.override': 'was approved by its own requester, with the override',
  'run.decline': 'was declined',
  'run.apply': 'is being applied',
  'run.done': 'is done',
  'run.failed': 'failed',
  'run.interrupted': 'was interrupted',
  'run.cancelled': 'was cancelled',
  'run.outdated': 'is out of date, and was not applied',
  'run.comment': 'has a new comment',
  'drift.found': 'found drift',
  'schedule.update': 'was set',
  'schedule.waiting': 'is waiting for approval',
  'schedule.approve': 'was approved',
  'schedule.override': 'was approved by its own maker, with the override',
  'schedule.skipped': 'was skipped',
  'schedule.failed': 'could not start a run',
  'schedule.delete': 'was deleted',
  'stack.create': 'was created',
  'stack.update': 'was changed',
  'stack.delete': 'was deleted',
  'order.create': 'was ordered from the catalogue',
  'order.end': 'has ended, and was destroyed',
  'settings.update': 'were changed',
  'deployment.update': 'was changed',
  'environment.update': 'was changed',
  'environment.delete': 'was deleted',
  'policy.update': 'was changed',
  'policy.delete': 'was deleted',
};

export const familyOf = (type: string): string => type.split('.')[0] ?? '';
export const isOfRun = (type: string): boolean => ['run', 'drift'].includes(familyOf(type));

/** The choices that select an event. */
export const choicesFor = (type: string): string[] => [type, `${familyOf(type)}.*`, '*'];

export const EVENT_CHOICES: readonly string[] = [...new Set(Object.keys(EVENTS).flatMap(choicesFor))].sort();
