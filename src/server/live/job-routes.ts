/** What a live job calls. */
import Type from 'typebox';
import type { LiveDraft } from '../../jobs/protocol.js';
import { route, type Route } from '../http/route.js';
import { Done, Fields, IN_STACK, STACK_URL, Text } from '../http/schemas.js';
import { ANY_TEXT } from '../http/validate.js';
import { waitFor } from '../http/waiting.js';
import { saveOutline } from '../programs/sources.js';
import { Diagnostics } from '../queue/routes.js';
import { BODY_LIMIT, SentOutline, SentReport } from '../runs/report-routes.js';
import { findStack, lockStack, stackId } from '../stacks/stacks.js';
import { applyingRun, nextDraft, requireLiveJob, savePlan } from './live-plans.js';

const WAIT_SECONDS = 20;
const Tag = Type.String({ pattern: '^[ -~]{0,200}$' });

const SentResult = Type.Union([
  Fields({ outline: SentOutline }),
  Fields({ tag: Tag, report: Type.Optional(SentReport), diagnostics: Diagnostics }),
]);

export const LIVE_JOB_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: `${STACK_URL}/job/draft`,
    summary: 'Wait until the live job has something else to plan than what is tagged `after`',
    access: 'report',
    params: IN_STACK,
    query: { after: Type.Optional(Tag) },
    response: Fields({ draft: Type.Optional(Fields({ tag: Tag, seed: Text(200) })) }),
    async handle({ server, actor, params, query, reply }) {
      const { db } = server;
      async function look(): Promise<LiveDraft | undefined> {
        const draft = nextDraft(await requireLiveJob(db, actor), await findStack(db, params));
        const isDue = draft.tag !== query.after && (await applyingRun(db, stackId(params))) === undefined;
        return isDue ? draft : undefined;
      }
      const draft = await server.signals.until(stackId(params), waitFor(server, reply, WAIT_SECONDS), look);
      return draft ? { draft } : {};
    },
  }),
  route({
    method: 'POST',
    url: `${STACK_URL}/job/live`,
    summary: "Store the program's outline, or the plan of a draft",
    access: 'report',
    params: IN_STACK,
    body: { ...SentResult, ...ANY_TEXT },
    bodyLimit: BODY_LIMIT,
    response: Done,
    async handle({ server, actor, params, body }) {
      await server.change(async (tx) => {
        const { id } = await lockStack(tx, params);
        const live = await requireLiveJob(tx, actor);
        await ('outline' in body ? saveOutline(tx, id, body.outline) : savePlan(server, tx, live, body));
      });
      server.signals.notify(stackId(params));
      return {};
    },
  }),
];
