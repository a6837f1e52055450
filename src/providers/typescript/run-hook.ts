import type { Diagnostic } from '../../core/diagnostic.js';
import { formatPath, type Path } from '../../core/path.js';
import {
  containsSecret,
  containsUnknown,
  fieldOf,
  isList,
  isMapping,
  mapChildren,
  Secret,
  secret,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../core/value.js';
import { watchedRead, watchedView, type ReadWatcher } from '../../core/watched-view.js';
import type { DeriveContext, Mistake } from '../../plugin/define-resource.js';
import { problemsOfThrown } from '../../plugin/guard-call.js';
import { isPending, isPrivate, permissionsOf } from '../pending-files.js';
import { fileReader, fromPlugin } from './plugin-values.js';
import { guardFor, type Bound, type Fields } from './resource-type.js';

export type HookContext = DeriveContext<Fields, Fields> & { readonly before: Fields; readonly outputs: Fields };

/** What the hooks of one plan share. A hook that fails adds to `problems`. */
export interface HookScope {
  readonly type: Bound;
  readonly inputs: Mapping;
  readonly before?: Mapping | undefined;
  readonly outputs?: Mapping | undefined;
  readonly problems: Diagnostic[];
}

export interface HookResult {
  /** Unknown if the hook read an unknown or failed. It is not marked for the secrets that it read. */
  readonly value: Value | undefined;
  readonly secretsRead: readonly Value[];
  /** The input whose unknown part ended the hook. */
  readonly stoppedAt: string | undefined;
}

/** Kept apart from what is thrown, so that a hook which catches everything still counts as having read an unknown. */
interface Reads {
  unknown: boolean;
  stoppedAt?: string | undefined;
  readonly secrets: Value[];
}

function watcherOf(reads: Reads, ofInputs: boolean): ReadWatcher {
  return {
    secret: (value) => void reads.secrets.push(value),
    unknown(input) {
      reads.unknown = true;
      if (ofInputs) reads.stoppedAt ??= input;
    },
  };
}

function contextOf({ type, inputs, before = {}, outputs = {} }: HookScope, reads: Reads): HookContext {
  const { config, place, context } = type.instance;
  const lazily = (mapping: Mapping): (() => Fields) => {
    let fields: Fields | undefined;
    return () => (fields ??= watchedView(mapping, watcherOf(reads, false)) as Fields);
  };
  const [configView, beforeView, outputsView] = [lazily(config), lazily(before), lazily(outputs)];
  return {
    inputs: watchedView(inputs, watcherOf(reads, true)) as Fields,
    get config() {
      return configView();
    },
    get before() {
      return beforeView();
    },
    get outputs() {
      return outputsView();
    },
    // A hook may take `place` out of its argument, or pass the argument on, long before it uses a part.
    place: place === 'unknown' ? unknownPlace(reads) : { ...place },
    dir: context.files.dir,
    readFile(path) {
      if (isPending(context.files, path)) watchedRead(UNKNOWN, watcherOf(reads, false));
      const bytes = fileReader(context.files, inputs)(path);
      const isHidden = context.files.isSecret?.(path) || isPrivate(context.files.dir, path);
      if (isHidden) reads.secrets.push(Buffer.from(bytes).toString());
      return bytes;
    },
    fileMode(path) {
      if (isPending(context.files, path)) watchedRead(UNKNOWN, watcherOf(reads, false));
      return permissionsOf(context.files.dir, path);
    },
    isSecret(input, key) {
      const whole = fieldOf(inputs, input);
      const value = key !== undefined && isMapping(whole) ? fieldOf(whole, key) : whole;
      if (containsSecret(value)) return true;
      // What is not known yet may still turn out to be secret.
      if (containsUnknown(value)) watchedRead(UNKNOWN, watcherOf(reads, true), input);
      return false;
    },
  };
}

function unknownPlace(reads: Reads): Record<string, string> {
  const stop = (): never => watchedRead(UNKNOWN, watcherOf(reads, false)) as never;
  return new Proxy({}, { get: stop, has: stop, ownKeys: stop });
}

/** Keeps where a hook failed and drops what it said, which may quote a secret in any shape. */
function concealFailure(problem: Diagnostic, what: string): Diagnostic {
  return {
    ...problem,
    message: `${what} failed on a secret value`,
    hint: 'The reason is not shown, because it could give the secret away.',
    stack: problem.stack?.match(/^\s+at .*:\d+:\d+\)?$/gm)?.join('\n'),
    concealed: problem.span === undefined,
  };
}

function attempt(scope: HookScope, name: string, reads: Reads, hook: (context: HookContext) => unknown): HookResult {
  let value: Value | undefined;
  try {
    const returned = hook(contextOf(scope, reads));
    if (returned instanceof Promise) returned.catch(() => undefined);
    // Copying reads the getters of any part of the inputs that the hook handed back untouched.
    value = fromPlugin(returned, (what) => {
      throw new TypeError(`it returned ${what}, and a planning hook must give plain data at once`);
    });
  } catch (thrown) {
    value = UNKNOWN;
    if (!reads.unknown) {
      const guard = guardFor(scope.type, name);
      for (const problem of problemsOfThrown(thrown, guard)) {
        scope.problems.push(reads.secrets.length > 0 ? concealFailure(problem, guard.what) : problem);
      }
    }
  }
  return { value: reads.unknown ? UNKNOWN : value, secretsRead: reads.secrets, stoppedAt: reads.stoppedAt };
}

/** Runs a planning hook over values that may be unknown or secret. */
export function runHook(scope: HookScope, name: string, hook: (context: HookContext) => unknown): HookResult {
  return attempt(scope, name, { unknown: false, secrets: [] }, hook);
}

/** The result of a hook, secret if it read a secret. */
export function markedResult({ value, secretsRead }: HookResult): Value | undefined {
  return value !== undefined && secretsRead.length > 0 ? secret(value) : value;
}

/** The same value with something else in the place of every secret. */
function withDecoys(value: Value, hidden = false): Value {
  if (value instanceof Secret) return secret(withDecoys(value.reveal(), true));
  if (!hidden || typeof value === 'object') return mapChildren(value, (child) => withDecoys(child, hidden));
  if (typeof value === 'string') return (value.includes('\u00a4') ? '\u00a7' : '\u00a4').repeat(value.length + 1);
  return typeof value === 'number' ? value * 3 + 17 : !value;
}

interface Reported {
  readonly mistake: Mistake;
  readonly afterSecret: boolean;
}

function collectMistakes(scope: HookScope): Reported[] {
  const reads: Reads = { unknown: false, secrets: [] };
  const reported: Reported[] = [];
  const report = (mistake: Mistake): void => {
    if (!reads.unknown) reported.push({ mistake, afterSecret: reads.secrets.length > 0 });
  };
  attempt(scope, 'check', reads, (context) => {
    const returned: unknown = scope.type.definition.check?.(Object.assign(context, { report }));
    return returned instanceof Promise ? returned : undefined;
  });
  return reported;
}

/** The part of a path that shows nothing secret: it ends at the first secret on the way. */
export function openPath(value: Value | undefined, path: Path): Path {
  let current = value;
  for (const [index, step] of path.entries()) {
    if (current instanceof Secret) return path.slice(0, index);
    current = isList(current) || isMapping(current) ? (current as Record<string, Value>)[step] : undefined;
  }
  return path;
}

/**
 * Runs `check`. A message that was written after reading a secret may quote any piece of it. It is shown only if the
 * hook says the very same about other values in the secrets' places, which proves that it tells nothing about them.
 */
export function runCheck(scope: HookScope): Diagnostic[] {
  const { type, inputs } = scope;
  const reported = collectMistakes(scope);
  const wording = ({ message, hint }: Mistake): string => `${message}\n${hint}`;
  const harmless = new Set<string>();
  if (reported.some(({ afterSecret }) => afterSecret)) {
    const instance = { ...type.instance, config: withDecoys(type.instance.config) as Mapping };
    const decoy = { type: { ...type, instance }, inputs: withDecoys(inputs) as Mapping, problems: [] };
    for (const { mistake } of collectMistakes(decoy)) harmless.add(wording(mistake));
  }
  return reported.map(({ mistake, afterSecret }): Diagnostic => {
    const { message, hint, severity } = mistake;
    const path = openPath(inputs, Array.isArray(mistake.path) ? mistake.path : []);
    const problem: Diagnostic = { code: 'invalid-value', severity, path, message, hint };
    if (!afterSecret) return problem;
    if (harmless.has(wording(mistake))) return { ...problem, concealed: true };
    return {
      ...problem,
      concealed: true,
      message: `${path.length > 0 ? `${formatPath(path)} of ` : ''}${type.name} breaks a rule of its type`,
      hint: `The details could give a secret away. The rules: drystone explain ${type.name}`,
    };
  });
}
