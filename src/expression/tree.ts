import type { Range, Reference, Template } from './types.js';

export type Operator = '+' | '-' | '*' | '/' | '%' | '&' | '=' | '!=' | '<' | '<=' | '>' | '>=' | 'in' | '..';

/** JSONata's syntax tree, with whole ranges and with `??` and `$exists` as nodes of their own. */
export type Node = Range &
  (
    | { readonly kind: 'literal'; readonly value: string | number | boolean | null }
    | { readonly kind: 'regex'; readonly pattern: RegExp }
    | { readonly kind: 'name'; readonly name: string; readonly scope: NameScope }
    | { readonly kind: 'variable'; readonly name: string }
    /** `$` */
    | { readonly kind: 'item' }
    /** `keep` is a `[]` somewhere in the path. */
    | { readonly kind: 'path'; readonly steps: readonly PathStep[]; readonly keep: boolean; readonly group?: Pairs }
    | {
        readonly kind: 'binary';
        readonly operator: Operator;
        readonly left: Node;
        readonly right: Node;
        readonly at: Range;
      }
    | { readonly kind: 'and' | 'or' | '??' | '?:'; readonly left: Node; readonly right: Node }
    /** `left ~> right`, where the right side is no call. */
    | { readonly kind: 'chain'; readonly left: Node; readonly right: Node }
    | { readonly kind: 'negate' | 'exists'; readonly operand: Node }
    | { readonly kind: 'condition'; readonly test: Node; readonly yes: Node; readonly no: Node | undefined }
    | { readonly kind: 'list'; readonly parts: readonly Node[] }
    | { readonly kind: 'block' | 'text'; readonly parts: readonly Node[] }
    | { readonly kind: 'mapping'; readonly pairs: Pairs }
    | { readonly kind: 'bind'; readonly name: string; readonly value: Node }
    | { readonly kind: 'lambda'; readonly parameters: readonly string[]; readonly body: Node }
    /** An undefined argument is a `?`, which makes the call a new function. */
    | { readonly kind: 'call'; readonly callee: Node; readonly args: readonly (Node | undefined)[] }
    | { readonly kind: 'transform'; readonly pattern: Node; readonly update: Node; readonly remove: Node | undefined }
  );

export type NodeOf<Kind extends Node['kind']> = Node & { readonly kind: Kind };
export type Pairs = readonly (readonly [key: Node, value: Node])[];

/** `item`: the item's field, or else the program's name. */
export type NameScope = 'program' | 'item';

export type PathStep = Range & {
  readonly stages: readonly Stage[];
  /** The variable of `@$name`. */
  readonly focus?: string | undefined;
} & (
    | { readonly kind: 'field'; readonly key: string }
    | { readonly kind: 'every' | 'descend' | 'parent' }
    /** The start of a path, or a projection. */
    | { readonly kind: 'node'; readonly node: Node }
    | { readonly kind: 'sort'; readonly terms: readonly { readonly node: Node; readonly descending: boolean }[] }
  );

export type Stage = Bracket | { readonly kind: 'position'; readonly variable: string };

/** The range covers the brackets too. */
export interface Bracket extends Range {
  readonly kind: 'bracket';
  readonly inner: Node;
  /** It is a condition, or is about `$`, so it cannot be a key. */
  readonly filters: boolean;
  /** The names inside. If they are no fields of the items, the brackets look up. */
  readonly names: readonly string[];
}

export interface ParsedTemplate extends Template {
  readonly parts: readonly (string | Node)[];
  /** The expression uses `$secret`, on whichever branch. */
  readonly makesSecret: boolean;
  /** Each expression is a name and its fields, such as `db.name`, and so has exactly one reference. */
  readonly dotted: boolean;
}

export interface ParsedReference extends Reference {
  /** The whole path that starts at the name. */
  readonly node: Node;
}

export function childrenOf(node: Node): readonly Node[] {
  switch (node.kind) {
    case 'path':
      return [...node.steps.flatMap(childrenOfStep), ...(node.group?.flat() ?? [])];
    case 'binary':
    case 'and':
    case 'or':
    case '??':
    case '?:':
    case 'chain':
      return [node.left, node.right];
    case 'negate':
    case 'exists':
      return [node.operand];
    case 'condition':
      return node.no ? [node.test, node.yes, node.no] : [node.test, node.yes];
    case 'list':
    case 'block':
    case 'text':
      return node.parts;
    case 'mapping':
      return node.pairs.flat();
    case 'bind':
      return [node.value];
    case 'lambda':
      return [node.body];
    case 'call':
      return [node.callee, ...node.args.filter((arg) => arg !== undefined)];
    case 'transform':
      return node.remove ? [node.pattern, node.update, node.remove] : [node.pattern, node.update];
    default:
      return [];
  }
}

export function childrenOfStep(step: PathStep): readonly Node[] {
  const own = step.kind === 'node' ? [step.node] : step.kind === 'sort' ? step.terms.map(({ node }) => node) : [];
  return [...own, ...step.stages.flatMap((stage) => (stage.kind === 'bracket' ? [stage.inner] : []))];
}

/** The node and all that is inside it, outermost first. */
export function descendantsOf(root: Node): readonly Node[] {
  const nodes = [root];
  for (const node of nodes) for (const child of childrenOf(node)) nodes.push(child);
  return nodes;
}

/** The variables that a step gives to the rest of its path. */
export function variablesOf(step: PathStep): readonly string[] {
  if (step.stages.length === 0 && step.focus === undefined) return [];
  const positions = step.stages.flatMap((stage) => (stage.kind === 'position' ? [stage.variable] : []));
  return step.focus === undefined ? positions : [step.focus, ...positions];
}
