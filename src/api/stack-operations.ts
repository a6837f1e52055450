/** A stack's methods by name, and the runner's operations that call them. */
import type { UpOptions } from '../deploy/types.js';
import type { StackHandle } from '../project/workspace.js';
import type { Report } from '../report/report.js';
import type { RunHost } from '../report/run-host.js';
import type { OperationContext } from '../runner/protocol.js';
import { localStack, type LocalStack } from './local-stack.js';

export type Method = (...args: unknown[]) => Promise<unknown>;

/** The methods that can apply a preview. */
export type Applying = 'up' | 'destroy';

export interface MethodCall {
  /** Left out for a method of the stack itself. */
  readonly group?: 'config' | 'state' | 'secrets' | undefined;
  readonly name: string;
  readonly args: readonly unknown[];
}

const TAKE_A_SIGNAL = new Set(['preview', 'up', 'destroy', 'drift', 'refresh', 'import']);

export function callMethod(stack: LocalStack, { group, name, args }: MethodCall): Promise<unknown> {
  const methods = (group ? stack[group] : stack) as unknown as Record<string, Method>;
  return (methods[name] as Method)(...args);
}

/** The call with another signal in its options. One whose options are not valid stays as it is, to be refused. */
export function withSignal(call: MethodCall, signal: AbortSignal | undefined): MethodCall {
  const [options = {}] = call.args;
  const isObject = typeof options === 'object' && options !== null && !Array.isArray(options);
  if (call.group || !TAKE_A_SIGNAL.has(call.name) || !isObject) return call;
  return { ...call, args: [{ ...options, signal }] };
}

export interface StackOperations {
  'stack.call'(input: MethodCall & { handle: Omit<StackHandle, 'host'> }, context: OperationContext): Promise<unknown>;
  /** Applies the plan of the preview that this runner made. */
  'stack.apply'(input: { method: Applying; options: UpOptions }, context: OperationContext): Promise<Report>;
}

export function stackOperations(): StackOperations {
  let last: { readonly stack: LocalStack; readonly host: RunHost; readonly result: unknown } | undefined;
  return {
    async 'stack.call'({ handle, ...call }, { host, signal }) {
      const stack = localStack({ ...handle, host });
      last = { stack, host, result: await callMethod(stack, withSignal(call, signal)) };
      return last.result;
    },
    'stack.apply'({ method, options }, { host, signal }) {
      if (!last) throw new Error('This runner has made no preview');
      // The plan holds on to the preview's host, whose events and questions now belong to this call.
      Object.assign(last.host, host);
      return last.stack[method]({ ...options, plan: last.result as Report, signal });
    },
  };
}
