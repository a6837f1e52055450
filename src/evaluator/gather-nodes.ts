/** Finds the nodes behind a name. A long list of them becomes one join node, which all its readers share. */
import type { Evaluated, NodeId, NodeValues } from '../core/graph.js';
import { LONGEST_COPIED } from '../core/nested.js';
import { UNKNOWN, type Value } from '../core/value.js';
import type { Compiler } from './compiler.js';
import { settle, type Lazy, type Use, type Work } from './source.js';

export interface Gathered {
  readonly ids: readonly NodeId[];
  /** Something behind the name has a mistake, which has been reported. */
  readonly failed: boolean;
}

/** How far the parts of a group have been gathered. Each task that needs the group goes on from there. */
interface Progress {
  readonly parts: readonly Lazy[];
  readonly found: Gathered[];
  result?: Gathered;
}

type Through = 'outputs' | 'children';

interface Joins {
  readonly byMembers: Map<string, NodeId>;
  readonly members: Map<NodeId, readonly NodeId[]>;
}

const progress = { outputs: new WeakMap<Lazy, Progress>(), children: new WeakMap<Lazy, Progress>() };
const joins = new WeakMap<Compiler, Joins>();

function valueIn(values: NodeValues, id: NodeId): Value {
  const value = values.get(id);
  return value === undefined ? UNKNOWN : value;
}

/**
 * Removes duplicate ids. A long list is replaced by one join node, whose value is the list of their values. Equal
 * lists share a node.
 */
export function joined(compiler: Compiler, ids: readonly NodeId[]): readonly NodeId[] {
  const dependsOn = ids.length < 2 ? ids : [...new Set(ids)];
  if (dependsOn.length <= LONGEST_COPIED) return dependsOn;
  const known: Joins = joins.get(compiler) ?? { byMembers: new Map(), members: new Map() };
  joins.set(compiler, known);
  const text = JSON.stringify(dependsOn);
  let id = known.byMembers.get(text);
  if (id === undefined) {
    id = compiler.freshId('join');
    known.byMembers.set(text, id);
    known.members.set(id, dependsOn);
    const evaluate = async (values: NodeValues): Promise<Evaluated<Value>> => {
      return { value: dependsOn.map((member) => valueIn(values, member)), diagnostics: [] };
    };
    compiler.emit({ kind: 'value', id, dependsOn, evaluate });
  }
  return [id];
}

export function isJoin(compiler: Compiler, id: NodeId): boolean {
  return joins.get(compiler)?.members.has(id) === true;
}

/** Gives the tasks the values that they wait for. Waiting for a join means waiting for its members. */
export function handOver(compiler: Compiler, ids: readonly NodeId[], values: NodeValues): void {
  for (const id of ids) {
    compiler.tasks.known.set(id, valueIn(values, id));
    handOver(compiler, joins.get(compiler)?.members.get(id) ?? [], values);
  }
}

/** The nodes of a component's outputs, or else of all that is inside a source. Undefined if the use was given up. */
export function* gatherNodes(compiler: Compiler, lazy: Lazy, through: Through, use: Use): Work<Gathered | undefined> {
  const source = lazy.kind === 'task' ? yield* settle(lazy, use) : lazy;
  if (!source) return undefined;
  if (source.kind !== 'group')
    return { ids: source.kind === 'node' ? [source.id] : [], failed: source.kind === 'failed' };

  const inside = (through === 'children' ? source.component?.children : undefined) ?? source.parts;
  const shared: Progress = progress[through].get(source) ?? { parts: [...inside.values()], found: [] };
  progress[through].set(source, shared);
  const { parts, found } = shared;
  for (let at = found.length; at < parts.length; at = found.length) {
    const part = yield* gatherNodes(compiler, parts[at] as Lazy, through, use);
    if (!part) return undefined;
    found[at] = part;
  }
  if (!shared.result) {
    const all = found.flatMap(({ ids }) => ids);
    shared.result = { ids: joined(compiler, all), failed: found.some(({ failed }) => failed) };
  }
  return shared.result;
}
