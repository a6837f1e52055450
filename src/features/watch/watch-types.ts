/** The shape of the API behind `drystone watch`. Every update is plain JSON, with secrets hidden. */
import type { StackOptions } from '../../project/options.js';
import type { Change, Report, ReportedDiagnostic } from '../../report/report.js';

export interface WatchOptions extends Omit<StackOptions, 'program' | 'settings'> {
  /** Gets every result, in order. What it throws is ignored. */
  readonly onUpdate: (update: WatchUpdate) => void;
  /** Told when work starts, and when there is none left. What it throws is ignored. */
  readonly onActivity?: ((activity: WatchActivity) => void) | undefined;
  /**
   * Applies the first plan and each valid save, but not after a switch or a refresh. A plan that deletes or replaces
   * goes through `host.ask`, and is skipped if there is none.
   */
  readonly apply?: boolean | undefined;
  /** False never reads the real resources for a preview, until `refresh()` is called. An apply always reads them. */
  readonly refresh?: boolean | undefined;
  readonly parallel?: number | undefined;
  /** False plans and applies in this process. Otherwise that happens in a child process. */
  readonly isolate?: boolean | undefined;
  /** Closes the watcher. */
  readonly signal?: AbortSignal | undefined;
}

export type WatchActivity = 'planning' | 'applying' | 'idle';

/** `state`: another run changed the stack's state. `apply`: this watcher applied, or tried to. */
export type WatchCause = 'start' | 'save' | 'switch' | 'refresh' | 'replan' | 'state' | 'apply';

/** How a plan differs from the last good one of the same stack. A change that only moved to another line is the same. */
export interface PlanDelta {
  readonly appeared: readonly Change[];
  /** As they were in the earlier plan. */
  readonly went: readonly Change[];
  /** As they are now. */
  readonly differ: readonly Change[];
  /**
   * For each address in `differ`, the properties whose planned value has changed: `before` is the value that the
   * earlier plan would have given, and `after` the one that this plan gives. Left out if there are none.
   */
  readonly edits?: readonly Pick<Change, 'address' | 'diff'>[];
  /** The names of the outputs that came, went or have another value. */
  readonly outputs: readonly string[];
}

/** What came of an apply. */
export interface WatchApplied {
  /**
   * `skipped`: it needed approval, and there was nobody to ask or the plan was not the one that had been shown.
   * `refused`: it could not start, as when the stack is locked.
   */
  readonly status: Exclude<Report['status'], 'planned'> | 'skipped';
  /** Left out if it ended before there was a plan. */
  readonly report?: Report;
  /** For `skipped`, a warning that says why. */
  readonly diagnostics: readonly ReportedDiagnostic[];
}

interface UpdateBase {
  readonly stack: string;
  readonly cause: WatchCause;
  /** What changed since the last update, relative to the project's folder and with forward slashes. */
  readonly files: readonly string[];
  /** How long the plan took to make. */
  readonly milliseconds: number;
  /** For a plan, its warnings. */
  readonly diagnostics: readonly ReportedDiagnostic[];
  /** The apply that came just before this plan. */
  readonly applied?: WatchApplied;
}

export interface PlanUpdate extends UpdateBase {
  readonly type: 'plan';
  readonly report: Report;
  /** Left out for a stack's first plan, and after an apply. */
  readonly delta?: PlanDelta;
}

export interface MistakeUpdate extends UpdateBase {
  readonly type: 'mistake';
  /** Whether the stack's file says that it is a sandbox. */
  readonly sandbox: boolean;
  /** The stack's last good plan, if it has had one since it was last applied. */
  readonly lastGood?: Report;
}

export type WatchUpdate = PlanUpdate | MistakeUpdate;

/**
 * One thing runs at a time, and a method resolves once its update has been given. Mistakes come as updates, not as
 * rejections. `host.tell` gets the events of an apply, and none of a preview.
 */
export interface Watcher {
  /** The project's folder. */
  readonly dir: string;
  readonly stack: string;
  /** Whether the stack's file now says that it is a sandbox. */
  readonly sandbox: boolean;
  /** The names of the project's stacks, sorted. */
  listStacks(): string[];
  /** Watches another stack, without selecting it for other commands. It rejects if there is no such stack. */
  switchStack(name: string): Promise<void>;
  /**
   * Plans again with the config that the stack's team server holds now. It keeps what it has read of the state and of
   * the real resources, so it is as quick as a save.
   */
  replan(): Promise<void>;
  /** Reads the real resources again, and plans again. */
  refresh(): Promise<void>;
  /**
   * Plans afresh under the lock, and applies that if `host.ask` approves. With no `ask`, it applies only if the fresh
   * plan is the one last shown, and neither deletes nor replaces.
   */
  apply(): Promise<WatchApplied>;
  /** Stops safely: an apply starts nothing new, and saves its state. A pending `host.ask` counts as a no. */
  close(): Promise<void>;
  /** Resolves once it has closed. It rejects if a bug ended it. */
  readonly closed: Promise<void>;
}
