import { entriesOf, isMapping, mapChildren, mappingOf, Secret, Unknown, UNKNOWN, type Value } from '../core/value.js';
import { applyOperator, asNumber, joinText } from './apply-operator.js';
import { evaluatePath, mappingKey, mayBeList, openList, repeatedKey } from './evaluate-path.js';
import { findFunction } from './find-function.js';
import { refusedFunction, unknownVariable } from './hints.js';
import { regexFunction } from './library-functions.js';
import { MAX_CALL_DEPTH } from './limits.js';
import { readName } from './read-field.js';
import {
  Callable,
  Frame,
  isExcusable,
  itemsOf,
  Sequence,
  Stop,
  waitFor,
  type Context,
  type Result,
  type Work,
} from './results.js';
import { count, describe, type Run } from './run.js';
import type { Node, NodeOf } from './tree.js';
import type { Range } from './types.js';

/** The result, or undefined if it is missing or null. */
function* guarded(run: Run, node: Node, context: Context): Work<Result> {
  try {
    const result = yield* run.evaluate(node, context);
    const only =
      result instanceof Sequence && result.form === 'matches' && result.items.length < 2 ? result.items[0] : result;
    const inner =
      only instanceof Secret && (only.reveal() === null || only.reveal() === UNKNOWN) ? run.open(only) : only;
    return inner === null || inner === undefined ? undefined : inner === UNKNOWN ? UNKNOWN : result;
  } catch (thrown) {
    if (isExcusable(thrown)) return undefined;
    throw thrown;
  }
}

function readVariable(run: Run, node: NodeOf<'variable'>, { frame }: Context): Result {
  const { name } = node;
  const holder = frame.holderOf(name);
  if (!holder)
    return (
      findFunction(run, name) ?? run.stop(() => refusedFunction(name, node) ?? unknownVariable(name, node, run.scope))
    );
  const value = holder.own.get(name);
  return value instanceof Stop ? run.rethrow(value) : value;
}

function* buildList(run: Run, node: NodeOf<'list'>, context: Context): Work<Result> {
  const items: Value[] = [];
  let unknown = false;
  for (const part of node.parts) {
    const result = openList(run, yield* run.evaluate(part, context));
    // As in JSONata, a list inside a list gives its items, unless it is written in brackets itself.
    const several = part.kind === 'list' ? undefined : itemsOf(result);
    if (part.kind !== 'list' && mayBeList(run, result, part)) unknown = true;
    else if (several) for (const item of several) items.push(item);
    else if (result !== undefined) items.push(run.value(result, part));
    run.checkItems(items.length, node);
  }
  return unknown ? UNKNOWN : run.built(items, node);
}

/** True if the node may give nothing, so that even the presence of its key is unknown while it is. */
function mayGiveNothing(node: Node): boolean {
  if (node.kind === 'condition') return !node.no || mayGiveNothing(node.yes) || mayGiveNothing(node.no);
  return node.kind === 'block' && node.parts.slice(-1).some(mayGiveNothing);
}

function* buildMapping(run: Run, node: NodeOf<'mapping'>, context: Context): Work<Result> {
  const entries = new Map<string, Value>();
  let unknown = false;
  for (const [keyNode, valueNode] of node.pairs) {
    const key = yield* mappingKey(run, keyNode, context);
    const result = key === undefined ? undefined : yield* run.evaluate(valueNode, context);
    if (key === undefined || result === undefined) continue;
    if (key instanceof Unknown || (result === UNKNOWN && mayGiveNothing(valueNode))) unknown = true;
    else if (entries.has(key)) repeatedKey(run, key, keyNode);
    else entries.set(key, run.value(result, valueNode));
  }
  return unknown ? run.skip() : mappingOf(entries);
}

function lambda(run: Run, node: NodeOf<'lambda'>, context: Context): Callable {
  function* body(args: readonly Result[], range: Range): Work<Result> {
    if (++run.callDepth > MAX_CALL_DEPTH) {
      const hint = 'Check that a function which calls itself has a case where it stops.';
      run.fail(
        'expression-limit',
        range,
        `functions call each other more than ${count(MAX_CALL_DEPTH)} levels deep`,
        hint,
      );
    }
    const frame = new Frame(context.frame);
    for (const [index, name] of node.parameters.entries()) frame.own.set(name, args[index]);
    try {
      return yield* waitFor(run.evaluate(node.body, { ...context, frame }));
    } finally {
      run.callDepth--;
    }
  }
  return new Callable(
    node.parameters.length,
    (args, call) => body(args, call.range),
    undefined,
    mayGiveNothing(node.body),
  );
}

function asFunction(run: Run, result: Result, node: Node): Callable | Unknown {
  if (result instanceof Callable || result instanceof Unknown) return result;
  return run.fail('expression-type', node, `${run.written(node)} is ${describe(run.open(result))}, not a function`);
}

function* call(run: Run, node: NodeOf<'call'>, context: Context): Work<Result> {
  const callee = asFunction(run, yield* run.evaluate(node.callee, context), node.callee);
  if (callee instanceof Unknown) return run.skip();
  const args: Result[] = [];
  for (const arg of node.args) args.push(arg && (yield* run.evaluate(arg, context)));
  const site = { range: node, args: node.args, item: context.item };
  const holes = node.args.filter((arg) => !arg).length;
  if (holes === 0) return yield* callee.call(args, site);
  return new Callable(holes, (given) => {
    const rest = [...given];
    return callee.call(
      args.map((arg, index) => (node.args[index] ? arg : rest.shift())),
      site,
    );
  });
}

function* chain(run: Run, node: NodeOf<'chain'>, context: Context): Work<Result> {
  const left = yield* run.evaluate(node.left, context);
  const right = asFunction(run, yield* run.evaluate(node.right, context), node.right);
  if (right instanceof Unknown) return run.skip();
  const site = { range: node, args: [node.left], item: undefined };
  if (!(left instanceof Callable)) return yield* right.call([left], site);
  return new Callable(1, function* (args) {
    return yield* right.call([yield* waitFor(left.call(args.slice(0, 1), site))], site);
  });
}

/** `value ~> |pattern|update, remove|` gives a copy in which each mapping that the pattern finds is changed. */
function transform(run: Run, node: NodeOf<'transform'>, { frame }: Context): Callable {
  return new Callable(1, function* ([input], site) {
    const copy = run.plain(input, site.args[0] ?? node);
    const found =
      copy instanceof Unknown ? copy : run.list(yield* run.evaluate(node.pattern, { item: copy, frame }), node.pattern);
    if (found instanceof Unknown) return run.skip();
    const edits = new Map<Value, { readonly update: readonly [string, Value][]; readonly remove: readonly Value[] }>();
    for (const item of found) {
      const update = run.read((yield* run.evaluate(node.update, { item, frame })) ?? {}, node.update);
      const names = node.remove && (yield* run.evaluate(node.remove, { item, frame }));
      const remove = run.list(names === undefined ? [] : run.plain(names, node), node);
      if (update instanceof Unknown || remove instanceof Unknown) return run.skip();
      if (!isMapping(update))
        return run.fail('expression-type', node.update, `${run.written(node.update)} must be a mapping`);
      edits.set(item, { update: entriesOf(update), remove });
    }
    const apply = (value: Value): Value => {
      const inner = mapChildren(value, apply);
      const edit = edits.get(value);
      if (!edit || !isMapping(inner)) return inner;
      return mappingOf([...entriesOf(inner), ...edit.update].filter(([key]) => !edit.remove.includes(key)));
    };
    return apply(copy);
  });
}

export function* evaluateNode(run: Run, node: Node, context: Context): Work<Result> {
  switch (node.kind) {
    case 'literal':
      return node.value;
    case 'regex':
      return regexFunction(run, node.pattern);
    case 'name':
      return readName(run, node, context);
    case 'variable':
      return readVariable(run, node, context);
    case 'item':
      return context.item;
    case 'path':
      return yield* evaluatePath(run, node, context);
    case 'binary':
      return applyOperator(
        run,
        node,
        yield* run.evaluate(node.left, context),
        yield* run.evaluate(node.right, context),
      );
    case 'and':
    case 'or': {
      const left = run.truth(yield* run.evaluate(node.left, context), node.left);
      if (left instanceof Unknown) return run.skip();
      return left === (node.kind === 'or') ? left : run.truth(yield* run.evaluate(node.right, context), node.right);
    }
    case '??': {
      const left = yield* guarded(run, node.left, context);
      return left === UNKNOWN ? run.skip() : left !== undefined ? left : yield* run.evaluate(node.right, context);
    }
    case 'exists': {
      const operand = yield* guarded(run, node.operand, context);
      return operand === UNKNOWN ? UNKNOWN : operand !== undefined;
    }
    case '?:': {
      const left = yield* run.evaluate(node.left, context);
      const truth = run.truth(left, node.left);
      return truth instanceof Unknown ? run.skip() : truth ? left : yield* run.evaluate(node.right, context);
    }
    case 'condition': {
      const truth = run.truth(yield* run.evaluate(node.test, context), node.test);
      if (truth instanceof Unknown) return run.skip();
      const branch = truth ? node.yes : node.no;
      return branch && (yield* run.evaluate(branch, context));
    }
    case 'negate': {
      const operand = asNumber(run, run.read(yield* run.evaluate(node.operand, context), node.operand), node.operand);
      return operand instanceof Unknown ? operand : 0 - operand;
    }
    case 'text': {
      const pieces: (string | Unknown)[] = [];
      for (const part of node.parts) pieces.push(run.asText(yield* run.evaluate(part, context), part));
      return joinText(run, pieces, node);
    }
    case 'block': {
      const inner = { ...context, frame: new Frame(context.frame) };
      let result: Result;
      for (const part of node.parts) result = yield* run.evaluate(part, inner);
      return result;
    }
    case 'bind':
      try {
        const value = yield* run.evaluate(node.value, context);
        context.frame.own.set(node.name, value);
        return value;
      } catch (thrown) {
        // The error is kept for later, because `??` or `$exists` may catch it where the variable is used.
        if (!isExcusable(thrown)) throw thrown;
        context.frame.own.set(node.name, thrown);
        return undefined;
      }
    case 'list':
      return yield* buildList(run, node, context);
    case 'mapping':
      return yield* buildMapping(run, node, context);
    case 'lambda':
      return lambda(run, node, context);
    case 'call':
      return yield* call(run, node, context);
    case 'chain':
      return yield* chain(run, node, context);
    case 'transform':
      return transform(run, node, context);
  }
}
