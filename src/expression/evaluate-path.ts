import {
  entriesOf,
  isList,
  isMapping,
  isUnknown,
  mappingOf,
  Secret,
  Unknown,
  UNKNOWN,
  type Value,
} from '../core/value.js';
import { applyBracket, filterContexts } from './apply-bracket.js';
import { compare } from './apply-operator.js';
import { sizeHint } from './hints.js';
import { markMatches } from './matches.js';
import { hasField, readField } from './read-field.js';
import { Frame, itemsOf, Sequence, Stop, type Context, type Result, type Work } from './results.js';
import { describe, type Run } from './run.js';
import { variablesOf, type Node, type NodeOf, type Pairs, type PathStep } from './tree.js';
import type { Range } from './types.js';

/** A secret that holds a list must be opened before its items can join another list. Any other keeps its mark. */
export function openList(run: Run, result: Result): Result {
  return result instanceof Secret && isList(result.reveal()) ? run.open(result) : result;
}

/** True for an unknown that may turn out to be a list, so that not even the number of results is known. */
export function mayBeList(run: Run, result: Result, source: Range): boolean {
  if (!(result instanceof Secret || result instanceof Unknown) || !isUnknown(result) || run.analysis.single.has(source))
    return false;
  run.open(result);
  return true;
}

function everyValue(run: Run, result: Result, step: Range, subject: Range): Result {
  const value = run.read(result, subject);
  if (value instanceof Unknown) return value;
  if (isList(value)) return new Sequence(value, 'perKey');
  if (isMapping(value))
    return new Sequence(
      entriesOf(value).map(([, item]) => item),
      'perKey',
    );
  if (value === null) return run.missing(subject, 'is null');
  return run.fail(
    'expression-type',
    step,
    `${run.written(subject)} is ${describe(value)}, and * needs a mapping or a list`,
  );
}

function descendants(run: Run, result: Result, subject: Range): Result {
  const root = run.plain(result, subject);
  const found: Value[] = [];
  const visit = (value: Value): void => {
    if (!isList(value)) found.push(value);
    if (isList(value)) value.forEach(visit);
    else if (isMapping(value)) for (const [, item] of entriesOf(value)) visit(item);
  };
  if (root instanceof Unknown) return root;
  visit(root);
  return new Sequence(found, 'list');
}

export function* mappingKey(run: Run, node: Node, context: Context): Work<string | Unknown | undefined> {
  const result = yield* run.evaluate(node, context);
  if (result === undefined) return undefined;
  const key = run.read(result, node);
  if (typeof key === 'string' || typeof key === 'number' || key instanceof Unknown) return run.asText(key, node);
  return run.fail('expression-type', node, `${run.written(node)} is ${describe(key)}, and a key must be text`);
}

export function repeatedKey(run: Run, key: string, node: Node): never {
  const which = run.readSecret ? 'a key' : `the key ${JSON.stringify(key)}`;
  return run.fail(
    'expression-type',
    node,
    `the mapping gets ${which} twice`,
    'Give each key once, or combine mappings with $merge.',
  );
}

/** Takes a path step by step, holding every context that it has reached so far. */
class PathWalk {
  #contexts: readonly Context[];
  /** Undefined while the path has one result. */
  #form: Sequence['form'] | undefined;
  /** Since `#$i` or `@$x`, each context has variables of its own, and brackets see all contexts at once. */
  #hasVariables = false;
  /** `**` finds values of all kinds, and the next field is wanted only where it exists. */
  #searching = false;
  #end: number;

  constructor(
    readonly run: Run,
    readonly path: NodeOf<'path'>,
    readonly origin: Context,
  ) {
    this.#contexts = [origin];
    this.#end = path.start;
  }

  get #subject(): Range {
    return { start: this.path.start, end: this.#end };
  }

  *walk(): Work<Result> {
    const { run, path } = this;
    let previous: PathStep | undefined;
    for (const step of path.steps) {
      if (previous && step.kind === 'field') this.#refuseSize(step);
      if (previous && !this.#spread(previous, step.kind !== 'every')) return run.skip();
      if (!(yield* this.#take(step))) return run.skip();
      previous = step;
    }
    const last = previous as PathStep;
    if (!path.group) return this.#collect(last);
    return this.#spread(last, true) ? yield* this.#group(path.group) : run.skip();
  }

  /** `list.length` would ask each item for a length, and give nothing for an empty list. */
  #refuseSize(step: PathStep & { kind: 'field' }): void {
    const { run } = this;
    const hint = sizeHint(step.key, '', 'list');
    const [only] = this.#contexts;
    if (!hint || this.#form || run.analysis.declared.has(step)) return;
    const items = itemsOf(openList(run, only?.item));
    if (
      !items ||
      (items.length === 0 && step.key !== 'length') ||
      items.some((item) => isUnknown(item) || hasField(run, item, step.key))
    )
      return;
    const subject = run.written(this.#subject);
    run.fail(
      'unknown-field',
      step,
      `${subject} is a list, and has no field "${step.key}"`,
      sizeHint(step.key, subject, 'list'),
    );
  }

  /** Replaces each context that holds several values by one context for each. False if their number is unknown. */
  #spread(source: PathStep, intoLists: boolean): boolean {
    const { run } = this;
    const contexts: Context[] = [];
    const add = (result: Result, context: Context): boolean => {
      run.tick();
      if (mayBeList(run, result, source)) return false;
      const item = openList(run, result);
      const items = item instanceof Sequence || intoLists ? itemsOf(item) : undefined;
      if (!items) {
        if (item !== undefined)
          run.checkItems(contexts.push(item === context.item ? context : { ...context, item }), this.path);
        return true;
      }
      this.#widen(item instanceof Sequence ? item.form : 'matches');
      return items.every((each) => add(each, context));
    };
    const known = this.#contexts.every((context) => add(context.item, context));
    this.#contexts = contexts;
    return known;
  }

  #widen(form: Sequence['form']): void {
    if (!this.#form || form === 'perKey') this.#form = form;
    else if (this.#form !== 'matches' || form === 'list') this.#form = 'list';
  }

  /** False if what the step reaches is unknown. */
  *#take(step: PathStep): Work<boolean> {
    const { run, origin } = this;
    const subject = this.#subject;
    this.#hasVariables ||= variablesOf(step).length > 0;
    const together = this.#hasVariables || step.kind === 'sort';
    if (step.kind === 'sort') {
      if (!(yield* this.#sort(step.terms))) return false;
    } else {
      const reached: Context[] = [];
      const plural = this.#form !== undefined;
      let held = 0;
      for (const context of this.#contexts) {
        if (this.#searching && step.kind === 'field' && !hasField(run, context.item, step.key)) continue;
        let item = step.kind === 'node' ? yield* run.evaluate(step.node, context) : this.#reach(step, context, subject);
        let end = step.end;
        for (const stage of together ? [] : step.stages) {
          if (stage.kind !== 'bracket') continue;
          item = yield* applyBracket(run, item, stage, {
            subject: { start: subject.start, end },
            plural,
            parent: context,
            outer: origin,
          });
          end = stage.end;
        }
        if (plural) run.checkItems((held += itemsOf(item)?.length ?? 1), this.path);
        const isOrigin = step.kind === 'node' && step.node.kind === 'item';
        const parent = step.kind === 'parent' ? context.parent?.parent : isOrigin ? context.parent : context;
        reached.push({ item, parent, frame: context.frame });
      }
      this.#contexts = reached;
    }
    this.#searching = step.kind === 'descend';
    this.#end = step.stages.findLast((stage) => stage.kind === 'bracket')?.end ?? step.end;
    return together ? yield* this.#stagesTogether(step) : true;
  }

  #reach(step: PathStep, context: Context, subject: Range): Result {
    const { run } = this;
    if (step.kind === 'field')
      return readField(run, context.item, step.key, {
        at: step,
        subject,
        whole: { start: subject.start, end: step.end },
        plural: this.#form !== undefined,
      });
    if (step.kind === 'every') return everyValue(run, context.item, step, subject);
    if (step.kind === 'descend') return descendants(run, context.item, subject);
    if (context.parent?.item !== undefined) return context.parent.item;
    return run.fail('expression-refused', step, '% would read the whole program', 'Use the name of what you need.');
  }

  *#stagesTogether(step: PathStep): Work<boolean> {
    const { run } = this;
    const [first] = step.stages;
    // A `#$i` right after the step counts within each list. After brackets or a sort, it counts over all that is left.
    const counter = first?.kind === 'position' && step.kind !== 'sort' ? first.variable : undefined;
    if (step.stages.length === 0 && step.focus === undefined) return true;
    const contexts: Context[] = [];
    for (const context of this.#contexts) {
      if (mayBeList(run, context.item, step)) return false;
      const item = openList(run, context.item);
      if (item instanceof Sequence) this.#widen(item.form);
      for (const [index, each] of (itemsOf(item) ?? [item]).entries()) {
        const frame = counter === undefined ? context.frame : context.frame.with(counter, index);
        if (step.focus === undefined) contexts.push({ item: each, parent: context.parent, frame });
        // At the top there is no item to go on from, and an empty mapping leaves every name to the program.
        else
          contexts.push({
            item: context.parent?.item ?? NO_ITEM,
            parent: context.parent?.parent,
            frame: frame.with(step.focus, each),
          });
      }
    }
    this.#form ??= 'matches';
    this.#contexts = contexts;
    for (const stage of step.stages.slice(counter === undefined ? 0 : 1)) {
      if (stage.kind === 'position') {
        this.#contexts = this.#contexts.map((context, index) => ({
          ...context,
          frame: context.frame.with(stage.variable, index),
        }));
        continue;
      }
      const kept = yield* filterContexts(run, this.#contexts, stage);
      if (kept instanceof Unknown) return false;
      this.#contexts = kept;
      if (stage.inner.kind === 'literal') this.#form = 'matches';
    }
    return true;
  }

  *#sort(terms: (PathStep & { kind: 'sort' })['terms']): Work<boolean> {
    const { run } = this;
    const rows: { context: Context; keys: Value[] }[] = [];
    for (const context of this.#contexts) {
      const keys: Value[] = [];
      for (const { node } of terms) keys.push(run.read(yield* run.evaluate(node, context), node));
      if (keys.includes(UNKNOWN)) return false;
      rows.push({ context, keys });
    }
    rows.sort((a, b) => {
      run.tick();
      for (const [index, { node, descending }] of terms.entries()) {
        const order = compare(run, a.keys[index] as Value, b.keys[index] as Value, node);
        if (order !== 0) return descending ? -order : order;
      }
      return 0;
    });
    this.#contexts = rows.map(({ context }) => context);
    return true;
  }

  #collect(last: PathStep): Result {
    const { run, path } = this;
    const [only] = this.#contexts;
    if (!this.#form && !path.keep) return only?.item;
    if (path.keep) this.#widen(this.#form === 'perKey' ? 'perKey' : 'list');
    const buildsLists =
      path.steps.length > 1 && last.kind === 'node' && last.node.kind === 'list' && last.stages.length === 0;
    const staysWhole = buildsLists || this.#form === 'perKey';
    const items: Value[] = [];
    for (const context of this.#contexts) {
      if (context.item === undefined) continue;
      // Even one item for each key may be filtered away, or be a further `*`.
      const varies = !staysWhole || last.kind !== 'field' || last.stages.length > 0;
      if (varies && !buildsLists && mayBeList(run, context.item, last)) return UNKNOWN;
      const item = staysWhole ? context.item : openList(run, context.item);
      const several = item instanceof Sequence || !staysWhole ? itemsOf(item) : undefined;
      const nested = item instanceof Sequence && item.form !== 'matches' && staysWhole && last.kind === 'node';
      if (!varies && item instanceof Sequence) items.push(markMatches(item.items));
      else if (several && !nested) {
        if (!(item instanceof Sequence) || item.form !== 'matches') this.#widen('list');
        for (const each of several) items.push(each);
      } else items.push(run.value(item, path));
    }
    return run.built(new Sequence(items, this.#form ?? 'list'), path);
  }

  /** `items{key: value}`: the value sees all the items that gave the same key. */
  *#group(pairs: Pairs): Work<Result> {
    const { run, path } = this;
    const groups = new Map<string, { readonly value: Node; readonly contexts: Context[] }>();
    for (const context of this.#contexts) {
      for (const [keyNode, value] of pairs) {
        const key = yield* mappingKey(run, keyNode, context);
        if (key instanceof Unknown) return run.skip();
        if (key === undefined) continue;
        const group = groups.get(key) ?? { value, contexts: [] };
        if (group.value !== value) repeatedKey(run, key, keyNode);
        group.contexts.push(context);
        groups.set(key, group);
      }
    }
    const together = (results: readonly (Result | Stop)[]): Result => {
      const values = results.map((result) => run.value(result instanceof Stop ? undefined : result, path));
      return values.length === 1 ? values[0] : new Sequence(values, 'matches');
    };
    const entries: [string, Value][] = [];
    for (const [key, { value, contexts }] of groups) {
      const frame = new Frame(this.origin.frame);
      for (const name of path.steps.flatMap(variablesOf)) {
        frame.own.set(name, together(contexts.map((context) => context.frame.holderOf(name)?.own.get(name))));
      }
      const item = together(contexts.map((context) => context.item));
      const result = yield* run.evaluate(value, { item, parent: contexts[0]?.parent, frame });
      if (result !== undefined) entries.push([key, run.value(result, value)]);
    }
    return mappingOf(entries);
  }
}

const NO_ITEM: Value = {};

export function evaluatePath(run: Run, path: NodeOf<'path'>, context: Context): Work<Result> {
  return new PathWalk(run, path, context).walk();
}
