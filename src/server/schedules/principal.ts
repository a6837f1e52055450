/** A person or a team that has set or approved a schedule. Their rights are looked up each time that it acts. */
import { actionsOn, type Actor } from '../access/actor.js';
import { rightsOf } from '../access/tokens.js';
import type { Db } from '../database/tables.js';
import type { StackName } from '../stacks/stacks.js';

interface Principal {
  readonly name: string;
  /** For a team, the person who made its token. */
  readonly person?: string | undefined;
  readonly team?: string | undefined;
}

/** The caller, as a schedule stores them. The token is left out, so that the schedule outlasts it. */
export async function principalOf(db: Db, { name, person, token = '' }: Actor): Promise<string> {
  const row = await db.selectFrom('tokens').select('team').where('id', '=', token).executeTakeFirst();
  // A token that was revoked a moment ago leaves nobody.
  const principal: Principal = row ? { name, person, team: row.team ?? undefined } : { name };
  return JSON.stringify(principal);
}

/** A stored principal, with the rights that they have on the stack now. */
export async function actorNow(db: Db, stored: string, stack: StackName): Promise<Actor> {
  const { name, person, team } = JSON.parse(stored) as Principal;
  const people = db.selectFrom('people').select('disabled');
  const account = await people.where('name', '=', person ?? '').executeTakeFirst();
  const rights = account?.disabled ? [] : await rightsOf(db, team === undefined ? { person: person ?? '' } : { team });
  const actor: Actor = { kind: team === undefined ? 'person' : 'team', name, person, team, rights };
  return { ...actor, rights: [{ ...stack, actions: actionsOn(actor, stack) }] };
}
