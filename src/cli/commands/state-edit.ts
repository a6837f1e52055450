import { writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf, messageOf } from '../../core/diagnostic.js';
import type { StateEdit } from '../../index.js';
import { alignRows } from '../../ui/columns.js';
import { escapeLine } from '../../ui/escape.js';
import { countOf } from '../../ui/phrases.js';
import { renderState } from '../../ui/render-lists.js';
import { confirm, requireConsent } from '../approval.js';
import { CommandError, interruptedError } from '../command-error.js';
import { withStack, type Context } from '../context.js';
import { proseOutcome, valueOutcome, type Outcome } from '../outcome.js';
import { say } from '../say.js';

const stackFlag = ({ flags }: Context): string => (flags.stack === undefined ? '' : ` --stack ${flags.stack}`);

function editOutcome(context: Context, edit: StateEdit, done: string): Outcome {
  const listed = edit.resources.length > 0 ? renderState(edit.resources, '  ') : '';
  return proseOutcome(
    edit,
    `${escapeLine(done)}\n${listed}\nTo undo this: drystone state import ${edit.backup}${stackFlag(context)}\n`,
  );
}

function declined({ terminal }: Context): Outcome {
  say(terminal.stderr, 'Nothing was changed.\n');
  return { kind: 'failure', diagnostics: [], body: { status: 'declined' } };
}

async function agrees({ flags, terminal }: Context, question: string): Promise<boolean> {
  const agreed = flags.yes === true || (await confirm(terminal, escapeLine(question)));
  if (terminal.signal.aborted) throw interruptedError();
  return agreed;
}

export async function adoptState(context: Context): Promise<Outcome> {
  const [address = '', id = ''] = context.args;
  const edit = await withStack(context, (stack) => stack.state.adopt(address, id));
  return editOutcome(context, edit, `Recorded that ${address} exists, with the id ${id}.`);
}

export function forgetState(context: Context): Promise<Outcome> {
  const { flags, terminal, args } = context;
  if (args.length > 0 === (flags.provider !== undefined)) {
    const hint = 'For example: drystone state forget orders';
    throw new CommandError('usage', 'drystone state forget needs either the address or --provider', hint);
  }
  const address = flags.provider === undefined ? (args[0] ?? '') : { provider: flags.provider };
  requireConsent(context, 'state forget');
  return withStack(context, async (stack) => {
    if (!flags.yes) {
      const found = await stack.state.show(address);
      say(
        terminal.stderr,
        `${renderState(found, '  ')}\nNothing is deleted, and Drystone no longer changes or removes it.\n`,
      );
      if (!(await agrees(context, `Forget ${countOf(found.length, 'resource')} in ${stack.name}?`)))
        return declined(context);
    }
    const edit = await stack.state.forget(address);
    return editOutcome(context, edit, `Forgot ${countOf(edit.resources.length, 'resource')}. Nothing was deleted.`);
  });
}

export async function moveState(context: Context): Promise<Outcome> {
  const [from = '', to = ''] = context.args;
  const edit = await withStack(context, (stack) => stack.state.move(from, to));
  return editOutcome(
    context,
    edit,
    `Moved ${countOf(edit.resources.length, 'resource')}. Use the new name in the program too.`,
  );
}

export function renameState(context: Context): Promise<Outcome> {
  requireConsent(context, 'state rename');
  return withStack(context, async (stack) => {
    if (!(await agrees(context, 'Is the old name no longer in use anywhere?'))) return declined(context);
    const edit = await stack.state.rename();
    const text = `The state, with ${countOf(edit.resources.length, 'resource')}, now has the new name.\n`;
    return proseOutcome(edit, text);
  });
}

export function detachState(context: Context): Promise<Outcome> {
  requireConsent(context, 'state detach');
  return withStack(context, async (stack) => {
    if (!(await agrees(context, 'Does the original still have its own state?'))) return declined(context);
    const edit = await stack.state.detach();
    const done = `Left ${countOf(edit.resources.length, 'resource')} to the original. Nothing was deleted.`;
    return editOutcome(context, edit, done);
  });
}

export async function exportState(context: Context): Promise<Outcome> {
  const [file] = context.args;
  const text = await withStack(context, (stack) => stack.state.export());
  if (file === undefined) return valueOutcome(JSON.parse(text), text);
  try {
    writeFileSync(file, text, { flag: 'wx' });
  } catch (thrown) {
    const cause = codeOf(thrown) === 'EEXIST' ? 'exists already' : `cannot be written: ${messageOf(thrown)}`;
    throw new CommandError('cannot-write', `${file} ${cause}`, 'Name another file.');
  }
  return proseOutcome({ file }, `${escapeLine(`Wrote the state to ${file}. Its secrets are still encrypted.`)}\n`);
}

export function importState(context: Context): Promise<Outcome> {
  const [given = ''] = context.args;
  requireConsent(context, 'state import');
  const path = /^(?:backups|snapshots)\/\d+\.log$/.test(given) ? given : resolve(given);
  return withStack(context, async (stack) => {
    if (!(await agrees(context, `Replace the state of ${stack.name} with ${given}?`))) return declined(context);
    const edit = await stack.state.import(path, { force: context.flags.force });
    return editOutcome(
      context,
      edit,
      `The state now holds ${countOf(edit.resources.length, 'resource')}. Nothing real was changed.`,
    );
  });
}

async function listSnapshots(context: Context): Promise<Outcome> {
  const kept = await withStack(context, (stack) => stack.state.snapshots());
  if (kept.length === 0) return proseOutcome(kept, 'This stack has no snapshots or backups.\n');
  const rows = kept.map(({ name, time, damaged, serial, resources = 0 }) => [
    name,
    time.replace(/T(.{8}).*/, ' $1 UTC'),
    ...(damaged ? ['damaged'] : [`serial ${serial}`, countOf(resources, 'resource')]),
  ]);
  const table = alignRows(
    rows.map((row) => row.map(escapeLine)),
    '',
  ).join('\n');
  return proseOutcome(kept, `${table}\n\nTo go back to one: drystone state restore NAME${stackFlag(context)}\n`);
}

export function restoreState(context: Context): Promise<Outcome> {
  const [name] = context.args;
  if (name === undefined) return listSnapshots(context);
  requireConsent(context, 'state restore');
  return withStack(context, async (stack) => {
    const question = `Take the state of ${stack.name} back to ${name}, and stop tracking what was created after it?`;
    if (!(await agrees(context, question))) return declined(context);
    const edit = await stack.state.restore(name);
    const holds = `The state now holds ${countOf(edit.resources.length, 'resource')}. Nothing real was changed.`;
    const next =
      'Before the next up, look in "drystone history" for what was created since, and import it with --take-over.';
    return editOutcome(context, edit, `${holds} ${next}`);
  });
}

export function unlockState(context: Context): Promise<Outcome> {
  return withStack(context, async (stack) => {
    const locks = await stack.state.locks();
    if (locks.length === 0) return proseOutcome([], `The stack ${stack.name} is not locked.\n`);
    requireConsent(context, 'state unlock');
    if (!(await agrees(context, `${locks.map(({ holder }) => holder).join('; ')}. Free the lock?`)))
      return declined(context);
    const freed = await stack.state.unlock(locks);
    return proseOutcome(freed, 'Freed the lock. The state itself was not changed, so there is nothing to undo.\n');
  });
}

export async function migrateState(context: Context): Promise<Outcome> {
  const [place = ''] = context.args;
  const moved = await withStack(context, (stack) => stack.state.migrate(place));
  const lines = [
    `Copied the state, with ${countOf(moved.resources, 'resource')}, to ${moved.to} and verified it.`,
    `The stack file now points there: commit it. ${moved.from} keeps its copy as a backup.`,
    `To undo this: drystone state migrate ${moved.from}${stackFlag(context)}`,
  ];
  return proseOutcome(moved, `${lines.map(escapeLine).join('\n')}\n`);
}
