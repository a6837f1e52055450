import { toText } from '../core/conform-scalars.js';
import { error } from '../core/diagnostic.js';
import type { NodeId } from '../core/graph.js';
import { valueAt } from '../core/path.js';
import type { SourceSpan } from '../core/source.js';
import { hintForQuoted } from '../core/type-hints.js';
import { entriesOf, fieldOf, isList, isMapping, Secret, UNKNOWN, type Value } from '../core/value.js';
import { settleMatches } from '../expression/index.js';
import { kindOf } from './assemble.js';
import type { Block } from './block.js';
import type { Part } from './form.js';
import { reportIn, type Frame, type LexicalScope } from './frame.js';
import { keyFault } from './key-fault.js';
import { MAX_RESOURCES } from './compiler.js';
import { constant, FAILED, peek, settle, type Group, type Lazy, type Source, type Work } from './source.js';
import {
  aliasOf,
  plainValue,
  refuseSecret,
  refuseUnknown,
  refuseUnlessPlain,
  sourceOf,
  waitForValues,
  type Needed,
} from './value-now.js';

export type LoopItems = ReadonlyMap<string, Lazy>;

/** One item before its key is known. */
interface Candidate {
  /** Its key in a mapping, or its position in a list. */
  readonly step: string | number;
  readonly source: Lazy;
  readonly value?: Value;
}

const NO_KEY_YET: Source = { kind: 'absent', reason: 'it is what "key" works out', hint: 'Use each.value here.' };

export function scopeWithEach(frame: Frame, key: Source, value: Lazy): LexicalScope {
  const each: Group = {
    kind: 'group',
    parts: new Map([
      ['key', key],
      ['value', value],
    ]),
  };
  return { frame, extra: new Map([['each', each]]) };
}

function neededForKeys(block: Block, what: string, span: Needed['span']): Needed {
  return {
    what: `${what} of ${block.name}`,
    span,
    unknownHint: 'Loop over keys that are known, such as names, and read the rest through each.value.',
    secretHint: 'Keys are shown in addresses. Loop over names that are not secret.',
  };
}

/** The value of `each` for every key, or the source that stands in for the whole loop. */
export function* loopItems(block: Block, forEach: Part, frame: Frame): Work<LoopItems | Source> {
  const { compiler } = frame;
  const scope = { frame };
  const span = (): SourceSpan | undefined => block.locate(['forEach']);
  const id = `loop:${frame.address ?? ''}/${block.name}`;
  const source = (yield* aliasOf(forEach, scope)) ?? (yield* sourceOf(id, forEach, scope));
  if (source.kind === 'group') return yield* keyed(block, frame, yield* itemsOfGroup(source, span), []);
  if (source.kind !== 'node' && source.kind !== 'value') return FAILED;

  const dependsOn = source.kind === 'node' ? [source.id] : [];
  const values = yield* waitForValues(frame, dependsOn);
  const collection =
    source.kind === 'value' ? source.value : (valueAt(values.get(source.id), source.path ?? []) ?? null);
  if (collection instanceof Secret) return refuseSecret(frame, neededForKeys(block, 'the forEach', span));
  if (collection === UNKNOWN) return refuseUnknown(dependsOn, frame, neededForKeys(block, 'the forEach', span));
  if (!isList(collection) && !isMapping(collection)) {
    const hint =
      typeof collection === 'number'
        ? 'For a number of copies, write ${[1..3]}.'
        : (hintForQuoted(collection) ??
          'Put each item on its own line after "- ". For no items, write []. To use a list by its name, write ${NAME}.');
    reportIn(
      frame,
      error('invalid-loop', `forEach takes a list or a mapping, but this is ${kindOf(collection)}`, {
        hint,
        span: span(),
      }),
    );
    return FAILED;
  }
  const entries: [string | number, Value][] = isList(collection) ? [...collection.entries()] : entriesOf(collection);
  if (entries.length > MAX_RESOURCES && !compiler.count('resources', entries.length, span)) return FAILED;
  const candidates = entries.map(([step, value]): Candidate => {
    const item: Source =
      source.kind === 'node' ? { kind: 'node', id: source.id, path: [...(source.path ?? []), step] } : constant(value);
    return { step, value, source: item };
  });
  return yield* keyed(block, frame, candidates, dependsOn);
}

/** Another loop's items stay apart, so that each item here depends on just one of them. */
function* itemsOfGroup(group: Group, span: Needed['span']): Work<Candidate[]> {
  if (group.component) for (const part of group.parts.values()) yield* settle(part, { weak: false, span });
  return [...group.parts]
    .filter(([, part]) => peek(part)?.kind !== 'absent')
    .map(([step, source]) => ({ step, source }));
}

function* keyed(
  block: Block,
  frame: Frame,
  candidates: readonly Candidate[],
  dependsOn: readonly NodeId[],
): Work<LoopItems | Source> {
  const label = frame.label + block.name;
  const keys = candidates.map((candidate): Lazy => {
    return block.key
      ? frame.compiler.tasks.spawn(label, computeKey(block, block.key, frame, candidate))
      : ownKey(block, frame, candidate, dependsOn);
  });
  const items = new Map<string, Lazy>();
  const positions = new Map<string, string | number>();
  const causes = new Set<string>();
  let standIn: Source | undefined;
  for (const [at, { step, source }] of candidates.entries()) {
    const key = (yield* settle(keys[at] ?? FAILED)) ?? FAILED;
    if (key.kind !== 'value' || typeof key.value !== 'string') {
      standIn = standIn === FAILED ? standIn : key;
      continue;
    }
    const fault = keyFault(key.value, key.value === step);
    if (fault) {
      // Every line of a file has the same fault, so only the first is reported.
      const message = `the key ${JSON.stringify(key.value)} of this loop ${fault.cause}`;
      const span = block.locate(block.key ? ['key'] : ['forEach', step]);
      if (!causes.has(fault.cause)) reportIn(frame, error('invalid-loop', message, { hint: fault.hint, span }));
      causes.add(fault.cause);
      standIn = FAILED;
    } else if (items.has(key.value))
      standIn = refuseRepeated(block, frame, key.value, positions.get(key.value) ?? 0, step);
    else {
      items.set(key.value, source);
      positions.set(key.value, step);
    }
  }
  return standIn ?? items;
}

function refuseRepeated(
  block: Block,
  frame: Frame,
  key: string,
  first: string | number,
  second: string | number,
): Source {
  const [earlier, span] = [block.locate(['forEach', first]), block.locate(['forEach', second])];
  const related = earlier && earlier.start !== span?.start ? [{ message: 'the first one', span: earlier }] : undefined;
  const hint =
    'Each item needs a key of its own. Remove one of them, or set "key" to an expression that tells them apart.';
  reportIn(
    frame,
    error('duplicate-key', `two items of this loop have the key ${JSON.stringify(key)}`, { hint, span, related }),
  );
  return FAILED;
}

function* computeKey(block: Block, key: Part, frame: Frame, { step, source }: Candidate): Work<Source> {
  const needed = neededForKeys(block, 'the key', () => block.locate(['key']));
  const found = yield* plainValue(
    key,
    scopeWithEach(frame, typeof step === 'string' ? constant(step) : NO_KEY_YET, source),
    needed,
  );
  return 'standIn' in found ? found.standIn : asKey(found.value, frame, needed);
}

function ownKey(block: Block, frame: Frame, { step, value = null }: Candidate, dependsOn: readonly NodeId[]): Source {
  if (typeof step === 'string') return constant(step);
  const needed = neededForKeys(block, 'the keys', () => block.locate(['forEach', step]));
  const item = settleMatches(value);
  const key = isMapping(item) ? fieldOf(item, 'name') : item;
  if (key === undefined) {
    const hint = 'Give every item a "name", or say what tells them apart, as in key: ${each.value.id}.';
    reportIn(
      frame,
      error('invalid-loop', 'an item of this loop has no "name" to use as its key', { hint, span: needed.span() }),
    );
    return FAILED;
  }
  return refuseUnlessPlain({ value: key, dependsOn }, frame, needed) ?? asKey(key, frame, needed);
}

function asKey(value: Value, frame: Frame, { span }: Needed): Source {
  const text = toText(value);
  if (text !== undefined) return constant(text);
  const hint = 'Give every item a value, or set "key" to an expression that gives text.';
  reportIn(
    frame,
    error('invalid-loop', `the key of an item must be text, but one is ${kindOf(value)}`, { hint, span: span() }),
  );
  return FAILED;
}
