/** What the API gives back, and what `--json` prints. All of it is plain JSON, with secrets already hidden. */
import type { ErrorCode } from '../core/codes/index.js';
import type { Position } from '../core/source.js';
import type { Json, JsonObject } from '../core/value.js';

export interface Location {
  readonly file: string;
  readonly line: number;
  readonly column: number;
}

export interface ShownLocation extends Location {
  /** The line and perhaps the one before it. Left out where they may hold a secret. */
  readonly excerpt?: Excerpt;
}

export interface Excerpt {
  readonly lines: readonly { readonly line: number; readonly text: string }[];
  /** What to underline in the last of the lines, as an offset and a length in its `text`. */
  readonly start: number;
  readonly length: number;
}

export interface ReportedDiagnostic extends Partial<ShownLocation> {
  readonly severity: 'error' | 'warning';
  readonly code: ErrorCode;
  readonly message: string;
  readonly hint?: string;
  /** Just after the last character of the mistake. Left out where it would give away the length of a secret. */
  readonly end?: Position;
  /** The edit that mends it: `text` takes the place of everything from `line` and `column` up to `end`. */
  readonly fix?: Location & { readonly end: Position; readonly text: string };
  readonly address?: string;
  readonly related?: readonly (ShownLocation & { readonly message: string })[];
  /** For `likely-rename`: the alias that would keep the resource. */
  readonly rename?: { readonly from: string; readonly to: string };
  /** Only for a bug in Drystone or in a plugin. */
  readonly stack?: string;
}

export type Action = 'create' | 'update' | 'replace' | 'delete' | 'import' | 'move';

export interface PropertyChange extends Partial<Location> {
  /** Such as `partitionKey.name`, or `options.protect`. */
  readonly path: string;
  /** Left out if there was, or will be, no such property. */
  readonly before?: Json;
  readonly after?: Json;
  /** `after` holds the placeholder for a value that is not known until apply. */
  readonly unknown?: true;
  /** `before` and `after` hold the placeholder for a secret, unless secrets were asked for. */
  readonly secret?: true;
  /** Why this change replaces the resource. */
  readonly replaces?: string;
  /** The program did not change here: this undoes a change made outside Drystone. */
  readonly drift?: true;
  /** For a change made outside Drystone: `up` leaves it as it is. */
  readonly left?: true;
  /**
   * The program leaves this property of a new resource out, and `after` is its default, so a view may fold it away.
   * It is never set on a secret, or in a change that replaces anything or loses data.
   */
  readonly default?: true;
}

export interface Change extends Partial<Location> {
  readonly address: string;
  readonly type: string;
  readonly action: Action;
  /** Why, in plain words. */
  readonly reasons: readonly string[];
  /** For a create, every property. */
  readonly diff: readonly PropertyChange[];
  /** The address that it had until now, whatever the action. */
  readonly movedFrom?: string;
  /** It holds data that this delete or replacement loses. */
  readonly dataLoss?: true;
  /** It is not known whether it holds data. If it does, this delete or replacement loses it. */
  readonly possibleDataLoss?: true;
  /** The old object of a replacement goes before the new one comes. */
  readonly deleteFirst?: true;
  /** The old object is only forgotten, and goes on existing. */
  readonly retained?: true;
  /** It is protected, so the plan cannot be applied. */
  readonly protected?: true;
  /** The stack is a sandbox, but this acts on the real world. */
  readonly real?: true;
  /** After an apply. */
  readonly status?: 'done' | 'failed' | 'skipped';
}

/** A resource that the plan keeps, but which may live inside one that it deletes or replaces. */
export interface AtRisk extends Pick<Change, 'address' | 'type' | 'dataLoss' | 'possibleDataLoss'> {
  readonly parent: string;
}

/** A change that the run leaves out, because of `exclude`. */
export interface HeldBack extends Pick<Change, 'address' | 'type' | 'action'> {
  /** The excluded resource that holds it back. It equals `address` if this one is excluded itself. */
  readonly excluded: string;
}

/** A change that was made outside Drystone. */
export interface Drift {
  readonly address: string;
  readonly type: string;
  readonly kind: 'changed' | 'deleted';
  readonly diff: readonly PropertyChange[];
}

export interface Summary extends Readonly<Record<Action | 'unchanged', number>> {
  /** Objects that are no longer managed and go on existing. They do not count as deleted. Left out if there are none. */
  readonly forget?: number;
}
export type Operation = 'preview' | 'up' | 'destroy' | 'refresh' | 'drift';

export interface SimulatedProvider {
  readonly name: string;
  /** It is simulated from its schema alone, so an update may really be a replacement. */
  readonly approximate: boolean;
}

/** A plan, or the result of applying one. */
export interface Report {
  readonly operation: Operation;
  /** It is the preview of a destroy. */
  readonly destroy?: true;
  readonly project: string;
  readonly stack: string;
  readonly sandbox: boolean;
  /** The stack is a sandbox, but some of its resources are real, through `allowInSandbox`. */
  readonly real?: true;
  /** After an `up` of a real stack: a sandbox stack of the project, in which to try the next edit. */
  readonly sandboxStack?: string;
  /** The providers whose objects the sandbox simulates. Left out if there are none. */
  readonly simulated?: readonly SimulatedProvider[];
  /** `refused`: the plan has errors, and nothing was touched. `declined`: the user said no. */
  readonly status: 'planned' | 'refused' | 'declined' | 'done' | 'failed' | 'interrupted';
  /** Leaves out what is unchanged. */
  readonly changes: readonly Change[];
  /** Left out if there are none. */
  readonly atRisk?: readonly AtRisk[];
  /** Left out if there are none. */
  readonly heldBack?: readonly HeldBack[];
  /** In a result, it counts only what was done. */
  readonly summary: Summary;
  readonly drift: readonly Drift[];
  readonly outputs: JsonObject;
  /** How the outputs differ from those of the last deployment. */
  readonly outputChanges: readonly PropertyChange[];
  readonly diagnostics: readonly ReportedDiagnostic[];
}

export type StepAction = 'create' | 'update' | 'delete' | 'import' | 'forget';

export interface StepInfo {
  /** The same in every event of one step. A replacement has two steps. */
  readonly step: string;
  readonly address: string;
  readonly resourceType: string;
  readonly action: StepAction;
  /** The step is one half of a replacement. */
  readonly replacing: boolean;
}

export type EventBody =
  | { readonly type: 'refresh-started'; readonly count: number }
  /** Sent before approval is asked for. */
  | { readonly type: 'plan'; readonly plan: Report }
  /** `waitsFor` has, for each change that must wait, up to five changes that come before it. */
  | {
      readonly type: 'apply-started';
      readonly steps: number;
      readonly waitsFor?: Readonly<Record<string, readonly string[]>>;
    }
  | ({ readonly type: 'step-started' } & StepInfo)
  | ({ readonly type: 'step-progress'; readonly message: string } & StepInfo)
  | ({ readonly type: 'step-finished'; readonly milliseconds: number } & StepInfo)
  | ({ readonly type: 'step-failed'; readonly diagnostics: readonly ReportedDiagnostic[] } & StepInfo)
  /** Nothing new starts, and the calls that are running may end. */
  | { readonly type: 'stopping'; readonly running: number }
  /** Information that is not an error or a warning, such as where a new key file is. */
  | {
      readonly type: 'notice';
      readonly code: string;
      readonly message: string;
      /** How much of a download is done, from 0 to 1. */
      readonly fraction?: number | undefined;
    }
  | { readonly type: 'result'; readonly result: Report };

/** The fields that every event has. */
export interface EventHeader {
  /** The version of the event format. A new field or a new type of event does not change it. */
  readonly version: 1;
  /** The same in all events of one run, and in no others. */
  readonly run: string;
  /** The event's position in its run, from 1 and without gaps. */
  readonly number: number;
  /** In ISO 8601. */
  readonly time: string;
}

export type StackEvent = EventBody & EventHeader;

export interface Question {
  readonly type: 'approve';
  readonly plan: Report;
}

/** How the API talks to whoever runs it. It never prints or exits. */
export interface Host {
  /** What this throws is ignored: a broken display cannot stop an apply. */
  tell?(event: StackEvent): void;
  /** Without it, plans are applied without asking, and `up` needs `allowDataLoss` for a plan that loses data. */
  ask?(question: Question): Promise<boolean>;
}

/** Every failure of the API that is not a bug. */
export class DrystoneError extends Error {
  override readonly name: string = 'DrystoneError';
  readonly diagnostics: readonly ReportedDiagnostic[];
  /** The refused plan, or what had been done when the apply failed. */
  readonly report: Report | undefined;

  constructor(diagnostics: readonly ReportedDiagnostic[], report?: Report) {
    const errors = diagnostics.filter(({ severity }) => severity === 'error');
    super(errors.map(({ file, line, message }) => (file ? `${file}:${line}: ${message}` : message)).join('\n'));
    this.diagnostics = diagnostics;
    this.report = report;
  }
}
