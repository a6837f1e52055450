import { error, Failure } from '../core/diagnostic.js';
import { display, type JsonObject } from '../core/value.js';
import { findBackend } from '../deploy/storage/find-backend.js';
import type { DestroyOptions, UpOptions, PlanOptions, PreviewOptions } from '../deploy/types.js';
import { checked, RUN, SHOW, type OptionKinds } from '../project/check-options.js';
import { deployStack, refreshStack } from '../deploy/deploy-stack.js';
import { evaluateExpression } from '../deploy/evaluate.js';
import { readHistory } from '../deploy/history.js';
import {
  checkPlanKind,
  prepareProgram,
  prepareState,
  previewStack,
  type Planned,
  type Prepared,
} from '../deploy/plan-stack.js';
import type { Report } from '../report/report.js';
import type * as SavedPlans from '../deploy/saved-plan/saved-plan.js';
import { Workspace, type StackHandle } from '../project/workspace.js';
import { stackConfig } from '../deploy/stack-config.js';
import { stackState } from '../deploy/state-edits/stack-state.js';
import type { Stack } from './types.js';

export type LocalStack = Omit<Stack, 'name' | 'project' | 'close'>;

const savedPlans = (): Promise<typeof SavedPlans> => import('../deploy/saved-plan/saved-plan.js');

const PLAN: OptionKinds<PlanOptions> = {
  ...RUN,
  refresh: 'true or false',
  targets: 'a list of text',
  exclude: 'a list of text',
};
const PREVIEW: OptionKinds<PreviewOptions> = {
  ...PLAN,
  replace: 'a list of text',
  saveTo: 'text',
  destroy: 'true or false',
};
const DESTROY: OptionKinds<DestroyOptions> = {
  ...PLAN,
  keepGoing: 'true or false',
  plan: 'a path or a preview',
  message: 'text',
};
const UP: OptionKinds<UpOptions> = {
  ...DESTROY,
  replace: 'a list of text',
  allowDataLoss: 'true, false or a list of addresses',
};

function prepare(workspace: Workspace, destroy: boolean | undefined): Promise<Prepared> {
  return destroy ? prepareState(workspace, 'destroy') : prepareProgram(workspace);
}

/** A stack whose calls run in this process. Each call reads the files again, and closes what it opens. */
export function localStack(handle: StackHandle): LocalStack {
  const previews = new WeakMap<Report, Planned>();

  function call<T>(work: (workspace: Workspace) => T | Promise<T>, workspace = new Workspace(handle)): Promise<T> {
    return workspace.run(work);
  }

  /** Checks the options before it does the work. */
  function callWith<Options, T>(
    method: string,
    options: Options,
    kinds: NoInfer<OptionKinds<Options>>,
    work: (workspace: Workspace) => T | Promise<T>,
  ): Promise<T> {
    return call((workspace) => {
      checked(method, options, kinds);
      return work(workspace);
    });
  }

  function deploy(operation: 'up' | 'destroy', options: UpOptions): Promise<Report> {
    const { plan, targets, exclude, replace, refresh } = options;
    if (plan !== undefined && (targets || exclude?.length || replace?.length || refresh === false)) {
      const hint = 'Give targets, exclusions, replacements and no-refresh to the preview that makes the plan.';
      return call(() =>
        Promise.reject(new Failure(error('usage', 'a plan that has been made cannot be changed', { hint }))),
      );
    }
    if (typeof plan === 'string')
      return call(async () => (await savedPlans()).applySaved(handle, operation, plan, options));
    const previewed = plan && previews.get(plan);
    if (previewed) {
      return call(() => {
        checkPlanKind(previewed.destroys, operation);
        return deployStack(previewed.prepared, operation, options, previewed);
      }, previewed.prepared.workspace);
    }
    return call(async (workspace) => {
      if (!plan) return deployStack(await prepare(workspace, operation === 'destroy'), operation, options);
      const hint = 'Pass the very object that preview() on this stack returned, not a copy.';
      throw new Failure(error('plan-outdated', 'this plan is not a preview of this stack', { hint }));
    });
  }

  return {
    config: stackConfig(call),
    state: stackState(call),
    secrets: {
      rotate: (options = {}) =>
        callWith('rotate', options, { to: 'text' }, async () =>
          (await import('../deploy/rotation/rotate-secrets.js')).rotateSecrets(handle, options),
        ),
    },
    up: (options = {}) => callWith('up', options, UP, () => deploy('up', options)),
    preview: (options = {}) =>
      callWith('preview', options, PREVIEW, async (workspace) => {
        if (options.destroy && options.replace?.length) {
          throw new Failure(
            error('usage', 'a destroy replaces nothing', { hint: 'Leave out --replace or --destroy.' }),
          );
        }
        const [report, planned] =
          options.saveTo === undefined
            ? await previewStack(await prepare(workspace, options.destroy), 'preview', options)
            : await (await savedPlans()).previewAndSave(handle, options.saveTo, options);
        previews.set(report, planned);
        return report;
      }),
    destroy: (options = {}) => callWith('destroy', options, DESTROY, () => deploy('destroy', options)),
    refresh: (options = {}) =>
      callWith('refresh', options, { ...RUN, message: 'text', drift: 'a list' }, async (workspace) =>
        refreshStack(await prepareState(workspace), options),
      ),
    drift: (options = {}) =>
      callWith(
        'drift',
        options,
        RUN,
        async (workspace) => (await previewStack(await prepareState(workspace), 'drift', options))[0],
      ),
    outputs: (options = {}) =>
      callWith(
        'outputs',
        options,
        SHOW,
        async (workspace) => display((await findBackend(workspace).read()).outputs, options.showSecrets) as JsonObject,
      ),
    evaluate: (text, options = {}) =>
      callWith('evaluate', options, SHOW, async (workspace) =>
        display(await evaluateExpression(workspace, text), options.showSecrets),
      ),
    import: (request) =>
      callWith(
        'import',
        request,
        { type: 'text', name: 'text', id: 'text', provider: 'text', takeOver: 'true or false', signal: 'an object' },
        async (workspace) => (await import('../features/import/import-resource.js')).importResource(workspace, request),
      ),
    addAlias: (address, from) =>
      call(async (workspace) => (await import('../project/add-alias.js')).addAlias(workspace, address, from)),
    history: (options = {}) =>
      callWith('history', options, { limit: 'a number' }, (workspace) =>
        readHistory(findBackend(workspace).store, options.limit),
      ),
  };
}
