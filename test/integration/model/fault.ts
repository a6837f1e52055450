import type { Run } from './rig.js';

export type FaultKind =
  /** Moto holds a second object for one resource. */
  | 'duplicate'
  /** Moto holds an object that Drystone made, and that the program or the state does not have. */
  | 'orphan'
  | 'missing'
  | 'wrong-value'
  /** Data went that no plan had shown going. */
  | 'data-lost'
  /** A stranger's object was changed, deleted or taken over. */
  | 'foreign-touched'
  | 'preview-not-empty'
  | 'drift'
  /** A command failed in a way that a sensible user has no answer to. */
  | 'stuck'
  /** The model or its oracle threw an error. */
  | 'model-error';

export interface Fault {
  kind: FaultKind;
  message: string;
}

/** What a run reported, in a few lines. */
export function outputOf({ status, report, stderr }: Run) {
  const { changes = [], drift = [], diagnostics = [] } = report;
  const lines = [
    ...changes.map(({ action, address, type, diff }) => `${action} ${address} (${type}) ${JSON.stringify(diff)}`),
    ...drift.map(({ kind, address, type, diff }) => `drift: ${kind} ${address} (${type}) ${JSON.stringify(diff)}`),
  ];
  const errors = diagnostics
    .filter(({ severity }) => severity === 'error')
    .map(({ code, address = '', message, hint = '' }) => `[${code}] ${address}: ${message} ${hint}`);
  return [`exit status ${status}`, ...(errors.length > 0 ? errors : lines), stderr].join('\n').trim();
}
