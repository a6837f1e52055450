/** Work on the state alone. Its plan is a description, which holds because any change of the state voids the run. */
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { error, Failure } from '../../core/diagnostic.js';
import type { Stack, StateEdit, StateEntry } from '../../index.js';
import type { JobResult, Work } from '../protocol.js';

type StateWork = Exclude<Work, { operation: 'preview' | 'up' | 'destroy' }>;
type EditWork = Extract<Work, { operation: 'edit-state' }>;

const IMPORT_FILE = resolve('import.json');
const NOTHING_REAL = 'No real resource is changed.';

const listed = (entries: readonly StateEntry[]): string[] =>
  entries.map(({ address, type }) => `  ${address} (${type})`);

function objectsIn(exported: string): StateEntry[] {
  try {
    const { objects } = (JSON.parse(exported) as { state: { objects: StateEntry[] } }).state;
    return objects.map(({ address, type }) => ({ address, type, id: null }));
  } catch {
    const hint = 'Name a file that drystone state export wrote.';
    throw new Failure(error('usage', 'this is not an exported state', { hint }));
  }
}

async function describeEdit({ state }: Stack, work: EditWork): Promise<string[]> {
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
        'What was created after it is no longer tracked.',
      ];
    }
    case 'import':
      return [
        `Replace the whole state with a file whose SHA-256 is ${createHash('sha256').update(work.state).digest('hex')}.`,
        ...(work.force ? ["It is taken even if it is another stack's, or lacks resources."] : []),
        'It holds:',
        ...listed(objectsIn(work.state)),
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

async function describe(stack: Stack, work: StateWork): Promise<string[]> {
  if (work.operation === 'edit-state') return describeEdit(stack, work);
  if (work.operation !== 'migrate') return ["Encrypt the state's secrets afresh, under a new key."];
  const moved = listed(await stack.state.list());
  return [`Move the state to ${work.place}, where this server's approvals no longer guard it. It holds:`, ...moved];
}

export async function planStateWork(stack: Stack, work: StateWork): Promise<JobResult> {
  return { status: 'planned', summary: [...(await describe(stack, work)), NOTHING_REAL], diagnostics: [] };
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
