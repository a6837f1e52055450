import { Readable } from 'node:stream';
import Type, { type Static } from 'typebox';
import type { Db } from '../database/tables.js';
import { route, type Route } from '../http/route.js';
import { Count, Fields } from '../http/schemas.js';
import { waitFor } from '../http/waiting.js';
import type { Server } from '../server.js';
import { findRun, hasEnded, type RunRow } from './runs.js';
import { IN_RUN, RUN_URL, RunEvent } from './schemas.js';

const EVENT_STREAM = 'text/event-stream';
const PAGE_SIZE = 500;
/** The client then connects again, so its token is checked anew, and no proxy finds the stream idle. */
const STREAM_SECONDS = 30;

const AFTER = Type.Optional(
  Type.Integer({ ...Count, description: 'The number of the last event that the caller has' }),
);
const RunEvents = Fields({
  items: Type.Array(RunEvent),
  /** The run has ended, and no event comes after these. */
  ended: Type.Boolean(),
});
export type RunEvents = Static<typeof RunEvents>;

async function eventsAfter(db: Db, { id }: RunRow, after: number): Promise<RunEvents> {
  // The status is read first, so that the events of a run that has ended are complete.
  const run = await db.selectFrom('runs').select('status').where('id', '=', id).executeTakeFirst();
  const events = db.selectFrom('run_events').select(['number', 'body']).where('run', '=', id);
  const rows = await events.where('number', '>', after).orderBy('number').limit(PAGE_SIZE).execute();
  const items = rows.map(({ number, body }) => ({ ...(JSON.parse(body) as RunEvent), number }));
  return { items, ended: (!run || hasEnded(run.status)) && rows.length < PAGE_SIZE };
}

function nextEvents(server: Server, run: RunRow, after: number, stop: AbortSignal): Promise<RunEvents | undefined> {
  return server.signals.until(run.stack, stop, async () => {
    const page = await eventsAfter(server.db, run, after);
    return page.ended || page.items.length > 0 ? page : undefined;
  });
}

async function* streamEvents(server: Server, run: RunRow, from: number, stop: AbortSignal): AsyncGenerator<string> {
  yield 'retry: 500\n\n';
  for (let after = from; ;) {
    const page = await nextEvents(server, run, after, stop);
    if (!page) return;
    yield page.items.map((item) => `id: ${item.number}\ndata: ${JSON.stringify(item)}\n\n`).join('');
    if (page.ended) return;
    after = page.items.at(-1)?.number ?? after;
  }
}

export const EVENT_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: `${RUN_URL}/events`,
    summary: `List up to ${PAGE_SIZE} of a run's events. With waitSeconds, it waits for one if there is none`,
    access: 'read',
    params: IN_RUN,
    query: { after: AFTER, waitSeconds: Type.Optional(Type.Integer({ minimum: 0, maximum: STREAM_SECONDS })) },
    response: RunEvents,
    async handle({ server, params, query: { after = 0, waitSeconds = 0 }, reply }) {
      const run = await findRun(server.db, params);
      if (waitSeconds === 0) return eventsAfter(server.db, run, after);
      return (await nextEvents(server, run, after, waitFor(server, reply, waitSeconds))) ?? { items: [], ended: false };
    },
  }),
  route({
    method: 'GET',
    url: `${RUN_URL}/events/stream`,
    summary: "Follow a run's events as server-sent events, from Last-Event-ID. It answers 204 after the last one",
    access: 'read',
    params: IN_RUN,
    query: { after: AFTER },
    response: Type.Unsafe<Readable | undefined>({ type: 'string' }),
    produces: EVENT_STREAM,
    async handle({ server, params, query, request, reply }) {
      const run = await findRun(server.db, params);
      const last = String(request.headers['last-event-id']);
      const after = /^\d{1,9}$/.test(last) ? Number(last) : (query.after ?? 0);
      if (hasEnded(run.status) && (await eventsAfter(server.db, run, after)).items.length === 0) {
        reply.code(204);
        return undefined;
      }
      reply.type(EVENT_STREAM).header('x-accel-buffering', 'no');
      return Readable.from(streamEvents(server, run, after, waitFor(server, reply, STREAM_SECONDS)));
    },
  }),
];
