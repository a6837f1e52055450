import type { Evaluated } from '../core/graph.js';
import type { Mapping } from '../core/value.js';
import { compilePolicies, type Policy } from '../evaluator/index.js';
import { programFromData, type Program } from '../language/index.js';
import type { StackContext, StackServer } from './stack-server.js';
import type { Workspace } from './workspace.js';

/**
 * The policies that the stack's team server sets. They are compiled as a program of their own, which shares only the
 * config with the project's. So none of the project's names, functions or mistakes can change what they mean.
 */
export async function serverPolicies(
  { handle, files, plugins }: Workspace,
  { address }: StackServer,
  context: StackContext,
  loaded: { readonly program: Program; readonly config: Mapping },
): Promise<Evaluated<Policy[]>> {
  const policies: Policy[] = [];
  const diagnostics = [];
  for (const { name, rule } of context.policies) {
    // A name on the server may have characters that one in a program may not.
    const key = name.replaceAll('.', '-').replace(/^(?=\d)/, 'policy-');
    const read = programFromData(files, { name: 'server', policies: { [key]: rule } }, "(the server's policies)");
    const program = { ...read.value, name: address.project, config: loaded.program.config };
    const request = { program, config: loaded.config, stack: handle.name, files, plugins, validating: false };
    const compiled = await compilePolicies(request, new Map(), { imposed: true });
    policies.push(...compiled.value.map((policy) => ({ ...policy, name, imposed: true })));
    diagnostics.push(...read.diagnostics, ...compiled.diagnostics);
  }
  return { value: policies, diagnostics };
}
