/** Who may let a plan be applied. */
import { canonicalAddress, isWithin } from '../../core/address.js';
import { can, isPerson, type Actor } from '../access/actor.js';
import { OPERATOR } from '../access/admin-token.js';
import { peopleWho } from '../access/grants.js';
import { approveEndDate } from '../catalogue/orders.js';
import type { Db, Tx } from '../database/tables.js';
import { Refusal } from '../http/refusal.js';
import { addJob } from '../queue/jobs.js';
import type { Storage } from '../server.js';
import { nameOf, type StackRow } from '../stacks/stacks.js';
import { auditRun, listIn, moveRun, type RunRow } from './runs.js';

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

async function otherApprover(db: Db, stack: StackRow, authors: readonly string[]): Promise<string | undefined> {
  return (await peopleWho(db, 'approve', nameOf(stack))).find((name) => !authors.includes(name));
}

/**
 * The people who are no second person for what this actor asks, besides those in `known`. A shared token does not say
 * who used it. That of `operator` stands for the server's administrators, who have the override. A team's stands for
 * its maker, and also for its members unless that would leave nobody to approve.
 */
export async function authorsOf(
  db: Db,
  stack: StackRow,
  { person, team }: Pick<Actor, 'person' | 'team'>,
  known: readonly string[] = [],
): Promise<string[]> {
  const named = person === undefined ? [...known] : [person, ...known];
  const operators = person === OPERATOR ? await peopleWho(db, 'administer') : [];
  if (team === undefined) return [...named, ...operators];
  const members = await db.selectFrom('members').select('person').where('team', '=', team).execute();
  const all = [...named, ...operators, ...members.map((member) => member.person)];
  return (await otherApprover(db, stack, all)) ? all : named;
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
  const cause =
    actor.person === OPERATOR
      ? `the account ${OPERATOR} is no second person`
      : 'you asked for this change, or share the token that did';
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
