import type { Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import type { Tx } from '../database/tables.js';
import { conflict, invalid } from '../http/refusal.js';
import type { Storage } from '../server.js';
import { stackId, type StackName, type StackRow } from './stacks.js';

export interface NewStack extends StackName {
  readonly description?: string | undefined;
  readonly sandbox?: boolean | undefined;
  readonly requiresApproval: boolean;
  /** Without it, approval is turned on when the server first deploys a real stack. */
  readonly approvalChosen?: boolean | undefined;
  readonly environments?: readonly string[] | undefined;
  readonly mark?: string | undefined;
}

/** False if the project exists. */
export async function createProject(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  name: string,
  description = '',
): Promise<boolean> {
  const row = await tx
    .insertInto('projects')
    .values({ name, description, created: storage.now() })
    .onConflict((existing) => existing.doNothing())
    .returning('name')
    .executeTakeFirst();
  if (row) await audit(storage, tx, actor, 'project.create', { project: name });
  return row !== undefined;
}

export function refuseRealInDemo({ isDemo }: Storage, sandbox: boolean): void {
  if (!isDemo || sandbox) return;
  const hint = 'Choose a sandbox. For real stacks, start a server of your own: drystone server --data ./server';
  throw invalid('the demo has no real stacks, since it forgets everything when it stops', hint);
}

/** Makes the project too, if it is new. The caller checks the actor's right. */
export async function createStack(storage: Storage, tx: Tx, actor: Actor, request: NewStack): Promise<StackRow> {
  const { project, stack, description = '', sandbox = false, requiresApproval, environments = [], mark } = request;
  refuseRealInDemo(storage, sandbox);
  await createProject(storage, tx, actor, project);
  const columns = {
    description,
    environments: JSON.stringify(environments),
    mark,
    sandbox: Number(sandbox),
    requires_approval: Number(requiresApproval),
    approval_chosen: Number(request.approvalChosen ?? false),
  };
  const row = await tx
    .insertInto('stacks')
    .values({ id: stackId(request), project, name: stack, ...columns, created: storage.now() })
    .onConflict((existing) => existing.doNothing())
    .returningAll()
    .executeTakeFirst();
  if (!row) throw conflict(`the stack ${stackId(request)} exists already`);
  await audit(storage, tx, actor, 'stack.create', {
    project,
    stack,
    details: { sandbox, requiresApproval, ...(environments.length > 0 && { environments: [...environments] }) },
  });
  return row;
}
