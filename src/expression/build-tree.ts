import { compilePattern } from '../core/compile-pattern.js';
import { losesDigits } from './exact-number.js';
import { functionHint, problem } from './hints.js';
import { MAX_TREE_DEPTH } from './limits.js';
import type { RawNode } from './load-jsonata.js';
import type { Token } from './tokenize.js';
import { childrenOf, type NameScope, type Node, type Operator, type Pairs, type PathStep, type Stage } from './tree.js';
import type { ExpressionDiagnostic, Range } from './types.js';
import { HANDED_IN_FUNCTIONS, REFUSED_FUNCTIONS } from './vocabulary.js';

const COMPARISONS = new Set(['=', '!=', '<', '<=', '>', '>=', 'in']);
const WALKS: Readonly<Record<string, 'every' | 'descend' | 'parent'>> = {
  wildcard: 'every',
  descendant: 'descend',
  parent: 'parent',
};

const span = (first: Range, last: Range): Range => ({ start: first.start, end: Math.max(first.end, last.end) });
const isVariable = (raw: RawNode | undefined, name: string): boolean => raw?.type === 'variable' && raw.value === name;

/** The parts of a node that see the same item as the node does. */
function sharingItem(node: Node): readonly Node[] {
  if (node.kind !== 'path') return [node, ...childrenOf(node).flatMap(sharingItem)];
  const [head] = node.steps;
  return head?.kind === 'node' ? sharingItem(head.node) : [node];
}

/** `$`, a path that starts with `*` or `%`, or a call that takes the item as its argument. */
function isAboutItem(node: Node): boolean {
  return node.kind === 'item' || node.kind === 'path' || (node.kind === 'call' && node.args.length === 0);
}

function isCondition(node: Node): boolean {
  if (node.kind === 'block') return node.parts.slice(-1).some(isCondition);
  if (node.kind === 'binary') return COMPARISONS.has(node.operator);
  if (node.kind === 'call')
    return node.callee.kind === 'variable' && /^(?:not|contains|boolean)$/.test(node.callee.name);
  return node.kind === 'and' || node.kind === 'or' || node.kind === 'exists';
}

/** Turns JSONata's tree into ours. `offset` is where JSONata's source starts in the text that the tokens refer to. */
export class TreeBuilder {
  readonly problems: ExpressionDiagnostic[] = [];
  readonly #tokens: readonly Token[];
  readonly #indexByEnd: ReadonlyMap<number, number>;
  readonly #offset: number;
  #depth = 0;

  constructor(tokens: readonly Token[], offset: number) {
    this.#tokens = tokens;
    this.#indexByEnd = new Map(tokens.map(({ end }, index) => [end, index]));
    this.#offset = offset;
  }

  build(raw: RawNode | undefined, scope: NameScope): Node {
    if (!raw) throw new Error("A part is missing from JSONata's tree");
    if (++this.#depth > MAX_TREE_DEPTH) throw new RangeError('The expression is too deep');
    const isPath = raw.type === 'path' || raw.type in WALKS || raw.predicate || raw.group || raw.keepArray || raw.focus;
    const node = isPath ? this.#path(raw, scope) : this.#operand(raw, scope);
    this.#depth--;
    return node;
  }

  /** The token that a node was made from, or one of its neighbours. */
  #token(raw: RawNode, shift = 0): Token {
    const index = this.#indexByEnd.get(this.#offset + (raw.position ?? 0)) ?? 0;
    return (this.#tokens[index + shift] ?? this.#tokens[index]) as Token;
  }

  /** The range of a node's token, up to its closing bracket if it has one. */
  #range(raw: RawNode, shift = 0): Range {
    const { start, end, closedAt } = this.#token(raw, shift);
    return { start, end: closedAt ?? end };
  }

  /** The name was masked before JSONata parsed it, so the original is read from the token. */
  #name(raw: RawNode): string {
    const { kind, text } = this.#token(raw);
    return kind === 'name' ? text : kind === 'variable' ? text.slice(1) : String(raw.value);
  }

  #pairs(raw: RawNode, scope: NameScope): Pairs {
    const pairs = raw.lhs as readonly (readonly [RawNode, RawNode])[];
    return pairs.map(([key, value]) => [this.build(key, scope), this.build(value, scope)]);
  }

  #refuseWholeScope(raw: RawNode): void {
    const token = this.#token(raw);
    const message = `${token.text} would read the whole program, the value being computed included`;
    const hint = 'Name what you need, as in tables.*.name. To pick by a key, use brackets: teams[each.key].';
    this.problems.push(problem('expression-refused', token, message, hint));
  }

  #refuseRounding(token: Token): void {
    if (!losesDigits(token.text)) return;
    const hint = `A number holds about 15 digits. Put quotes around it to keep it as text: '${token.text}'.`;
    this.problems.push(problem('expression-type', token, `${token.text} has too many digits for a number`, hint));
  }

  #path(raw: RawNode, outer: NameScope): Node {
    let raws = raw.steps ?? [raw];
    const [first, second] = raws;
    const namesProgram = isVariable(first, '$') || (isVariable(first, '') && outer === 'program');
    const prefixed = namesProgram && second?.type === 'name' && !first?.predicate;
    if (prefixed) raws = raws.slice(1);
    // A step with `@` leaves the path where it was, so after such steps alone a name is still a name.
    const lastHead = raws.findIndex((step) => step.focus === undefined);
    const steps = raws.flatMap((step, index) => {
      const isHead = lastHead < 0 || index <= lastHead;
      return this.#steps(step, !isHead ? 'item' : prefixed ? 'program' : outer, isHead);
    });
    const keep = Boolean(raw.keepSingletonArray) || [raw, ...raws].some((step) => step.keepArray);
    const head = steps[0] as PathStep;
    if (steps.length === 1 && head.kind === 'node' && head.stages.length === 0 && !keep && !raw.group && !head.focus) {
      return head.node;
    }
    const last = steps.at(-1) as PathStep;
    let range = span(head, last.stages.findLast((stage) => stage.kind === 'bracket') ?? last);
    const after = (this.#indexByEnd.get(range.end) ?? Infinity) + 1;
    const [opener, closer] = [this.#tokens[after], this.#tokens[after + 1]];
    if (opener?.text === '[' && closer?.text === ']') range = span(range, closer);
    if (!raw.group) return { kind: 'path', steps, keep, ...range };
    return { kind: 'path', steps, keep, group: this.#pairs(raw.group, 'item'), ...span(range, this.#range(raw.group)) };
  }

  /** One step, and one more for each `[*]`, which means the same as `.*`. */
  #steps(raw: RawNode, scope: NameScope, isHead: boolean): PathStep[] {
    let stages: Stage[] = raw.index === undefined ? [] : [{ kind: 'position', variable: raw.index }];
    const steps = [this.#step(raw, scope, isHead, stages)];
    for (const stage of [...(raw.predicate ?? []), ...(raw.stages ?? [])]) {
      if (stage.type === 'index') stages.push({ kind: 'position', variable: String(stage.value) });
      else if (stage.expr?.type === 'wildcard')
        steps.push({ kind: 'every', stages: (stages = []), ...this.#range(stage) });
      else {
        const inner = this.build(stage.expr, 'item');
        const parts = sharingItem(inner);
        const names = parts.flatMap((part) => (part.kind === 'name' && part.scope === 'item' ? [part.name] : []));
        const filters = isCondition(inner) || parts.some(isAboutItem);
        stages.push({ kind: 'bracket', inner, filters, names, ...this.#range(stage) });
      }
    }
    return steps;
  }

  #step(raw: RawNode, scope: NameScope, isHead: boolean, stages: readonly Stage[]): PathStep {
    const common = { stages, focus: raw.focus };
    const walk = WALKS[raw.type];
    if (walk) {
      if (scope === 'program' && walk !== 'parent') this.#refuseWholeScope(raw);
      // JSONata keeps no position for `%`.
      const { start, end } = walk === 'parent' ? this.#parentToken() : this.#token(raw);
      return { kind: walk, ...common, start, end };
    }
    if (raw.type === 'sort') {
      const terms = (raw.terms ?? []).map((term) => ({
        node: this.build(term.expression, 'item'),
        descending: term.descending,
      }));
      return { kind: 'sort', terms, ...common, ...span(this.#range(raw), this.#range(raw, 1)) };
    }
    if (raw.type === 'name' && !isHead) return { kind: 'field', key: this.#name(raw), ...common, ...this.#range(raw) };
    const node = raw.type === 'path' ? this.build(raw, scope) : this.#operand(raw, scope);
    return { kind: 'node', node, ...common, start: node.start, end: node.end };
  }

  #parentToken(): Range {
    return this.#tokens.find(({ text }) => text === '%') as Token;
  }

  #operand(raw: RawNode, scope: NameScope): Node {
    const build = (part: RawNode | undefined): Node => this.build(part, scope);
    const range = this.#range(raw);
    switch (raw.type) {
      case 'string':
      case 'number':
      case 'value': {
        const value = raw.value as string | number | boolean | null;
        if (typeof value === 'number') this.#refuseRounding(this.#token(raw));
        const start = typeof value === 'number' && value < 0 ? this.#token(raw, -1).start : range.start;
        return { kind: 'literal', value: value === 0 ? 0 : value, start, end: range.end };
      }
      case 'regex': {
        const { source, flags } = raw.value as RegExp;
        return { kind: 'regex', pattern: new RegExp(source, flags + compilePattern(source).flags), ...range };
      }
      case 'name':
        return { kind: 'name', name: this.#name(raw), scope, ...range };
      case 'variable':
        if (raw.value === '$' || (raw.value === '' && scope === 'program')) this.#refuseWholeScope(raw);
        if (raw.value === '$' || raw.value === '') return { kind: 'item', ...range };
        return { kind: 'variable', name: this.#name(raw), ...range };
      case 'binary': {
        const [left, right] = [build(raw.lhs as RawNode), build(raw.rhs)];
        if (raw.value === 'and' || raw.value === 'or') return { kind: raw.value, left, right, ...span(left, right) };
        return { kind: 'binary', operator: raw.value as Operator, left, right, at: range, ...span(left, right) };
      }
      case 'unary': {
        if (raw.value === '[') return { kind: 'list', parts: (raw.expressions ?? []).map(build), ...range };
        if (raw.value === '{') return { kind: 'mapping', pairs: this.#pairs(raw, scope), ...range };
        const operand = build(raw.expression);
        return { kind: 'negate', operand, ...span(range, operand) };
      }
      case 'block': {
        const parts = (raw.expressions ?? []).map(build);
        const { start, end } = this.#token(raw).text === '(' ? range : (parts[0] ?? range);
        return { kind: 'block', parts, start, end };
      }
      case 'template': {
        const parts = (raw.parts ?? []).map((part): Node =>
          typeof part === 'string' ? { kind: 'literal', value: part, ...range } : build(part.expression),
        );
        return { kind: 'text', parts, ...range };
      }
      case 'condition':
        return this.#condition(raw, scope);
      case 'bind': {
        const value = build(raw.rhs);
        const target = raw.lhs as RawNode;
        return { kind: 'bind', name: this.#name(target), value, ...span(this.#range(target), value) };
      }
      case 'lambda': {
        const body = build(raw.body);
        if (raw.thunk) return body;
        const parameters = (raw.arguments ?? []).map((parameter) => this.#name(parameter));
        const brace = this.#tokens.find(({ text, start }) => text === '{' && start >= range.end);
        return {
          kind: 'lambda',
          parameters,
          body,
          start: this.#token(raw, -1).start,
          end: brace?.closedAt ?? body.end,
        };
      }
      case 'function':
      case 'partial':
        return this.#call(raw, scope, []);
      case 'apply': {
        const left = build(raw.lhs as RawNode);
        const target = raw.rhs as RawNode;
        if (target.type === 'function') return this.#applied(target, scope, left);
        const right = build(target);
        return { kind: 'chain', left, right, ...span(left, right) };
      }
      case 'transform': {
        const [pattern, update] = [this.build(raw.pattern, 'item'), this.build(raw.update, 'item')];
        const remove = raw.delete && this.build(raw.delete, 'item');
        return { kind: 'transform', pattern, update, remove, ...span(range, remove ?? update) };
      }
      default:
        this.problems.push(problem('expression-syntax', range, `${this.#token(raw).text} is not expected here`));
        return { kind: 'literal', value: null, ...range };
    }
  }

  /** `x ~> $f(y)` is `$f(x, y)`. Brackets after the call apply to its result. */
  #applied(target: RawNode, scope: NameScope, first: Node): Node {
    const call = this.#call(target, scope, [first]);
    if (!target.predicate) return call;
    const path = this.#path(
      { type: 'value', value: null, position: target.position ?? 0, predicate: target.predicate },
      scope,
    );
    if (path.kind !== 'path') return call;
    const [head, ...rest] = path.steps;
    const step: PathStep = { kind: 'node', node: call, stages: head?.stages ?? [], ...span(call, call) };
    return { ...path, steps: [step, ...rest], start: call.start };
  }

  #condition(raw: RawNode, scope: NameScope): Node {
    const { text } = this.#token(raw);
    const yes = this.build(raw.then, scope);
    const no = raw.else && this.build(raw.else, scope);
    if (no && (text === '??' || text === '?:')) return { kind: text, left: yes, right: no, ...span(yes, no) };
    const test = this.build(raw.condition, scope);
    return { kind: 'condition', test, yes, no, ...span(test, no ?? yes) };
  }

  #call(raw: RawNode, scope: NameScope, leading: readonly Node[]): Node {
    const callee = this.build(raw.procedure, scope);
    const written = (raw.arguments ?? []).map((arg) => (arg.type === 'operator' ? undefined : this.build(arg, scope)));
    const args = [...leading, ...written];
    const range = span(leading[0] ?? callee, this.#range(raw));
    const [operand] = args;
    if (callee.kind === 'variable' && callee.name === 'exists' && operand && args.length === 1) {
      return { kind: 'exists', operand, ...range };
    }
    if (callee.kind !== 'name') return { kind: 'call', callee, args, ...range };
    const hint =
      REFUSED_FUNCTIONS.get(callee.name.toLowerCase()) ??
      functionHint(callee.name, HANDED_IN_FUNCTIONS, 'Write $NAME(...), with the value inside the brackets.');
    this.problems.push(
      problem('unknown-function', callee, `${callee.name} is not a function: a function's name starts with $`, hint),
    );
    return { kind: 'list', parts: args.filter((arg) => arg !== undefined), ...range };
  }
}
