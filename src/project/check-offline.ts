import type { Diagnostic } from '../core/diagnostic.js';
import { validateGraph } from '../engine/index.js';
import type { LoadedStack } from './load-stack.js';
import { traceValues } from './trace-values.js';
import { Workspace } from './workspace.js';
import { withEngine } from './with-engine.js';

/** Adds the mistakes that only show when values are computed. It needs no state, network or credentials. */
export async function checkOffline(
  workspace: Workspace,
  { program, sandbox, graph, diagnostics, origins, recompile }: LoadedStack,
): Promise<Diagnostic[]> {
  const options = { project: program.name || 'project', sandbox };
  const found = await withEngine(workspace, options, (context) => validateGraph(graph, context));
  if (recompile && workspace.secretSources.files.overlooked()) return checkOffline(workspace, await recompile());
  return traceValues([...diagnostics, ...found], origins);
}
