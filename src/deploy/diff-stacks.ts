/** Compares two stacks of a project: what their files say, and what their states record. */
import { Failure, hasErrors } from '../core/diagnostic.js';
import { formatPath } from '../core/path.js';
import type { Redactor } from '../core/redaction.js';
import {
  containsSecret,
  containsUnknown,
  display,
  entriesOf,
  isUnknown,
  mapChildren,
  mappingOf,
  sameValue,
  secret,
  SECRET_TEXT,
  type Json,
  type Mapping,
  type Value,
} from '../core/value.js';
import { diffValues } from '../engine/index.js';
import { decryptedConfigOf, isAboutKey, programOf } from '../project/load-stack.js';
import type { ShowOptions } from '../project/options.js';
import { stackFileOf } from '../project/stack-file.js';
import { keySourceOf } from '../project/stack-key.js';
import { stackHandle } from '../project/stack-names.js';
import { Workspace, type ProjectHandle } from '../project/workspace.js';
import type { StateObject } from '../state/index.js';
import { findBackend } from './storage/find-backend.js';
import { SEALED } from '../state/index.js';
import { unseal } from './storage/sealed-state.js';

export interface ValueDifference {
  /** Such as `sandbox`, `config.region` or `tags.team`. */
  readonly path: string;
  /** The value in the first stack. Left out if it has none. */
  readonly a?: Json;
  readonly b?: Json;
  /** The values are hidden, unless secrets were asked for. */
  readonly secret?: true;
  /** A secret could not be decrypted, so the two may be the same. */
  readonly notCompared?: true;
  /** The values differ only in a generated name or id, which stands for the same resource in both stacks. */
  readonly generated?: true;
}

export interface ResourceDifference {
  readonly address: string;
  readonly type: string;
  /** The name of the one stack that has it. Left out if both do. */
  readonly onlyIn?: string;
  readonly diff: readonly ValueDifference[];
}

export interface StackDiff {
  readonly a: string;
  readonly b: string;
  readonly settings: readonly ValueDifference[];
  /** The deployed resources that differ, by address. */
  readonly resources: readonly ResourceDifference[];
  /** How many deployed resources are the same in both. */
  readonly same: number;
}

interface Deployed {
  readonly type: string;
  readonly inputs: Value;
  readonly options: Mapping;
}

interface Side {
  readonly settings: Mapping;
  readonly resources: ReadonlyMap<string, Deployed>;
  readonly withoutGenerated: (value: Value) => Value;
}

/** A shorter name or id could be in a value by chance. */
const SHORTEST_GENERATED = 8;

/** Returns a function that writes a resource's address in place of its generated name or its id. */
function generatedToAddress(objects: readonly StateObject[]): (value: Value) => Value {
  const addresses = new Map<string, string>();
  for (const { address, id, inputs, generatedName } of objects) {
    // An id that is made from a property says what the program chose, so it counts as a difference.
    const isChosen = (text: string): boolean =>
      Object.values(inputs).some((input) => typeof input === 'string' && input !== '' && text.includes(input));
    for (const text of [generatedName, typeof id === 'string' && !isChosen(id) && id]) {
      if (typeof text === 'string' && text.length >= SHORTEST_GENERATED) addresses.set(text, `\0${address}\0`);
    }
  }
  const replace = (value: Value): Value =>
    typeof value === 'string'
      ? (addresses.get(value) ?? value.replace(/[\w-]+/g, (word) => addresses.get(word) ?? word))
      : mapChildren(value, replace);
  return replace;
}

async function readSide(shared: Workspace<ProjectHandle>, name: string): Promise<Side> {
  // A config value in the environment would count for both stacks, and hide a difference between their files.
  const env = Object.fromEntries(Object.entries(shared.handle.env).filter(([key]) => !/^DRYSTONE_CONFIG_/i.test(key)));
  const workspace = new Workspace(stackHandle({ ...shared.handle, env }, { stack: name }), shared);
  const [program, stack] = [programOf(workspace), stackFileOf(workspace)];
  if (!program.value.complete || !stack.value.complete)
    throw new Failure([...program.diagnostics, ...stack.diagnostics]);
  const backend = findBackend(workspace);
  const { keyring, place, settings } = backend;
  const server = await backend.server?.context(true);
  const config = await decryptedConfigOf(workspace, program.value, stack.value, {
    keyring,
    missing: 'warning',
    server,
  });
  const mistakes = config.diagnostics.filter((one) => !isAboutKey(one));
  if (hasErrors(mistakes)) throw new Failure(mistakes);
  // What is still unknown here is a secret whose key is missing.
  const given = entriesOf(config.values)
    .filter(([key]) => config.origins.has(key))
    .map(([key, value]): [string, Value] => [key, isUnknown(value) ? secret(value) : value]);

  const resources = new Map<string, Deployed>();
  const objects = [...(await backend.read(SEALED)).objects].filter(({ retired }) => !retired);
  for (const { address, type, inputs, protect, retainOnDelete } of objects) {
    const options = { protect: Boolean(protect), retainOnDelete: Boolean(retainOnDelete) };
    const opened = await unseal(inputs, keyring);
    workspace.redactor.learn(opened);
    resources.set(address, { type, inputs: opened, options });
  }
  const secrets = keySourceOf(settings)?.text;
  return {
    settings: { sandbox: settings.sandbox, state: place, ...(secrets && { secrets }), config: mappingOf(given) },
    resources,
    withoutGenerated: generatedToAddress(objects),
  };
}

/** What is secret in one stack is hidden in both. */
function compare(
  a: Value | undefined,
  b: Value | undefined,
  redactor: Redactor,
  showSecrets = false,
): ValueDifference[] {
  const withoutUnknowns = (value: Value): Value =>
    isUnknown(value) ? SECRET_TEXT : mapChildren(value, withoutUnknowns);
  return diffValues(a, b).map(({ path, before, after }) => {
    const sides = [before, after].map((value) => (value === undefined ? value : redactor.mark(value)));
    const isSecret = sides.some(containsSecret);
    const [first, second] = sides.map((value) => {
      if (value === undefined) return undefined;
      return isSecret && !showSecrets ? SECRET_TEXT : display(withoutUnknowns(value), true);
    });
    return {
      path: showSecrets ? formatPath(path) : redactor.redact(formatPath(path)),
      ...(first !== undefined && { a: first }),
      ...(second !== undefined && { b: second }),
      ...(isSecret && { secret: true }),
      ...(!sides.includes(undefined) && sides.some(containsUnknown) && { notCompared: true }),
    };
  });
}

export async function diffStacks(
  shared: Workspace<ProjectHandle>,
  a: string,
  b: string,
  { showSecrets }: ShowOptions,
): Promise<StackDiff> {
  const [first, second] = [await readSide(shared, a), await readSide(shared, b)];
  const differences = (left: Value | undefined, right: Value | undefined): ValueDifference[] =>
    compare(left, right, shared.redactor, showSecrets);
  const markGenerated = (one: ValueDifference): ValueDifference => {
    if (one.secret || one.a === undefined || one.b === undefined) return one;
    return sameValue(first.withoutGenerated(one.a), second.withoutGenerated(one.b)) ? { ...one, generated: true } : one;
  };
  const addresses = [...new Set([...first.resources.keys(), ...second.resources.keys()])].sort();
  const resources = addresses.flatMap((address): ResourceDifference[] => {
    const [left, right] = [first.resources.get(address), second.resources.get(address)];
    const type = (left ?? right)?.type ?? '';
    if (!left || !right) return [{ address, type, onlyIn: left ? a : b, diff: [] }];
    const diff =
      left.type === right.type
        ? [
            ...differences(left.inputs, right.inputs).map(markGenerated),
            ...differences({ options: left.options }, { options: right.options }),
          ]
        : differences({ type }, { type: right.type });
    return diff.length > 0 ? [{ address, type, diff }] : [];
  });
  const settings = differences(first.settings, second.settings);
  return { a, b, settings, resources, same: addresses.length - resources.length };
}
