import { actionsOn, type Actor } from '../access/actor.js';
import type { Db } from '../database/tables.js';
import { timeOf } from '../http/schemas.js';
import type { Stack } from './schemas.js';
import { nameOf, tagsOf, type StackRow } from './stacks.js';

/** It makes the same number of queries for any number of stacks. */
export async function describeStacks(db: Db, actor: Actor, rows: readonly StackRow[]): Promise<Stack[]> {
  const tags = await tagsOf(
    db,
    rows.map(({ id }) => id),
  );
  return rows.map((row) => ({
    project: row.project,
    name: row.name,
    description: row.description,
    sandbox: row.sandbox === 1,
    requiresApproval: row.requires_approval === 1,
    environments: JSON.parse(row.environments) as string[],
    tags: tags.get(row.id) ?? {},
    created: timeOf(row.created),
    allowed: actionsOn(actor, nameOf(row)),
  }));
}

export async function describeStack(db: Db, actor: Actor, row: StackRow): Promise<Stack> {
  return (await describeStacks(db, actor, [row]))[0] as Stack;
}
