import {
  entriesOf,
  isMapping,
  keysOf,
  mappingOf,
  secret,
  Secret,
  Unknown,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../core/value.js';
import { compare } from './apply-operator.js';
import type { Arguments } from './arguments.js';
import { toJson } from './json-text.js';
import { readField } from './read-field.js';
import { itemsOf, Loop, Sequence, type Result, type Work } from './results.js';

type Entry = readonly [key: string | number, value: Value];

function* mapEntries(args: Arguments, whole: readonly Value[] | Mapping | Unknown): Work<Result> {
  const { run } = args;
  if (whole instanceof Unknown) return run.skip();
  const items: Value[] = [];
  for (const [key, value] of entriesOfEither(whole)) {
    const result = yield* args.back(value, key, whole);
    if (result === UNKNOWN && args.function(1).mayGiveNothing) return run.skip();
    if (result !== undefined) items.push(run.value(result, args.range(1)));
  }
  return new Sequence(items, 'list');
}

function entriesOfEither(whole: readonly Value[] | Mapping): readonly Entry[] {
  return isMapping(whole) ? entriesOf(whole) : [...whole.entries()];
}

function* keptEntries(args: Arguments, whole: readonly Value[] | Mapping | Unknown): Work<readonly Entry[] | Unknown> {
  if (whole instanceof Unknown) return args.run.skip();
  const kept: Entry[] = [];
  for (const [key, value] of entriesOfEither(whole)) {
    const keep = args.given.length < 2 || args.run.truth(yield* args.back(value, key, whole), args.range(1));
    if (keep instanceof Unknown) return args.run.skip();
    if (keep) kept.push([key, value]);
  }
  return kept;
}

/** A stable merge sort, since the comparison may have to wait. As in JSONata, true means that the two swap. */
function* sortWith(args: Arguments, items: readonly Value[]): Work<readonly Value[] | Unknown> {
  if (items.length < 2) return items;
  const left = yield* sortWith(args, items.slice(0, items.length >> 1));
  const right = yield* sortWith(args, items.slice(items.length >> 1));
  if (left instanceof Unknown || right instanceof Unknown) return UNKNOWN;
  const merged: Value[] = [];
  let [l, r] = [0, 0];
  while (l < left.length && r < right.length) {
    const swap = args.run.truth(yield* args.back(left[l], right[r]), args.range(1));
    if (swap instanceof Unknown) return args.run.skip();
    merged.push((swap ? right[r++] : left[l++]) as Value);
  }
  return merged.concat(left.slice(l), right.slice(r));
}

function plainItems(args: Arguments): readonly Value[] | Unknown {
  return args.run.plain(args.list(0), args.range(0)) as readonly Value[] | Unknown;
}

export interface CollectionFunction {
  /** The least and the greatest number of arguments. */
  readonly takes: readonly [least: number, most: number];
  /** In a projection, the item stands in for a first argument that is left out. */
  readonly usesItem?: boolean;
  readonly compute?: (args: Arguments) => Result;
  /** In place of `compute`, for a function that calls another. */
  readonly work?: (args: Arguments) => Work<Result>;
}

/**
 * JSONata's functions that move values about without looking inside them. Its own versions cannot carry unknown and
 * secret parts, lose the order of keys, and turn a list of one item into that item.
 */
export const COLLECTION_FUNCTIONS: ReadonlyMap<string, CollectionFunction> = new Map(
  Object.entries<CollectionFunction>({
    count: {
      takes: [1, 1],
      compute(args) {
        const subject = args.run.open(args.given[0]);
        if (subject instanceof Loop) return subject.binding.keys().length;
        const list = args.list(0);
        if (list instanceof Unknown) return list;
        return !itemsOf(subject) && isMapping(list[0]) ? keysOf(list[0]).length : list.length;
      },
    },
    keys: {
      takes: [1, 1],
      usesItem: true,
      compute(args) {
        const [subject] = args.given;
        if (subject instanceof Loop) return new Sequence(subject.binding.keys(), 'list');
        const mappings = args.mappings(0);
        return mappings instanceof Unknown ? mappings : new Sequence([...new Set(mappings.flatMap(keysOf))], 'list');
      },
    },
    lookup: {
      takes: [2, 2],
      usesItem: true,
      compute(args) {
        const { run, call } = args;
        const key = run.asText(args.given[1], args.range(1));
        const subject = run.open(args.given[0]);
        if (key instanceof Unknown) return run.skip();
        const access = { at: args.range(1), subject: args.range(0), computed: true, whole: call.range };
        if (!itemsOf(subject)) return readField(run, subject, key, access);
        const mappings = args.mappings(0);
        if (mappings instanceof Unknown) return mappings;
        const found = mappings.filter((item) => Object.hasOwn(item, key)).map((item) => run.open(item[key] as Value));
        return found.includes(UNKNOWN)
          ? UNKNOWN
          : new Sequence(
              found.flatMap((item) => itemsOf(item) ?? [item]),
              'matches',
            );
      },
    },
    exists: {
      takes: [1, 1],
      compute(args) {
        const value = args.given[0] === undefined ? null : args.run.read(args.given[0], args.range(0));
        return value instanceof Unknown ? value : value !== null;
      },
    },
    boolean: { takes: [1, 1], usesItem: true, compute: (args) => args.run.truth(args.given[0], args.range(0)) },
    not: {
      takes: [1, 1],
      usesItem: true,
      compute(args) {
        const truth = args.run.truth(args.given[0], args.range(0));
        return truth instanceof Unknown ? truth : !truth;
      },
    },
    secret: {
      takes: [1, 1],
      compute({ run, given: [subject], call }) {
        if (subject instanceof Secret) return subject;
        if (!(subject instanceof Sequence)) return secret(run.checkSize(run.value(subject, call.range), call.range));
        // Whether one match is a list is still open, so the mark goes on the whole result.
        run.readSecret = true;
        return subject;
      },
    },
    clone: { takes: [1, 1], usesItem: true, compute: (args) => args.given[0] },
    append: {
      takes: [2, 2],
      compute(args) {
        const [first = [], second = []] = [0, 1].map((index) =>
          args.given[index] === undefined ? [] : args.list(index),
        );
        return first instanceof Unknown || second instanceof Unknown ? args.run.skip() : first.concat(second);
      },
    },
    reverse: {
      takes: [1, 1],
      compute(args) {
        const list = args.list(0);
        return list instanceof Unknown ? list : list.toReversed();
      },
    },
    distinct: {
      takes: [1, 1],
      compute(args) {
        const list = plainItems(args);
        if (list instanceof Unknown) return list;
        const seen = new Set<string>();
        return list.filter((item) => seen.size < seen.add(toJson(item, { sorted: true })).size);
      },
    },
    merge: {
      takes: [1, 1],
      compute(args) {
        const mappings = args.mappings(0);
        if (mappings instanceof Unknown) return mappings;
        const merged = new Map<string, Value>();
        for (const mapping of mappings) {
          for (const [key, value] of args.run.built(entriesOf(mapping), args.call.range)) merged.set(key, value);
        }
        return mappingOf(merged);
      },
    },
    spread: {
      takes: [1, 1],
      usesItem: true,
      compute(args) {
        const mappings = args.mappings(0);
        if (mappings instanceof Unknown) return mappings;
        return mappings
          .flatMap((mapping) => args.run.built(entriesOf(mapping), args.call.range))
          .map((entry) => mappingOf([entry]));
      },
    },
    map: { takes: [2, 2], work: (args) => mapEntries(args, args.list(0)) },
    each: { takes: [2, 2], usesItem: true, work: (args) => mapEntries(args, args.mapping(0)) },
    filter: {
      takes: [2, 2],
      *work(args) {
        const kept = yield* keptEntries(args, args.list(0));
        return kept instanceof Unknown
          ? kept
          : new Sequence(
              kept.map(([, value]) => value),
              'list',
            );
      },
    },
    sift: {
      takes: [2, 2],
      usesItem: true,
      *work(args) {
        const kept = yield* keptEntries(args, args.mapping(0));
        return kept instanceof Unknown ? kept : mappingOf(kept.map(([key, value]) => [String(key), value]));
      },
    },
    single: {
      takes: [1, 2],
      *work(args) {
        const kept = yield* keptEntries(args, args.list(0));
        if (kept instanceof Unknown) return kept;
        if (kept.length > 1)
          args.run.fail(
            'function-failed',
            args.call.range,
            '$single found more than one item',
            'Use $filter to get them all.',
          );
        return kept[0] ? kept[0][1] : args.run.missing(args.call.range, 'matches nothing');
      },
    },
    reduce: {
      takes: [2, 3],
      *work(args) {
        const list = args.list(0);
        if (list instanceof Unknown) return args.run.skip();
        if (args.function(1).arity < 2)
          args.run.fail(
            'expression-type',
            args.range(1),
            '$reduce needs a function of two values',
            'Write function($total, $item) { ... }.',
          );
        const first = args.given.length > 2 ? 0 : 1;
        if (list.length < first)
          args.run.missing(args.range(0), 'is empty', 'Give $reduce a value to start from, as its third argument.');
        let total = first === 0 ? args.given[2] : list[0];
        for (let index = first; index < list.length; index++) total = yield* args.back(total, list[index], index, list);
        return total;
      },
    },
    sort: {
      takes: [1, 2],
      *work(args) {
        const list = args.given.length > 1 ? args.list(0) : plainItems(args);
        if (list instanceof Unknown) return args.run.skip();
        if (args.given.length > 1) return yield* sortWith(args, list);
        return list.toSorted((a, b) => {
          args.run.tick();
          return compare(args.run, a, b, args.range(0));
        });
      },
    },
  }),
);
