import type { Diagnostic } from '../core/diagnostic.js';
import { validateGraph } from '../engine/index.js';
import type { LoadedStack } from './load-stack.js';
import { Session } from './session.js';
import { withEngine } from './with-engine.js';

/** Adds the mistakes that only show when values are computed. It needs no state, network or credentials. */
export async function checkOffline(
  session: Session,
  { program, sandbox, graph, diagnostics, recompile }: LoadedStack,
): Promise<Diagnostic[]> {
  const options = { project: program.name || 'project', sandbox };
  const found = await withEngine(session, options, (context) => validateGraph(graph, context));
  if (recompile && session.secretSources.files.overlooked()) return checkOffline(session, await recompile());
  return [...diagnostics, ...found];
}
