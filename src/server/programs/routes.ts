import Type, { type Static } from 'typebox';
import type { ProgramOutline } from '../../jobs/protocol.js';
import { audit } from '../audit/record.js';
import { conflict } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Count, Described, Fields, IN_STACK, MARKED, STACK_URL } from '../http/schemas.js';
import { findStack, lockStack, stackId } from '../stacks/stacks.js';
import { Commit, DeploymentSettings, readDeployment, type Deployment } from './deployment.js';
import { saveDeployment } from './save-deployment.js';
import { currentProgram, Digest, readOutline, saveSource, sealSource, SOURCE_LIMIT, ZIP, Zip } from './sources.js';

const MOST_UNUSED_UPLOADS = 20;

const ShownDeployment = Fields({ ...DeploymentSettings.properties, ...MARKED, version: Count });
export type ShownDeployment = Static<typeof ShownDeployment>;

const Program = Fields({
  /** Left out until the server has applied an `up`. */
  deployed: Type.Optional(Fields({ digest: Digest, folder: Type.String(), commit: Type.Optional(Commit) })),
  outline: Type.Optional(Described<ProgramOutline>("The config declarations, and the values of the stack's files")),
});
export type Program = Static<typeof Program>;

function show({ git, ...rest }: Deployment): ShownDeployment {
  const credentials = git?.credentials && { credentials: { user: git.credentials.user } };
  return { ...rest, ...(git && { git: { ...git, ...credentials } }) };
}

export const PROGRAM_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: `${STACK_URL}/deployment`,
    summary: "Get a stack's deployment settings, without the password",
    access: 'read',
    params: IN_STACK,
    response: ShownDeployment,
    handle: async ({ server, params }) =>
      show(await readDeployment(server, server.db, (await findStack(server.db, params)).id)),
  }),
  route({
    method: 'PUT',
    url: `${STACK_URL}/deployment`,
    summary: "Replace a stack's deployment settings. With a version, it is refused if they have changed since",
    access: 'administer',
    params: IN_STACK,
    body: Fields({ ...DeploymentSettings.properties, ...MARKED, version: Type.Optional(Count) }),
    response: ShownDeployment,
    handle: ({ server, actor, params, body }) =>
      server.change(async (tx) => show(await saveDeployment(server, tx, actor, await lockStack(tx, params), body))),
  }),
  route({
    method: 'GET',
    url: `${STACK_URL}/program`,
    summary: 'Get the program that the server last deployed, and what a settings form needs to know of it',
    access: 'read',
    params: IN_STACK,
    response: Program,
    async handle({ server: { db }, params }) {
      const { id } = await findStack(db, params);
      const program = await currentProgram(db, id);
      const outline = await readOutline(db, id);
      const commit = program?.git_commit && { commit: program.git_commit };
      return {
        ...(program && { deployed: { digest: program.source, folder: program.folder, ...commit } }),
        ...(outline && { outline }),
      };
    },
  }),
  route({
    method: 'POST',
    url: `${STACK_URL}/sources`,
    summary: 'Upload a program as a zip. It is kept for an hour, unless a run names its digest',
    access: 'change-program',
    params: IN_STACK,
    body: Zip,
    accepts: ZIP,
    bodyLimit: SOURCE_LIMIT,
    response: Fields({ digest: Digest }),
    async handle({ server, actor, params, body }) {
      const source = await sealSource(server, stackId(params), body);
      const { digest, size } = source;
      return server.change(async (tx) => {
        const { id } = await lockStack(tx, params);
        await saveSource(server, tx, id, source);
        const used = tx.selectFrom('runs').select('source').where('stack', '=', id).where('source', 'is not', null);
        const unused = tx
          .selectFrom('sources')
          .select('digest')
          .where('stack', '=', id)
          .where('digest', 'not in', used);
        if ((await unused.execute()).length > MOST_UNUSED_UPLOADS) {
          throw conflict(`${id} has ${MOST_UNUSED_UPLOADS} uploads that no run uses`, 'Each is removed after an hour.');
        }
        await audit(server, tx, actor, 'source.upload', { ...params, target: digest, details: { size } });
        return { digest };
      });
    },
  }),
];
