import { actionsOn, type Actor } from '../access/actor.js';
import { describeOrder } from '../catalogue/orders.js';
import type { Db } from '../database/tables.js';
import { markOf, timeOf } from '../http/schemas.js';
import { BRIEF_COLUMNS, briefOf } from '../runs/describe-runs.js';
import type { RunBrief } from '../runs/schemas.js';
import type { Stack } from './schemas.js';
import { nameOf, tagsOf, type StackRow } from './stacks.js';

/** The last run of each stack, and those that wait for approval. */
async function notableRuns(db: Db, actor: Actor, rows: readonly StackRow[]): Promise<Map<string, RunBrief[]>> {
  const stacks = new Map(rows.map((row) => [row.id, row]));
  const ids = ['', ...stacks.keys()];
  const waiting = db.selectFrom('runs').select(BRIEF_COLUMNS).where('status', '=', 'waiting').where('stack', 'in', ids);
  const found = await db
    .selectFrom('stacks')
    .innerJoin('runs', (join) => join.onRef('runs.stack', '=', 'stacks.id').onRef('runs.number', '=', 'last_run'))
    .select(BRIEF_COLUMNS)
    .where('stacks.id', 'in', ids)
    .union(waiting)
    .execute();
  const runs = new Map(rows.map(({ id }): [string, RunBrief[]] => [id, []]));
  for (const run of found.sort((one, other) => one.number - other.number)) {
    runs.get(run.stack)?.push(briefOf(actor, stacks.get(run.stack) as StackRow, run));
  }
  return runs;
}

/** It makes the same number of queries for any number of stacks. */
export async function describeStacks(db: Db, actor: Actor, rows: readonly StackRow[]): Promise<Stack[]> {
  const ids = rows.map(({ id }) => id);
  const tags = await tagsOf(db, ids);
  const ordered = await db
    .selectFrom('orders')
    .selectAll()
    .where('stack', 'in', ['', ...ids])
    .execute();
  const orders = new Map(ordered.map((order) => [order.stack, describeOrder(order)]));
  const notable = await notableRuns(db, actor, rows);
  return rows.map((row) => {
    const runs = notable.get(row.id) ?? [];
    const lastRun = runs.at(-1);
    return {
      project: row.project,
      name: row.name,
      description: row.description,
      sandbox: row.sandbox === 1,
      requiresApproval: row.requires_approval === 1,
      environments: JSON.parse(row.environments) as string[],
      version: row.version,
      tags: tags.get(row.id) ?? {},
      ...markOf(row),
      created: timeOf(row.created),
      allowed: actionsOn(actor, nameOf(row)),
      ...(lastRun && { lastRun }),
      waitingForMe: runs.filter(({ waitsForMe }) => waitsForMe).map(({ number }) => number),
      ...(row.drift !== null && { drift: { count: row.drift, checked: timeOf(row.drift_checked ?? 0) } }),
      ...(orders.has(row.id) && { order: orders.get(row.id) }),
    };
  });
}

export async function describeStack(db: Db, actor: Actor, row: StackRow): Promise<Stack> {
  return (await describeStacks(db, actor, [row]))[0] as Stack;
}
