import { sql } from 'kysely';
import Type from 'typebox';
import { requireRight } from '../access/actor.js';
import { audit } from '../audit/record.js';
import { literally } from '../database/like.js';
import { resolveEnvironments } from '../environments/environments.js';
import { conflict, found, requireVersion } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import {
  Count,
  Done,
  Fields,
  IN_PROJECT,
  IN_STACK,
  MARKED,
  markOf,
  Name,
  Page,
  pageOf,
  PAGING,
  PROJECT_URL,
  STACK_URL,
  Text,
} from '../http/schemas.js';
import { requireNoCommand } from '../state/files.js';
import { stacksChanged } from './changed.js';
import { createStack } from './create-stack.js';
import { describeStack, describeStacks } from './describe-stacks.js';
import { Stack } from './schemas.js';
import { allowing, findStack, lockStack, stackId } from './stacks.js';

const TAG = { ...IN_STACK, name: Name };
const Tag = Fields({ value: Text(200), ...MARKED });
const Environments = Type.Array(Name, { maxItems: 20 });

export const STACK_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/stacks',
    summary: 'List the stacks that the caller may see',
    access: 'signed-in',
    query: {
      ...PAGING,
      project: Type.Optional(Name),
      search: Type.Optional(Text(200)),
      tag: Type.Optional(Type.String({ maxLength: 301, description: 'NAME, or NAME=VALUE' })),
    },
    response: Page(Stack),
    async handle({ server: { db }, actor, query }) {
      let rows = db.selectFrom('stacks').selectAll().where(allowing(actor, 'read')).orderBy('id');
      if (query.after) rows = rows.where('id', '>', query.after);
      if (query.project) rows = rows.where('project', '=', query.project);
      if (query.search) {
        const pattern = `%${literally(query.search)}%`;
        rows = rows.where(sql<boolean>`lower(id || ' ' || description) like lower(${pattern}) escape '!'`);
      }
      if (query.tag) {
        const [name = '', value] = query.tag.split(/=(.*)/s);
        const tagged = db.selectFrom('tags').select('stack').where('name', '=', name);
        rows = rows.where('id', 'in', value === undefined ? tagged : tagged.where('value', '=', value));
      }
      const page = await pageOf(rows, query, ({ id }) => id);
      return { ...page, items: await describeStacks(db, actor, page.items) };
    },
  }),
  route({
    method: 'POST',
    url: `${PROJECT_URL}/stacks`,
    summary: 'Make a stack. A real one requires approval, unless an administrator says otherwise',
    access: 'create-stack',
    params: IN_PROJECT,
    body: Fields({
      name: Name,
      description: Type.Optional(Text()),
      sandbox: Type.Optional(Type.Boolean()),
      requiresApproval: Type.Optional(Type.Boolean()),
      environments: Type.Optional(Environments),
      ...MARKED,
    }),
    response: Stack,
    handle({ server, actor, params, body: { name, sandbox = false, requiresApproval = !sandbox, ...rest } }) {
      const { environments = [] } = rest;
      if ((!sandbox && !requiresApproval) || environments.length > 0) requireRight(actor, 'administer', params);
      const request = { ...params, ...rest, stack: name, sandbox, requiresApproval, approvalChosen: true };
      return server.change(async (tx) => {
        await resolveEnvironments(server, tx, request, environments);
        return describeStack(tx, actor, await createStack(server, tx, actor, request));
      });
    },
  }),
  route({
    method: 'GET',
    url: STACK_URL,
    summary: 'Get a stack',
    access: 'read',
    params: IN_STACK,
    response: Stack,
    handle: async ({ server: { db }, actor, params }) => describeStack(db, actor, await findStack(db, params)),
  }),
  route({
    method: 'PATCH',
    url: STACK_URL,
    summary: "Change a stack's description, its environments, or whether it requires approval",
    access: 'administer',
    params: IN_STACK,
    body: Fields({
      description: Type.Optional(Text()),
      requiresApproval: Type.Optional(Type.Boolean()),
      environments: Type.Optional(Environments),
      version: Type.Optional(Count),
    }),
    response: Stack,
    handle: ({ server, actor, params, body: { version, ...body } }) =>
      server.change(async (tx) => {
        const old = await lockStack(tx, params);
        requireVersion(`the stack ${old.id}`, version, old.version);
        if (body.requiresApproval && !old.requires_approval) await requireNoCommand(server, tx, old.id);
        if (body.environments) await resolveEnvironments(server, tx, params, body.environments);
        const changed = {
          description: body.description ?? old.description,
          requires_approval: Number(body.requiresApproval ?? old.requires_approval),
          approval_chosen: body.requiresApproval === undefined ? old.approval_chosen : 1,
          environments: body.environments ? JSON.stringify(body.environments) : old.environments,
          version: old.version + 1,
        };
        await tx.updateTable('stacks').set(changed).where('id', '=', old.id).execute();
        await audit(server, tx, actor, 'stack.update', { ...params, details: body });
        if (changed.environments !== old.environments || changed.requires_approval !== old.requires_approval) {
          await stacksChanged(server, tx, actor, [old.id], 'its environments or its need for approval changed');
        }
        return describeStack(tx, actor, { ...old, ...changed });
      }),
  }),
  route({
    method: 'GET',
    url: `${STACK_URL}/tags/:name`,
    summary: 'Get a tag',
    access: 'read',
    params: TAG,
    response: Tag,
    async handle({ server: { db }, params: { name, ...where } }) {
      const tags = db.selectFrom('tags').selectAll().where('stack', '=', stackId(where));
      const row = found(await tags.where('name', '=', name).executeTakeFirst(), `tag ${name}`);
      return { value: row.value, ...markOf(row) };
    },
  }),
  route({
    method: 'PUT',
    url: `${STACK_URL}/tags/:name`,
    summary: 'Set a tag. Tags choose policies, so only an administrator may. With a mark, it must be new',
    access: 'administer',
    params: TAG,
    body: Tag,
    response: Done,
    handle: ({ server, actor, params: { name, ...where }, body: { value, mark } }) =>
      server.change(async (tx) => {
        const { id } = await lockStack(tx, where);
        const saved = await tx
          .insertInto('tags')
          .values({ stack: id, name, value, mark })
          .onConflict((existing) =>
            mark ? existing.doNothing() : existing.columns(['stack', 'name']).doUpdateSet({ value }),
          )
          .returning('name')
          .executeTakeFirst();
        if (!saved) throw conflict(`the stack ${id} already has a tag ${name}`);
        await audit(server, tx, actor, 'tag.set', { ...where, target: name, details: { value } });
        await stacksChanged(server, tx, actor, [id], 'its tags changed');
        return {};
      }),
  }),
  route({
    method: 'DELETE',
    url: `${STACK_URL}/tags/:name`,
    summary: 'Remove a tag',
    access: 'administer',
    params: TAG,
    response: Done,
    handle: ({ server, actor, params: { name, ...where } }) =>
      server.change(async (tx) => {
        const { id } = await lockStack(tx, where);
        const removal = tx.deleteFrom('tags').where('stack', '=', id).where('name', '=', name);
        found(await removal.returning('name').executeTakeFirst(), `tag ${name}`);
        await audit(server, tx, actor, 'tag.remove', { ...where, target: name });
        await stacksChanged(server, tx, actor, [id], 'its tags changed');
        return {};
      }),
  }),
];
