import {
  childrenOf,
  childrenOfStep,
  descendantsOf,
  type Node,
  type NodeOf,
  type ParsedReference,
  type PathStep,
} from './tree.js';
import type { Step } from './types.js';

/** The leading steps of a path that need no computing, and whether they are the whole path. */
function plainSteps(path: NodeOf<'path'>, inItem: boolean, guarded: boolean): { steps: Step[]; whole: boolean } {
  const steps: Step[] = [];
  const partial = { steps, whole: false };
  for (const [index, step] of path.steps.entries()) {
    const { start, end } = step;
    // After `@`, the path goes on from the step before.
    if (step.focus !== undefined) return partial;
    if (step.kind === 'field') steps.push({ kind: 'field', key: step.key, start, end });
    else if (step.kind === 'every') steps.push({ kind: 'every', start, end });
    else if (index > 0) return partial;
    for (const stage of step.stages) {
      if (stage.kind !== 'bracket') return partial;
      const { inner } = stage;
      const range = { start: inner.start, end: inner.end };
      if (inner.kind === 'literal' && (typeof inner.value === 'string' || typeof inner.value === 'number')) {
        steps.push({ kind: 'index', key: inner.value, ...range });
        continue;
      }
      // Beside an item, the key may be that item's field, and so differ from one item to the next.
      const key = inItem ? undefined : plainReference(inner, guarded);
      if (!key) return partial;
      steps.push({ kind: 'lookup', path: key, ...range });
    }
  }
  return { steps, whole: !path.keep && !path.group };
}

function headOf(node: Node): NodeOf<'name'> | undefined {
  const [step] = node.kind === 'path' ? node.steps : [];
  const head = step?.kind === 'node' ? step.node : node;
  return head.kind === 'name' ? head : undefined;
}

function referenceOf(head: NodeOf<'name'>, node: Node, steps: readonly Step[], guarded: boolean): ParsedReference {
  return { name: head.name, start: head.start, end: head.end, steps, guarded, possible: head.scope === 'item', node };
}

/** The reference, if the node is a plain path and nothing more. */
export function plainReference(node: Node, guarded = false): ParsedReference | undefined {
  const head = headOf(node);
  if (!head) return undefined;
  const { steps, whole } = node.kind === 'path' ? plainSteps(node, false, guarded) : { steps: [], whole: true };
  return whole ? referenceOf(head, node, steps, guarded) : undefined;
}

/** True for a name of the program with nothing but fields after it. */
export function isDotted(node: Node): boolean {
  if (headOf(node)?.scope !== 'program') return false;
  if (node.kind !== 'path') return true;
  const isBare = ({ kind, stages, focus }: PathStep, index: number): boolean =>
    (index === 0 || kind === 'field') && stages.length === 0 && focus === undefined;
  return !node.keep && !node.group && node.steps.every(isBare);
}

/** Every name that the expression may read, on whichever branch. */
export function findReferences(root: Node): readonly ParsedReference[] {
  const references: ParsedReference[] = [];
  // `%` climbs back out of wherever the steps lead.
  const climbs = descendantsOf(root).some(
    (node) => node.kind === 'path' && node.steps.some(({ kind }) => kind === 'parent'),
  );

  const visit = (node: Node, guarded: boolean, inItem: boolean): void => {
    const head = headOf(node);
    if (head) {
      const steps = node.kind === 'path' && !climbs ? plainSteps(node, inItem, guarded).steps : [];
      references.push(referenceOf(head, node, steps, guarded));
    }
    if (node.kind === 'path') {
      for (const [index, step] of node.steps.entries()) {
        for (const child of childrenOfStep(step)) {
          const startsPath = index === 0 && step.kind === 'node' && child === step.node;
          if (child !== head) visit(child, guarded, inItem || !startsPath);
        }
      }
      for (const child of node.group?.flat() ?? []) visit(child, guarded, true);
      return;
    }
    for (const child of childrenOf(node)) {
      const guards = node.kind === 'exists' || (node.kind === '??' && child === node.left);
      visit(child, guarded || guards, inItem || node.kind === 'transform');
    }
  };
  visit(root, false, false);
  return references;
}
