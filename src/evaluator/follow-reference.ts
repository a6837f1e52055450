import { error } from '../core/diagnostic.js';
import { didYouMean, listWords } from '../core/spelling.js';
import { itemKeyOf, type Reference, type Step } from '../expression/index.js';
import { scopeOf } from './evaluate-leaf.js';
import type { Leaf } from './form.js';
import { lookUp, reportIn, type LexicalScope } from './frame.js';
import { FAILED, settle, type Group, type Source, type Use, type Work } from './source.js';

export interface Reached {
  readonly source: Source;
  /** The reference names this source itself, and nothing inside it. */
  readonly exact: boolean;
}

const NOTHING: Reached = { source: { kind: 'absent', reason: 'there is no such name' }, exact: false };

export function useOf(leaf: Leaf, reference: Reference): Use {
  return { weak: reference.possible, span: () => leaf.spanOf(reference) };
}

/**
 * Resolves a reference as far into loops and components as its steps select a single part, so that `tables[each.key]`
 * depends on one table only. Returns undefined if a weak reference was dropped to avoid a cycle.
 */
export function* followReference(
  leaf: Leaf,
  reference: Reference,
  scope: LexicalScope,
  use: Use,
): Work<Reached | undefined> {
  let lazy = lookUp(scope, reference.name);
  for (let at = 0; lazy; at++) {
    const source = yield* settle(lazy, use);
    const step = reference.steps[at];
    if (!source) return undefined;
    if (source.kind !== 'group' || !step) return { source, exact: !step };
    if (step.kind === 'lookup') yield* followReference(leaf, step.path, scope, useOf(leaf, step.path));
    const key = keyOf(leaf, reference, step, scope);
    if (key === undefined) return { source, exact: false };
    lazy = source.parts.get(key);
    if (!lazy && reportMissingOutput(leaf, reference, step, source, scope)) return { source: FAILED, exact: false };
  }
  return NOTHING;
}

function keyOf(leaf: Leaf, reference: Reference, step: Step, scope: LexicalScope): string | undefined {
  if (step.kind === 'field') return step.key;
  if (leaf.kind !== 'template') return undefined;
  const bindings = scopeOf(leaf.names, { scope, values: scope.frame.compiler.tasks.known });
  return itemKeyOf({ ...reference, steps: [step] }, bindings);
}

/** What a component in code offers is only known once it is built. It may leave an output out, which `??` allows for. */
function reportMissingOutput(leaf: Leaf, reference: Reference, step: Step, group: Group, scope: LexicalScope): boolean {
  if (!group.component || step.kind !== 'field' || reference.possible) return false;
  const outputs = [...group.parts.keys()];
  const question = didYouMean(step.key, outputs);
  if (reference.guarded && !question) return false;
  const hint = question ?? (outputs.length > 0 ? `It has ${listWords(outputs)}.` : 'It has none.');
  const message = `${group.component.type} has no output ${JSON.stringify(step.key)}`;
  reportIn(scope.frame, error('unknown-field', message, { hint, span: leaf.spanOf(step) }));
  return true;
}
