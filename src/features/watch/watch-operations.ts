/** The runner's operations for a watch. They serve a `RunnerPlanner` from a `LocalPlanner`. */
import type { OperationContext, Operations } from '../../runner/protocol.js';
import { LocalPlanner, type PlanContext, type PlanRequest } from './local-planner.js';
import { PlanInputs } from './plan-inputs.js';
import { interrupted, unlessAborted } from './unless-aborted.js';

function planContext({ handle }: PlanRequest, { host, signal, sendItem }: OperationContext): PlanContext {
  return { inputs: new PlanInputs(handle.dir, sendItem), host, signal };
}

export function watchOperations(): Operations {
  const planner = new LocalPlanner();
  return {
    async 'watch.preview'(request: PlanRequest, context) {
      // Answering an abort at once shows the parent that this process is not blocked.
      const report = await unlessAborted(
        planner.preview(request, planContext(request, context)),
        context.signal,
        undefined,
      );
      if (report) return report;
      throw interrupted();
    },
    'watch.apply': (request: PlanRequest, context) => planner.apply(request, planContext(request, context)),
    'watch.pollState': () => planner.pollState(),
    'watch.close': () => planner.close(),
  };
}
