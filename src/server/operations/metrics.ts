/** Metrics in Prometheus's text format. No label names a project, a stack or a person. */
import type { Server as Listener } from 'node:http';
import type { FastifyInstance } from 'fastify';
import Type from 'typebox';
import { ACTIVE_STATUSES, ENDED_STATUSES } from '../database/run-tables.js';
import { route, type Route } from '../http/route.js';
import { isOnline } from '../queue/runners.js';
import type { Server } from '../server.js';
import { runningServers } from './running-servers.js';

const BUCKETS = [0.01, 0.025, 0.1, 0.25, 1, 5, 30, Infinity];
const MEDIA_TYPE = 'text/plain';

/** Each value by what follows the metric's name, such as `{status="done"}`. */
type Samples = Map<string, number>;

const counted = new WeakMap<Listener, { readonly requests: Samples; readonly durations: Samples }>();

const add = (samples: Samples, key: string, amount: number): unknown =>
  samples.set(key, (samples.get(key) ?? 0) + amount);

export function countRequests(app: FastifyInstance): void {
  const [requests, durations]: [Samples, Samples] = [new Map(), new Map()];
  counted.set(app.server, { requests, durations });
  app.addHook('onResponse', ({ method, routeOptions: { url } }, { statusCode, elapsedTime }, done) => {
    // Labels come from the list of routes, so that callers cannot add any.
    const labels = url === undefined ? 'method="",route=""' : `method="${method}",route="${url}"`;
    const seconds = elapsedTime / 1000;
    add(requests, `{${labels},status="${statusCode}"}`, 1);
    for (const most of BUCKETS) {
      add(durations, `_bucket{${labels},le="${most === Infinity ? '+Inf' : most}"}`, Number(seconds <= most));
    }
    add(durations, `_sum{${labels}}`, seconds);
    add(durations, `_count{${labels}}`, 1);
    done();
  });
}

function metric(name: string, type: string, help: string, values: Samples | number = new Map()): string {
  const samples = typeof values === 'number' ? [['', values]] : [...values];
  const lines = samples.map(([rest, value]) => `${name}${rest} ${value}\n`);
  return `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n${lines.join('')}`;
}

/** Every server of a database gives the same values for these. */
async function sharedMetrics(server: Server): Promise<string[]> {
  const { db, now } = server;
  const count = db.fn.countAll<number>().as('count');
  const stacks = await db.selectFrom('stacks').select(count).executeTakeFirstOrThrow();
  const drifted = await db.selectFrom('stacks').select(count).where('drift', '>', 0).executeTakeFirstOrThrow();
  const runs: Samples = new Map([...ACTIVE_STATUSES, ...ENDED_STATUSES].map((status) => [`{status="${status}"}`, 0]));
  for (const row of await db.selectFrom('runs').select(['status', count]).groupBy('status').execute()) {
    add(runs, `{status="${row.status}"}`, row.count);
  }
  const queued = await db.selectFrom('jobs').select('created').where('lease', 'is', null).orderBy('created').execute();
  const waited = queued[0] ? (now() - queued[0].created) / 1000 : 0;
  const runners = (await db.selectFrom('runners').select('seen').execute()).filter(({ seen }) =>
    isOnline(server, seen),
  );
  const pending = db.selectFrom('deliveries').select(count).where('next_at', 'is not', null);
  const gauges: readonly (readonly [string, string, Samples | number])[] = [
    ['servers', 'Servers that are running on this database.', await runningServers(db, now())],
    ['stacks', 'Stacks.', stacks.count],
    ['stacks_drifted', 'Stacks whose last drift check found changes.', drifted.count],
    ['runs', 'Runs that are kept, by status.', runs],
    ['jobs_queued', 'Jobs that no runner has taken yet.', queued.length],
    ['oldest_queued_job_seconds', 'How long the oldest of those has waited.', waited],
    ['runners_online', 'Runners that are connected.', runners.length],
    [
      'webhook_deliveries_pending',
      'Deliveries that are still to be tried.',
      (await pending.executeTakeFirstOrThrow()).count,
    ],
  ];
  return gauges.map(([name, help, values]) => metric(`drystone_${name}`, 'gauge', help, values));
}

export const METRICS_ROUTE: Route = route({
  method: 'GET',
  url: '/metrics',
  summary: 'Get the metrics, for Prometheus',
  access: 'read',
  response: Type.String(),
  produces: MEDIA_TYPE,
  async handle({ server, request, reply }) {
    const { requests, durations } = counted.get(request.server.server) ?? {};
    const { user, system } = process.cpuUsage();
    const metrics = [
      ...(await sharedMetrics(server)),
      metric('drystone_http_requests_total', 'counter', 'Requests that this server has answered.', requests),
      metric('drystone_http_request_duration_seconds', 'histogram', 'How long they took, with any wait.', durations),
      metric(
        'process_resident_memory_bytes',
        'gauge',
        'Memory in use, without that of jobs.',
        process.memoryUsage.rss(),
      ),
      metric('process_cpu_seconds_total', 'counter', 'Processor time, without that of jobs.', (user + system) / 1e6),
      metric('process_start_time_seconds', 'gauge', 'When this server started.', performance.timeOrigin / 1000),
    ];
    reply.type(`${MEDIA_TYPE}; version=0.0.4; charset=utf-8`);
    return metrics.join('');
  },
});
