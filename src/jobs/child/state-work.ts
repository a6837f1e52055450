/** Work on the state alone. Its plan is a description, which holds because any change of the state voids the run. */
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import { display, identical, type Value } from '../../core/value.js';
import { checkRotation } from '../../deploy/rotation/rotate-secrets.js';
import { checkMigration } from '../../deploy/state-edits/migrate-state.js';
import { readStateToImport, type ImportRules } from '../../deploy/state-edits/state-file.js';
import { findBackend } from '../../deploy/storage/find-backend.js';
import { trackedIn, type Tracked } from '../../engine/index.js';
import type { Stack, StackOptions, StateEdit, StateEntry } from '../../index.js';
import { EMPTY_STATE, type State } from '../../state/index.js';
import type { JobResult, Work } from '../protocol.js';
import { inWorkspace } from './in-workspace.js';

type StateWork = Exclude<Work, { operation: 'preview' | 'up' | 'destroy' }>;
type EditWork = Extract<Work, { operation: 'edit-state' }>;

const IMPORT_FILE = resolve('import.json');
const NOTHING_REAL = 'No real resource is changed.';

const listed = (entries: readonly StateEntry[]): string[] =>
  entries.map(({ address, type }) => `  ${address} (${type})`);

/** Checks the new state as the apply will, and says how it differs from the present one. */
function compareStates(options: StackOptions, path: string, rules: ImportRules): Promise<string[]> {
  return inWorkspace(options, async (workspace) => {
    const backend = findBackend(workspace);
    // A damaged state is a reason to replace it.
    const present = await backend.read().catch(() => undefined);
    const current = present ?? EMPTY_STATE;
    const next = await readStateToImport(workspace, backend, path, current, rules);
    const [old, kept] = [current, next].map((state) => new Map(trackedIn(state).map((one) => [one.key, one])));
    const section = (title: string, state: State, fits: (one: Tracked) => boolean): string[] => {
      const lines = trackedIn(state)
        .filter(fits)
        .map(({ address, type, id }) => `  ${address} (${type})${id ? `, id ${display(id) as string}` : ''}`);
      return lines.length > 0 ? [title, ...lines.map((line) => workspace.redactor.redact(line))] : [];
    };
    const differs = (one: unknown, other: unknown): boolean => !identical(one as Value, other as Value);
    return [
      ...(present ? [] : ['The present state cannot be read, so what this loses is not known.']),
      ...section('No longer tracked, though they may still exist:', current, ({ key }) => !kept?.has(key)),
      ...section('Newly tracked:', next, ({ key }) => !old?.has(key)),
      ...section('Tracked with other values:', next, (one) => differs(one, old?.get(one.key) ?? one)),
      ...(differs(current.providers, next.providers) ? ['The providers or their settings change.'] : []),
    ];
  });
}

async function describeEdit({ state }: Stack, work: EditWork, options: StackOptions): Promise<string[]> {
  switch (work.edit) {
    case 'forget':
      return ['Stop managing these resources, without deleting them:', ...listed(await state.show(work.address))];
    case 'adopt':
      return [`Record that this exists, with the id ${work.id}:`, ...listed(await state.show(work.address))];
    case 'move':
      return [`Move from ${work.from} to ${work.to}:`, ...listed(await state.show(work.from))];
    case 'restore': {
      const snapshots = await state.snapshots();
      const kept = snapshots.find(({ name, damaged }) => name === work.snapshot && !damaged);
      const hint = 'To list their names, run: drystone state restore';
      if (!kept) throw new Failure(error('not-found', `there is no whole snapshot ${work.snapshot}`, { hint }));
      return [
        `Take the state back to ${kept.name} of ${kept.time}. Resources in it: ${kept.resources}.`,
        ...(await compareStates(options, kept.name, { mayLack: true })),
      ];
    }
    case 'import':
      writeFileSync(IMPORT_FILE, work.state);
      return [
        `Replace the whole state with a file whose SHA-256 is ${createHash('sha256').update(work.state).digest('hex')}.`,
        ...(work.force ? ["It is taken even if it is another stack's, or lacks resources."] : []),
        ...(await compareStates(options, IMPORT_FILE, { force: work.force })),
      ];
  }
}

function applyEdit({ state }: Stack, work: EditWork): Promise<StateEdit> {
  switch (work.edit) {
    case 'forget':
      return state.forget(work.address);
    case 'adopt':
      return state.adopt(work.address, work.id);
    case 'move':
      return state.move(work.from, work.to);
    case 'restore':
      return state.restore(work.snapshot);
    case 'import':
      writeFileSync(IMPORT_FILE, work.state);
      return state.import(IMPORT_FILE, { force: work.force });
  }
}

async function describe(stack: Stack, work: StateWork, options: StackOptions): Promise<string[]> {
  if (work.operation === 'edit-state') return describeEdit(stack, work, options);
  if (work.operation !== 'migrate') {
    await inWorkspace(options, async (workspace) => checkRotation(workspace));
    return ["Encrypt the state's secrets afresh, under a new key."];
  }
  const place = await inWorkspace(options, (workspace) => checkMigration(workspace, work.place));
  const moved = listed(await stack.state.list());
  return [`Move the state to ${place}, where this server's approvals no longer guard it. It holds:`, ...moved];
}

export async function planStateWork(stack: Stack, work: StateWork, options: StackOptions): Promise<JobResult> {
  return { status: 'planned', summary: [...(await describe(stack, work, options)), NOTHING_REAL], diagnostics: [] };
}

export async function applyStateWork(stack: Stack, work: StateWork): Promise<JobResult> {
  if (work.operation === 'edit-state') {
    const { resources, backup } = await applyEdit(stack, work);
    const undo = `To undo this: drystone state restore ${backup} --stack ${stack.name} --remote`;
    return { status: 'done', summary: ['The state has been edited:', ...listed(resources), undo], diagnostics: [] };
  }
  if (work.operation === 'migrate') {
    const { to } = await stack.state.migrate(work.place);
    const next = `To point the stack file there, run this and commit it: drystone state migrate ${to} --stack ${stack.name}`;
    return { status: 'done', summary: [`Copied the state to ${to}, and verified it.`, next], diagnostics: [] };
  }
  const { files, warnings } = await stack.secrets.rotate();
  return {
    status: 'done',
    summary: [`The stack has a new key. Files encrypted afresh: ${files}.`],
    diagnostics: warnings,
  };
}
