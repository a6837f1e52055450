import { error, type Diagnostic } from '../../core/diagnostic.js';
import type { Evaluated, NodeId, NodeValues } from '../../core/graph.js';
import { nearest } from '../../core/spelling.js';
import { fieldOf, mappingOf, UNKNOWN, type Mapping, type Value } from '../../core/value.js';
import {
  checkTemplate,
  evaluateTemplate,
  parseTemplate,
  type EvaluateOptions,
  type ExpressionDiagnostic,
  type HostFunction,
  type Scope,
  type Shape,
} from '../../expression/index.js';
import { spanWithin, type Node, type PolicyBlock, type ScalarNode } from '../../language/index.js';
import { checkStackNames } from '../check-stack-names.js';
import { checkExpression } from '../compile-node.js';
import type { TemplateLeaf } from '../form.js';
import type { CompileRequest } from '../request.js';

function scalarsIn(node: Node | undefined): ScalarNode[] {
  if (!node || node.kind === 'scalar') return node ? [node] : [];
  return (node.kind === 'list' ? node.items : [...node.entries.map(({ value }) => value), ...node.merges]).flatMap(
    scalarsIn,
  );
}

export function expressionsOf(block: PolicyBlock): ScalarNode[] {
  return (block.kind === 'rule' ? [block.when, block.require, block.message] : [block.config]).flatMap(scalarsIn);
}

const located = (node: ScalarNode, { code, message, hint, stack, start, end }: ExpressionDiagnostic): Diagnostic =>
  error(code, message, { hint, stack, span: spanWithin(node, start, end) });

/** The names that a policy's expressions see. A policy is no node of the graph, so it reads nodes once they are planned. */
export class PolicyScope {
  readonly #request: CompileRequest;
  readonly #constants: Mapping;
  readonly #shapes: Readonly<Record<string, Shape>>;
  readonly #nodes: ReadonlyMap<string, NodeId>;
  readonly #refusedNames: ReadonlySet<string>;
  readonly #functions: ReadonlyMap<string, HostFunction>;

  /** `nodes` has the value node of each of the program's names that some policy uses. */
  constructor(
    request: CompileRequest,
    nodes: ReadonlyMap<string, NodeId>,
    functions: ReadonlyMap<string, HostFunction>,
    shapes: Readonly<Record<string, Shape>> = {},
  ) {
    const { program, config, stack } = request;
    const fields = mappingOf([...program.config.values()].map(({ name, declaration }) => [name, declaration]));
    this.#constants = { config, stack, project: program.name };
    this.#shapes = {
      config: { fields },
      stack: { type: 'string' },
      project: { type: 'string' },
      ...mappingOf([...nodes.keys(), ...program.refusedNames].map((name) => [name, {}])),
      ...shapes,
    };
    this.#request = request;
    this.#nodes = nodes;
    this.#refusedNames = program.refusedNames;
    this.#functions = functions;
  }

  check(node: ScalarNode): Diagnostic[] {
    const template = parseTemplate(node.text);
    const problems =
      template.problems.length > 0 ? template.problems : checkTemplate(template, this.#scope(new Map(), {}));
    const spanOf: TemplateLeaf['spanOf'] = ({ start, end }) => spanWithin(node, start, end);
    const ofStacks = checkStackNames(this.#request, template, spanOf);
    const slips = problems.length > 0 ? [] : checkExpression(template, this.#scope(new Map(), {}), spanOf);
    return [...problems.map((problem) => located(node, problem)), ...ofStacks, ...slips];
  }

  async evaluate(
    node: ScalarNode,
    values: NodeValues,
    names: Mapping,
    options?: EvaluateOptions,
  ): Promise<Evaluated<Value>> {
    const outcome = await evaluateTemplate(parseTemplate(node.text), this.#scope(values, names), options);
    if (outcome.ok) return { value: outcome.value, diagnostics: [] };
    return { value: UNKNOWN, diagnostics: outcome.problems.map((problem) => located(node, problem)) };
  }

  /** A rule sees the resource that it judges under a name, and not its properties by themselves. */
  #explainUnknown(name: string): string | undefined {
    const names = Object.keys(this.#shapes);
    const isNear = nearest(name, [...names, ...this.#request.program.config.keys()]) !== undefined;
    if (isNear || !names.includes('resource')) return undefined;
    return `A rule reads a property as resource.NAME. Text needs quotes: '${name}'.`;
  }

  #scope(values: NodeValues, names: Mapping): Scope {
    return {
      functions: this.#functions,
      names: () => Object.keys(this.#shapes),
      explainUnknown: (name) => this.#explainUnknown(name),
      shapeOf: (name) => fieldOf(this.#shapes, name),
      bindingOf: (name) => {
        if (this.#refusedNames.has(name)) return { kind: 'failed' };
        const value = fieldOf({ ...this.#constants, ...names }, name) ?? values.get(this.#nodes.get(name) ?? '');
        if (value === null) return { kind: 'absent', reason: 'it is switched off' };
        return value === undefined ? undefined : { kind: 'value', value };
      },
    };
  }
}
