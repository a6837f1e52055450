import { valueAt } from '../../core/path.js';
import { containsUnknown, mapChildren, sameValue, UNKNOWN, type Mapping, type Value } from '../../core/value.js';
import { diffValues, withSettings, type Difference } from '../diff.js';
import type { PlannedResource } from './plan.js';

const isKnown = ({ after }: Difference): boolean => !containsUnknown(after);
const isSet = (value: Value | undefined): boolean => value !== undefined && value !== null && value !== '';

/** What becomes of a property that the program no longer gives: the provider may keep its value, or have a default. */
function asPlanned(difference: Difference, before: Mapping, after: Mapping): Difference[] {
  const { path } = difference;
  if (difference.after !== undefined || path.some((step) => typeof step === 'number')) return [difference];
  const planned = valueAt(after, path);
  if (!isSet(planned)) return [difference];
  return sameValue(planned, valueAt(before, path)) ? [] : [{ ...difference, after: planned }];
}

/** The properties that a plan shows for a resource. An update always has one. */
export function plannedChanges({ action, prior, planned, avoidable, info }: PlannedResource): Difference[] {
  if (action === 'none') return [];
  const inputs = avoidable
    ? mapChildren(planned.inputs, (input) => (input === planned.generatedName ? UNKNOWN : input))
    : planned.inputs;
  const ofInputs = diffValues(prior?.inputs ?? {}, inputs);
  const settingsIn = info.schema?.settingsIn;
  let differences = ofInputs;
  if (prior && settingsIn) {
    const [before, after] = [settingsIn(prior.outputs), settingsIn(planned.outputs)];
    // A new object differs from the old one in much that nobody chose, so only an update shows the other settings.
    const others = action === 'replace' ? [] : diffValues(before, after).filter(isKnown);
    differences = withSettings(
      ofInputs.flatMap((one) => (action === 'replace' ? one : asPlanned(one, before, after))),
      others,
    );
  }
  if (differences.length > 0 || action !== 'update') return differences;

  // The inputs are as they were, so what has changed is something that they point at, such as a file.
  const ofOutputs = diffValues(prior?.outputs, planned.outputs).filter(({ after }) => after !== undefined);
  return [ofOutputs.filter(isKnown), ofInputs, ofOutputs].find((some) => some.length > 0) ?? [];
}
