/** What a run's job calls. It has run the author's code, so what it sends is checked like any other input. */
import Type from 'typebox';
import type { JobResult, ProgramOutline } from '../../jobs/protocol.js';
import type { Report } from '../../report/report.js';
import type { Actor } from '../access/actor.js';
import type { Tx } from '../database/tables.js';
import { invalid } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Count, Done, Fields, IN_STACK, STACK_URL, Text } from '../http/schemas.js';
import { ANY_TEXT } from '../http/validate.js';
import { lostJob } from '../queue/jobs.js';
import { Diagnostics } from '../queue/routes.js';
import { lockStack, stackId, type StackName } from '../stacks/stacks.js';
import { addEvents, saveResult } from './runs.js';

export const BODY_LIMIT = 32 * 2 ** 20;
const EVENTS_LIMIT_MB = 128;
const EVENTS_AT_ONCE = 1000;

const Flag = Type.Optional(Type.Boolean());
const Objects = Type.Array(Type.Object({}));
const Changes = Type.Array(Type.Object({ address: Type.String(), dataLoss: Flag, real: Flag }));

/** The parts that the server reads. */
export const SentReport = Type.Unsafe<Report>(
  Type.Object({
    sandbox: Type.Boolean(),
    real: Flag,
    status: Text(100),
    changes: Type.Array(Type.Object({ ...Changes.items.properties, diff: Type.Optional(Objects) })),
    atRisk: Type.Optional(Changes),
    summary: Type.Unsafe({ type: 'object', propertyNames: Text(20), additionalProperties: Count, maxProperties: 20 }),
    drift: Objects,
    outputChanges: Objects,
  }),
);

export const SentOutline = Type.Unsafe<ProgramOutline>(
  Type.Object({ config: Type.Object({}), values: Type.Object({}) }),
);

const SentEvents = Fields({ events: Type.Array(Type.Object({ type: Text(100), run: Text(100), number: Count })) });

const SentResult = Fields({
  status: Type.Enum(['planned', 'done', 'failed', 'interrupted']),
  report: Type.Optional(SentReport),
  plan: Type.Optional(Type.String()),
  summary: Type.Optional(Type.Array(Type.String())),
  diagnostics: Diagnostics,
  outline: Type.Optional(SentOutline),
});

async function lockJob(tx: Tx, actor: Actor, name: StackName): Promise<{ run: number; phase: 'plan' | 'apply' }> {
  const { id } = await lockStack(tx, name);
  const jobs = tx.selectFrom('jobs').select(['run', 'phase']).where('stack', '=', id);
  const job = await jobs.where('id', '=', actor.job?.id ?? '').executeTakeFirst();
  if (!job || job.run === null || job.phase === 'live') throw lostJob();
  return { run: job.run, phase: job.phase };
}

export const REPORT_ROUTES: readonly Route[] = [
  route({
    method: 'POST',
    url: `${STACK_URL}/job/events`,
    summary: `Add events to the job's run. One that is sent again is dropped, as is all after ${EVENTS_LIMIT_MB} MB`,
    access: 'report',
    params: IN_STACK,
    body: { ...SentEvents, ...ANY_TEXT },
    bodyLimit: BODY_LIMIT,
    response: Done,
    async handle({ server, actor, params, body }) {
      await server.change(async (tx) => {
        const { run, phase } = await lockJob(tx, actor, params);
        const events = body.events.map((event): [string, string] => [
          JSON.stringify([phase, event.run, event.number]),
          JSON.stringify({ phase, event }),
        ]);
        const size = events.reduce((sum, [, text]) => sum + text.length, 0);
        const { event_bytes: total } = await tx
          .updateTable('runs')
          .set((column) => ({ event_bytes: column('event_bytes', '+', size) }))
          .where('id', '=', run)
          .returning('event_bytes')
          .executeTakeFirstOrThrow();
        if (total > EVENTS_LIMIT_MB * 2 ** 20) return;
        for (let from = 0; from < events.length; from += EVENTS_AT_ONCE) {
          await addEvents(tx, run, new Map(events.slice(from, from + EVENTS_AT_ONCE)));
        }
      });
      server.signals.notify(stackId(params));
      return {};
    },
  }),
  route({
    method: 'POST',
    url: `${STACK_URL}/job/result`,
    summary: "Store the job's result. The first one stands, and counts once the job has ended",
    access: 'report',
    params: IN_STACK,
    body: { ...SentResult, ...ANY_TEXT },
    bodyLimit: BODY_LIMIT,
    response: Done,
    handle: ({ server, actor, params, body }) =>
      server.change(async (tx) => {
        const { run, phase } = await lockJob(tx, actor, params);
        const result: JobResult = body;
        if (result.status === (phase === 'plan' ? 'done' : 'planned')) {
          throw invalid(`the phase ${phase} cannot end as ${result.status}`);
        }
        await saveResult(server, tx, run, phase, result);
        return {};
      }),
  }),
];
