/** The list of all routes and background tasks. */
import { PROOF_ROUTES } from './access/proof-routes.js';
import { ENVIRONMENT_ROUTES } from './environments/routes.js';
import type { Route } from './http/route.js';
import { LIVE_JOB_ROUTES } from './live/job-routes.js';
import { liveTask } from './live/live-jobs.js';
import { LIVE_ROUTES } from './live/routes.js';
import { STATUS_ROUTES } from './operations/status-routes.js';
import { POLICY_ROUTES } from './policies/routes.js';
import { PROGRAM_ROUTES } from './programs/routes.js';
import { builtInRunner } from './queue/built-in-runner.js';
import { QUEUE_ROUTES } from './queue/routes.js';
import { DECISION_ROUTES } from './runs/decision-routes.js';
import { EVENT_ROUTES } from './runs/event-routes.js';
import { REPORT_ROUTES } from './runs/report-routes.js';
import { RUN_ROUTES } from './runs/routes.js';
import { RUN_TASKS } from './runs/tasks.js';
import type { Server } from './server.js';
import { CONTEXT_ROUTES } from './settings/context.js';
import { SETTINGS_ROUTES } from './settings/routes.js';
import { PROJECT_ROUTES } from './stacks/project-routes.js';
import { STACK_ROUTES } from './stacks/stack-routes.js';
import { STATE_ROUTES } from './state/routes.js';

export const ROUTES: readonly Route[] = [
  ...STATUS_ROUTES,
  ...PROJECT_ROUTES,
  ...STACK_ROUTES,
  ...PROOF_ROUTES,
  ...STATE_ROUTES,
  ...SETTINGS_ROUTES,
  ...CONTEXT_ROUTES,
  ...ENVIRONMENT_ROUTES,
  ...POLICY_ROUTES,
  ...PROGRAM_ROUTES,
  ...RUN_ROUTES,
  ...DECISION_ROUTES,
  ...EVENT_ROUTES,
  ...REPORT_ROUTES,
  ...QUEUE_ROUTES,
  ...LIVE_ROUTES,
  ...LIVE_JOB_ROUTES,
];

/** Each starts once the server listens, and ends after `server.closing` is aborted. */
export const TASKS: readonly ((server: Server) => Promise<void>)[] = [...RUN_TASKS, liveTask, builtInRunner];
