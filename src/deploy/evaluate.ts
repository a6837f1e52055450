import { Failure, hasErrors } from '../core/diagnostic.js';
import type { Evaluated } from '../core/graph.js';
import { containsUnknown, UNKNOWN, type Value } from '../core/value.js';
import { walkGraph } from '../core/walk-graph.js';
import { engineOptions, planStack, prepareProgram, withSecretFiles, type Prepared } from './plan-stack.js';
import type { Workspace } from '../project/workspace.js';
import { withEngine } from '../project/with-engine.js';

const unknown = (): Promise<Evaluated<Value>> => Promise.resolve({ value: UNKNOWN, diagnostics: [] });

/** An expression that reads no resource or lookup needs neither state nor credentials, nor config that it does not read. */
export async function evaluateExpression(workspace: Workspace, text: string): Promise<Value> {
  const expressions = [{ source: { path: 'expression', text } }];
  return evaluateIn(await prepareProgram(workspace, { expressions, missing: 'warning' }));
}

/** The state may know of more secret files than the notes do. An expression can do without it, though. */
async function learnSecretFiles({ workspace: { secretSources }, backend }: Prepared): Promise<void> {
  try {
    if (secretSources.files.anyTakenForPlain) secretSources.learnState(await backend.read());
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
  }
}

async function evaluateIn(program: Prepared): Promise<Value> {
  const prepared = { ...program, policies: [] };
  const { workspace } = prepared;
  const [id = ''] = prepared.expressions;

  const offline = await walkGraph(prepared.graph, { provider: unknown, resource: unknown, lookup: unknown });
  await learnSecretFiles(prepared);
  const corrected = await withSecretFiles(prepared);
  if (corrected) return evaluateIn(corrected);
  const value = offline.values.get(id) ?? null;
  if (!containsUnknown(value)) return value;

  const missing = prepared.diagnostics.filter(({ code }) => code === 'missing-config');
  const mistakes = [...missing.map((one) => ({ ...one, severity: 'error' as const })), ...offline.diagnostics];
  const certain = mistakes.filter(({ code }) => code !== 'not-known-yet');
  if (hasErrors(certain)) throw new Failure(certain);

  const state = await prepared.backend.read();
  const options = { refresh: false };
  const { plan } = await withEngine(workspace, engineOptions(prepared, state, options), (context) =>
    planStack(prepared, 'preview', state, options, context),
  );
  return plan.graph.values.get(id) ?? null;
}
