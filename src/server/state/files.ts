/** A stack's state is a set of named files, as in every other store. */
import type { SelectQueryBuilder } from 'kysely';
import { formatLine, lockHolders, parseLine, type StateStore } from '../../state/index.js';
import { requireRight, type Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import type { Db, Tables, Tx } from '../database/tables.js';
import { conflict, Refusal } from '../http/refusal.js';
import { lostJob } from '../queue/jobs.js';
import type { Storage } from '../server.js';
import { stacksChanged } from '../stacks/changed.js';
import { createStack } from '../stacks/create-stack.js';
import { lockStack, stackId, type StackName } from '../stacks/stacks.js';

const isLock = (path: string): boolean => path.startsWith('locks/');
const altersPlans = (path: string): boolean => !isLock(path) && !path.startsWith('history/');

function objectIn(parse: () => unknown): Record<string, unknown> | undefined {
  try {
    const parsed = parse();
    return typeof parsed === 'object' && parsed !== null ? (parsed as Record<string, unknown>) : undefined;
  } catch {
    return undefined;
  }
}

export const historyEntryIn = (content: string): object | undefined =>
  objectIn(() => parseLine(content, { location: '' }));

/** Locks and history name the user that the server knows, whatever the client says. */
export function stamped(actor: Actor, path: string, content: string): string {
  if (altersPlans(path)) return content;
  const record = isLock(path) ? objectIn(() => JSON.parse(content)) : historyEntryIn(content);
  if (!record) return content;
  // A lock names the job itself, so that the server can remove it when the job has ended.
  const user = isLock(path) ? actor.name : (actor.job?.requester ?? actor.name);
  const json = JSON.stringify({ ...record, user });
  return isLock(path) ? json : formatLine(json);
}

/** The paths that start with the prefix. */
export function pathsIn(db: Db, id: string, prefix: string): SelectQueryBuilder<Tables, 'files', { path: string }> {
  const all = db.selectFrom('files').select('path').where('stack', '=', id).orderBy('path');
  return all.where((file) => file(file.fn('substr', ['path', file.lit(1), file.lit(prefix.length)]), '=', prefix));
}

/** The reading half of a store, for the server's own use. */
export function storeOf(db: Db, id: string): StateStore {
  const file = (path: string): SelectQueryBuilder<Tables, 'files', object> =>
    db.selectFrom('files').where('stack', '=', id).where('path', '=', path);
  const below = async (prefix: string): Promise<string[]> =>
    (await pathsIn(db, id, prefix).execute()).map(({ path }) => path.slice(prefix.length));
  const refuse = (): Promise<never> => Promise.reject(new Error('The server only reads state'));
  return {
    location: id,
    list: (folder) => below(`${folder}/`),
    paths: () => below(''),
    read: async (path) => (await file(path).select('content').executeTakeFirst())?.content,
    modified: async (path) => (await file(path).select('modified').executeTakeFirst())?.modified,
    create: refuse,
    replace: refuse,
    remove: refuse,
  };
}

/** True while someone holds the state's lock and keeps renewing it. */
export async function isLocked({ now }: Storage, db: Db, id: string): Promise<boolean> {
  const locks = await lockHolders(storeOf(db, id));
  return locks.some(({ dead, renewed, leaseMs = 0 }) => !dead && now() - renewed <= leaseMs);
}

/** Once approval is required, a command that is deploying could no longer record what it has made. */
export async function requireNoCommand(storage: Storage, db: Db, id: string): Promise<void> {
  if (!(await isLocked(storage, db, id))) return;
  throw conflict(`a command is using the stack ${id}, so it cannot begin to require approval`, 'Wait for it to end.');
}

/** A stack that is first written to from a command line requires no approval, since the server does not deploy it. */
async function createIfNew(storage: Storage, actor: Actor, name: StackName): Promise<void> {
  if (await storage.db.selectFrom('stacks').select('id').where('id', '=', stackId(name)).executeTakeFirst()) return;
  requireRight(actor, 'create-stack', name);
  await storage
    .change((tx) => createStack(storage, tx, actor, { ...name, requiresApproval: false }))
    .catch((thrown: unknown) => {
      if (!(thrown instanceof Refusal && thrown.status === 409)) throw thrown;
    });
}

export interface FileChange {
  readonly kind: 'write' | 'remove';
  readonly paths: readonly string[];
  /** False if it changed nothing. */
  apply(tx: Tx, id: string): Promise<boolean>;
}

/** What a lock holder does is audited as its lock and its snapshots. Any other change gets a row of its own. */
function actionsOf({ kind, paths }: FileChange, held: readonly string[]): [string, string[]] {
  const others = paths.filter((path) => !held.includes(path));
  if (paths.every(isLock)) return [kind === 'write' ? 'state.lock' : 'state.unlock', others];
  if (held.length === 0) return [`state.${kind}`, others];
  return ['state.save', kind === 'write' ? paths.filter((path) => path.startsWith('snapshots/')) : []];
}

/** Every change to a stack's files goes through this. It says whether anything changed. */
export async function changeFiles(
  storage: Storage,
  actor: Actor,
  name: StackName,
  change: FileChange,
): Promise<boolean> {
  const id = stackId(name);
  if (change.kind === 'write') await createIfNew(storage, actor, name);
  else if ((await pathsIn(storage.db, id, '').limit(1).execute()).length === 0) return false;
  return storage.change(async (tx) => {
    const stack = await lockStack(tx, name);
    if (!actor.job && (stack.requires_approval || stack.sandbox)) {
      const why = stack.sandbox ? "is one of the server's sandboxes" : 'requires approval';
      const message = `the stack ${id} ${why}, so only a run on the server may change its state`;
      throw new Refusal(403, 'run-required', message, 'Add --remote to the command to ask for such a run.');
    }
    // The token was checked before the body came, and the job may have ended since.
    const token = tx
      .selectFrom('tokens')
      .select('id')
      .where('id', '=', actor.token ?? '');
    if (actor.job && !(await token.executeTakeFirst())) throw lostJob();
    const locks = await pathsIn(tx, id, 'locks/').select('content').execute();
    const held = locks.filter(({ content }) => objectIn(() => JSON.parse(content))?.user === actor.name);
    if (!(await change.apply(tx, id))) return false;
    const [action, [target, ...more]] = actionsOf(
      change,
      held.map(({ path }) => path),
    );
    if (target) await audit(storage, tx, actor, action, { ...name, target, details: { files: more.length + 1 } });
    if (change.paths.some(altersPlans)) await stacksChanged(storage, tx, actor, [id], 'its state changed');
    return true;
  });
}
