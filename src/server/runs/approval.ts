/** Who may let a plan be applied. */
import { canonicalAddress, isWithin } from '../../core/address.js';
import { can, isPerson, type Actor } from '../access/actor.js';
import { OPERATOR } from '../access/admin-token.js';
import { ROLE_NAMES, ROLES } from '../access/roles.js';
import { approveEndDate } from '../catalogue/orders.js';
import type { Db, Tx } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import { addJob } from '../queue/jobs.js';
import type { Storage } from '../server.js';
import { nameOf, type StackRow } from '../stacks/stacks.js';
import { auditRun, listIn, moveRun, type RunRow } from './runs.js';

const APPROVING_ROLES = ROLE_NAMES.filter((role) => ROLES[role].includes('approve'));
const MOST_OUTER_ADDRESSES = 1000;

/** What is to be approved: a run, or a destroy in advance. */
export interface Proposal {
  /** The people who asked for it. */
  readonly authors: readonly string[];
  /** False if it changes nothing but a sandbox. */
  readonly isReal: boolean;
}

export function proposalOf({ authors, is_real }: Pick<RunRow, 'authors' | 'is_real'>): Proposal {
  return { authors: listIn(authors), isReal: is_real === 1 };
}

export function mayApprove(actor: Actor, stack: StackRow, { authors, isReal }: Proposal): boolean {
  const name = nameOf(stack);
  const isAuthor = authors.includes(actor.person ?? '');
  // Whoever asked may also be the one who can read the data folder.
  const isSecondPerson = isPerson(actor) && !isAuthor && actor.person !== OPERATOR;
  if (isSecondPerson && can(actor, 'approve', name)) return true;
  if (stack.requires_approval) return false;
  return can(actor, 'deploy', name) || (!isReal && isAuthor && can(actor, 'request', name));
}

/** The account of `drystone server token` is nobody whom one could ask. */
async function otherApprover(db: Db, stack: StackRow, authors: readonly string[]): Promise<string | undefined> {
  const row = await db
    .selectFrom('grants')
    .leftJoin('members', 'members.team', 'grants.team')
    .innerJoin('people', (join) =>
      join.on((on) => on('people.name', '=', on.fn.coalesce('grants.person', 'members.person'))),
    )
    .select('people.name')
    .where('role', 'in', APPROVING_ROLES)
    .where((where) => where.or([where('project', 'is', null), where('project', '=', stack.project)]))
    .where((where) => where.or([where('stack', 'is', null), where('stack', '=', stack.id)]))
    .where('disabled', '=', 0)
    .where('invited', '=', 0)
    .where('people.name', 'not in', [OPERATOR, ...authors])
    .orderBy('people.name')
    .executeTakeFirst();
  return row?.name;
}

/** An administrator may approve their own request only while nobody else could. */
export async function mayOverride(db: Db, actor: Actor, stack: StackRow, { authors }: Proposal): Promise<boolean> {
  return isPerson(actor) && can(actor, 'administer', nameOf(stack)) && !(await otherApprover(db, stack, authors));
}

/** Refuses an actor who may not approve. True if it takes the override, which the caller must audit. */
export async function requireApprover(
  db: Db,
  actor: Actor,
  stack: StackRow,
  proposal: Proposal,
  override = false,
): Promise<boolean> {
  if (mayApprove(actor, stack, proposal)) return false;
  if (!isPerson(actor) || !can(actor, 'approve', nameOf(stack))) {
    const roles = stack.requires_approval ? 'approver or admin' : 'approver, deployer or admin';
    const hint = `Ask a person who has the role ${roles}.`;
    throw new Refusal(403, 'forbidden', `${actor.name} may not approve a plan in ${stack.id}`, hint);
  }
  const isAlone = await mayOverride(db, actor, stack, proposal);
  if (isAlone && override) return true;
  const other = await otherApprover(db, stack, proposal.authors);
  const hint = isAlone
    ? 'Nobody else can approve it, so you may use the override. The audit log records that.'
    : `Ask ${other ? `another approver, such as ${other}` : 'an administrator to give someone else the role approver'}.`;
  const cause = actor.person === OPERATOR ? `the account ${OPERATOR} is no second person` : 'you asked for this change';
  throw new Refusal(403, 'own-request', `${cause}, so someone else must approve it`, hint);
}

/** The addresses whose loss the consent does not cover. That of a loop or a component covers all that is in it. */
export function withoutConsent(run: RunRow, consent: boolean | readonly string[] = false): string[] {
  if (consent === true) return [];
  const named = new Set(consent || []);
  const unnamed = listIn(run.data_loss).filter((address) => !named.has(address));
  const outers = [...named].slice(0, MOST_OUTER_ADDRESSES).flatMap((text) => canonicalAddress(text) ?? []);
  return unnamed.filter((address) => !outers.some((outer) => isWithin(address, outer)));
}

/** Queues the apply. There is no `approver` if the run needs none. */
export async function approveRun(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  run: RunRow,
  { approver = null, overridden = false }: { readonly approver?: string | null; readonly overridden?: boolean },
): Promise<RunRow> {
  if (!run.trusted) throw new Error('an untrusted source cannot be applied');
  const ends = await approveEndDate(tx, run, approver);
  const details = { digest: run.digest, dataLoss: listIn(run.data_loss), approver, overridden, ...(ends && { ends }) };
  if (overridden) await auditRun(storage, tx, actor, run, 'run.override', details);
  await addJob(storage, tx, {
    stack: run.stack,
    run: run.id,
    phase: 'apply',
    in_order: 1,
    confinement: run.confinement,
  });
  return moveRun(storage, tx, actor, run, { status: 'approved', approver, overridden: Number(overridden) }, details);
}
