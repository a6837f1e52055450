import type { Selectable } from 'kysely';
import Type from 'typebox';
import { actionsOn, can, type Actor } from '../access/actor.js';
import { lockProject } from '../access/grants.js';
import { audit } from '../audit/record.js';
import type { Tables } from '../database/tables.js';
import { conflict } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Done, Fields, IN_PROJECT, Page, pageOf, PAGING, PROJECT_URL, Text, timeOf } from '../http/schemas.js';
import { retireWebhooks } from '../webhooks/queue-event.js';
import { createProject } from './create-stack.js';
import { Project } from './schemas.js';

function describeProject(actor: Actor, { name, description, created }: Selectable<Tables['projects']>): Project {
  return { name, description, created: timeOf(created), allowed: actionsOn(actor, { project: name }) };
}

export const PROJECT_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/projects',
    summary: 'List the projects in which the caller may see something',
    access: 'signed-in',
    query: PAGING,
    response: Page(Project),
    async handle({ server, actor, query }) {
      const names = actor.rights.flatMap(({ actions, project }) => (actions.includes('read') ? (project ?? []) : []));
      const rows = server.db
        .selectFrom('projects')
        .selectAll()
        .$if(!can(actor, 'read'), (all) => all.where('name', 'in', ['', ...names]))
        .where('name', '>', query.after ?? '')
        .orderBy('name');
      const page = await pageOf(rows, query, ({ name }) => name);
      return { ...page, items: page.items.map((row) => describeProject(actor, row)) };
    },
  }),
  route({
    method: 'PUT',
    url: PROJECT_URL,
    summary: 'Make a project, or change its description',
    access: 'administer',
    params: IN_PROJECT,
    body: Fields({ description: Type.Optional(Text()) }),
    response: Project,
    handle: ({ server, actor, params: { project }, body: { description = '' } }) =>
      server.change(async (tx) => {
        const isNew = await createProject(server, tx, actor, project, description);
        if (!isNew) await audit(server, tx, actor, 'project.update', { project });
        const update = tx.updateTable('projects').set({ description }).where('name', '=', project);
        return describeProject(actor, await update.returningAll().executeTakeFirstOrThrow());
      }),
  }),
  route({
    method: 'DELETE',
    url: PROJECT_URL,
    summary: 'Delete a project that has no stacks',
    access: 'administer',
    params: IN_PROJECT,
    response: Done,
    handle: ({ server, actor, params: { project } }) =>
      server.change(async (tx) => {
        await lockProject(tx, project);
        if (await tx.selectFrom('stacks').select('id').where('project', '=', project).executeTakeFirst()) {
          throw conflict(`the project ${project} still has stacks`, 'Delete them first.');
        }
        await audit(server, tx, actor, 'project.delete', { project });
        await retireWebhooks(tx, { project });
        await tx.deleteFrom('projects').where('name', '=', project).execute();
        return {};
      }),
  }),
];
