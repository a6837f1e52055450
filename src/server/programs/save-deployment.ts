import { can, requireRight, type Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import type { Tx } from '../database/tables.js';
import { invalid, requireVersion } from '../http/refusal.js';
import { markOf } from '../http/schemas.js';
import type { Storage } from '../server.js';
import { stacksChanged } from '../stacks/changed.js';
import { findStack, nameOf, splitId, type StackRow } from '../stacks/stacks.js';
import { requireNoCommand } from '../state/files.js';
import { readDeployment, sealDeployment, type Deployment, type DeploymentSettings } from './deployment.js';

type Git = NonNullable<DeploymentSettings['git']>;

/** Turns approval on for a real stack that the server is to deploy, unless an administrator has chosen. */
export async function requireApprovalByDefault(storage: Storage, tx: Tx, actor: Actor, stack: StackRow): Promise<void> {
  if (stack.sandbox || stack.requires_approval || stack.approval_chosen) return;
  await requireNoCommand(storage, tx, stack.id);
  const changed = { requires_approval: 1, version: stack.version + 1 };
  await tx.updateTable('stacks').set(changed).where('id', '=', stack.id).execute();
  await audit(storage, tx, actor, 'stack.update', { ...nameOf(stack), details: { requiresApproval: true } });
  await stacksChanged(storage, tx, actor, [stack.id], 'it began to require approval');
}

function checkRepository(repository: string): void {
  const url = URL.canParse(repository) && !/[\s\\]/.test(repository) ? new URL(repository) : undefined;
  if (!url || !/^https?:\/\//.test(repository)) {
    throw invalid('the repository needs an https:// address', 'Such as: https://git.example.com/acme/shop.git');
  }
  if (url.username || url.password || url.search || url.hash) {
    const hint = 'Give the user and the password as credentials, which are stored encrypted.';
    throw invalid("the repository's address cannot hold a user, a password, ? or #", hint);
  }
}

/** A kept password never follows a change of the repository, which would send it to another host. */
function withKeptPassword(git: Git, old: Git | undefined): Git {
  if (!git.credentials || git.credentials.password !== undefined) return git;
  const password = old?.repository === git.repository ? old.credentials?.password : undefined;
  if (password === undefined) throw invalid('the credentials have no password', 'Give the one for this repository.');
  return { ...git, credentials: { ...git.credentials, password } };
}

const placeOf = (git: Git | undefined): string => JSON.stringify([git?.repository, git?.branch, git?.folder ?? '']);

/** The caller has locked the stack, and checked that the actor may administer it. */
export async function saveDeployment(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  stack: StackRow,
  {
    version: seen,
    mark: givenMark,
    ...given
  }: DeploymentSettings & { readonly version?: number; readonly mark?: string },
): Promise<Deployment> {
  const old = await readDeployment(storage, tx, stack.id);
  requireVersion('the deployment settings', seen, old.version);
  if (given.git) checkRepository(given.git.repository);
  else if (given.onPush) throw invalid('onPush needs a git repository');
  for (const id of given.reads?.filter((one) => !old.reads?.includes(one)) ?? []) {
    requireRight(actor, 'read-state', splitId(id));
    requireRight(actor, 'use-key', splitId(id));
    await findStack(tx, splitId(id));
  }

  const git = given.git && withKeptPassword(given.git, old.git);
  const byAdministrator =
    can(actor, 'administer') || (old.byAdministrator === true && placeOf(git) === placeOf(old.git));
  const deployment = { ...given, ...(git && { git }), version: old.version + 1, byAdministrator };
  // Settings that have been emptied belong to nobody.
  const mark = Object.keys(given).length === 0 ? null : (givenMark ?? old.mark ?? null);
  const row = {
    stack: stack.id,
    version: deployment.version,
    mark,
    sealed: sealDeployment(storage, stack.id, deployment),
  };
  await tx
    .insertInto('deployments')
    .values(row)
    .onConflict((existing) => existing.column('stack').doUpdateSet(row))
    .execute();
  const details = {
    version: row.version,
    ...(git && { repository: git.repository, branch: git.branch }),
    reads: given.reads ?? [],
  };
  await audit(storage, tx, actor, 'deployment.update', { ...nameOf(stack), details });
  await stacksChanged(storage, tx, actor, [stack.id], 'its deployment settings changed');
  if (git) await requireApprovalByDefault(storage, tx, actor, stack);
  return { ...deployment, ...markOf(row) };
}
