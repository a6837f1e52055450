/** Where a stack keeps its state and gets its key, and the checks that the state found there is really its own. */
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { error, Failure, hasErrors, messageOf, warning, type Diagnostic } from '../../core/diagnostic.js';
import { containsSecret } from '../../core/value.js';
import { readStackSettings, removeDeployed, setDeployed, type StackSettings, type Text } from '../../language/index.js';
import { configEnvelopes } from '../../project/config-envelopes.js';
import { DEFAULT_LOCATION, localFolder } from '../../project/state-location.js';
import { userConfigFolder } from '../../secrets/key-file.js';
import { Keyring } from '../../secrets/keyring.js';
import {
  createCodec,
  formerKeys,
  holdsResources,
  localStore,
  openState,
  readState,
  unlessDamaged,
  valuesOf,
  type Codec,
  type Identity,
  type LockedState,
  type ObjectKey,
  type State,
  type StateStore,
} from '../../state/index.js';
import { gitStatus } from '../../project/git-status.js';
import { lastRun, type HistoryEntry } from '../history.js';
import { checkState } from './check-state.js';
import { rolledBack, serialNote, type KnownSerial, type SerialNote } from './known-serials.js';
import { projectFiles } from '../../project/project-files.js';
import { ensureDataFolder, writeProjectFile } from '../../project/project-folder.js';
import { repositoryId } from './repository-id.js';
import { readRotation, retiredKey } from '../rotation/rotation-record.js';
import type { Workspace } from '../../project/workspace.js';
import { stackFileOf } from '../../project/stack-file.js';
import { serverOf, stateSetting, type StackServer } from '../../project/stack-server.js';
import { announceKeyFile, hasTeamKeyFile, keySourceOf, serviceFor, unsharedKey } from '../../project/stack-key.js';
import { lockSettings, openStore } from './open-store.js';
import { readHandovers, unlockingStore } from './stored-envelopes.js';

export interface LockRequest {
  /** Ends a wait for the lock. */
  readonly signal?: AbortSignal | undefined;
  /** Set for `state rename` and `state detach`, which accept a state with another project's or stack's name. */
  readonly renaming?: boolean;
}

/** What is known of a state from outside it. It is read before the state, which another run may take further. */
interface Outside {
  readonly run: HistoryEntry | undefined;
  readonly noted: KnownSerial | undefined;
}

export class StackBackend {
  /** Undefined if the program is too broken to say. */
  readonly project: string | undefined;
  readonly settings: StackSettings;
  /** Other computers can reach its state. */
  readonly shared: boolean;
  /** The team server that keeps its state, if one does. */
  readonly server: StackServer | undefined;
  readonly keyring: Keyring;
  readonly codec: Codec;
  /** The codec can decode whatever has been read through this. */
  readonly store: StateStore;
  /** The same store, for the codec `SEALED`. Reading through it contacts no key service. */
  readonly sealedStore: StateStore;
  readonly #workspace: Workspace;
  /** As it is noted in the stack file. */
  readonly place: string;
  /** From a saved plan that is to be applied. */
  planned: KnownSerial | undefined;
  /** A sandbox needs none: its simulated resources are in the same folder, so they roll back with the state. */
  readonly #serialNote: SerialNote | undefined;
  #locked: LockedState | undefined;
  #lastRead: State | undefined;
  /** The state is known to be this project's, although `settings` has no note of it. */
  #isSameProject = false;

  constructor(
    workspace: Workspace,
    project: string | undefined,
    programState: Text | undefined,
    settings: StackSettings,
  ) {
    const { dir, env } = workspace.handle;
    const place = openStore(stateSetting(workspace.handle, settings, programState), workspace.handle);
    this.server = serverOf(workspace, settings, programState);
    this.#workspace = workspace;
    this.place = place.text;
    this.shared = place.shared;
    this.project = project;
    this.settings = settings;
    this.keyring = new Keyring({
      source: keySourceOf(settings, this.server),
      service: serviceFor(workspace, settings, this.server),
      opened: workspace.handle.keys,
      env,
      sandbox: settings.sandbox ? workspace.handle.name : undefined,
      beforeKeyFile: () => this.#beforeKeyFile(),
      // A store that cannot be read is reported by whoever needs the state.
      handovers: () => readHandovers(place.store).catch(() => []),
      onNewKeyFile: (path) => announceKeyFile(workspace, path),
    });
    this.codec = createCodec(this.keyring);
    this.store = unlockingStore(place.store, this.keyring);
    this.sealedStore = place.store;
    const { location } = place.store;
    this.#serialNote = settings.sandbox ? undefined : serialNote(env, place.shared ? location : resolve(dir, location));
  }

  /** Outside the project's folder, only the stack file's note tells its state from that of a namesake. */
  get lacksNote(): boolean {
    return (
      !this.settings.deployed &&
      !this.#isSameProject &&
      !this.#workspace.handle.hosted &&
      this.place !== DEFAULT_LOCATION &&
      typeof this.#workspace.handle.stack === 'string'
    );
  }

  readonly repository = (): Promise<string | undefined> =>
    this.place === DEFAULT_LOCATION ? Promise.resolve(undefined) : repositoryId(this.#workspace.handle);

  formerKeys(): Promise<Set<ObjectKey>> {
    return formerKeys(this.store, { project: this.project ?? '', stack: this.#workspace.handle.name });
  }

  /** Reads the state without the lock. With the codec `SEALED`, it needs no key. */
  async read(codec: Codec = this.codec): Promise<State> {
    const outside = await this.#readOutside();
    const { state } = await readState(this.store, codec);
    this.#lastRead = state;
    await this.#check(state, false, codec);
    await this.#refuseRolledBack(state, outside);
    await this.#recognize(state, outside);
    return state;
  }

  /** Runs `work` under the lock. It gives the result, and what went wrong with saving the state afterwards. */
  async locked<T>(
    operation: string,
    work: (locked: LockedState) => Promise<T>,
    { signal, renaming = false }: LockRequest = {},
  ): Promise<[T, Diagnostic[]]> {
    if (this.shared) this.#refuseOwnKeyFile();
    const locked = await this.open(operation, signal);
    return this.#work(locked, async () => {
      const outside = await this.#readOutside();
      await this.#check(locked.state, renaming);
      await this.#refuseRolledBack(locked.state, outside);
      await this.#recognize(locked.state, outside);
      if (!renaming) this.refuseNamesake(locked.state);
      await this.keyring.followKey();
      await this.readyKey();
      return work(locked);
    });
  }

  /** Like `locked`, for work that replaces the whole state. That state may be missing, damaged or rolled back. */
  async replacing<T>(operation: string, work: (locked: LockedState) => Promise<T>): Promise<[T, Diagnostic[]]> {
    const outside = await this.#readOutside();
    const highest = Math.max(outside.run?.serial ?? 0, outside.noted?.serial ?? 0);
    const locked = await this.open(operation, undefined, highest);
    return this.#work(locked, async () => {
      await this.#recognize(locked.state, outside);
      await this.keyring.followKey();
      // A rotation writes a damaged record again, but needs a whole state first.
      await this.#followRotation().catch(unlessDamaged);
      return work(locked);
    });
  }

  async #work<T>(locked: LockedState, work: () => Promise<T>): Promise<[T, Diagnostic[]]> {
    let result: T;
    try {
      this.#locked = locked;
      result = await work();
    } catch (thrown) {
      const unsaved = await locked.close();
      throw thrown instanceof Failure ? new Failure([...thrown.diagnostics, ...unsaved]) : thrown;
    } finally {
      this.#locked = undefined;
    }
    const unsaved = await locked.close();
    const { identity, serial } = locked.journal.state.state();
    // The mark that a migration leaves has a higher serial than the copy, which may come back here.
    if (identity && identity.movedTo === undefined && !hasErrors(unsaved)) {
      await this.#serialNote?.write({ lineage: identity.lineage, serial });
    }
    return [result, unsaved];
  }

  /** Takes the lock with none of the checks of `locked`. The caller must close it. */
  async open(operation: string, signal?: AbortSignal, replacingFrom?: number): Promise<LockedState> {
    const { dir, env } = this.#workspace.handle;
    if (this.place === DEFAULT_LOCATION) ensureDataFolder(dir);
    const recoveryPlaces = [this.#localStore(), unlockingStore(localStore(userConfigFolder(env)), this.keyring)];
    const lock = lockSettings(this.#workspace, signal);
    const { store, codec } = this;
    const locked = await openState({ store, codec, operation, recoveryPlaces, replacingFrom, ...lock });
    this.#lastRead = locked.state;
    return locked;
  }

  /** Lets the keyring encrypt. Call it after reading the state, whose key it then reuses. `locked` does so itself. */
  async readyKey(): Promise<void> {
    await this.#followRotation(true);
    await this.readyCurrentKey();
  }

  /** `readyKey` for the work of `replacing`, which may have read an old copy under a retired key. */
  async readyCurrentKey(): Promise<void> {
    if (this.shared) this.#refuseOwnKeyFile();
    await this.keyring.ready(() => configEnvelopes(stackFileOf(this.#workspace).value));
  }

  /** Throws, with the remedy, if the config or the state holds secrets that only this computer could open. */
  async requireSharableKey(): Promise<void> {
    await this.keyring.unlock(configEnvelopes(stackFileOf(this.#workspace).value));
    await this.read();
    await this.#followRotation();
    this.#refuseOwnKeyFile();
  }

  /** Writes or removes the stack file's note of this state. A file that cannot be written only gives a warning. */
  noteDeployed(lineage: string | undefined): Diagnostic[] {
    const { dir, stack: path, hosted } = this.#workspace.handle;
    const { sandbox, deployed } = this.settings;
    const upToDate = deployed?.id === lineage && (!deployed || deployed.state === this.place);
    if (sandbox || hosted || typeof path !== 'string' || upToDate) return [];
    try {
      const bytes = readFileSync(join(dir, path));
      const note = lineage === undefined ? undefined : { id: lineage, state: this.place };
      writeProjectFile(dir, path, note ? setDeployed(path, bytes, note) : removeDeployed(path, bytes));
      return [];
    } catch (thrown) {
      const hint = lineage
        ? `Add this to it by hand:\n${this.#noteText(lineage)}`
        : 'Remove its deployed section by hand.';
      return [warning('cannot-write', `the note of this deployment was not updated: ${messageOf(thrown)}`, { hint })];
    }
  }

  hasOtherName({ project, stack }: Identity): boolean {
    return stack !== this.#workspace.handle.name || project !== (this.project ?? project);
  }

  /** An error if the state that has just been read may be that of another project with the same name. */
  requireNote(state: State): Diagnostic[] {
    const identity = holdsResources(state) && state.identity;
    const { stack: path } = this.#workspace.handle;
    if (!identity || !this.lacksNote || typeof path !== 'string') return [];
    const message = `${path} has no note of a deployment, so the resources in ${this.store.location} may be those of another project called ${identity.project}`;
    const hint = `If they are, give this project a place of its own with the setting state. If they are yours, get the newest ${path}, or add this to it:\n${this.#noteText(identity.lineage)}`;
    return [error('state-mismatch', message, { hint })];
  }

  refuseNamesake(state: State): void {
    const errors = this.requireNote(state);
    if (errors.length > 0) throw new Failure(errors);
  }

  async #recognize({ identity }: State, { run }: Outside): Promise<void> {
    const { handle } = this.#workspace;
    if (!this.lacksNote || !identity || typeof handle.stack !== 'string') return;
    // A first deployment in this folder may have written the note while this run waited for the lock.
    const { deployed } = readStackSettings(projectFiles(handle.dir), handle.stack).value;
    this.#isSameProject = deployed?.id === identity.lineage || run?.hosted === true;
    if (this.#isSameProject || !run?.repository) return;
    // A copy that is being made into another project has the same remote, so the checkout must be unchanged too.
    const [repository, git] = await Promise.all([this.repository(), gitStatus(handle)]);
    this.#isSameProject = repository === run.repository && git.uncommitted === false;
  }

  async #readOutside(): Promise<Outside> {
    const [run, noted] = await Promise.all([lastRun(this.store), this.#serialNote?.read()]);
    return { run, noted };
  }

  async #refuseRolledBack(state: State, { run, noted }: Outside): Promise<void> {
    const lineage = state.identity?.lineage;
    const sources: [string, KnownSerial | undefined][] = [
      ['this computer has seen', noted],
      ['its history has', { lineage, serial: run?.serial ?? 0 }],
      ['the saved plan was made from', this.planned],
    ];
    for (const [source, known] of sources) {
      if (!known || known.lineage !== lineage || known.serial <= state.serial) continue;
      // The next run has to stop too, and it may come without the plan.
      if (known === this.planned) await this.#serialNote?.write(known);
      throw rolledBack(this.store.location, this.#workspace.handle.name, state, source, known.serial);
    }
  }

  /** After a rotation only its key may encrypt. The record of it names that key for a state that has no secret yet. */
  async #followRotation(refuseRetired = false): Promise<void> {
    const record = await readRotation(this.store);
    if (!record) return;
    if (refuseRetired && this.keyring.hasOpened(record.retired)) throw retiredKey(this.#workspace.handle.name);
    // While a later rotation is unfinished, the record may name the key that it replaces.
    if ((await readHandovers(this.store)).length > 0) return;
    const hasSecrets = this.#lastRead !== undefined && containsSecret(valuesOf(this.#lastRead));
    const isCurrent = hasSecrets && !this.keyring.hasOpened(record.retired);
    await this.keyring.followKey(isCurrent ? undefined : record.current);
  }

  #noteText(lineage: string): string {
    return `deployed: { id: "${lineage}", state: ${JSON.stringify(this.place)} }`;
  }

  #localStore(): StateStore {
    const { dir, name } = this.#workspace.handle;
    return unlockingStore(localStore(join(dir, localFolder(name))), this.keyring);
  }

  #refuseOwnKeyFile(): void {
    if (this.keyring.needsKeyFile && !hasTeamKeyFile(this.#workspace.handle.env)) throw unsharedKey(this.#workspace);
  }

  #beforeKeyFile(): void {
    if (!this.shared || hasTeamKeyFile(this.#workspace.handle.env)) return;
    const earlier = new Set(this.#locked?.state.intents);
    if (!this.#locked?.journal.state.state().intents.some((intent) => !earlier.has(intent))) {
      throw unsharedKey(this.#workspace);
    }
    // No plan foresaw this secret, and refusing it now would lose track of what a provider has just made.
    const message = `A provider returned a secret, which was encrypted with this computer's key file. Nobody else can use this stack until you run: drystone secrets rotate --stack ${this.#workspace.handle.name} passphrase`;
    this.#workspace.tell({ type: 'notice', code: 'key-not-shared', message });
  }

  async #check(state: State, renaming = false, codec = this.codec): Promise<void> {
    const { identity } = state;
    this.#workspace.redactor.learn(valuesOf(state));
    // The sandbox's data is read without waiting, so not through the store.
    if (this.settings.sandbox) await this.keyring.recall();

    const local = this.place === DEFAULT_LOCATION ? state : (await readState(this.#localStore(), codec)).state;
    checkState({
      handle: this.#workspace.handle,
      settings: this.settings,
      place: this.place,
      location: this.store.location,
      state,
      local,
      hasOtherName: !renaming && identity !== undefined && this.hasOtherName(identity),
    });
  }
}
