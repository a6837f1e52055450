import { aliasFor, type Address } from '../../core/address.js';
import { error, warning, type Diagnostic, type RelatedLocation } from '../../core/diagnostic.js';
import type { GraphNode, NodeId, ResourceNode } from '../../core/graph.js';
import { isMapping, type Mapping, type Value } from '../../core/value.js';
import { MultiMap } from '../../core/multi-map.js';
import { shellWord } from '../recovery.js';
import type { Deletion, PlannedResource } from './plan.js';

function placeOf(node: ResourceNode, message: string, path: readonly string[] = []): RelatedLocation[] {
  const span = node.locate(path);
  return span ? [{ message, span }] : [];
}

const ALIASES = ['options', 'aliases'];

/** An alias may name neither a resource that is still declared nor what another alias names. */
export function checkAliases(nodes: ReadonlyMap<NodeId, GraphNode>): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const takers = new Map<Address, ResourceNode>();
  for (const node of nodes.values()) {
    if (node.kind !== 'resource') continue;
    for (const alias of node.options.aliases ?? []) {
      const declared = nodes.get(alias);
      const taker = takers.get(alias);
      const details = { span: node.locate(ALIASES), address: node.id };
      if (declared?.kind === 'resource' && declared !== node) {
        const hint = `An alias is an earlier address. Remove ${alias}, or remove the alias.`;
        const related = placeOf(declared, `${alias} is declared here`);
        diagnostics.push(
          error('alias-conflict', `${node.id} has the alias ${alias}, which is still declared`, {
            ...details,
            hint,
            related,
          }),
        );
      } else if (taker && taker !== node) {
        const hint = 'Only one resource can take over an earlier one. Remove one of the aliases.';
        const related = placeOf(taker, 'the other alias', ALIASES);
        diagnostics.push(
          error('alias-conflict', `${taker.id} and ${node.id} both have the alias ${alias}`, {
            ...details,
            hint,
            related,
          }),
        );
      }
      takers.set(alias, node);
    }
  }
  return diagnostics;
}

export function aliasHint(from: Address, to: Address): string {
  const inProgram = aliasFor(from, to);
  const { block, alias } = inProgram ?? { block: `${to}, in its component's file,`, alias: `/${from}` };
  const move = inProgram ? '' : `\nOr run: drystone state move ${shellWord(from)} ${shellWord(to)}`;
  return `If ${from} was renamed to ${to}, keep it by giving ${block} this:\n  options:\n    aliases: [${JSON.stringify(alias)}]${move}`;
}

/** Equal for equal inputs, whatever their generated names and the order of their keys. All secrets look alike. */
function shapeOf(type: string, inputs: Mapping, generatedName: string | undefined): string {
  const sorted = (_key: string, part: Value): unknown => {
    if (part === generatedName) return null;
    return isMapping(part) ? Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)) : part;
  };
  return `${type} ${JSON.stringify(inputs, sorted)}`;
}

/** Points out a delete and a create that differ in nothing but a generated name. It never assumes the rename. */
export function suggestAliases(resources: Iterable<PlannedResource>, deletions: Iterable<Deletion>): Diagnostic[] {
  const removed = new MultiMap<string, Address>();
  let any = false;
  for (const { object, why } of deletions) {
    if (why !== 'removed') continue;
    removed.add(shapeOf(object.providerType, object.inputs, object.generatedName), object.address);
    any = true;
  }
  if (!any) return [];

  const added = new Map<string, ResourceNode | undefined>();
  for (const { action, recorded, node, planned } of resources) {
    if (action !== 'create' || recorded) continue;
    const shape = shapeOf(node.providerType, planned.inputs, planned.generatedName);
    added.set(shape, added.has(shape) ? undefined : node);
  }
  return [...added].flatMap(([shape, node]) => {
    const [from, another] = removed.get(shape);
    if (!node || from === undefined || another !== undefined) return [];
    const message = `${from} is deleted and ${node.id} is created, and they look alike`;
    return warning('likely-rename', message, {
      hint: aliasHint(from, node.id),
      rename: { from, to: node.id },
      span: node.locate([]),
      address: node.id,
    });
  });
}
