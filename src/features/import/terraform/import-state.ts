import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { error, Failure, warning, type Diagnostic } from '../../../core/diagnostic.js';
import { formatPath } from '../../../core/path.js';
import { listWords } from '../../../core/spelling.js';
import { mappingOf, type JsonObject } from '../../../core/value.js';
import { findBackend, loadWithBackend } from '../../../deploy/storage/find-backend.js';
import { checkOffline } from '../../../project/check-offline.js';
import { Reducer, type State } from '../../../state/index.js';
import { programOf } from '../../../project/load-stack.js';
import { engineOptions, planStack, prepareProgram, reportOf } from '../../../deploy/plan-stack.js';
import { Workspace } from '../../../project/workspace.js';
import { stackFiles } from '../../../project/stack-names.js';
import { withEngine } from '../../../project/with-engine.js';
import { adoptObjects, sensitiveParts, type Group } from './adopt-objects.js';
import type { TerraformImport, TerraformImportOptions } from './api.js';
import { withChanges } from '../../../project/file-changes.js';
import { matchProviders } from './match-providers.js';
import { openDestination, type Destination } from './open-destination.js';
import { BUILT_IN_SOURCE, readStateFile, type FileInstance, type StateFile } from './read-state-file.js';
import { programChanges, saveImport, type Saving } from './save-import.js';
import { writeBlocks } from './write-blocks.js';

const MOST_LISTED = 8;

const refuse = (message: string, hint: string): Failure => new Failure(error('import-refused', message, { hint }));
const isBuiltIn = ({ provider, status }: FileInstance): boolean =>
  provider.source === BUILT_IN_SOURCE && status !== 'data';

function aboutSome(names: readonly string[], message: string, hint: string): Diagnostic[] {
  const listed = listWords(names, 'and', MOST_LISTED);
  return names.length > 0 ? [warning('import-incomplete', `${message}: ${listed}`, { hint })] : [];
}

function specialCases({ instances }: StateFile): Diagnostic[] {
  const having = (status: FileInstance['status']): string[] =>
    instances.filter((one) => one.status === status && !isBuiltIn(one)).map(({ from }) => from);
  return [
    ...aboutSome(
      having('data'),
      'data sources were left out',
      'What they gave is written as fixed values. To read one afresh, add it under "lookups".',
    ),
    ...aboutSome(
      instances.filter(isBuiltIn).map(({ from }) => from),
      "Terraform's own resources were left out",
      'They exist only in state. The type core:Value does the same job.',
    ),
    ...aboutSome(
      having('tainted'),
      'tainted, and so replaced by the next up',
      'To keep one, run terraform untaint and import afresh.',
    ),
    ...aboutSome(
      having('deposed'),
      'replaced earlier, with an old copy that the next up deletes',
      'Terraform would have done the same.',
    ),
  ];
}

/** Warns about real settings that were not written into the program. */
function unwrittenValues(groups: readonly Group[]): Diagnostic[] {
  const members = groups.flatMap((group) => group.members);
  const hashes = members.flatMap(({ object, hashes: paths }) =>
    paths.map((path) => `${object.address}.${formatPath(path)}`),
  );
  const unowned = members.flatMap(({ object, unowned: names }) => names.map((name) => `${object.address}.${name}`));
  const hint =
    'They are under ignoreChanges, so the real values stay as they are, but a replacement would not get them. ' +
    'Write each one from your .tf files, and then take it out of ignoreChanges.';
  return [
    ...aboutSome(hashes, 'the state file seems to hold only a hash of these values', hint),
    ...aboutSome(
      unowned,
      'these lists are left to the resources that add to them, but have other items too',
      'Those items stay as they are. To manage one, import it as a resource of its own.',
    ),
  ];
}

/** Refuses an object that the stack already manages. With two records, removing either one would delete it. */
async function refuseManaged(groups: readonly Group[], state: State): Promise<void> {
  const known = new Reducer(state);
  for (const { provider, members } of groups) {
    for (const { instance, object } of members) {
      for (const owner of known.withId(object)) {
        if ((await provider.adapter.sameObject(object.providerType, owner, object)) === false) continue;
        throw refuse(
          `${instance.from} is already managed as ${owner.address}`,
          'Nothing has been changed. A state file is imported once.',
        );
      }
    }
  }
}

/** Refuses objects that another stack has marked. `formerKeys` gives the marks that this stack has used itself. */
async function refuseMarked(groups: readonly Group[], formerKeys: () => Promise<ReadonlySet<string>>): Promise<void> {
  for (const { instance, object } of groups.flatMap(({ members }) => members)) {
    const mark = object.ownership?.mark;
    if (mark === undefined || (await formerKeys()).has(mark)) continue;
    throw refuse(
      `${instance.from} bears the mark of another stack, which may still manage it`,
      'If no other stack manages it any more, run the command again with --take-over.',
    );
  }
}

/**
 * Plans the new program without reading the real resources. Its findings are only warnings, because the user
 * can edit the program afterwards.
 */
async function rehearse(
  base: Workspace,
  saving: Saving,
  connected: boolean,
  signal: AbortSignal | undefined,
): Promise<Diagnostic[]> {
  const overrides = { ...base.handle.overrides, ...(mappingOf(saving.secrets) as JsonObject) };
  const workspace = new Workspace(
    { ...base.handle, overrides },
    { plugins: base.plugins, redactor: base.redactor, files: withChanges(base.files, saving.program) },
  );
  try {
    if (!connected) return await checkOffline(workspace, await loadWithBackend(workspace));
    const prepared = await prepareProgram(workspace);
    const planned = await withEngine(workspace, engineOptions(prepared, saving.after, { signal }), (context) =>
      planStack(prepared, 'preview', saving.after, { refresh: false }, context),
    );
    const { changes } = reportOf(planned, { status: 'planned', diagnostics: [] });
    const listed = changes.map(({ action, address }) => `${action} ${address}`);
    const hint = 'Run drystone preview to see why, and edit the program until it shows only what you want.';
    return [...planned.diagnostics, ...aboutSome(listed, 'the first preview will not be empty', hint)];
  } catch (thrown) {
    if (thrown instanceof Failure) return [...thrown.diagnostics];
    throw thrown;
  }
}

async function importInto(
  destination: Destination,
  file: StateFile,
  options: TerraformImportOptions,
): Promise<TerraformImport> {
  const { workspace } = destination;
  const { dir, name: stack } = workspace.handle;
  const { signal } = options;
  workspace.redactor.learn([file.instances.map(sensitiveParts), file.outputs.map(([, value]) => value)]);
  const managed = file.instances.filter((instance) => instance.status !== 'data' && !isBuiltIn(instance));
  if (managed.length === 0)
    throw refuse(`${options.file} holds no resources to import`, 'Check that it is the right file.');
  if (findBackend(workspace).settings.sandbox) {
    throw refuse(`the stack ${stack} is a sandbox, and these resources are real`, 'Choose another stack with --stack.');
  }

  const read = programOf(workspace);
  const { value: program } = read;
  const prepared = await prepareProgram(workspace, { program: read });
  const { backend } = prepared;
  const before = await backend.read();
  const warnings = specialCases(file);
  const taken = [program.resources, program.variables, program.lookups].flatMap((names) => [...names.keys()]);
  taken.push(...(prepared.namesInCode ?? []));
  for (const { address } of [...before.objects, ...before.intents.filter((intent) => intent.action === 'create')]) {
    taken.push(address.replace(/[[/].*/s, ''));
  }
  const groups = await withEngine(workspace, engineOptions(prepared, before, { signal }), async (context) => {
    const providers = await matchProviders(managed, {
      prepared,
      program,
      state: before,
      context,
      versions: file.versions,
      warnings,
    });
    const adopted = await adoptObjects(managed, {
      providers,
      taken,
      existing: before.objects,
      files: workspace.files,
      context,
      warnings,
    });
    await refuseManaged(adopted, before);
    return adopted;
  });
  if (!options.takeOver) await refuseMarked(groups, () => backend.formerKeys());
  warnings.push(...unwrittenValues(groups));

  const providers = [...new Set(groups.map(({ provider }) => provider))];
  const marked = file.outputs.map(([name, value]) => [name, workspace.redactor.mark(value)] as const);
  const { resources, outputs, secrets, objects, outputValues } = writeBlocks(groups, marked, program);
  const sections = {
    config: mappingOf(
      [...secrets].map(([name, value]) => [name, { type: typeof value === 'string' ? 'string' : 'any', secret: true }]),
    ),
    providers: mappingOf(providers.flatMap(({ record, block }) => (block ? [[record.name, block] as const] : []))),
    resources,
    outputs,
  };
  const after = {
    ...before,
    identity: { lineage: before.identity?.lineage ?? randomUUID(), project: program.name, stack, sandbox: false },
    providers: [...new Set([...before.providers, ...providers.map(({ record }) => record)])],
    objects: [...before.objects, ...objects],
    outputs: { ...before.outputs, ...outputValues },
  };
  const saving = { backend, before, after, program: programChanges(destination, sections), secrets };
  const found = await rehearse(
    workspace,
    saving,
    providers.every(({ connected }) => connected),
    signal,
  );
  if (signal?.aborted) throw new Failure(error('interrupted', 'stopped before anything was changed'));

  const [files, unsaved] = await saveImport(destination, saving);
  const others = [...stackFiles(dir).keys()].filter((name) => name !== stack);
  const hint = `Each would make its own copy. To prevent that, give the resources "when: \${stack = '${stack}'}".`;
  const diagnostics = [...warnings, ...found, ...aboutSome(others, 'other stacks share the program', hint), ...unsaved];
  return {
    dir,
    stack,
    files,
    resources: groups.flatMap(({ members }) =>
      members.map(({ instance: { from, type }, object: { address } }) => ({ address, type, from })),
    ),
    secrets: [...secrets.keys()],
    diagnostics: workspace.report(diagnostics.map((diagnostic) => ({ ...diagnostic, severity: 'warning' }))),
  };
}

export function importState(options: TerraformImportOptions): Promise<TerraformImport> {
  const file = readStateFile(resolve(options.dir ?? '.', options.file), options.file);
  const destination = openDestination(options);
  return destination.workspace.run(() => importInto(destination, file, options));
}
