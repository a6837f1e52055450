import Type from 'typebox';
import { can, isPerson, requireRight } from '../access/actor.js';
import { changeAccess } from '../access/grants.js';
import { audit } from '../audit/record.js';
import type { Db } from '../database/tables.js';
import { readEnvironments } from '../environments/environments.js';
import { conflict, found } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Count, Done, Fields, IN_PROJECT, IN_STACK, Page, PROJECT_URL, STACK_URL, Time } from '../http/schemas.js';
import { changeQueue, QUEUE } from '../queue/jobs.js';
import { hasEnded } from '../runs/runs.js';
import { describeStack } from '../stacks/describe-stacks.js';
import { Stack } from '../stacks/schemas.js';
import type { StackRow } from '../stacks/stacks.js';
import { stacksChanged } from '../stacks/changed.js';
import { isEmpty } from '../state/delete-stack.js';
import { removeEmpty, requestEnd } from './end-orders.js';
import { endRunOf, orderOf, type OrderRow } from './orders.js';
import { asRequester, futureTime, placeOrder, templatesInUse } from './place-order.js';
import { saveTemplate } from './save-template.js';
import { Offer, OrderRequest, ShortName, Template, TemplateDefinition } from './schemas.js';
import {
  audienceTest,
  formOf,
  programOf,
  startingValues,
  templateId,
  templateNamed,
  templateOf,
  type TemplateRow,
} from './templates.js';

const TEMPLATE_URL = `${PROJECT_URL}/templates/:name`;
const IN_TEMPLATE = { ...IN_PROJECT, name: ShortName };

const allTemplates = (db: Db): Promise<TemplateRow[]> => db.selectFrom('templates').selectAll().orderBy('id').execute();

async function findOrder(db: Db, { id }: StackRow): Promise<OrderRow> {
  return found(await orderOf(db, id), `order for ${id}, which does not come from the catalogue`);
}

export const CATALOGUE_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: '/api/templates',
    summary: 'List the templates of the projects that the caller administers',
    access: 'signed-in',
    response: Page(Template),
    async handle({ server, actor }) {
      const rows = await allTemplates(server.db);
      return { items: rows.filter(({ project }) => can(actor, 'administer', { project })).map(templateOf) };
    },
  }),
  route({
    method: 'PUT',
    url: TEMPLATE_URL,
    summary:
      "Offer a stack's deployed program in the catalogue. With a version, it is refused if that is not the newest",
    access: 'administer',
    params: IN_TEMPLATE,
    body: Fields({
      ...TemplateDefinition.properties,
      version: Type.Optional(Count),
      takeProgram: Type.Optional(Type.Boolean({ description: 'Offer what the stack has deployed now' })),
    }),
    response: Template,
    handle: ({ server, actor, params, body }) =>
      changeAccess(server, (tx) => saveTemplate(server, tx, actor, params, body)),
  }),
  route({
    method: 'DELETE',
    url: TEMPLATE_URL,
    summary: 'Take a template out of the catalogue. Its stacks stay, with their end dates',
    access: 'administer',
    params: IN_TEMPLATE,
    response: Done,
    handle: ({ server, actor, params }) =>
      changeAccess(server, async (tx) => {
        const removal = tx.deleteFrom('templates').where('id', '=', templateId(params));
        found(await removal.returning('id').executeTakeFirst(), `template ${params.name}`);
        await audit(server, tx, actor, 'template.delete', { project: params.project, target: params.name });
        return {};
      }),
  }),
  route({
    method: 'GET',
    url: '/api/catalogue',
    summary: 'List the templates that the caller may order, with their forms',
    access: 'signed-in',
    response: Page(Offer),
    async handle({ server, actor }) {
      const { db } = server;
      const mayOrder = await audienceTest(db, actor);
      const [used, environments] = [await templatesInUse(db, actor.name), await readEnvironments(server, db)];
      const rows = (await allTemplates(db)).filter((row) => mayOrder(templateOf(row)));
      const items = rows.map((row) => {
        const [template, offered] = [templateOf(row), programOf(server, row)];
        const outline = formOf(
          offered.outline.config,
          startingValues(offered, template, environments),
          template.fields,
        );
        const left = Math.max(0, template.maxPerPerson - used.filter((id) => id === row.id).length);
        return { ...template, outline, left };
      });
      return { items };
    },
  }),
  route({
    method: 'POST',
    url: `${TEMPLATE_URL}/orders`,
    summary: "Order a stack of one's own. It is made with its first run, or not at all",
    access: 'signed-in',
    params: IN_TEMPLATE,
    body: OrderRequest,
    response: Stack,
    async handle({ server, actor, params, body }) {
      const made = await changeAccess(server, async (tx) => {
        const [row, mayOrder] = [await templateNamed(tx, params), await audienceTest(tx, actor)];
        const offered = row && mayOrder(templateOf(row)) ? row : undefined;
        const stack = await placeOrder(server, tx, actor, found(offered, 'such template that you may order'), body);
        return describeStack(tx, asRequester(actor, stack), stack);
      });
      server.signals.notify(QUEUE);
      return made;
    },
  }),
  route({
    method: 'PUT',
    url: `${STACK_URL}/order`,
    summary: 'Change the end date of a stack from the catalogue. Without one, it has no end',
    access: 'administer',
    params: IN_STACK,
    body: Fields({ ends: Type.Optional(Time) }),
    response: Stack,
    handle: ({ server, actor, params, body }) =>
      changeQueue(server, params, async (tx, stack) => {
        const order = await findOrder(tx, stack);
        const run = await endRunOf(tx, order);
        if (order.ended !== null || run?.status === 'done') throw conflict(`${stack.id} has ended already`);
        if (run && !hasEnded(run.status))
          throw conflict(`run ${run.number} is destroying it`, 'Cancel that run first.');
        const ends = body.ends === undefined ? null : futureTime(body.ends, server.now());
        // Nobody has approved the new date. The next approver of a plan does, or else the destroy waits for one.
        await tx
          .updateTable('orders')
          .set({ ends, approver: null, end_run: null })
          .where('stack', '=', stack.id)
          .execute();
        await audit(server, tx, actor, 'order.update', { ...params, details: { ends: body.ends ?? null } });
        await stacksChanged(server, tx, actor, [stack.id], 'its end date changed');
        return describeStack(tx, actor, stack);
      }),
  }),
  route({
    method: 'DELETE',
    url: `${STACK_URL}/order`,
    summary:
      'Give back a stack from the catalogue. An empty one is deleted. Otherwise this asks for its destroy, data included',
    access: 'request',
    params: IN_STACK,
    response: Fields({ run: Type.Optional(Count) }),
    handle: ({ server, actor, params }) =>
      changeQueue(server, params, async (tx, stack) => {
        const order = await findOrder(tx, stack);
        if (!isPerson(actor) || actor.name !== order.person) requireRight(actor, 'administer', params);
        const last = await endRunOf(tx, order);
        if (last && !hasEnded(last.status)) return { run: last.number };
        if (!(await isEmpty(tx, stack.id))) {
          return { run: await requestEnd(server, tx, actor, stack, { message: 'Given back to the catalogue' }) };
        }
        await removeEmpty(server, tx, actor, stack);
        return {};
      }),
  }),
];
