/** The `ignoreChanges` of a component, which names properties of the resources inside it. */
import { error, type Diagnostic } from '../core/diagnostic.js';
import { EVERY, type PathPattern } from '../core/path.js';
import { didYouMean } from '../core/spelling.js';
import { keysOf } from '../core/value.js';
import type { Block, ProvidedType } from './block.js';
import type { Library } from './check-body.js';
import { strayStep } from './option-values.js';

/** A resource takes the paths that its type has. */
export function patternsFor(type: Pick<ProvidedType, 'inputs'>, passed: readonly PathPattern[]): PathPattern[] {
  return passed.filter((pattern) => !strayStep(pattern, type));
}

/** The types of all resources inside, switched on or not. Undefined if code or a mistake hides some of them. */
function typesWithin({ components }: Library, blocks: readonly Block[]): ProvidedType[] | undefined {
  const all = new Set(blocks);
  const types: ProvidedType[] = [];
  for (const { kind, type } of all) {
    if (!type || type.kind === 'code' || (type.kind === 'provided' && type.isComponent)) return undefined;
    if (type.kind === 'yaml') for (const block of components.get(type)?.blocks ?? []) all.add(block);
    else if (kind === 'resource') types.push(type);
  }
  return types;
}

/** A path that fits nothing would let the change through that it was meant to ignore. */
export function checkPassedPatterns(
  library: Library,
  patterns: readonly PathPattern[],
  { type, locate }: Block,
  children: readonly Block[],
): Diagnostic[] {
  const types = patterns.length > 0 ? typesWithin(library, children) : undefined;
  if (!types?.length) return [];
  return patterns.flatMap((pattern, at) => {
    if (types.some((one) => !strayStep(pattern, one))) return [];
    const path = pattern.map((step) => (step === EVERY ? '*' : step)).join('.');
    const names = types.flatMap(({ inputs }) => keysOf(inputs));
    const hint =
      didYouMean(path, names) ?? "Name a property of a resource inside it, and not one of the component's inputs.";
    const message = `no resource in ${type?.text} has the property ${JSON.stringify(path)}`;
    // What a `build` function declares may depend on the stack and the inputs.
    const severity = type?.kind === 'code' ? 'warning' : 'error';
    return { ...error('invalid-option', message, { hint, span: locate(['options', 'ignoreChanges', at]) }), severity };
  });
}
