/** The policies that an administrator sets. Each run of a stack that one covers is handed its rule. */
import Type, { type Static } from 'typebox';
import type { StackContext } from '../../cloud/team/protocol.js';
import type { Db } from '../database/tables.js';
import { AnyJson, Count, Fields, Name, Named, Text } from '../http/schemas.js';
import { tagsOf, type StackRow } from '../stacks/stacks.js';

const Words = Type.Array(Text(200), { maxItems: 200 });
const COMMON = {
  stacks: Type.Optional(Words),
  onDestroy: Type.Optional(Type.Boolean()),
  level: Type.Optional(Type.Enum(['block', 'warn'])),
};

/** A policy in a project's own TypeScript could be changed by the program that it judges, so only `std:` is taken. */
const Rule = Type.Union([
  Fields({
    ...COMMON,
    types: Type.Optional(Words),
    when: Type.Optional(Text(10_000)),
    require: Text(10_000),
    message: Type.Optional(Text()),
  }),
  Fields({ ...COMMON, source: Type.String({ pattern: '^std:[A-Za-z]+$' }), config: Type.Optional(Named(AnyJson)) }),
]);

export const PolicyDefinition = Fields({
  description: Type.Optional(Text()),
  projects: Type.Optional(Type.Array(Name, { maxItems: 200, description: 'All projects if left out or empty' })),
  /** A stack must have all of these. */
  tags: Type.Optional(Named(Text(200), Name)),
  rule: Rule,
});
export type PolicyDefinition = Static<typeof PolicyDefinition>;

export const Policy = Fields({ name: Name, version: Count, ...PolicyDefinition.properties });
export type Policy = Static<typeof Policy>;

export async function readPolicies(db: Db): Promise<Policy[]> {
  const rows = await db.selectFrom('policies').selectAll().orderBy('name').execute();
  return rows.map(({ definition, ...row }) => ({ ...row, ...(JSON.parse(definition) as PolicyDefinition) }));
}

export function covers(
  { projects = [], tags = {} }: PolicyDefinition,
  stack: StackRow,
  has: Record<string, string> = {},
): boolean {
  const inProject = projects.length === 0 || projects.includes(stack.project);
  return inProject && Object.entries(tags).every(([name, value]) => has[name] === value);
}

export async function policiesFor(db: Db, stack: StackRow): Promise<StackContext['policies']> {
  const tags = (await tagsOf(db, [stack.id])).get(stack.id);
  return (await readPolicies(db))
    .filter((policy) => covers(policy, stack, tags))
    .map(({ name, rule }) => ({ name, rule }));
}
