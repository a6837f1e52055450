import { Failure } from '../core/diagnostic.js';
import type { Program, ProviderBlock } from '../language/index.js';
import { TERRAFORM_PREFIX } from '../plugin/plugin-loader.js';
import type { Answer } from '../plugin/provider-contract.js';
import { parseSource } from '../providers/terraform/install/provider-source.js';
import type { LocateRequest } from '../providers/terraform/install/request.js';
import type { ProjectHandle, Workspace } from './workspace.js';

/** The one spelling of a block's Terraform source. Undefined for any other provider. */
export function terraformSourceOf({ source }: ProviderBlock): string | undefined {
  if (!source?.text.startsWith(TERRAFORM_PREFIX)) return undefined;
  try {
    return parseSource(source.text.slice(TERRAFORM_PREFIX.length)).text;
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    throw new Failure(thrown.diagnostics.map((diagnostic) => ({ ...diagnostic, span: source.span })));
  }
}

export function blocksOf(program: Program, source: string): ProviderBlock[] {
  return [...program.providers.values()].filter((block) => terraformSourceOf(block) === source);
}

/** A name for a new provider that hides neither a built-in one nor another in `taken`. */
export function providerName(
  workspace: Workspace<ProjectHandle>,
  wanted: string,
  taken: Pick<Set<string>, 'has'>,
): string {
  const plain = /^[A-Za-z]/.test(wanted) && !workspace.plugins.builtInProviders.includes(wanted) && !taken.has(wanted);
  let name = plain ? wanted : `tf-${wanted}`;
  for (let count = 2; taken.has(name); count++) name = `tf-${wanted}-${count}`;
  return name;
}

/** The parts of a request to locate a provider that come from the workspace. */
export function locatingIn(workspace: Workspace<ProjectHandle>): Pick<LocateRequest, 'dir' | 'env' | 'progress'> {
  const progress = (message: string, fraction?: number): void =>
    workspace.tell({ type: 'notice', code: 'provider-install', message, fraction });
  return { dir: workspace.handle.dir, env: workspace.handle.env, progress };
}

export function valueOrFail<T>(answer: Answer<T>): T {
  if (answer.ok) return answer.value;
  throw new Failure(answer.problems);
}
