/** The state store. A stack that does not exist yet has no files, and the first write makes it. */
import Type from 'typebox';
import { route, type Route } from '../http/route.js';
import { Done, Fields, IN_STACK, Page, pageOf, PAGING, STACK_URL, Text } from '../http/schemas.js';
import { stackId } from '../stacks/stacks.js';
import { changeFiles, pathsIn, stamped, type FileChange } from './files.js';

const FILE_URL = `${STACK_URL}/file`;
const FILE_LIMIT = 128 * 2 ** 20;

const path = Type.String({
  pattern: '^[A-Za-z0-9_-]{1,40}/[A-Za-z0-9_%][A-Za-z0-9_%.+&~() -]{0,399}$',
  description: 'FOLDER/NAME, such as journal/000000000007.log',
});
const WRITE = {
  url: FILE_URL,
  access: 'write-state',
  params: IN_STACK,
  query: { path },
  body: Fields({ content: Type.String() }),
  bodyLimit: FILE_LIMIT,
} as const;

function removal(paths: readonly string[]): FileChange {
  return {
    kind: 'remove',
    paths,
    async apply(tx, id) {
      const query = tx.deleteFrom('files').where('stack', '=', id).where('path', 'in', paths);
      return (await query.returning('path').execute()).length > 0;
    },
  };
}

function writing(file: { path: string; content: string; modified: number }, overwrite: boolean): FileChange {
  return {
    kind: 'write',
    paths: [file.path],
    async apply(tx, stack) {
      const row = await tx
        .insertInto('files')
        .values({ stack, ...file })
        .onConflict((old) => (overwrite ? old.columns(['stack', 'path']).doUpdateSet(file) : old.doNothing()))
        .returning('path')
        .executeTakeFirst();
      return row !== undefined;
    },
  };
}

export const FILE_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: `${STACK_URL}/files`,
    summary: "List the files of a stack's state whose paths start with `path`",
    access: 'read-state',
    params: IN_STACK,
    query: { ...PAGING, path: Type.Optional(Text(500)) },
    response: Page(Type.String()),
    async handle({ server, params, query }) {
      const rows = pathsIn(server.db, stackId(params), query.path ?? '').where('path', '>', query.after ?? '');
      const page = await pageOf(rows, query, (row) => row.path);
      return { ...page, items: page.items.map((row) => row.path) };
    },
  }),
  route({
    method: 'GET',
    url: FILE_URL,
    summary: "Read a file of a stack's state. The answer is empty if there is no such file",
    access: 'read-state',
    params: IN_STACK,
    query: { path, content: Type.Optional(Type.Boolean({ description: 'False gives only the time' })) },
    response: Fields({ content: Type.Optional(Type.String()), modified: Type.Optional(Type.Number()) }),
    handle: async ({ server, params, query }) =>
      (await server.db
        .selectFrom('files')
        .select('modified')
        .$if(query.content !== false, (file) => file.select('content'))
        .where('stack', '=', stackId(params))
        .where('path', '=', query.path)
        .executeTakeFirst()) ?? {},
  }),
  route({
    ...WRITE,
    method: 'POST',
    summary: "Write a file of a stack's state, unless it exists",
    response: Fields({ created: Type.Boolean() }),
    async handle({ server, actor, params, query, body }) {
      const file = { path: query.path, content: body.content, modified: server.now() };
      return { created: await changeFiles(server, actor, params, writing(file, false)) };
    },
  }),
  route({
    ...WRITE,
    method: 'PUT',
    summary: "Write a file of a stack's state",
    response: Done,
    async handle({ server, actor, params, query, body }) {
      const file = { path: query.path, content: stamped(actor, query.path, body.content), modified: server.now() };
      await changeFiles(server, actor, params, writing(file, true));
      return {};
    },
  }),
  route({
    method: 'DELETE',
    url: FILE_URL,
    summary: "Remove a file of a stack's state, if it exists",
    access: 'write-state',
    params: IN_STACK,
    query: { path },
    response: Done,
    handle: ({ server, actor, params, query }) =>
      changeFiles(server, actor, params, removal([query.path])).then(() => ({})),
  }),
  route({
    method: 'POST',
    url: `${STACK_URL}/files/remove`,
    summary: "Remove several files of a stack's state",
    access: 'write-state',
    params: IN_STACK,
    body: Fields({ paths: Type.Array(path, { minItems: 1, maxItems: 1000 }) }),
    response: Done,
    handle: ({ server, actor, params, body }) =>
      changeFiles(server, actor, params, removal(body.paths)).then(() => ({})),
  }),
];
