/**
 * A live program may declare a resource only once a value is known. While one is unknown, a resource that it has not
 * declared is therefore not yet a removed one.
 */
import { error, warning, type Diagnostic } from '../../core/diagnostic.js';
import type { NodeId, NodeValues } from '../../core/graph.js';
import { valueAt } from '../../core/path.js';
import { reachable } from '../../core/reachability.js';
import { listWords } from '../../core/spelling.js';
import { containsUnknown, isUnknown, mapChildren, Secret, secret, type Value } from '../../core/value.js';
import { objectsIn, type ObjectKey } from '../../state/index.js';
import { valueOf } from '../promises.js';
import { shellWord } from '../recovery.js';
import type { Plan } from './plan.js';
import { ResourcePlanner, type PlannerSetting } from './resource-planner.js';

export interface Spared {
  /** The objects that stay as they are. */
  readonly keys: readonly ObjectKey[];
  /** The other deletes wait until these programs have run with every value. */
  readonly confirmations: readonly NodeId[];
  /** The former values were all known, so a delete that cannot wait may go ahead. */
  readonly complete: boolean;
  readonly warnings: readonly Diagnostic[];
}

function filledFrom(planned: Value, old: Value | undefined): Value {
  if (isUnknown(planned)) return old ?? null;
  if (!containsUnknown(planned)) return planned;
  if (planned instanceof Secret) return secret(filledFrom(planned.reveal(), old));
  return mapChildren(planned, (child, key) => filledFrom(child, valueAt(old, [key])));
}

/** The planned values, with what each resource had so far in place of what is unknown. */
function formerValues({ graph, resources }: Pick<Plan, 'graph' | 'resources'>, setting: PlannerSetting): NodeValues {
  const values: NodeValues = {
    get(id) {
      const [resource, planned] = [resources.get(id), graph.values.get(id)];
      const old = resource ? (resource.prior ?? resource.recorded) : setting.refresher.state.current(id);
      if (!old) return planned;
      return planned === undefined ? valueOf(old) : filledFrom(planned, valueOf(old));
    },
    lookUp: (node) => new ResourcePlanner(setting).lookup(node, { values, upstream: [], resourcesIn: () => [] }),
  };
  return values;
}

/** Asks the program what it declares with the values of the last deployment. Undefined if nothing is in doubt. */
export async function spareUndeclared(
  deletions: Plan['deletions'],
  desired: Pick<Plan, 'graph' | 'resources'>,
  setting: PlannerSetting,
): Promise<Spared | undefined> {
  const { nodes, values } = desired.graph;
  const open = [...nodes.values()].flatMap((node) =>
    node.kind === 'value' && node.declares && isUnknown(values.get(node.id)) ? node : [],
  );
  if (open.length === 0) return undefined;
  const removed = new Map(
    [...deletions].flatMap(([key, { why, object }]) => (why === 'removed' ? [[key, object]] : [])),
  );
  if (removed.size === 0) return undefined;

  const former = formerValues(desired, setting);
  const all = await Promise.all(open.map(async ({ declares }) => declares?.(former)));
  const wanted = [...removed.values()].filter(({ address }) =>
    all.some((declared) => !declared || declared.addresses.has(address)),
  );
  const { state } = setting.refresher;
  const usedBy = (key: ObjectKey): ObjectKey[] =>
    objectsIn(removed.get(key)?.dependencies ?? [], (set) => state.membersOf(set)).filter((used) => removed.has(used));
  const keys = [
    ...reachable(
      wanted.map(({ key }) => key),
      usedBy,
    ),
  ];
  const addresses = listWords(keys.map((key) => removed.get(key)?.address ?? '').sort());
  const message = `this plan leaves ${addresses} alone, because the program needs a value that is not known until apply to declare ${keys.length > 1 ? 'them' : 'it'}`;
  const hint = 'Run drystone up again after this one.';
  return {
    keys,
    confirmations: open.map(({ id }) => id),
    complete: all.every((declared) => declared?.complete),
    warnings: keys.length > 0 ? [warning('another-up-needed', message, { hint })] : [],
  };
}

/** A delete that has to come before a create cannot wait for the program to confirm it. */
export function checkUnconfirmedDeletes({ steps, deletions, resources }: Plan, spared?: Spared): Diagnostic[] {
  if (!spared || spared.complete) return [];
  const created = [...resources.values()].filter(({ action }) => action === 'create');
  const targets = created.map(({ node }) => `--target ${shellWord(node.id)}`).join(' ');
  return [...steps.values()].flatMap((step) => {
    const deletion = step.kind === 'delete' && step.early ? deletions.get(step.key) : undefined;
    if (deletion?.why !== 'removed') return [];
    const { address } = deletion.object;
    const message = `${address} would have to be deleted before it is known whether the program still declares it`;
    const remedy = 'Deploy the new resources first, and then the replacement and the removal';
    const hint = `Nothing has been touched. ${remedy}${targets ? `: drystone up ${targets}` : '.'}`;
    return error('another-up-needed', message, { hint, address });
  });
}
