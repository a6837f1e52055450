import { resolve } from 'node:path';
import type { Report, Stack } from '../../index.js';
import { approvalFor } from '../approval.js';
import { planOptions, withStack, type Context } from '../context.js';
import { askingForConfig } from '../missing-config.js';
import { offerRenames } from '../offer-renames.js';
import type { Outcome } from '../outcome.js';

export async function up(context: Context): Promise<Outcome> {
  const { replace, keepGoing, allowDataLoss, message } = context.flags;
  const plan = context.flags.plan && resolve(context.flags.plan);
  const options = { ...planOptions(context), plan, replace, keepGoing, allowDataLoss, message };
  const renames = offerRenames(context, approvalFor(context, 'up'));
  const deploy = (stack: Stack): Promise<Report> =>
    askingForConfig(context, stack, () => renames.run(stack, () => stack.up(options)));
  return { kind: 'report', report: await withStack(context, deploy, renames.approval) };
}
