/** All that a parent can ask of a runner, by name. */
// The entry point hands the API to the plugin loader.
import '../../index.js';
import { functionOperations } from '../../api/call-function.js';
import { stackOperations } from '../../api/stack-operations.js';
import { watchOperations } from '../../features/watch/watch-operations.js';
import type { Operations } from '../protocol.js';

export const OPERATIONS: Operations = {
  ...functionOperations(),
  ...stackOperations(),
  ...watchOperations(),
  // The language server's libraries load only in its own runner.
  analyze: async (request: never) => (await import('../../lsp/analyze.js')).analyzeInRunner(request),
};
