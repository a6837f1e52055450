import type { StorageManagementClient } from '@azure/arm-storage';
import { ProviderError } from '../../../../src/plugin/index.js';
import { failureOf } from './failure.js';

export type Policy = Parameters<StorageManagementClient['pipeline']['addPolicy']>[0];

const NEVER_SENT = new Set(['ECONNREFUSED', 'ENOTFOUND', 'EAI_AGAIN']);
const doubted = new WeakSet<object>();

/** Sees each of the SDK's own tries, so that a clear refusal of the last does not hide that an earlier one was lost. */
export const noteDoubt: Policy = {
  name: 'noteDoubt',
  async sendRequest(request, next) {
    try {
      const response = await next(request);
      if (response.status >= 500 || response.status === 408) doubted.add(request);
      return response;
    } catch (thrown) {
      if (!NEVER_SENT.has(failureOf(thrown).code)) doubted.add(request);
      throw thrown;
    }
  },
};

/** Whether a change that ended in this error may still have happened. A GET that fails here is a poll after it. */
export function mayHaveActed(thrown: unknown): boolean {
  // The provider's own refusals are certain, but a sign-in can also run out between a change and a poll.
  if (thrown instanceof ProviderError) return thrown.code === 'no-credentials';
  const { request, status } = failureOf(thrown);
  return request === undefined || request.method === 'GET' || doubted.has(request) || (status ?? 400) < 400;
}
