import { inferShape, itemShape, parseTemplate, type Shape, type StaticScope } from '../expression/index.js';
import type { Body, Node, ResourceBlock } from '../language/index.js';
import type { ResolvedType } from './block.js';

/** How many variables deep shape inference goes. Beyond that the shape is unknown, which only skips static checks. */
const LONGEST_CHAIN = 20;
const ANYTHING: Shape = {};
const WRITTEN_OUT: Shape = { writtenOut: true };

function isWrittenOut(node: Node): boolean {
  if (node.kind === 'scalar') return !node.text.includes('${');
  if (node.kind === 'list') return node.items.every(isWrittenOut);
  return node.merges.length === 0 && node.entries.every(({ value }) => isWrittenOut(value));
}

/** A resource that reads `each` and has no forEach is reported there, and not where its items are read. */
function readsEach(node: Node | undefined): boolean {
  if (!node) return false;
  if (node.kind === 'scalar') return /\$\{\s*each\.(?:key|value)\b/.test(node.text.replaceAll('$${', ''));
  return (node.kind === 'list' ? node.items : node.entries.map(({ value }) => value)).some(readsEach);
}

function shapeOfNode(node: Node | undefined, scope: StaticScope): Shape {
  return node?.kind === 'scalar' && node.text.includes('${') ? inferShape(parseTemplate(node.text), scope) : ANYTHING;
}

/** The names of a program or a YAML component. `given` holds those that it does not declare, such as `stack`. */
export function staticScopeOf(
  body: Body,
  types: ReadonlyMap<ResourceBlock, Pick<ResolvedType, 'shape'> | undefined>,
  given: ReadonlyMap<string, Shape>,
  rest: Pick<StaticScope, 'functions' | 'explainUnknown'>,
): StaticScope {
  const shapes = new Map(given);
  let depth = 0;
  const workOut = (name: string): Shape | undefined => {
    const block = body.resources.get(name) ?? body.lookups.get(name);
    const shape = (block && types.get(block)?.shape) ?? ANYTHING;
    if (block)
      return block.forEach
        ? { type: 'map', values: shape }
        : block.broken || readsEach(block.properties)
          ? ANYTHING
          : shape;
    const variable = body.variables.get(name);
    if (!variable) return undefined;
    shapes.set(name, ANYTHING);
    if (depth >= LONGEST_CHAIN) return ANYTHING;
    depth++;
    const inferred = isWrittenOut(variable.value) ? WRITTEN_OUT : shapeOfNode(variable.value, scope);
    depth--;
    return inferred;
  };
  const scope: StaticScope = {
    ...rest,
    names: () => [...given.keys(), ...body.variables.keys(), ...body.lookups.keys(), ...body.resources.keys()],
    shapeOf(name) {
      const shape = shapes.get(name) ?? workOut(name);
      if (shape) shapes.set(name, shape);
      return shape;
    },
  };
  return scope;
}

export function withNames(scope: StaticScope, names: ReadonlyMap<string, Shape>): StaticScope {
  return {
    ...scope,
    names: () => [...names.keys(), ...scope.names()],
    shapeOf: (name) => names.get(name) ?? scope.shapeOf(name),
  };
}

export function withEach(scope: StaticScope, forEach: Node): StaticScope {
  const each: Shape = { fields: { key: 'string', value: itemShape(shapeOfNode(forEach, scope)) } };
  return withNames(scope, new Map([['each', each]]));
}
