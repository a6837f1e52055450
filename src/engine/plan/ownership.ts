/** Tells a stack's own object from a namesake that someone made after deleting it. */
import { error, warning, type Diagnostic } from '../../core/diagnostic.js';
import { sameValue } from '../../core/value.js';
import type { Ownership } from '../../plugin/provider-contract.js';
import { claimsIn, textOf, type StateObject } from '../../state/index.js';
import { diagnose } from '../diagnose.js';
import { shellWord } from '../recovery.js';
import type { Plan, PlannedResource } from './plan.js';

/** Whether the record says which mark to expect. One from an earlier release may be of an unmarked import. */
export const hasHistory = ({ ownership, generatedName }: StateObject): boolean => Boolean(ownership ?? generatedName);

/** Decides who owns the object that was found under a record's name. A missing mark proves nothing: one retagging strips it. */
export function ownerOf(record: StateObject, { mark, origin }: Ownership): 'ours' | 'other' | 'unknown' {
  const had = record.ownership;
  if (had?.origin !== undefined && origin !== undefined && had.origin !== origin) return 'other';
  const sameOrigin = origin !== undefined && (had?.origin === origin || Object.values(record.outputs).includes(origin));
  if (mark === record.key || (had && mark === had.mark)) return 'ours';
  if (mark === undefined) return sameOrigin ? 'ours' : 'unknown';
  // The very same object under another mark has been taken over by another stack.
  return sameOrigin || !hasHistory(record) ? 'unknown' : 'other';
}

export interface Unconfirmed {
  readonly object: StateObject;
  readonly found: Ownership;
}

/** Refuses a plan that touches an object whose owner is not known, or anything inside it. Otherwise it warns. */
export function checkUnconfirmed(
  unconfirmed: readonly Unconfirmed[],
  { resources, deletions }: Pick<Plan, 'resources' | 'deletions'>,
): Diagnostic[] {
  if (unconfirmed.length === 0) return [];
  const changing = [...resources.values()].filter(({ action }) => action !== 'none' && action !== 'replace');
  const deleted = [...deletions.values()].flatMap(({ object, retain }) => (retain ? [] : object));
  const keys = new Set([...changing.map(({ prior }) => prior?.key), ...deleted.map(({ key }) => key)]);
  const parents = new Set<string | undefined>(
    [...changing.map(({ planned }) => planned), ...deleted].flatMap(({ parent }) => claimsIn(parent)),
  );

  return unconfirmed.flatMap(({ object, found }) => {
    const { address, key, id, claim } = object;
    const isTouched = keys.has(key) || (claim !== undefined && parents.has(textOf(claim)));
    if (!hasHistory(object) && !isTouched) return [];
    const sign = found.mark ? 'it bears the mark of another stack' : "it does not bear Drystone's mark";
    const hint =
      `${found.mark ? 'That stack may manage it now' : 'Someone may have rewritten it, or made another under its name'}. It has not been touched.\n` +
      `If it is this stack's:  drystone state adopt ${shellWord(address)} ${typeof id === 'string' ? shellWord(id) : 'ID'}\n` +
      `To leave it alone:      drystone state forget ${shellWord(address)}`;
    const message = `${address} may not be the object that this stack had: ${sign}`;
    return (isTouched ? error : warning)('not-ours', message, { address, hint });
  });
}

/** Refuses to import what another stack has marked, or the namesake of an imported object that is gone. */
export function checkImportedOwner(
  { node, imported, prior, recorded }: PlannedResource,
  formerKeys: ReadonlySet<string> | undefined,
): Diagnostic[] {
  if (!imported || !prior) return [];
  const mark = prior.ownership?.mark;
  if (mark !== undefined && mark !== node.options.takeOver && !formerKeys?.has(mark)) {
    const message = `${node.id} cannot be imported: the object bears the mark of another stack, which may still manage it`;
    const hint =
      "If the import is meant for one stack only, write it as: \"${stack = 'NAME' ? 'ID' : null}\"\n" +
      `If no other stack manages the object any more, add this beside import:\n  takeOver: ${JSON.stringify(mark)}`;
    return [error('import-refused', message, { hint, address: node.id, span: node.locate(['options', 'import']) })];
  }
  if (!recorded || !sameValue(recorded.id, prior.id)) return [];
  const message = `the object that ${node.id} imported is gone, and another has been made under its name`;
  const hint = `It has not been touched. To import that one, first run: drystone state forget ${shellWord(node.id)}`;
  return diagnose([{ code: 'not-ours', message, hint }], node);
}
