/**
 * Records which resources have written a file at each path, as a list of ownership marks with the latest last. A file's
 * timestamp cannot prove that it belongs to another resource, because any timestamp could come from some mark.
 * A record can only take a file away from an earlier owner. Without a record, a resource owns the file at its path.
 */
import { createHash } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';

export interface Owner {
  readonly dir: string;
  readonly id: string;
  readonly mark: string;
}

function recordPath({ dir, id }: Owner): string {
  return join(dir, '.drystone', '.file-owners', createHash('sha256').update(id).digest('hex'));
}

async function marksOf(owner: Owner): Promise<string[]> {
  const text = await readFile(recordPath(owner), 'utf8').catch(() => '');
  return text.split('\n').filter((mark) => mark !== '');
}

/** Failures are ignored, so that a project in a read-only folder can still write files elsewhere. */
async function saveMarks(owner: Owner, marks: readonly string[]): Promise<void> {
  const record = recordPath(owner);
  const save = async (): Promise<void> => {
    if (marks.length === 0) return rm(record, { force: true });
    if (await mkdir(dirname(record), { recursive: true })) await writeFile(join(dirname(record), '.gitignore'), '*\n');
    await writeFile(record, marks.join('\n'));
  };
  await save().catch(() => undefined);
}

const without = (marks: readonly string[], { mark }: Owner): string[] => marks.filter((each) => each !== mark);

export async function recordOwner(owner: Owner): Promise<void> {
  const marks = await marksOf(owner);
  if (marks.at(-1) !== owner.mark) await saveMarks(owner, [...without(marks, owner), owner.mark]);
}

export async function forgetOwner(owner: Owner): Promise<void> {
  await saveMarks(owner, without(await marksOf(owner), owner));
}

/** Returns the mark of the resource that last wrote at the path, if that is another resource. */
export async function otherOwner(owner: Owner): Promise<string | undefined> {
  const last = (await marksOf(owner)).at(-1);
  return last === owner.mark ? undefined : last;
}

/** Whether another resource has created a file at the path since this one did. An imported file has no record. */
export async function isSuperseded(owner: Owner): Promise<boolean> {
  return (await marksOf(owner)).slice(0, -1).includes(owner.mark);
}

const queues = new Map<string, Promise<unknown>>();

/** Runs one change at a time for each path, so that each change finds the file and its record in agreement. */
export function withPathLock<T>(owner: Owner, work: () => Promise<T>): Promise<T> {
  const record = recordPath(owner);
  const result = (queues.get(record) ?? Promise.resolve()).then(work);
  const done: Promise<unknown> = result
    .catch(() => undefined)
    .then(() => queues.get(record) === done && queues.delete(record));
  queues.set(record, done);
  return result;
}
