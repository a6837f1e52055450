/** The public stack, which runs each call in this process or in a runner. */
import { error, Failure } from '../core/diagnostic.js';
import type { UpOptions } from '../deploy/types.js';
import { programOf } from '../project/load-stack.js';
import type { RunOptions } from '../project/options.js';
import { withoutWorkspace, Workspace, type StackHandle } from '../project/workspace.js';
import type { Host, Report } from '../report/report.js';
import { numberEvents, type RunHost } from '../report/run-host.js';
import { runIsolated } from './isolate.js';
import { localStack } from './local-stack.js';
import { PreviewRunners } from './preview-runners.js';
import { Runner } from '../runner/runner.js';
import { callMethod, withSignal, type Applying, type Method, type MethodCall } from './stack-operations.js';
import type { Stack } from './types.js';

function previewGone(): never {
  const hint = 'Make a new preview, and apply that. To apply a plan later, save it with the option saveTo.';
  throw new Failure(error('plan-outdated', 'this preview has been applied, or is no longer held', { hint }));
}

export function createStack(handle: StackHandle, host: Host, isolate: boolean | undefined): Stack {
  /** How to apply each preview, in the process that made it. */
  const previews = new WeakMap<Report, (method: Applying, options: UpOptions) => Promise<Report>>();
  const runners = new PreviewRunners();
  const running = new Set<Promise<unknown>>();

  async function inProcess(call: MethodCall, runHost: RunHost): Promise<unknown> {
    const stack = localStack({ ...handle, host: runHost });
    const result = await callMethod(stack, call);
    if (call.name === 'preview') previews.set(result as Report, (method, options) => stack[method](options));
    return result;
  }

  async function inRunner(call: MethodCall, runHost: RunHost): Promise<unknown> {
    const { signal, showSecrets } = (call.args[0] ?? {}) as RunOptions;
    const input = { ...withSignal(call, undefined), handle: { ...handle, env: { ...handle.env }, host: undefined } };
    const runner = new Runner(handle.env);
    let preview: Report | undefined;
    try {
      const result = await runner.call('stack.call', input, { host: runHost, signal, showSecrets });
      if (call.name === 'preview') preview = result as Report;
      return result;
    } finally {
      if (preview) previews.set(preview, (method, options) => applyInRunner(runner, runHost, method, options));
      await (preview ? runners.add(preview, runner) : runner.close());
    }
  }

  async function applyInRunner(
    runner: Runner,
    runHost: RunHost,
    method: Applying,
    { plan, signal, ...options }: UpOptions,
  ): Promise<Report> {
    if (!runners.take(runner)) return withoutWorkspace(previewGone);
    let report: Report | undefined;
    try {
      report = await runner.call<Report>(
        'stack.apply',
        { method, options },
        {
          host: runHost,
          signal,
          showSecrets: options.showSecrets,
        },
      );
      return report;
    } finally {
      // A plan that was declined or could not start may be tried again.
      await (report?.status === 'done' ? runner.close() : runners.add(plan as Report, runner));
    }
  }

  function start(call: MethodCall): Promise<unknown> {
    const options = call.args[0] as UpOptions | undefined;
    const method = call.name === 'up' || call.name === 'destroy' ? call.name : undefined;
    const apply = method && options && previews.get(options.plan as Report);
    if (apply) return apply(method, options);
    return runIsolated(
      isolate,
      numberEvents(host),
      (runHost) => inProcess(call, runHost),
      (runHost) => inRunner(call, runHost),
    );
  }

  /** Functions with the names of `methods`, which start a call and note that it is running. */
  function forward<Methods extends object>(methods: Methods, group?: MethodCall['group']): Methods {
    const forwarded = Object.keys(methods).map((name): [string, Method] => [
      name,
      (...args) => {
        const result = start({ group, name, args });
        const ended: Promise<unknown> = result.catch(() => undefined).finally(() => running.delete(ended));
        running.add(ended);
        return result;
      },
    ]);
    return Object.fromEntries(forwarded) as Methods;
  }

  const { config, state, secrets, ...methods } = localStack(handle);
  return {
    name: handle.name,
    get project() {
      return programOf(new Workspace(handle)).value.name;
    },
    config: forward(config, 'config'),
    state: forward(state, 'state'),
    secrets: forward(secrets, 'secrets'),
    ...forward(methods),
    async close() {
      await Promise.all(running);
      await runners.close();
    },
  };
}
