/**
 * A secret loses its mark when it is written to a file or an object. This follows where it went, and marks what reads
 * it back: a command, a lookup or a copy. It goes by origin and not by text, so the secret's length does not matter.
 */
import { resolve } from 'node:path';
import { flatten } from '../../core/nested.js';
import { copyMarks, holdsText, secretTexts, type Redactor } from '../../core/redaction.js';
import { containsSecret, display, mapChildren, reveal, secret, type Mapping, type Value } from '../../core/value.js';
import { markNamed, valueOf, type Plan } from '../../engine/index.js';
import type {
  ApplyRequest,
  ApplyResult,
  Connection,
  PlannedObject,
  Planner,
  PlanRequest,
  Provider,
} from '../../plugin/provider-contract.js';
import { claimedFile, isPrivate } from '../../providers/pending-files.js';
import { membersIn, objectsIn, type ObjectKey, type State } from '../../state/index.js';
import { overriding } from '../plugins/overriding.js';
import { mapAnswer } from '../plugins/wrap-providers.js';
import { isSecretPath, namesSecretFile, textsIn, versionsOfNamed } from './named-files.js';
import { SecretFiles, statsOf } from './secret-files.js';
import { markRecorded, type SecretRecord } from './secret-records.js';

interface Described {
  readonly id: Value;
  readonly inputs: Mapping;
  readonly outputs: Mapping;
  readonly claim?: Value | undefined;
}

/** MD5 or SHA, in hex or Base64. */
const CHECKSUM = /^(?:[\da-f]{32,128}|[A-Za-z\d+/]{22,86}==?)$/;

const hideChecksum = <T extends Value>(value: T): T =>
  typeof value === 'string' && CHECKSUM.test(value) ? (secret(value) as T) : value;

const hideStdout = <T extends Described>(object: T): T => ({
  ...object,
  outputs: markNamed(object.outputs, ['stdout']),
});

export class SecretSources {
  readonly files: SecretFiles;
  readonly #dir: string;
  readonly #redactor: Redactor;
  readonly #records = new Map<ObjectKey, SecretRecord>();
  /** Apart from the records, since a lookup may find an object as it was before its step. */
  readonly #plans = new Map<ObjectKey, SecretRecord>();
  /** Those of the project's other stacks, read at the first lookup. */
  #siblings: Promise<SecretRecord[]> | undefined;
  /** The properties of each planned resource. */
  readonly #inputs = new Map<ObjectKey, Mapping>();
  /** Each list is made on demand, since many objects may share a long one. */
  readonly #dependencies = new Map<ObjectKey, () => readonly ObjectKey[]>();

  /** The commands that were given a secret. They may have left it in any file. */
  readonly #secretCommands = new Set<ObjectKey>();

  constructor(dir: string, redactor: Redactor) {
    this.#redactor = redactor;
    this.#dir = dir;
    this.files = new SecretFiles(dir);
  }

  learnState(state: State): void {
    const { objects, intents } = state;
    const membersOf = membersIn(state);
    for (const object of objects) {
      this.#learn(object.key, object.providerType, object);
      this.#dependencies.set(object.key, () => objectsIn(object.dependencies, membersOf));
    }
    for (const intent of intents) {
      if (intent.action === 'create')
        this.#learn(intent.key, intent.providerType, { ...intent, id: null, outputs: {} });
    }
  }

  /** Learns what each resource is going to depend on. */
  learnPlan({ resources, graph }: Plan): void {
    const keysAt = (address: string): ObjectKey[] => {
      const resource = resources.get(address);
      return resource ? [resource.key, resource.prior?.key ?? resource.key] : [];
    };
    for (const [address, { node }] of resources) {
      if (node.providerType !== 'Command') continue;
      const upstream = (): ObjectKey[] => flatten(graph.upstream.get(address) ?? []).flatMap(keysAt);
      for (const key of keysAt(address)) this.#dependencies.set(key, upstream);
    }
  }

  /** The provider, with all that it plans, makes and looks up passing through here. */
  follow(provider: Provider, source: string, readSiblings?: () => Promise<readonly State[]>): Provider {
    const { unknownFiles } = provider.traits;
    const isCommand = (type: string): boolean => source === 'local' && type === 'Command';
    const planning = (planner: Planner): Planner => ({
      plan: async (request) =>
        mapAnswer(await planner.plan(request), (planned) => this.#planned(request, planned, isCommand(request.type))),
    });
    const following = (real: Connection, isShared: boolean): Connection =>
      overriding(real, {
        ...planning(real),
        apply: (request) =>
          isCommand(request.type) ? this.#runCommand(real, request) : this.#apply(real, request, unknownFiles),
        lookup: async (request) => {
          const { type, inputs } = request;
          const siblings = isShared ? await (this.#siblings ??= this.#recordsIn(readSiblings?.())) : [];
          // A sealed secret has no text to search for, so it marks its namesake in a lookup of any type.
          const sealed = siblings.map((record) => ({ ...record, type }));
          return mapAnswer(await real.lookup(request), (found) => {
            const records = [...this.#records.values(), ...this.#plans.values(), ...sealed];
            const marked = markRecorded(records, type, inputs, found);
            return unknownFiles || source === 'local' ? this.#markRead(type, inputs, marked) : marked;
          });
        },
      });
    return overriding(provider, {
      offline: (config, context) => planning(provider.offline(config, context)),
      async connect(config, context) {
        // No other stack has objects in this one's sandbox.
        const isShared = source !== 'core' && source !== 'local' && !context.simulation && !context.sandboxUrl;
        return mapAnswer(await provider.connect(config, context), (real) => following(real, isShared));
      },
    });
  }

  async #recordsIn(states: Promise<readonly State[]> | undefined): Promise<SecretRecord[]> {
    const records = new Map<ObjectKey, SecretRecord>();
    for (const { objects } of (await states) ?? []) {
      // Files have notes of their own, which know which stack wrote a path last.
      const others = objects.filter(({ claim }) => claimedFile(claim) === undefined);
      for (const object of others) this.#learn(object.key, object.providerType, object, records);
    }
    return [...records.values()];
  }

  /** True if the object holds a secret. A checksum alone does not say so: it stays secret once it has been. */
  #learn(key: ObjectKey, type: string, object: Described, into = this.#records): boolean {
    const { inputs, outputs, claim } = object;
    const source = reveal(inputs.source ?? null);
    const isCopy = typeof source === 'string' && (containsSecret(outputs) || this.files.has(source));
    if (isCopy || containsSecret([inputs, outputs])) into.set(key, { type, value: valueOf(object), isCopy });
    const holdsSecret = isCopy || containsSecret(inputs);
    if (holdsSecret && type === 'Command') this.#secretCommands.add(key);
    const path = claimedFile(claim);
    if (holdsSecret && path !== undefined) this.files.add(path, key);
    return holdsSecret;
  }

  #planned({ type, mark }: PlanRequest, planned: PlannedObject, isCommand: boolean): PlannedObject {
    this.#inputs.set(mark, planned.inputs);
    if (isCommand && containsSecret(planned.inputs)) this.#secretCommands.add(mark);
    if (isCommand) return this.#readsSecret(mark, planned.inputs) ? hideStdout(planned) : planned;
    const holdsSecret = this.#learn(mark, type, planned, this.#plans);
    const path = claimedFile(planned.claim);
    if (!holdsSecret && planned.action === 'none' && path !== undefined) this.files.forget(path);
    return planned;
  }

  async #apply(real: Connection, request: ApplyRequest, unknownFiles: boolean): Promise<ApplyResult> {
    const { type, mark } = request;
    const before: Described = request.action === 'delete' ? request.prior : request.planned;
    let result = await real.apply(request);
    const path = claimedFile(before.claim);
    if (!('object' in result) || !result.object) {
      if (path !== undefined && !statsOf(resolve(this.#dir, path))) this.files.forget(path);
      return result;
    }

    let { object } = result;
    if (this.#hasHiddenSource(before, unknownFiles)) {
      object = {
        ...object,
        id: hideChecksum(object.id),
        outputs: mapChildren(object.outputs, hideChecksum) as Mapping,
      };
      result = { ...result, object };
    }
    this.#records.delete(mark);
    const outputs = copyMarks(object.outputs, before.outputs);
    const holdsSecret = this.#learn(mark, type, { ...before, id: object.id, outputs });
    // A note would give away a path that is secret.
    if (path === undefined || containsSecret(before.claim)) return result;
    if (holdsSecret) this.files.save(path, mark);
    else this.files.forget(path);
    return result;
  }

  /** Whether the object is made from a secret or private file. A plan cannot tell while that has yet to be written. */
  #hasHiddenSource({ inputs, claim }: Described, unknownFiles: boolean): boolean {
    const ownPath = claimedFile(claim);
    return textsIn(unknownFiles ? inputs : (inputs.source ?? null))
      .filter((text) => ownPath === undefined || resolve(this.#dir, text) !== resolve(this.#dir, ownPath))
      .some((text) => isSecretPath(this.files, text, this.#dir) || isPrivate(this.#dir, text));
  }

  #readsSecret(key: ObjectKey, inputs: Mapping): boolean {
    const dependencies = this.#dependencies.get(key)?.() ?? [];
    if (dependencies.some((other) => this.files.isWriter(other))) return true;
    const afterSecret = dependencies.some((other) => this.#secretCommands.has(other));
    const namesAnyFile = (): boolean => [...versionsOfNamed(this.#dir, inputs).values()].some(Boolean);
    return (afterSecret && namesAnyFile()) || namesSecretFile(this.files, this.#dir, inputs);
  }

  /** A secret may be an everyday word. One that a resource's properties hold in the open does not count. */
  #repeatsSecret(printed: Value | undefined): boolean {
    const found = typeof printed === 'string' ? this.#redactor.foundIn(printed) : [];
    if (found.length === 0) return false;
    const open = [...secretTexts(secret(display([...this.#inputs.values()])))];
    return found.some((text) => !open.some((input) => holdsText(input, text)));
  }

  async #runCommand(real: Connection, asked: ApplyRequest): Promise<ApplyResult> {
    const { mark } = asked;
    const { inputs, outputs } = asked.action === 'delete' ? asked.prior : asked.planned;
    const hasSecret = (): boolean => containsSecret(outputs) || this.#readsSecret(mark, inputs);
    let request = asked;
    if (hasSecret()) {
      request =
        asked.action === 'delete'
          ? { ...asked, prior: hideStdout(asked.prior) }
          : { ...asked, planned: hideStdout(asked.planned) };
    }
    const versions = versionsOfNamed(this.#dir, inputs);
    const result = await real.apply(request);
    // A file that it names may have been written while it ran.
    const printed = 'object' in result ? result.object?.outputs.stdout : undefined;
    if (!hasSecret() && !this.#repeatsSecret(printed)) return result;

    for (const [path, version] of versionsOfNamed(this.#dir, inputs)) {
      if (version === versions.get(path)) continue;
      if (version === undefined) this.files.forget(path);
      else this.files.save(path, mark);
    }
    return 'object' in result && result.object ? { ...result, object: hideStdout(result.object) } : result;
  }

  /** Marks what a lookup has found out about a secret file, but not its path or its permissions. */
  #markRead(type: string, inputs: Mapping, found: Mapping): Mapping {
    if (this.files.paths.size === 0) return found;
    const reads =
      type === 'external'
        ? namesSecretFile(this.files, this.#dir, inputs)
        : textsIn(inputs).some((text) => isSecretPath(this.files, text, this.#dir));
    if (!reads) return found;
    return mapChildren(found, (value, name) => {
      if (name === 'id') return hideChecksum(value);
      return reveal(value) === null || name === 'mode' || Object.hasOwn(inputs, name) ? value : secret(value);
    }) as Mapping;
  }
}
