import Type, { type Static } from 'typebox';
import type { Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import type { Tx } from '../database/tables.js';
import { conflict, found, invalid, requireVersion } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import {
  Count,
  Done,
  Fields,
  MARKED,
  markOf,
  Name,
  numberBefore,
  Page,
  pageOf,
  PAGING,
  Time,
  timeOf,
} from '../http/schemas.js';
import type { Storage } from '../server.js';
import { withKeptSecrets, withoutSecrets, type Values } from '../settings/values.js';
import { stacksChanged } from '../stacks/changed.js';
import { fitsAny, lockServer, nameOf } from '../stacks/stacks.js';
import { Definition, openEnvironment, readEnvironments, withImports, type Environment } from './environments.js';

const ShownEnvironment = Fields({
  name: Name,
  version: Count,
  author: Type.String(),
  created: Time,
  ...MARKED,
  ...Definition.properties,
});
export type ShownEnvironment = Static<typeof ShownEnvironment>;

const URL = '/api/environments/:name';
const VALUE_PARTS = ['config', 'variables', 'previewVariables'] as const;
/** These decide which programs run, and variables reach people's own computers too. */
const RESERVED_VARIABLE = /^(DRYSTONE_|NODE_|LD_|DYLD_|GIT_|(PATH|HOME|ENV|BASH_ENV|SHELL|COMSPEC)$)/i;

function mapParts(
  definition: Definition,
  map: (values: Values, part: (typeof VALUE_PARTS)[number]) => Values,
): Definition {
  const parts = VALUE_PARTS.flatMap((part) => (definition[part] ? [[part, map(definition[part], part)]] : []));
  return { ...definition, ...(Object.fromEntries(parts) as Definition) };
}

function show({ definition, created, mark, ...environment }: Environment): ShownEnvironment {
  return { ...environment, ...markOf({ mark }), created: timeOf(created), ...mapParts(definition, withoutSecrets) };
}

/** The server does not know what a stack file attaches, so this reaches every stack that may use the environment. */
async function environmentChanged(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  all: ReadonlyMap<string, Environment>,
  name: string,
): Promise<void> {
  const patterns = [...all.values()]
    .filter((one) => withImports(all, [one.name]).some((imported) => imported.name === name))
    .flatMap(({ definition }) => definition.stacks ?? []);
  const stacks = await tx.selectFrom('stacks').selectAll().orderBy('id').execute();
  const ids = stacks.filter((stack) => fitsAny(patterns, nameOf(stack))).map(({ id }) => id);
  await stacksChanged(storage, tx, actor, ids, `the environment ${name} changed`);
}

async function saveEnvironment(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  name: string,
  { version: seen, mark, ...given }: Definition & { readonly version?: number; readonly mark?: string },
): Promise<ShownEnvironment> {
  const reserved = Object.keys({ ...given.variables, ...given.previewVariables }).find((key) =>
    RESERVED_VARIABLE.test(key),
  );
  if (reserved) throw invalid(`an environment cannot set ${reserved}, since that changes how programs are run`);
  await lockServer(tx);
  const all = await readEnvironments(storage, tx);
  const old = all.get(name);
  requireVersion(`the environment ${name}`, seen, old?.version ?? 0);
  const definition = mapParts(given, (values, part) => withKeptSecrets(values, old?.definition[part]));
  const row = {
    name,
    version: (old?.version ?? 0) + 1,
    author: actor.name,
    mark: mark ?? old?.mark ?? null,
    created: storage.now(),
  };
  if (old) await environmentChanged(storage, tx, actor, all, name);
  withImports(all.set(name, { ...row, definition }), [name]);
  const sealed = storage.vault.seal(`environment ${name}`, JSON.stringify(definition));
  await tx
    .insertInto('environments')
    .values({ ...row, sealed })
    .execute();
  await audit(storage, tx, actor, 'environment.update', { target: name, details: { version: row.version } });
  return show({ ...row, definition });
}

export const ENVIRONMENT_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/environments',
    summary: 'List the environments, without the values of secrets',
    access: 'administer',
    response: Page(ShownEnvironment),
    handle: async ({ server }) => ({ items: [...(await readEnvironments(server, server.db)).values()].map(show) }),
  }),
  route({
    method: 'GET',
    url: URL,
    summary: 'Get an environment, without the values of secrets',
    access: 'administer',
    params: { name: Name },
    response: ShownEnvironment,
    handle: async ({ server, params: { name } }) =>
      show(found((await readEnvironments(server, server.db)).get(name), `environment ${name}`)),
  }),
  route({
    method: 'GET',
    url: `${URL}/versions`,
    summary: 'List the versions of an environment, the newest first',
    access: 'administer',
    params: { name: Name },
    query: PAGING,
    response: Page(ShownEnvironment),
    async handle({ server, params: { name }, query }) {
      const rows = server.db.selectFrom('environments').selectAll().where('name', '=', name);
      const page = await pageOf(
        rows.where('version', '<', numberBefore(query.after)).orderBy('version', 'desc'),
        query,
        ({ version }) => version,
      );
      return { ...page, items: page.items.map((row) => show(openEnvironment(server, row))) };
    },
  }),
  route({
    method: 'PUT',
    url: URL,
    summary:
      'Make a new version of an environment. With a version, it is refused if that is not the newest (0 for none)',
    access: 'administer',
    params: { name: Name },
    body: Fields({ ...Definition.properties, ...MARKED, version: Type.Optional(Count) }),
    response: ShownEnvironment,
    handle: ({ server, actor, params: { name }, body }) =>
      server.change((tx) => saveEnvironment(server, tx, actor, name, body)),
  }),
  route({
    method: 'POST',
    url: `${URL}/versions/:number/restore`,
    summary: 'Make a new version that is a copy of an earlier one, with the secrets that it had',
    access: 'administer',
    params: { name: Name, number: Count },
    body: Fields({ version: Type.Optional(Count) }),
    response: ShownEnvironment,
    handle: ({ server, actor, params: { name, number }, body }) =>
      server.change(async (tx) => {
        await lockServer(tx);
        const rows = tx.selectFrom('environments').selectAll().where('name', '=', name).where('version', '=', number);
        const row = found(await rows.executeTakeFirst(), `version ${number} of the environment ${name}`);
        return saveEnvironment(server, tx, actor, name, { ...openEnvironment(server, row).definition, ...body });
      }),
  }),
  route({
    method: 'DELETE',
    url: URL,
    summary: 'Delete an environment with all its versions',
    access: 'administer',
    params: { name: Name },
    response: Done,
    handle: ({ server, actor, params: { name } }) =>
      server.change(async (tx) => {
        await lockServer(tx);
        const all = await readEnvironments(server, tx);
        found(all.get(name), `environment ${name}`);
        const stacks = await tx.selectFrom('stacks').select(['id', 'environments']).execute();
        const user =
          [...all.values()].find(({ definition }) => definition.imports?.includes(name))?.name ??
          stacks.find(({ environments }) => (JSON.parse(environments) as string[]).includes(name))?.id;
        if (user) throw conflict(`the environment ${name} is used by ${user}`, 'Take it out there first.');
        await environmentChanged(server, tx, actor, all, name);
        await tx.deleteFrom('environments').where('name', '=', name).execute();
        await audit(server, tx, actor, 'environment.delete', { target: name });
        return {};
      }),
  }),
];
