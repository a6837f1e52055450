import { listWords } from '../core/spelling.js';
import { fieldOf, isList, isMapping, isUnknown, keysOf, Secret, Unknown, UNKNOWN, type Value } from '../core/value.js';
import { problem, sizeHint, spellingHint, unknownName } from './hints.js';
import { resourceIn } from './name-hints.js';
import { isValue, itemsOf, Loop, Sequence, type Context, type Result } from './results.js';
import { describe, type Run } from './run.js';
import type { NodeOf } from './tree.js';
import type { ExpressionDiagnostic, Range } from './types.js';

/** Where a key is read: the key as written, and the path before it. */
export interface Access {
  readonly at: Range;
  readonly subject: Range;
  /** The subject and the key together. */
  readonly whole: Range;
  /** The key is read from each of several items. */
  readonly plural?: boolean;
  /** The key was computed, so it may be a secret. */
  readonly computed?: boolean;
}

function explainAbsentKey(run: Run, key: string, keys: readonly string[], access: Access): ExpressionDiagnostic {
  const { at, subject } = access;
  const whole = run.written(access.whole);
  const owner = access.plural ? `an item of ${run.written(subject)}` : run.written(subject);
  const fallback = access.plural
    ? `Give each item a fallback, as in .(${run.written(at)} ?? 'something'), or filter with [$exists(${run.written(at)})].`
    : `If it may be left out, give a fallback: ${whole} ?? 'something'.`;
  if (run.analysis.declared.has(at)) return problem('missing-value', at, `${whole} has no value`, fallback);
  if (run.readSecret) return problem('missing-value', at, `${owner} has no such key`, fallback);
  const message = `${owner} has no key ${JSON.stringify(key)}`;
  const loop = resourceIn(run.scope.shapeOf(owner) ?? {});
  const isField = Object.hasOwn(loop?.type.fields ?? {}, key);
  if (loop?.isLoop && ((isField && !access.computed) || /^\d+$/.test(key))) {
    const field = isField ? `.${key}` : '';
    const hint = `Pick one by its key, as in ${owner}['${keys[0] ?? 'KEY'}']${field}, or list all with ${owner}.*${field}.`;
    return problem(
      'missing-value',
      at,
      `${owner} has forEach, so it is several resources, and has no key "${key}"`,
      hint,
    );
  }
  const spelling =
    spellingHint(key, keys) ?? (access.computed ? undefined : sizeHint(key, run.written(subject), 'mapping'));
  if (spelling) return problem('unknown-field', at, message, spelling);
  return problem(
    'missing-value',
    at,
    message,
    `${keys.length > 0 ? `It has ${listWords(keys)}.` : 'It is empty.'} ${fallback}`,
  );
}

/** Reads one key of a mapping or a loop. */
export function readField(run: Run, result: Result, key: string, access: Access): Value | Sequence | Loop {
  if (result instanceof Loop) {
    const item = result.binding.item(key);
    if (item?.kind === 'absent' && run.readSecret) return run.stop(() => explainAbsentKey(run, key, [], access), true);
    if (item) return run.resolve(item, access.whole);
    return run.stop(() => explainAbsentKey(run, key, result.binding.keys(), access), true);
  }
  const owner = run.read(result, access.subject);
  if (owner instanceof Unknown) return owner;
  if (owner === null) return run.missing(access.subject, access.plural ? 'has an item that is null' : 'is null');
  if (isMapping(owner)) {
    const value = fieldOf(owner, key);
    return value !== undefined
      ? run.reopen(value)
      : run.stop(() => explainAbsentKey(run, key, keysOf(owner), access), true);
  }
  const subject = run.written(access.subject);
  const field = run.readSecret && access.computed ? 'fields' : `field ${JSON.stringify(key)}`;
  const message = `${access.plural ? 'an item of ' : ''}${subject} is ${describe(owner)}, and has no ${field}`;
  const size = access.computed ? undefined : sizeHint(key, subject, isList(owner) ? 'list' : 'text');
  const hint = isList(owner)
    ? "Pick an item by its position, as in [0], or by a condition, as in [name = 'x']."
    : access.computed
      ? undefined
      : `Leave out .${key}.`;
  return run.fail('unknown-field', access.at, message, size ?? hint);
}

/** Reads one position of a list. A negative one counts from the end. */
export function readPosition(run: Run, items: readonly Value[], position: number, access: Access): Result {
  const item = items.at(Math.floor(position));
  if (item !== undefined) return run.reopen(item);
  return run.stop(() => {
    const subject = run.written(access.subject);
    const size = items.length === 1 ? '1 item' : `${items.length} items`;
    const message = run.readSecret
      ? `${subject} has no item at this position`
      : `${subject} has ${size}, so none at position ${position}`;
    return problem(
      'missing-value',
      access.at,
      message,
      'Positions count from 0. If the item may be absent, give a fallback with ??.',
    );
  }, true);
}

/** True if the item has the field, or any of several items has. Asking a secret mapping reads it. */
export function hasField(run: Run, item: Result, name: string): boolean {
  const inner = item instanceof Secret && typeof item.reveal() === 'object' ? run.open(item) : item;
  if (inner instanceof Loop) return inner.binding.item(name) !== undefined;
  const items = itemsOf(inner);
  if (items) return items.some((each) => hasField(run, each, name));
  return isValue(inner) && isMapping(inner) && Object.hasOwn(inner, name);
}

/** The field of each of several items, as the value of a group sees them. */
function readFieldOfEach(run: Run, items: readonly Value[], node: NodeOf<'name'>): Result {
  const values = items.map((item) => readItemField(run, item, node));
  if (values.length === 1) return values[0];
  if (values.includes(UNKNOWN)) return UNKNOWN;
  return new Sequence(
    values.flatMap((value) => itemsOf(value) ?? [run.value(value, node)]),
    'matches',
  );
}

function readItemField(run: Run, result: Result, node: NodeOf<'name'>): Result {
  const item = run.open(result);
  const items = itemsOf(item);
  if (items) return readFieldOfEach(run, items, node);
  if (item === UNKNOWN || hasField(run, item, node.name)) {
    return readField(run, item, node.name, { at: node, subject: node, whole: node });
  }
  return run.stop(() => {
    const keys = item instanceof Loop ? item.binding.keys() : isValue(item) && isMapping(item) ? keysOf(item) : [];
    const name = JSON.stringify(node.name);
    const fallback = `If some items leave it out, write (${node.name} ?? 'something'). Text needs quotes: '${node.name}'.`;
    if (run.analysis.declared.has(node))
      return problem('missing-value', node, `an item has no value for ${name}`, fallback);
    const spelling =
      run.scope.explainUnknown?.(node.name) ??
      spellingHint(node.name, [...(run.readSecret ? [] : keys), ...run.scope.names()]);
    const star = item instanceof Loop ? 'To filter the items of a loop, put .* before the brackets.' : undefined;
    const message = `an item has no field ${name}, and nothing else has that name`;
    return problem(spelling ? 'unknown-name' : 'missing-value', node, message, spelling ?? star ?? fallback);
  }, true);
}

/** A name is the item's field, or else the program's name. */
export function readName(run: Run, node: NodeOf<'name'>, { item }: Context): Result {
  const inItem = node.scope === 'item' && item !== undefined;
  if (inItem && (run.analysis.declared.has(node) || hasField(run, item, node.name)))
    return readItemField(run, item, node);
  // An unknown item may turn out to have the field.
  if (inItem && isValue(item) && isUnknown(item)) {
    run.open(item);
    if (!run.analysis.program.has(node)) return run.skip();
  }
  const misspelt = run.analysis.ifProgram.get(node);
  if (misspelt) return run.stop(() => misspelt);
  const binding = run.scope.bindingOf(node.name);
  if (binding) return run.resolve(binding, node);
  return inItem ? readItemField(run, item, node) : run.stop(() => unknownName(node.name, node, run.scope));
}
