import { Unknown, UNKNOWN } from '../core/value.js';
import { unknownName } from './hints.js';
import { hasField, readField, readPosition, type Access } from './read-field.js';
import { itemsOf, Sequence, type Context, type Result, type Work } from './results.js';
import { describe, type Run } from './run.js';
import { descendantsOf, type Bracket } from './tree.js';
import type { Range } from './types.js';

function positionsOf(result: Result): readonly number[] | undefined {
  const items = typeof result === 'number' ? [result] : itemsOf(result);
  return items?.length && items.every((item) => typeof item === 'number') ? items : undefined;
}

/** Keeps the contexts where the brackets are true or, as in JSONata, give the context's own position. */
export function* filterContexts(
  run: Run,
  contexts: readonly Context[],
  { inner }: Bracket,
): Work<readonly Context[] | Unknown> {
  const kept: Context[] = [];
  let unknown = false;
  for (const [index, context] of contexts.entries()) {
    const result = run.open(yield* run.evaluate(inner, context));
    const named = positionsOf(result)?.some(
      (position) => Math.floor(position < 0 ? position + contexts.length : position) === index,
    );
    const keep = named ?? run.truth(result, inner);
    unknown ||= keep === UNKNOWN;
    if (keep === true) kept.push(context);
  }
  return unknown ? run.skip() : kept;
}

/**
 * Brackets are a lookup by key or index. They are a filter if they hold a condition, or a name that can only be a
 * field of the items.
 */
function looksUp(run: Run, subject: Result, bracket: Bracket, outer: Context): boolean {
  if (bracket.filters) return false;
  const items = itemsOf(subject);
  return bracket.names.every((name) => {
    // `each` is reserved, which saves a search of the whole list for every item of a loop.
    if (items && name !== 'each' && hasField(run, subject, name)) return false;
    if (run.scope.shapeOf(name) || outer.item === UNKNOWN || hasField(run, outer.item, name)) return true;
    if (items || hasField(run, subject, name)) return false;
    if (outer.item !== undefined) return true;
    // The name is not defined, so `??` and `$exists` must not treat it as a missing key.
    const node = descendantsOf(bracket.inner).find((part) => part.kind === 'name' && part.name === name);
    return run.stop(() => unknownName(name, node ?? bracket, run.scope));
  });
}

function lookUp(run: Run, subject: Result, result: Result, access: Access): Result {
  const key = run.plain(result, access.at);
  if (key instanceof Unknown) return run.skip();
  if (key === null) return run.missing(access.at, 'is null');
  if (typeof key === 'string') return readField(run, subject, key, access);
  const items = itemsOf(subject);
  const form = subject instanceof Sequence ? subject.form : 'matches';
  if (typeof key === 'boolean') return new Sequence(key ? (items ?? [run.value(subject, access.subject)]) : [], form);
  const positions = Array.isArray(key) && key.length === 0 ? [] : positionsOf(key);
  if (!positions || (!items && typeof key !== 'number')) {
    const message = `${run.written(access.at)} is ${describe(key)}, which is no key or position`;
    return run.fail('expression-type', access.at, message, 'Brackets take text, a number or a condition.');
  }
  if (items && typeof key === 'number') return readPosition(run, items, key, access);
  if (items) {
    const wanted = new Set(positions.map((position) => Math.floor(position < 0 ? position + items.length : position)));
    return new Sequence(
      items.filter((_, index) => wanted.has(index)),
      'list',
    );
  }
  if (typeof subject === 'object') return readField(run, subject, String(positions[0]), access);
  const written = run.written(access.subject);
  const hint = access.plural
    ? `Brackets apply to each item. For one of all the results, write (${written})[0].`
    : 'For a part of a text, use $substring or $split.';
  const what = access.plural ? `each of ${written}` : written;
  return run.fail('expression-type', access.at, `${what} is ${describe(subject)}, not a list`, hint);
}

export interface BracketSite {
  /** The path before the brackets. */
  readonly subject: Range;
  readonly plural: boolean;
  /** What the subject was reached from. */
  readonly parent: Context;
  /** Where the path itself stands. A key is computed there. */
  readonly outer: Context;
}

export function* applyBracket(run: Run, result: Result, bracket: Bracket, site: BracketSite): Work<Result> {
  const subject = run.open(result);
  if (subject === UNKNOWN) return run.skip();
  if (subject === null || subject === undefined) return run.missing(site.subject, 'is null');
  const { inner } = bracket;
  const { frame } = site.parent;
  if (looksUp(run, subject, bracket, site.outer)) {
    const key = inner.kind === 'literal' ? inner.value : yield* run.evaluate(inner, { ...site.outer, frame });
    const computed = inner.kind !== 'literal';
    return lookUp(run, subject, key, {
      at: inner,
      subject: site.subject,
      whole: { start: site.subject.start, end: bracket.end },
      plural: site.plural,
      computed,
    });
  }
  const contexts = (itemsOf(subject) ?? [subject]).map((item): Context => ({ item, parent: site.parent, frame }));
  const kept = yield* filterContexts(run, contexts, bracket);
  if (kept instanceof Unknown) return kept;
  const items = kept.map(({ item }) => run.value(item, site.subject));
  return new Sequence(items, subject instanceof Sequence ? subject.form : 'matches');
}
