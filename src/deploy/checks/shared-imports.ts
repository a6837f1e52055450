/** Keeps two stacks of a project from importing one object, also where it can bear no mark. */
import { error, Failure, type Diagnostic } from '../../core/diagnostic.js';
import { findDuplicate, shellWord, type EngineContext, type Plan, type PlannedResource } from '../../engine/index.js';
import { Reducer } from '../../state/index.js';
import type { Workspace } from '../../project/workspace.js';
import { stackFiles } from '../../project/stack-names.js';
import { findOtherBackend } from '../storage/find-backend.js';

/** Undefined for a sandbox, and for a state that the user has no right or key to read. */
async function readRealState({ handle }: Workspace, name: string, stack: string): Promise<Reducer | undefined> {
  try {
    const backend = findOtherBackend({ ...handle, name, stack, overrides: undefined }, true);
    return backend.settings.sandbox ? undefined : new Reducer(await backend.read());
  } catch (thrown) {
    if (thrown instanceof Failure) return undefined;
    throw thrown;
  }
}

export async function checkSharedImports(
  workspace: Workspace,
  plan: Plan,
  context: EngineContext,
): Promise<Diagnostic[]> {
  const isTakenOver = ({ node, prior }: PlannedResource): boolean =>
    node.options.takeOver !== undefined && node.options.takeOver === prior?.ownership?.mark;
  const imports = [...plan.resources.values()].filter(
    (one) => one.imported && !one.info.schema?.stateOnly && !isTakenOver(one),
  );
  if (imports.length === 0 || context.sandbox || typeof workspace.handle.stack !== 'string') return [];
  const diagnostics: Diagnostic[] = [];
  for (const [name, file] of stackFiles(workspace.handle.dir)) {
    const state = name === workspace.handle.name ? undefined : await readRealState(workspace, name, file);
    if (!state) continue;
    for (const { node, prior, planned } of imports) {
      const binding = plan.providers.get(node.provider);
      const answer = binding && (await context.connections.connect(binding));
      if (!binding || !answer?.ok || !prior) continue;
      const object = { ...prior, claim: planned.claim };
      const duplicate = await findDuplicate(state, { binding, connection: answer.value }, node.providerType, object);
      // Without a place, an equal claim may be of another account.
      const ofOtherType = state
        .withClaim(binding.place && planned.claim)
        .find((one) => one.providerType !== node.providerType);
      const address = (duplicate?.certain ? duplicate.object : ofOtherType)?.address;
      if (address === undefined) continue;
      const hint =
        `If the import is meant for that stack only, write it as: "\${stack = '${name}' ? 'ID' : null}"\n` +
        `To move the object here, first run: drystone state forget ${shellWord(address)} --stack ${name}`;
      const message = `${node.id} cannot be imported: the stack ${name} manages that object as ${address}`;
      diagnostics.push(
        error('import-refused', message, { hint, address: node.id, span: node.locate(['options', 'import']) }),
      );
    }
  }
  return diagnostics;
}
