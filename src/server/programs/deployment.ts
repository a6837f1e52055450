/** Where a stack's program comes from, and what its jobs may read. */
import Type, { type Static } from 'typebox';
import type { Db } from '../database/tables.js';
import { Fields, markOf, Name, Text } from '../http/schemas.js';
import type { Storage } from '../server.js';

export const Branch = Type.String({
  maxLength: 200,
  pattern: '^(?![-/])(?!.*\\.\\.)(?!.*@\\{)[^\\x00-\\x20\\x7f~^:?*\\[\\\\]+$',
  description: 'The name of a git branch',
});
export const Commit = Type.String({ pattern: '^([0-9a-f]{40}|[0-9a-f]{64})$', description: "A commit's full id" });
export const Folder = Type.String({
  maxLength: 500,
  pattern: '^(?!/)(?!(.*/)?\\.\\.(/|$))[^\\x00-\\x1f\\\\:]*$',
  description: "The program's folder within the source, such as infra/shop. Empty for the top",
});

export const DeploymentSettings = Fields({
  git: Type.Optional(
    Fields({
      repository: Text(2000),
      branch: Branch,
      folder: Type.Optional(Folder),
      credentials: Type.Optional(
        Fields({
          user: Text(200),
          password: Type.Optional(
            Type.String({ minLength: 1, maxLength: 10_000, description: 'Never read back. Leave it out to keep it' }),
          ),
        }),
      ),
    }),
  ),
  /** The stack file to use if the program has none of this stack's name. */
  baseStack: Type.Optional(Name),
  /** What a push to the branch starts. Nothing if left out. */
  onPush: Type.Optional(Type.Enum(['preview', 'up'])),
  reads: Type.Optional(
    Type.Array(Type.String({ pattern: '^[A-Za-z0-9_.-]{1,100}/[A-Za-z0-9_.-]{1,100}$' }), {
      maxItems: 50,
      description: "Other stacks whose state and secrets this stack's trusted jobs may read, each as PROJECT/STACK",
    }),
  ),
});
export type DeploymentSettings = Static<typeof DeploymentSettings>;

export interface Deployment extends DeploymentSettings {
  /** 0 before the first change. */
  readonly version: number;
  /** An administrator of the whole server chose the repository, the branch and the folder. */
  readonly byAdministrator?: boolean;
  readonly mark?: string;
}

export const sealDeployment = ({ vault }: Storage, id: string, deployment: Deployment): string =>
  vault.seal(`deployment ${id}`, JSON.stringify(deployment));

export async function readDeployment({ vault }: Storage, db: Db, id: string): Promise<Deployment> {
  const row = await db.selectFrom('deployments').select(['sealed', 'mark']).where('stack', '=', id).executeTakeFirst();
  return row
    ? { ...(JSON.parse(vault.open(`deployment ${id}`, row.sealed)) as Deployment), ...markOf(row) }
    : { version: 0 };
}
