import type { Report } from '../index.js';
import { escapeLine } from './escape.js';
import { countOf } from './phrases.js';
import type { Style } from './style.js';

export interface ApprovalQuestion {
  readonly warnings: readonly string[];
  readonly prompt: string;
  readonly needsName: boolean;
  approves(answer: string): boolean;
}

/** Anything but a clear yes is a no. */
export function isYes(answer: string): boolean {
  return /^y(es)?$/i.test(answer.trim());
}

/** Builds the approval question. The plain prompt and the review screen both use it. */
export function approvalQuestion(plan: Report, style: Style): ApprovalQuestion {
  const name = escapeLine(plan.stack);
  const real = plan.changes.filter((change) => change.real).length;
  const kind = real > 0 ? `sandbox, with ${countOf(real, 'REAL change')}` : 'sandbox';
  const stack = plan.sandbox ? `${name} (${kind})` : name;
  const losses = plan.changes.filter(({ dataLoss }) => dataLoss).length;
  const endangered = plan.atRisk?.filter(({ dataLoss }) => dataLoss).length ?? 0;
  const unsure = [...plan.changes, ...(plan.atRisk ?? [])].filter(({ possibleDataLoss }) => possibleDataLoss).length;
  const warnings = [
    ...(plan.operation === 'destroy' ? [`This removes the resources above from ${stack}.`] : []),
    ...(losses > 0 ? [style('danger', `The data in ${countOf(losses, 'resource')} is lost for good.`)] : []),
    ...(endangered > 0 ? [style('danger', `The data in ${countOf(endangered, 'resource')} may be lost.`)] : []),
  ];
  const needsName = warnings.length > 0;
  if (unsure > 0)
    warnings.push(
      style('caution', `It is not known whether there is data in ${countOf(unsure, 'resource')} that may go.`),
    );
  if (!plan.sandbox) warnings.push(style('danger', `${name} is a REAL stack.`));
  if (!needsName) {
    return { warnings, prompt: `Apply these changes to ${stack}? [y/N] `, needsName: false, approves: isYes };
  }
  const prompt = `To go ahead${real > 0 ? ` with ${countOf(real, 'REAL change')}` : ''}, type the name of the stack (${name}): `;
  return { warnings, prompt, needsName: true, approves: (answer) => answer.trim() === plan.stack };
}
