import { valueAt } from '../../../core/path.js';
import { sameValue, type Value } from '../../../core/value.js';
import type { PlannedObject } from '../../../plugin/provider-contract.js';
import type { CheckedInputs } from '../check-inputs.js';
import { toView } from '../values/to-view.js';
import { disabledBackups } from './disabled-backups.js';
import { RULE_FORMATS, widerRules } from './lifecycle-rules.js';
import { shorterRetention } from './shorter-retention.js';

export type DataFacts = Pick<PlannedObject, 'destroysData' | 'rulesFor' | 'deletingRules'>;

/** What a change makes the service delete. `stored` and `planned` are typed values. */
export function lossInUpdate({ name, shape, typed }: CheckedInputs, stored: Value, planned: Value): DataFacts {
  const [before = null, after = null, config = null] = [stored, planned, typed].map((one) => toView(shape, one));
  const format = RULE_FORMATS.get(name);
  const update = { type: name, shape, before, after, config };
  const cuts = [...shorterRetention(update), ...disabledBackups(update)];
  const isMoved = format?.parent && !sameValue(valueAt(before, [format.parent]), valueAt(config, [format.parent]));
  // The rules come from the program, since a provider plans the conditions that are left out as unknown.
  const wider = format ? widerRules(format, isMoved ? null : before, config) : [];
  return { destroysData: [...cuts, ...wider], rulesFor: format?.parent };
}

/** What a new object makes the service delete in another one. */
export function lossInCreate({ name, shape, typed }: CheckedInputs): DataFacts {
  const format = RULE_FORMATS.get(name);
  if (!format?.parent) return {};
  return { rulesFor: format.parent, deletingRules: widerRules(format, null, toView(shape, typed)) };
}
