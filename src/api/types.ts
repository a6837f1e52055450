/** The shape of the embedding API. A method that fails rejects with a `DrystoneError`. */
import type { JsonObject, Json } from '../core/value.js';
import type { HistoryEntry } from '../deploy/history.js';
import type { RotateOptions, RotateResult } from '../deploy/rotation/rotate-secrets.js';
import type {
  StackConfig,
  StackState,
  PreviewOptions,
  UpOptions,
  DestroyOptions,
  RefreshOptions,
} from '../deploy/types.js';
import type { ImportRequest, Imported } from '../features/import/types.js';
import type { StackDiff } from '../deploy/diff-stacks.js';
import type { InitStackOptions, NewStack } from '../project/init-stack.js';
import type { RunOptions, ShowOptions, StackChoice, Validation } from '../project/options.js';
import type { Report } from '../report/report.js';

export interface IsolateOption {
  /**
   * True runs each call in a child process, and false runs it in this one. If it is left out, a call moves to a child
   * process when it needs a plugin of the project's own.
   */
  readonly isolate?: boolean | undefined;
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
  refresh(options?: RefreshOptions): Promise<Report>;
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
  /** Waits for every call that has not ended, and ends the child processes that hold previews. */
  close(): Promise<void>;
}

export interface StackEntry {
  readonly name: string;
  readonly selected: boolean;
  readonly sandbox: boolean;
  /** How many resources its state holds. Left out if that cannot be read. */
  readonly resources?: number;
}

export interface Project {
  readonly dir: string;
  /** Checks the program against one stack, or against all. Mistakes are returned, not thrown. */
  validate(options?: StackChoice): Promise<Validation>;
  listStacks(): Promise<StackEntry[]>;
  initStack(name: string, options?: InitStackOptions): Promise<NewStack>;
  /** Compares the settings and the deployed resources of two stacks. It asks no provider, and changes nothing. */
  diffStacks(a: string, b: string, options?: ShowOptions): Promise<StackDiff>;
  selectStack(name: string): Promise<void>;
  /** Refuses a stack that holds resources. */
  removeStack(name: string): Promise<void>;
  openStack(options?: StackChoice): Promise<Stack>;
}
