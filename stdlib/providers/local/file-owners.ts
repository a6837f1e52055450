/**
 * Which objects have written a file at a path, latest last. The stamp on a file cannot say that it is somebody else's,
 * since any time of modification looks like the stamp of some mark. So the project's folder keeps a note for each path.
 * A note only ever takes a file away from an earlier owner: without one, a file is taken to be its resource's.
 */
import { createHash } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export interface Owner {
  readonly dir: string;
  readonly id: string;
  readonly mark: string;
}

function noteOf({ dir, id }: Owner): string {
  return join(dir, '.drystone', '.file-owners', createHash('sha256').update(id).digest('hex'));
}

async function marksOf(owner: Owner): Promise<string[]> {
  const text = await readFile(noteOf(owner), 'utf8').catch(() => '');
  return text.split('\n').filter((mark) => mark !== '');
}

/** A project's folder that is read-only must not keep a file elsewhere from being written, so failures are let go. */
async function saveMarks(owner: Owner, marks: readonly string[]): Promise<void> {
  const note = noteOf(owner);
  const save = async (): Promise<void> => {
    if (marks.length === 0) return rm(note, { force: true });
    if (await mkdir(dirname(note), { recursive: true })) await writeFile(join(dirname(note), '.gitignore'), '*\n');
    await writeFile(note, marks.join('\n'));
  };
  await save().catch(() => undefined);
}

const without = (marks: readonly string[], { mark }: Owner): string[] => marks.filter((each) => each !== mark);

export async function noteOwner(owner: Owner): Promise<void> {
  const marks = await marksOf(owner);
  if (marks.at(-1) !== owner.mark) await saveMarks(owner, [...without(marks, owner), owner.mark]);
}

export async function forgetOwner(owner: Owner): Promise<void> {
  await saveMarks(owner, without(await marksOf(owner), owner));
}

/** The mark of the object that wrote at the path last, unless it is this one. */
export async function otherOwner(owner: Owner): Promise<string | undefined> {
  const last = (await marksOf(owner)).at(-1);
  return last === owner.mark ? undefined : last;
}

/** True if another object has made a file at the path since this one did. One that was imported is in no note. */
export async function isSuperseded(owner: Owner): Promise<boolean> {
  return (await marksOf(owner)).slice(0, -1).includes(owner.mark);
}

const queues = new Map<string, Promise<unknown>>();

/** One change at a time for each path, so that a file and its note always agree when the next one looks. */
export function inTurn<T>(owner: Owner, work: () => Promise<T>): Promise<T> {
  const note = noteOf(owner);
  const result = (queues.get(note) ?? Promise.resolve()).then(work);
  const done: Promise<unknown> = result
    .catch(() => undefined)
    .then(() => queues.get(note) === done && queues.delete(note));
  queues.set(note, done);
  return result;
}
