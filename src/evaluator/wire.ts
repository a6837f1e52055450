import type { Diagnostic } from '../core/diagnostic.js';
import type { Evaluated, NodeId, NodeValues } from '../core/graph.js';
import { UNKNOWN, type Value } from '../core/value.js';
import type { Awaitable } from '../expression/index.js';
import { assemble } from './assemble.js';
import { evaluateLeaf, type LeafResult } from './evaluate-leaf.js';
import { evaluateShared, type Reads } from './evaluate-shared.js';
import { followReference, useOf } from './follow-reference.js';
import { collectLeaves, type Leaf, type Part } from './form.js';
import { withUses, type LexicalScope } from './frame.js';
import { gatherNodes, isJoin, joined } from './gather-nodes.js';
import { refuseOversize } from './refuse-oversize.js';
import type { Work } from './source.js';

/** A part whose references have been resolved to nodes that are already in the graph. */
export interface Wired {
  readonly part: Part;
  readonly leaves: readonly Leaf[];
  readonly scope: LexicalScope;
  readonly dependsOn: readonly NodeId[];
  /** It contains or refers to something with an error that has already been reported. */
  readonly broken: boolean;
  readonly givenUp: ReadonlySet<string> | undefined;
  /** The inputs of each leaf that reads a join node. They are the cache key in `evaluateShared`. */
  readonly shared: ReadonlyMap<Leaf, Reads> | undefined;
}

const NO_DIAGNOSTICS: readonly Diagnostic[] = [];

export function* wire(part: Part, scope: LexicalScope): Work<Wired> {
  const { compiler } = scope.frame;
  const leaves: Leaf[] = [];
  const ids: NodeId[] = [];
  let broken = collectLeaves(part, leaves);
  let givenUp: Set<string> | undefined;
  let shared: Map<Leaf, Reads> | undefined;
  for (const leaf of leaves) {
    const reads: Reads = { sources: [], ids: [] };
    for (const reference of leaf.references) {
      const use = useOf(leaf, reference);
      const reached = yield* followReference(leaf, reference, scope, use);
      const gathered = reached && (yield* gatherNodes(compiler, reached.source, 'outputs', use));
      reads.sources.push(reached?.source);
      if (gathered) reads.ids.push(...gathered.ids);
      else (givenUp ??= new Set()).add(reference.name);
      broken ||= gathered?.failed === true;
    }
    for (const id of reads.ids) ids.push(id);
    if (reads.ids.some((id) => isJoin(compiler, id))) (shared ??= new Map()).set(leaf, reads);
  }
  return { part, leaves, scope, dependsOn: joined(compiler, ids), broken, givenUp, shared };
}

/** A leaf that fails is unknown, so its neighbours are still checked. */
export function evaluate(wired: Wired, values: NodeValues): Awaitable<Evaluated<Value>> {
  const { part, leaves, scope, givenUp, shared } = wired;
  if (part.kind === 'constant') return { value: part.value, diagnostics: NO_DIAGNOSTICS };
  const reading = { scope, values, givenUp };
  const results = new Map<Leaf, LeafResult>();
  const resultOf = (leaf: Leaf): Awaitable<LeafResult> => {
    const reads = givenUp ? undefined : shared?.get(leaf);
    return reads ? evaluateShared(leaf, reading, reads) : evaluateLeaf(leaf, reading);
  };
  // One after the other, because each expression is timed by the clock.
  const finishLater = async (from: number, first: Promise<LeafResult>): Promise<Evaluated<Value>> => {
    results.set(leaves[from] as Leaf, await first);
    for (const leaf of leaves.slice(from + 1)) results.set(leaf, await resultOf(leaf));
    return finish(wired, results);
  };
  for (const [at, leaf] of leaves.entries()) {
    const result = resultOf(leaf);
    if (result instanceof Promise) return finishLater(at, result);
    results.set(leaf, result);
  }
  return finish(wired, results);
}

function finish({ part, leaves, scope, broken }: Wired, results: ReadonlyMap<Leaf, LeafResult>): Evaluated<Value> {
  const diagnostics: Diagnostic[] = [];
  const valueOf = (leaf: Leaf): Value => {
    const result = results.get(leaf);
    if (result?.ok) return result.value;
    // An output that a component lacks has been reported while wiring, in better words.
    for (const found of result?.diagnostics ?? [])
      if (!broken || found.code !== 'missing-value') diagnostics.push(found);
    return UNKNOWN;
  };
  const value = assemble(part, { valueOf, diagnostics });
  const oversize = refuseOversize(value, leaves, (leaf) => (results.get(leaf)?.ok ? valueOf(leaf) : UNKNOWN));
  if (oversize) diagnostics.push(oversize);
  return {
    value: oversize ? UNKNOWN : value,
    diagnostics: diagnostics.map((diagnostic) => withUses(diagnostic, scope.frame.usedAt)),
  };
}
