import { NAME_PATTERN } from '../../core/address.js';
import { error, Failure } from '../../core/diagnostic.js';
import type { Json } from '../../core/value.js';
import { pluginSource } from '../../evaluator/index.js';
import { sourceKey, wishesFor } from '../../evaluator/provider-needs.js';
import { settingsFromNeighbour } from '../../evaluator/provider-peers.js';
import { setProgramEntry, type Program } from '../../language/index.js';
import { PULUMI_PREFIX, TERRAFORM_PREFIX } from '../../plugin/plugin-loader.js';
import { locateProvider } from '../../providers/terraform/install/locate-provider.js';
import { LOCK_FILE, lockTextWith, readLock, type LockEntry } from '../../providers/terraform/install/lock-file.js';
import { parseSource } from '../../providers/terraform/install/provider-source.js';
import { compatibleWith } from '../../providers/version-constraint.js';
import { programOf } from '../../project/load-stack.js';
import type { ProjectHandle, Workspace } from '../../project/workspace.js';
import {
  blocksOf,
  locatingIn,
  providerName,
  terraformSourceOf,
  valueOrFail,
} from '../../project/declared-providers.js';
import { writeChanges } from '../../project/file-changes.js';
import { needsOf } from './find-components.js';
import type { AddedProvider, AddProviderOptions, ProviderEntry } from './types.js';

/** Reads the program. Mistakes in it are ignored as long as all of its provider blocks can be read. */
function readProviders(workspace: Workspace<ProjectHandle>): Program {
  const { value: program, diagnostics } = programOf(workspace);
  if (!program.complete || [...program.providers.values()].some(({ broken }) => broken)) throw new Failure(diagnostics);
  return program;
}

function constraintIn(program: Program, source: string): string | undefined {
  return wishesFor(TERRAFORM_PREFIX + source, program, []).constraint;
}

export async function addProviderTo(
  workspace: Workspace<ProjectHandle>,
  options: AddProviderOptions,
): Promise<AddedProvider> {
  const { version: asked, upgrade, signal } = options;
  const { files, handle, plugins } = workspace;
  if (plugins.builtInProviders.includes(options.source)) {
    const hint = 'Its types work as they are. A Terraform provider is named with its publisher, as in hashicorp/aws.';
    throw new Failure(error('usage', `${options.source} is built in, and need not be added`, { hint }));
  }
  const source = parseSource(options.source.replace(new RegExp(`^${TERRAFORM_PREFIX}`), ''));
  const program = readProviders(workspace);
  const blocks = blocksOf(program, source.text);
  const name = options.name ?? blocks[0]?.name ?? providerName(workspace, source.name, program.providers);
  const declared = blocks.some((block) => block.name === name);
  if (!NAME_PATTERN.test(name) || (!declared && program.providers.has(name))) {
    const hint = 'Choose a name that no other provider has. It may have letters, digits, "-" and "_".';
    throw new Failure(error('usage', `${JSON.stringify(name)} cannot be the name of this provider`, { hint }));
  }

  const locks = new Map<string, LockEntry>();
  const present = constraintIn(program, source.text);
  const needs = (await needsOf(workspace, program)).filter(
    (need) => sourceKey(need.source) === sourceKey(TERRAFORM_PREFIX + source.text),
  );
  const constraint = [...new Set([asked ?? present, ...needs.map((need) => need.version)])].filter(Boolean).join(', ');
  const request = {
    ...locatingIn(workspace),
    source: source.text,
    constraint: constraint || undefined,
    upgrade,
    signal,
  };
  const { version } = valueOrFail(
    await locateProvider({ ...request, lockOtherBuilds: true, onLock: (key, entry) => locks.set(key, entry) }),
  );

  const changes = new Map<string, Uint8Array>();
  const edit = (path: string, ...entry: [keys: [string, ...string[]], value: Json]): void =>
    void changes.set(path, setProgramEntry(path, changes.get(path) ?? files.read(path), ...entry));
  // All instances of a source run the same binary, so the new version goes into each block that has a version.
  for (const block of blocks) {
    const isStale = asked !== undefined && block.version?.text !== asked && (block.version || block.name === name);
    if (isStale) edit(block.file.path, ['providers', block.name, 'version'], asked);
  }
  const written = blocks[0]?.source?.text ?? TERRAFORM_PREFIX + source.text;
  // A block would stop a provider that a component brings from taking the built-in provider's settings.
  const staysBrought = needs.length > 0 && options.name === undefined && asked === undefined;
  const { config, neighbour } =
    declared || staysBrought ? {} : settingsFromNeighbour(written, [...program.providers.values()]);
  if (!declared && !staysBrought) {
    edit(handle.program as string, ['providers', name], {
      source: written,
      version: asked ?? present ?? compatibleWith(version),
      ...(config && { config }),
    });
  }
  if (locks.size > 0) changes.set(LOCK_FILE, Buffer.from(lockTextWith(handle.dir, locks)));
  writeChanges(files, changes);
  return { name, source: written, version, files: [...changes.keys()], ...(neighbour && { neighbour }) };
}

/** Lists the declared providers, and then those that components bring. The workspace is to be offline. */
export async function listProvidersOf(workspace: Workspace<ProjectHandle>): Promise<ProviderEntry[]> {
  const { dir, env } = workspace.handle;
  const program = readProviders(workspace);
  const needs = await needsOf(workspace, program);
  const lock = readLock(dir);
  const statusOf = async (source: string): Promise<Pick<ProviderEntry, 'version' | 'installed'>> => {
    const { constraint } = wishesFor(TERRAFORM_PREFIX + source, program, needs);
    const found = await locateProvider({ source, constraint, dir, env });
    const absent = !found.ok && found.problems.every(({ code }) => code === 'provider-not-installed');
    return { version: absent ? lock.get(source)?.version : valueOrFail(found).version, installed: !absent };
  };
  const entries: ProviderEntry[] = [];
  for (const block of program.providers.values()) {
    const entry = { name: block.name, source: block.source?.text ?? block.name };
    const source = terraformSourceOf(block);
    if (entry.source.startsWith(PULUMI_PREFIX)) {
      const constraint = block.version?.text;
      const loaded = await workspace.plugins.provider(pluginSource(entry.source, block.file.path, dir), { constraint });
      entries.push({
        ...entry,
        constraint,
        version: loaded.ok ? loaded.value.version : undefined,
        installed: loaded.ok,
      });
      continue;
    }
    entries.push(source ? { ...entry, constraint: block.version?.text, ...(await statusOf(source)) } : entry);
  }
  for (const { name, source } of needs) {
    if (entries.some((entry) => sourceKey(entry.source) === sourceKey(source))) continue;
    const status = await statusOf(parseSource(source.slice(TERRAFORM_PREFIX.length)).text);
    entries.push({ name, source, constraint: wishesFor(source, program, needs).constraint, ...status, brought: true });
  }
  return entries;
}
