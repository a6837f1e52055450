import { parseAddress, type AddressPart } from '../core/address.js';
import { error } from '../core/diagnostic.js';
import type { NodeId } from '../core/graph.js';
import type { SourceSpan } from '../core/source.js';
import { didYouMean } from '../core/spelling.js';
import { isList, type Value } from '../core/value.js';
import type { Recipe } from '../plugin/recipe.js';
import type { Block } from './block.js';
import { followReference, useOf } from './follow-reference.js';
import type { Part } from './form.js';
import { reportIn, type Frame, type LexicalScope } from './frame.js';
import { gatherNodes, joined } from './gather-nodes.js';
import { itemsOf } from './option-values.js';
import { FAILED, settle, type Lazy, type Source, type Use, type Work } from './source.js';
import { evaluateNow, refuseUnlessPlain } from './value-now.js';
import { wire } from './wire.js';

type Option = 'dependsOn' | 'replaceWith';

/**
 * The nodes that `dependsOn` or `replaceWith` names. A loop or a component means every resource inside it. A resource
 * that is switched off adds nothing.
 */
export function* readDependsOn(option: Option, part: Part, block: Block, scope: LexicalScope): Work<readonly NodeId[]> {
  const ids: NodeId[] = [];
  const written =
    part.kind === 'constant' && isList(part.value)
      ? part.value.map((value): Part => ({ kind: 'constant', value }))
      : [part];
  for (const [at, item] of (part.kind === 'list' ? part.items : written).entries()) {
    const span = (): SourceSpan | undefined => block.locate(['options', option, at]);
    const use: Use = { weak: false, span };
    if (yield* addReferences(item, scope, ids)) continue;
    const wired = yield* wire(item, scope);
    const early = yield* evaluateNow(wired);
    if (!early) continue;
    // What is computed from resources holds their values, and the edges to them are the ones just added.
    const fromResources = early.dependsOn.length > 0 && !(item.kind === 'template' && item.template.kind === 'mixed');
    if (!fromResources && refuseUnlessPlain(early, scope.frame, { what: option, span })) continue;
    for (const value of itemsOf(early.value)) {
      const target = yield* findTarget(option, value, scope.frame, use, fromResources);
      if (target) yield* addNodes(target, scope, use, ids);
    }
  }
  // A component that is named may hold lookups among its resources.
  const isNamedLookup = (id: NodeId): boolean => scope.frame.compiler.lookups.get(id) === scope.frame;
  const lookup = option === 'replaceWith' && ids.find(isNamedLookup);
  if (lookup) {
    const message = `replaceWith names the lookup ${lookup}, and a lookup is never replaced`;
    const hint =
      'Name resources only. To replace this when a value changes, name a core:Value that has it as triggers.';
    reportIn(scope.frame, error('invalid-option', message, { hint, span: block.locate(['options', option]) }));
  }
  return joined(scope.frame.compiler, ids);
}

function* addNodes(target: Lazy, { frame }: LexicalScope, use: Use, ids: NodeId[]): Work<void> {
  const gathered = yield* gatherNodes(frame.compiler, target, 'children', use);
  if (gathered) ids.push(...gathered.ids);
}

/** True for what `resource()` returns, also from inside a loop, and false for a field or a computed value. */
function isHandle(recipe: Recipe): boolean {
  if (recipe.kind === 'each') return recipe.name !== undefined;
  return recipe.kind === 'child' || (recipe.kind === 'column' && recipe.fields.length === 0);
}

/** Adds all that an item reads. True if it is just a reference to a resource, so that there is nothing to evaluate. */
function* addReferences(item: Part, scope: LexicalScope, ids: NodeId[]): Work<boolean> {
  if (item.kind !== 'output' && (item.kind !== 'template' || item.template.kind !== 'whole')) return false;
  const path = item.kind === 'template' ? item.template.path : undefined;
  const isBare = item.kind === 'output' ? isHandle(item.recipe) : path !== undefined;
  for (const reference of path ? [path] : item.references) {
    const use = useOf(item, reference);
    const source = (yield* followReference(item, reference, scope, use))?.source;
    if (source) yield* addNodes(source, scope, use, ids);
    const isResource = source?.kind === 'group' || (source?.kind === 'node' && source.isResource === true);
    if (isBare && (isResource || (source?.kind === 'absent' && source.switchedOff))) return true;
  }
  return false;
}

function* findTarget(option: Option, value: Value, frame: Frame, use: Use, quiet: boolean): Work<Lazy | undefined> {
  const refuse = (message: string, hint: string): undefined => {
    if (!quiet) reportIn(frame, error('invalid-option', message, { hint, span: use.span() }));
  };
  const address = typeof value === 'string' ? parseAddress(value.trim()) : undefined;
  if (!address)
    return refuse(
      `${option} takes resources`,
      'Write a name or an address, such as orders, tables[carts] or site/bucket, with no type or field. Write several as [orders, carts], without quotes.',
    );
  let names: ReadonlyMap<string, Lazy> | undefined = frame.children;
  let target: Lazy | undefined;
  for (const [at, { name, key }] of address.entries() as Iterable<[number, AddressPart]>) {
    target = names?.get(name);
    if (!target) {
      const hint =
        didYouMean(name, names?.keys() ?? []) ??
        `It takes the names of resources${option === 'dependsOn' ? ' and lookups' : ''}.`;
      return refuse(`${option} names ${JSON.stringify(name)}, and there is no such resource`, hint);
    }
    if (key === undefined && at === address.length - 1) break;
    let source: Source = (yield* settle(target, use)) ?? FAILED;
    if (key !== undefined && (source.kind === 'node' || source.kind === 'group')) {
      const items: ReadonlyMap<string, Lazy> | undefined =
        source.kind === 'group' && !source.component ? source.parts : undefined;
      target = items?.get(key);
      const hint = items ? (didYouMean(key, items.keys()) ?? 'Check its forEach.') : 'It has no forEach.';
      if (!target) return refuse(`${name} has no item ${JSON.stringify(key)}`, hint);
      source = (yield* settle(target, use)) ?? FAILED;
    }
    if (source.kind !== 'node' && source.kind !== 'group') return undefined;
    names = source.kind === 'group' ? source.component?.children : undefined;
  }
  return target;
}
