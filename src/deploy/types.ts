/** The options and results of the API's calls on a stack's state and config. */
import type { Json, JsonObject } from '../core/value.js';
import type { RunOptions, ShowOptions } from '../project/options.js';
import type { KeptSnapshot } from '../state/index.js';
import type { Drift, Report, ReportedDiagnostic } from '../report/report.js';

export interface PlanOptions extends RunOptions {
  /** False skips reading the real resources first. */
  readonly refresh?: boolean | undefined;
  /** Only these addresses, with what is inside them and what they need. An empty list selects nothing. */
  readonly targets?: readonly string[] | undefined;
  /** Leaves out the changes at or inside these addresses, and every change that cannot be made without them. */
  readonly exclude?: readonly string[] | undefined;
}

export interface RefreshOptions extends RunOptions {
  /** Why the run was made. History keeps it. */
  readonly message?: string | undefined;
  /** The `drift` of an earlier report. Nothing is recorded unless exactly that is found again. */
  readonly drift?: readonly Drift[] | undefined;
}

export interface PreviewOptions extends PlanOptions {
  /** Addresses to replace even if nothing calls for it. */
  readonly replace?: readonly string[] | undefined;
  /** For `preview`: a file to save the plan in, absolute or from the project's folder. */
  readonly saveTo?: string | undefined;
  /** For `preview`: plans a `destroy` in place of an `up`. */
  readonly destroy?: boolean | undefined;
}

export interface DestroyOptions extends PlanOptions, Omit<RefreshOptions, 'drift'> {
  /** After a failure, go on with whatever does not depend on it. */
  readonly keepGoing?: boolean | undefined;
  /**
   * A result of this stack's `preview`, or the path of a saved plan, to apply exactly that. It is refused if the state
   * has changed since, and a saved plan also if any file, config value or real resource has.
   */
  readonly plan?: Report | string | undefined;
}

export interface UpOptions extends Omit<PreviewOptions, 'saveTo' | 'destroy'>, DestroyOptions {
  /** True allows every loss of data in the plan. A list allows it for those addresses and what is inside them. */
  readonly allowDataLoss?: boolean | readonly string[] | undefined;
}

export interface StateEntry {
  readonly address: string;
  readonly type: string;
  /** Null for a create whose outcome is not known. */
  readonly id: string | null;
  /**
   * Left out for an ordinary resource. `retired`: replaced, and still to be deleted. `incomplete`: its create failed
   * halfway. `pending`: a run stopped while creating it.
   */
  readonly status?: 'retired' | 'incomplete' | 'pending';
}

export interface StateDetails extends StateEntry {
  readonly provider: string;
  readonly inputs: JsonObject;
  readonly outputs: JsonObject;
  readonly dependsOn: readonly string[];
  readonly protect: boolean;
  readonly retainOnDelete: boolean;
}

export interface StateEdit {
  readonly resources: readonly StateEntry[];
  /** Pass this to `restore` or `import` to undo the edit. */
  readonly backup: string;
}

export interface HeldLock {
  readonly token: string;
  /** In words: who, where, doing what, since when. */
  readonly holder: string;
}

export interface Migration {
  /** The old place keeps its copy as a backup. Migrating back to it undoes the move. */
  readonly from: string;
  readonly to: string;
  readonly resources: number;
}

export interface StackState {
  list(): Promise<StateEntry[]>;
  /** Everything at or inside the address. It fails if there is nothing. */
  show(address: string | { readonly provider: string }, options?: ShowOptions): Promise<StateDetails[]>;
  /** Settles a pending create: the object exists, and has this id. */
  adopt(address: string, id: string): Promise<StateEdit>;
  /**
   * Stops tracking what is at or inside the address, without deleting it. A pending create is declared absent.
   * With `{ provider }`, it forgets all that was made through that provider.
   */
  forget(address: string | { readonly provider: string }): Promise<StateEdit>;
  /** Gives what is at or inside `from` another address. Nothing real changes. */
  move(from: string, to: string): Promise<StateEdit>;
  /** Says that the project or the stack has been renamed, and keeps its resources. */
  rename(): Promise<StateEdit>;
  /** Says that this is a copy under another name. It starts with no resources, and nothing real changes. */
  detach(): Promise<StateEdit>;
  /** The whole state as JSON, with its secrets still encrypted. */
  export(): Promise<string>;
  /** Replaces the state with an exported file, or with the `backup` of an edit. `force` accepts another state's. */
  import(path: string, options?: { readonly force?: boolean | undefined }): Promise<StateEdit>;
  /** The kept snapshots and then the backups, each with the newest first. It works on a damaged state too. */
  snapshots(): Promise<KeptSnapshot[]>;
  /** Goes back to one of those, by its `name`. What was created after it is no longer tracked. */
  restore(name: string): Promise<StateEdit>;
  /** Who holds the lock, or died holding it. */
  locks(): Promise<HeldLock[]>;
  /** Frees these locks, or all. A holder that is still alive can write nothing once another run has started. */
  unlock(locks?: readonly HeldLock[]): Promise<HeldLock[]>;
  /** Copies the state to a folder or a store's address, verifies the copy, and points the stack file at it. */
  migrate(place: string): Promise<Migration>;
}

export interface ConfigEntry {
  readonly name: string;
  /** Left out if it has none. */
  readonly value?: Json;
  readonly secret: boolean;
  /** `default`, a stack file's path, an environment variable's name, or `--config`. */
  readonly origin?: string;
  readonly description?: string;
}

export interface SetConfigOptions {
  readonly secret?: boolean | undefined;
  readonly force?: boolean | undefined;
}

export interface SavedConfigEntry extends ConfigEntry {
  /** Warnings for the errors that the program now has because of this value. Left out if there are none. */
  readonly diagnostics?: readonly ReportedDiagnostic[];
}

export interface StackConfig {
  /** Every declared value. Nothing is decrypted unless secrets are asked for. */
  list(options?: ShowOptions): Promise<ConfigEntry[]>;
  get(name: string, options?: ShowOptions): Promise<ConfigEntry>;
  /**
   * Checks the value and writes it to the stack file, encrypted if it is declared secret or `secret` is set.
   * Unless it is secret or `force` is set, it is also checked where the program uses it.
   */
  set(name: string, value: Json, options?: SetConfigOptions): Promise<SavedConfigEntry>;
  remove(name: string): Promise<void>;
}
