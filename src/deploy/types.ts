/** The shape of the embedding API. A method that fails rejects with a `DrystoneError`. */
import type { Json, JsonObject } from '../core/value.js';
import type { KeptSnapshot } from '../state/kept-states.js';
import type { HistoryEntry } from './history.js';
import type { Host, Report, ReportedDiagnostic } from '../report/report.js';
import type { RotateOptions, RotateResult } from './rotation/rotate-secrets.js';

export type { HistoryEntry, KeptSnapshot, RotateOptions, RotateResult };

export interface ProjectOptions {
  /** The project's folder, or one below it. The working folder if left out. */
  readonly dir?: string | undefined;
  /** Stands in for `process.env`. */
  readonly env?: Readonly<Record<string, string | undefined>> | undefined;
  readonly host?: Host | undefined;
  /** How many seconds to wait for another run's lock. None if left out. */
  readonly lockTimeout?: number | undefined;
}

export interface StackChoice {
  /** Left out: `DRYSTONE_STACK`, else the selected stack, else the only one. */
  readonly stack?: string | undefined;
  /** Values that override all others. Text is read as with `--config name=value`. */
  readonly config?: JsonObject | undefined;
}

export interface StackOptions extends ProjectOptions, StackChoice {
  /** A program given as data, in place of `drystone.yaml`. Its state is kept under `dir`. */
  readonly program?: JsonObject | undefined;
  /** With `program`: what the stack file would say, such as `{ sandbox: true }`. */
  readonly settings?: JsonObject | undefined;
}

export interface ShowOptions {
  /** Gives secrets in the result. Events never hold them. */
  readonly showSecrets?: boolean | undefined;
}

export interface RunOptions extends ShowOptions {
  /** How many calls to providers may run at once. */
  readonly parallel?: number | undefined;
  /** Stops safely: nothing new starts, running calls end, and state is saved. */
  readonly signal?: AbortSignal | undefined;
}

export interface PlanOptions extends RunOptions {
  /** False skips reading the real resources first. */
  readonly refresh?: boolean | undefined;
  /** Only these addresses, with what is inside them and what they need. An empty list selects nothing. */
  readonly targets?: readonly string[] | undefined;
}

export interface PreviewOptions extends PlanOptions {
  /** Addresses to replace even if nothing calls for it. */
  readonly replace?: readonly string[] | undefined;
  /** For `preview`: a file to save the plan in, absolute or from the project's folder. */
  readonly saveTo?: string | undefined;
}

export interface DestroyOptions extends PlanOptions {
  /** After a failure, go on with whatever does not depend on it. */
  readonly keepGoing?: boolean | undefined;
}

export interface UpOptions extends Omit<PreviewOptions, 'saveTo'>, DestroyOptions {
  /**
   * A result of this stack's `preview`, or the path of a saved plan, to apply exactly that. It is refused if the state
   * has changed since, and a saved plan also if any file, config value or real resource has.
   */
  readonly plan?: Report | string | undefined;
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

export interface ImportRequest {
  readonly type: string;
  readonly name: string;
  readonly id: string;
  /** The provider instance to look through, if the type's prefix does not say. */
  readonly provider?: string | undefined;
  /** Imports an object that bears the mark of another stack. */
  readonly takeOver?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Imported {
  readonly file: string;
  /** What was added under `resources`. */
  readonly yaml: string;
  /** Config values that were declared and saved, encrypted, for the object's secrets. */
  readonly secrets: readonly string[];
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

export interface StackConfig {
  /** Every declared value. Nothing is decrypted unless secrets are asked for. */
  list(options?: ShowOptions): Promise<ConfigEntry[]>;
  get(name: string, options?: ShowOptions): Promise<ConfigEntry>;
  /** Checks the value and writes it to the stack file, encrypted if it is declared secret or `secret` is set. */
  set(name: string, value: Json, options?: { readonly secret?: boolean | undefined }): Promise<ConfigEntry>;
  remove(name: string): Promise<void>;
}

export interface Stack {
  readonly name: string;
  readonly project: string;
  readonly config: StackConfig;
  readonly state: StackState;
  readonly secrets: { rotate(options?: RotateOptions): Promise<RotateResult> };
  /** Reads the files afresh, and changes nothing. */
  preview(options?: PreviewOptions): Promise<Report>;
  up(options?: UpOptions): Promise<Report>;
  /** Works from state alone, so the program need not compile. */
  destroy(options?: DestroyOptions): Promise<Report>;
  /** Reports what changed outside Drystone. */
  drift(options?: RunOptions): Promise<Report>;
  /** Records what changed outside Drystone. */
  refresh(options?: RunOptions): Promise<Report>;
  /** The outputs of the last deployment. */
  outputs(options?: ShowOptions): Promise<JsonObject>;
  /** The value of one expression, with or without `${}`, as a plan would see it. */
  evaluate(expression: string, options?: ShowOptions): Promise<Json>;
  /** Adds the YAML for something that exists to the program. The next `up` adopts it. */
  import(request: ImportRequest): Promise<Imported>;
  /** Writes into the program that the resource at `address` used to be at `from`. */
  addAlias(address: string, from: string): Promise<void>;
  /** The runs that changed something, the newest first. */
  history(options?: { readonly limit?: number | undefined }): Promise<HistoryEntry[]>;
  /** Waits for every call that has not ended. */
  close(): Promise<void>;
}

export interface StackEntry {
  readonly name: string;
  readonly selected: boolean;
  readonly sandbox: boolean;
  /** How many resources its state holds. Left out if that cannot be read. */
  readonly resources?: number;
}

export interface Validation {
  readonly valid: boolean;
  readonly stacks: readonly string[];
  readonly diagnostics: readonly ReportedDiagnostic[];
}

export interface Project {
  readonly dir: string;
  /** Checks the program against one stack, or against all. Mistakes are returned, not thrown. */
  validate(options?: StackChoice): Promise<Validation>;
  listStacks(): Promise<StackEntry[]>;
  initStack(name: string, options?: { readonly sandbox?: boolean | undefined }): Promise<void>;
  selectStack(name: string): Promise<void>;
  /** Refuses a stack that holds resources. */
  removeStack(name: string): Promise<void>;
  openStack(options?: StackChoice): Promise<Stack>;
}
