/** Where a stack keeps its state and gets its key, and the checks that the state found there is really its own. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure, messageOf, warning, type Diagnostic } from '../core/diagnostic.js';
import { removeDeployed, setDeployed, type StackSettings, type Text } from '../language/index.js';
import { userConfigFolder } from '../secrets/key-file.js';
import { Keyring } from '../secrets/keyring.js';
import { createCodec, type Codec } from '../state/codec.js';
import { valuesOf } from '../state/compact.js';
import { openState, type LockedState } from '../state/open-state.js';
import { readState } from '../state/read-state.js';
import { holdsResources, type Identity, type State } from '../state/records.js';
import type { StateStore } from '../state/store.js';
import { localStore } from '../state/stores/local-store.js';
import { ensureDataFolder, writeProjectFile } from './project-folder.js';
import type { Session } from './session.js';
import { stackFileOf } from './stack-file.js';
import { announceKeyFile, hasTeamKeyFile, keySourceOf, serviceFor, unsharedKey } from './stack-key.js';
import { DEFAULT_PLACE, localFolder, lockSettings, statePlace } from './state-place.js';
import { configEnvelopes, readHandovers, unlockingStore } from './stored-envelopes.js';

export class StackHome {
  /** Undefined if the program is too broken to say. */
  readonly project: string | undefined;
  readonly settings: StackSettings;
  /** Other computers can reach its state. */
  readonly shared: boolean;
  readonly keyring: Keyring;
  readonly codec: Codec;
  /** The codec can decode whatever has been read through this. */
  readonly store: StateStore;
  readonly #session: Session;
  /** As it is noted in the stack file. */
  readonly place: string;
  #locked: LockedState | undefined;

  constructor(session: Session, project: string | undefined, programState: Text | undefined, settings: StackSettings) {
    const { dir, name, env } = session.handle;
    const place = statePlace(settings.sandbox ? undefined : (settings.state ?? programState), { dir, name, env });
    this.#session = session;
    this.place = place.text;
    this.shared = place.shared;
    this.project = project;
    this.settings = settings;
    this.keyring = new Keyring({
      source: keySourceOf(settings),
      service: serviceFor(session, settings),
      opened: session.handle.keys,
      env,
      beforeKeyFile: () => this.#beforeKeyFile(),
      // A store that cannot be read is reported by whoever needs the state.
      handovers: () => readHandovers(place.store).catch(() => []),
      onNewKeyFile: (path) => announceKeyFile(session, path),
    });
    this.codec = createCodec(this.keyring);
    this.store = unlockingStore(place.store, this.keyring);
  }

  /** Reads the state without the lock. */
  async read(): Promise<State> {
    const { state } = await readState(this.store, this.codec);
    await this.#check(state);
    return state;
  }

  /** Runs `work` under the lock. It gives the result, and what went wrong with saving the state afterwards. */
  async locked<T>(
    operation: string,
    work: (locked: LockedState) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<[T, Diagnostic[]]> {
    if (this.shared) this.#refuseOwnKeyFile();
    const locked = await this.open(operation, signal);
    let result: T;
    try {
      await this.#check(locked.state, operation === 'state rename' || operation === 'state detach');
      this.keyring.followLastRead();
      await this.readyKey();
      this.#locked = locked;
      result = await work(locked);
    } catch (thrown) {
      const unsaved = await locked.close();
      throw thrown instanceof Failure ? new Failure([...thrown.diagnostics, ...unsaved]) : thrown;
    } finally {
      this.#locked = undefined;
    }
    return [result, await locked.close()];
  }

  /** Takes the lock with none of the checks of `locked`. The caller must close it. */
  open(operation: string, signal?: AbortSignal): Promise<LockedState> {
    const { dir, env } = this.#session.handle;
    if (this.place === DEFAULT_PLACE) ensureDataFolder(dir);
    const recoveryPlaces = [this.#localStore(), unlockingStore(localStore(userConfigFolder(env)), this.keyring)];
    const lock = lockSettings(this.#session, signal);
    return openState({ store: this.store, codec: this.codec, operation, recoveryPlaces, ...lock });
  }

  /** Lets the keyring encrypt. Call it after reading the state, whose key it then reuses. `locked` does so itself. */
  async readyKey(): Promise<void> {
    if (this.shared) this.#refuseOwnKeyFile();
    await this.keyring.ready(() => configEnvelopes(stackFileOf(this.#session).value));
  }

  /** Throws, with the remedy, if the config or the state holds secrets that only this computer could open. */
  async requireSharableKey(): Promise<void> {
    await this.keyring.unlock(configEnvelopes(stackFileOf(this.#session).value));
    await this.read();
    this.#refuseOwnKeyFile();
  }

  /** Writes or removes the stack file's note of this state. A file that cannot be written only gives a warning. */
  noteDeployed(lineage: string | undefined): Diagnostic[] {
    const { dir, stack: path } = this.#session.handle;
    const { sandbox, deployed } = this.settings;
    const upToDate = deployed?.id === lineage && (!deployed || deployed.state === this.place);
    if (sandbox || typeof path !== 'string' || upToDate) return [];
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
    return stack !== this.#session.handle.name || project !== (this.project ?? project);
  }

  /** Outside the project's folder, only the stack file's note tells its state from that of a namesake. */
  requireNote(state: State): Diagnostic[] {
    const identity = holdsResources(state) && state.identity;
    const { stack: path } = this.#session.handle;
    if (!identity || this.settings.deployed || this.place === DEFAULT_PLACE || typeof path !== 'string') return [];
    const message = `${path} has no note of a deployment, so the resources in ${this.store.location} may be those of another project called ${identity.project}`;
    const hint = `If they are, give this project a place of its own with the setting state. If they are yours, get the newest ${path}, or add this to it:\n${this.#noteText(identity.lineage)}`;
    return [error('state-mismatch', message, { hint })];
  }

  #noteText(lineage: string): string {
    return `deployed: { id: "${lineage}", state: ${JSON.stringify(this.place)} }`;
  }

  #localStore(): StateStore {
    const { dir, name } = this.#session.handle;
    return unlockingStore(localStore(join(dir, localFolder(name))), this.keyring);
  }

  #refuseOwnKeyFile(): void {
    if (this.keyring.needsKeyFile && !hasTeamKeyFile(this.#session.handle.env)) throw unsharedKey(this.#session);
  }

  #beforeKeyFile(): void {
    if (!this.shared || hasTeamKeyFile(this.#session.handle.env)) return;
    const earlier = new Set(this.#locked?.state.intents);
    if (!this.#locked?.journal.state.state().intents.some((intent) => !earlier.has(intent))) {
      throw unsharedKey(this.#session);
    }
    // No plan foresaw this secret, and refusing it now would lose track of what a provider has just made.
    const message = `A provider returned a secret, which was encrypted with this computer's key file. Nobody else can use this stack until you run: drystone secrets rotate --stack ${this.#session.handle.name} passphrase`;
    this.#session.tell({ type: 'notice', code: 'key-not-shared', message });
  }

  async #check(state: State, renaming = false): Promise<void> {
    const { name } = this.#session.handle;
    const { sandbox, sandboxSpan, deployed } = this.settings;
    const { identity } = state;
    this.#session.redactor.learn(valuesOf(state));
    // The sandbox's data is read without waiting, so not through the store.
    if (sandbox) await this.keyring.recall();

    const local = this.place === DEFAULT_PLACE ? state : (await readState(this.#localStore(), this.codec)).state;
    if ((sandbox && deployed) || (holdsResources(local) && local.identity?.sandbox === !sandbox)) {
      const message = sandbox
        ? `the stack ${name} holds real resources, so it cannot become a sandbox`
        : `the stack ${name} holds sandbox resources, so it cannot leave the sandbox`;
      const hint = `Set sandbox back to ${!sandbox} and run drystone destroy first, or use another stack.`;
      throw new Failure(error('sandbox-switched', message, { hint, span: sandboxSpan ?? deployed?.span }));
    }

    if (identity?.movedTo !== undefined) {
      const hint = `Get the newest ${typeof this.#session.handle.stack === 'string' ? this.#session.handle.stack : 'settings'}, or set state to that place.`;
      throw new Failure(
        error('state-missing', `the state of the stack ${name} has moved to ${identity.movedTo}`, { hint }),
      );
    }
    if (deployed && deployed.id !== identity?.lineage) {
      const where = this.store.location;
      const cause = identity ? `${where} holds another state` : `its state is not in ${where}`;
      const remedy =
        deployed.state === this.place
          ? 'Copy that folder from the computer that deployed it, or from a backup.'
          : `It was kept in ${deployed.state}: set state back to that. From there, "drystone state migrate" can move it.`;
      const hint = `Going on would lose track of what exists. ${remedy} Only if nothing of this stack exists, or this file is a copy of another stack's, remove its deployed section.`;
      throw new Failure(
        error('state-missing', `the stack ${name} has been deployed, but ${cause}`, { hint, span: deployed.span }),
      );
    }

    if (identity && holdsResources(state) && this.hasOtherName(identity) && !renaming) {
      const message = `the state in ${this.store.location} belongs to ${identity.project} / ${identity.stack}`;
      const ifCopy =
        this.place === DEFAULT_PLACE
          ? `run: drystone state detach --stack ${name}`
          : 'give it a place of its own with the setting state, and remove its deployed section.';
      const hint = `If it has only been renamed, run: drystone state rename --stack ${name}\nIf this is a copy and the original is still in use, ${ifCopy}`;
      throw new Failure(error('state-mismatch', message, { hint }));
    }
    if (!identity && holdsResources(local) && local !== state) {
      const message = `the stack ${name} has resources in ${localFolder(name)}, but its state is now to be in ${this.store.location}`;
      throw new Failure(
        error('state-missing', message, {
          hint: 'Remove the setting state. After that, "drystone state migrate" can move the state to the new place.',
        }),
      );
    }
  }
}
