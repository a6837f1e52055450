/** What counts as a change made outside Drystone. */
import type { Mapping } from '../../core/value.js';
import type { RealObject, ResourceSchema } from '../../plugin/provider-contract.js';
import { diffValues, withSettings, type Difference } from '../diff.js';

/** With `recreated` it is another object under the same name, and the values that show that count too. */
export function outsideChanges(
  before: RealObject,
  after: RealObject,
  schema: ResourceSchema | undefined,
  recreated: boolean,
): Difference[] {
  const ofInputs = diffValues(before.inputs, after.inputs);
  const settingsIn = recreated ? (all: Mapping): Mapping => all : schema?.settingsIn;
  if (!settingsIn)
    return ofInputs.length > 0 || schema?.looseOutputs ? ofInputs : diffValues(before.outputs, after.outputs);
  // Only the outputs have the earlier value of what the program does not give.
  const written = ofInputs.filter(({ path: [name = ''] }) => Object.hasOwn(before.inputs, name));
  return withSettings(written, diffValues(settingsIn(before.outputs), settingsIn(after.outputs)));
}
