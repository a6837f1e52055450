import type { Diagnostic } from '../core/diagnostic.js';
import { findLocked, LockedSecret } from '../core/locked-secret.js';
import { valueAt } from '../core/path.js';
import {
  containsSecret,
  containsUnknown,
  entriesOf,
  isList,
  isMapping,
  mappingOf,
  reveal,
  Secret,
  secret,
  UNKNOWN,
  type Value,
} from '../core/value.js';
import { guardCall, spanOfStack, type GuardOptions } from './guard-call.js';
import { copyData } from './plain-data.js';
import type { Answer } from './provider-contract.js';
import type { CallSite, Recipe, Snapshot } from './recipe.js';

/** The start of an output: a child of the component, `inputs` or `each`, and the keys that follow it. */
export interface Root {
  readonly name: string;
  /** For a child with a key, that key comes first. */
  readonly keys: readonly string[];
  /** Where the last key was read. */
  readonly site?: CallSite | undefined;
  /** The `forEach` that it belongs to. It has no value outside that loop. */
  readonly loop?: CallSite | undefined;
  /** For the field check: the child that it reads, and the fields that it reads from one item of that child. */
  readonly item?: { readonly name: string; readonly fields: readonly string[] } | undefined;
}

/** The name of a looped child's current item, for the other children of the same loop. No child can have this name. */
export const currentItemName = (name: string): string => `each/${name}`;

/** Reads as far along `keys` as it likes, and gives the keys that are left. */
export type ReadRoot = (
  name: string,
  keys: readonly string[],
) => { readonly value: Value | undefined; readonly rest: readonly string[] };

class Refusal extends Error {
  readonly problems: readonly Diagnostic[];

  constructor(problems: readonly Diagnostic[]) {
    super(problems[0]?.message);
    this.problems = problems;
  }
}

function rootOf(recipe: Recipe): Root | undefined {
  if (recipe.kind === 'input') return { name: 'inputs', keys: [recipe.name] };
  if (recipe.kind === 'child') return { name: recipe.name, keys: recipe.key === undefined ? [] : [recipe.key] };
  if (recipe.kind === 'each') {
    const { loop, name } = recipe;
    if (name === undefined) return { name: 'each', keys: [], loop };
    return { name: currentItemName(name), keys: [], loop, item: { name, fields: [] } };
  }
  if (recipe.kind !== 'field') return undefined;
  const root = rootOf(recipe.of);
  const item = root?.item && { name: root.item.name, fields: [...root.item.fields, recipe.key] };
  return root && { ...root, keys: [...root.keys, recipe.key], site: recipe.site, item };
}

/** All that an output reads. */
export function rootsOf(start: Recipe): Root[] {
  const roots: Root[] = [];
  const seen = new Set<Recipe>();
  const pending: Snapshot[] = [{ kind: 'output', recipe: start }];
  for (const next of pending) {
    if (next.kind === 'list') for (const item of next.items) pending.push(item);
    else if (next.kind === 'mapping') for (const [, item] of next.entries) pending.push(item);
    if (next.kind !== 'output' || seen.has(next.recipe)) continue;
    const { recipe } = next;
    seen.add(recipe);
    const root = rootOf(recipe);
    if (root) roots.push(root);
    else if (recipe.kind === 'column') roots.push({ name: recipe.name, keys: [], site: recipe.site, item: recipe });
    else if (recipe.kind === 'all') pending.push(recipe.parts);
    else if ('of' in recipe) pending.push({ kind: 'output', recipe: recipe.of });
  }
  return roots;
}

/** The value of an output. Undefined for a field that has none. */
export async function resolveOutput(
  recipe: Recipe,
  read: ReadRoot,
  guard: GuardOptions,
): Promise<Answer<Value | undefined>> {
  const done = new Map<Recipe, Value | undefined>();

  async function ofRecipe(step: Recipe): Promise<Value | undefined> {
    // Awaiting first keeps a long chain of outputs off the stack.
    if (!done.has(step)) done.set(step, await Promise.resolve(step).then(compute));
    return done.get(step);
  }

  async function compute(step: Recipe): Promise<Value | undefined> {
    const root = rootOf(step);
    if (root) {
      const { value, rest } = read(root.name, root.keys);
      // The search stops at a locked secret, since nothing inside it can be read.
      const found = rest.reduce((outer, key) => (outer instanceof LockedSecret ? outer : fieldIn(outer, key)), value);
      const locked = findLocked(found);
      if (locked) throw new Refusal([locked.problem]);
      return found;
    }
    if (step.kind === 'field') return fieldIn(await ofRecipe(step.of), step.key);
    if (step.kind === 'column') {
      const items = read(step.name, []).value;
      if (!isMapping(items)) return items;
      return mappingOf(entriesOf(items).map(([key, item]) => [key, step.fields.reduce(fieldIn, item) ?? null]));
    }
    if (step.kind === 'apply') return runApply(step, await ofRecipe(step.of), guard);
    if (step.kind === 'call') return runCall(step, (await ofRecipe(step.of)) as readonly Value[], guard);
    return step.kind === 'all' ? ofSnapshot(step.parts) : undefined;
  }

  async function ofSnapshot(part: Snapshot): Promise<Value> {
    if (part.kind === 'value') return part.value;
    if (part.kind === 'output') return (await ofRecipe(part.recipe)) ?? null;
    const values: Value[] = [];
    for (const item of part.kind === 'list' ? part.items : part.entries.map(([, each]) => each))
      values.push(await ofSnapshot(item));
    return part.kind === 'list' ? values : mappingOf(part.entries.map(([key], at) => [key, values[at] ?? null]));
  }

  try {
    return { ok: true, value: await ofRecipe(recipe) };
  } catch (thrown) {
    if (thrown instanceof Refusal) return { ok: false, problems: thrown.problems };
    throw thrown;
  }
}

function fieldIn(value: Value | undefined, key: string): Value | undefined {
  const plain = value instanceof Secret ? value.reveal() : value;
  if (key !== 'length' || !(isList(plain) || typeof plain === 'string'))
    return valueAt(value, [isList(plain) ? Number(key) : key]);
  return value instanceof Secret ? secret(plain.length) : plain.length;
}

async function runCall(
  { run, site }: Extract<Recipe, { kind: 'call' }>,
  args: readonly Value[],
  guard: GuardOptions,
): Promise<Value> {
  const answer = await guardCall(() => run(args), guard);
  if (answer.ok) return answer.value;
  const span = spanOfStack(site.stack, guard.dir, guard.file);
  throw new Refusal(answer.problems.map((problem) => ({ ...problem, span })));
}

async function runApply(
  { run, site }: Extract<Recipe, { kind: 'apply' }>,
  input: Value | undefined,
  guard: GuardOptions,
): Promise<Value> {
  const hidden = containsSecret(input);
  if (containsUnknown(input)) return hidden ? secret(UNKNOWN) : UNKNOWN;
  const argument = input === undefined ? undefined : copyData(reveal(input));
  const answer = await guardCall(async () => copyData(await run(argument as never)), guard);
  if (answer.ok) return hidden ? secret(answer.value) : answer.value;
  const span = spanOfStack(site.stack, guard.dir, guard.file);
  const withheld: Diagnostic = {
    code: 'plugin-error',
    message: `${guard.what} failed while computing from a secret`,
    hint: 'Its own message is not shown, because it might quote the secret.',
    span,
  };
  const isOwnLine = (problem: Diagnostic): boolean => (problem.span?.start ?? 0) > 0;
  throw new Refusal(hidden ? [withheld] : answer.problems.map((each) => (isOwnLine(each) ? each : { ...each, span })));
}
