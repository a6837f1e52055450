import type { PlannedObject, ReplaceCause } from './provider-contract.js';

/** The plan of an object whose rules delete data in another one, such as a bucket's lifecycle configuration. */
export interface PlannedRules extends PlannedObject {
  /** The input that names the object with the data. */
  readonly rulesFor?: string | undefined;
  /** What a create would delete there. It becomes `destroysData` unless the same plan creates that object too. */
  readonly deletingRules?: readonly ReplaceCause[] | undefined;
}
