import type { TokenKind } from '../database/access-tables.js';
import { Refusal } from '../http/refusal.js';
import { ACTIONS, ROLE_NAMES, ROLES, type Action } from './roles.js';

/** The server if it is empty, a project, or one of its stacks. */
export interface Scope {
  readonly project?: string | undefined;
  readonly stack?: string | undefined;
}

export interface Right extends Scope {
  readonly actions: readonly Action[];
}

/** What the token of one job allows. */
export interface JobAccess {
  /** The job's id. */
  readonly id: string;
  /** The number, the operation and the requester of its run, if it belongs to one. */
  readonly run?: number | undefined;
  readonly operation?: string | undefined;
  readonly requester?: string | undefined;
  /** False for a job that changes nothing, which gets the read-only identity where there is one. */
  readonly applies: boolean;
  /** Settings that stand in for the stack's own, sealed like those. */
  readonly settings?: string | undefined;
  readonly rights: readonly Right[];
}

/** Who is acting, as the server knows it. */
export interface Actor {
  /** `server` is the server's own doing, such as a schedule, or a command on its computer. */
  readonly kind: TokenKind | 'server' | 'anonymous';
  /** As the audit log shows it: a person's name, or such as `team:ops/ci`. */
  readonly name: string;
  /** The person who answers for it. For a team's token that is its maker, so it is no second person. */
  readonly person?: string | undefined;
  /** For a team's token, and for a schedule that one has set. */
  readonly team?: string | undefined;
  readonly token?: string | undefined;
  readonly job?: JobAccess | undefined;
  /** The client's network address. */
  readonly address?: string | undefined;
  readonly rights: readonly Right[];
}

export function serverActor(doing: string): Actor {
  return { kind: 'server', name: `server:${doing}`, rights: [{ actions: ROLES.admin }] };
}

/** True for a person who is signed in or uses a token of their own. */
export const isPerson = ({ kind }: Actor): boolean => kind === 'session' || kind === 'person';

export function can({ rights }: Actor, action: Action, { project, stack }: Scope = {}): boolean {
  return rights.some(
    (right) =>
      right.actions.includes(action) &&
      (right.project === undefined || right.project === project) &&
      (right.stack === undefined || right.stack === stack),
  );
}

export function actionsOn(actor: Actor, scope: Scope): Action[] {
  return (Object.keys(ACTIONS) as Action[]).filter((action) => can(actor, action, scope));
}

/** Throws a refusal that names the roles which would allow it. */
export function requireRight(actor: Actor, action: Action, scope: Scope = {}): void {
  if (can(actor, action, scope)) return;
  const where =
    scope.project === undefined ? 'on this server' : `in ${[scope.project, scope.stack].filter(Boolean).join('/')}`;
  const roles = ROLE_NAMES.filter((role) => ROLES[role].includes(action));
  const hint = roles.length > 0 ? `Ask an administrator for one of these roles: ${roles.join(', ')}.` : undefined;
  throw new Refusal(403, 'forbidden', `${actor.name} may not ${ACTIONS[action]} ${where}`, hint);
}
