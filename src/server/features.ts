/** The list of all routes and background tasks. */
import { PROOF_ROUTES } from './access/proof-routes.js';
import { GRANT_ROUTES } from './access/grant-routes.js';
import { TEAM_ROUTES } from './access/team-routes.js';
import { TOKEN_ROUTES } from './access/token-routes.js';
import { AUDIT_ROUTES } from './audit/routes.js';
import { catalogueTask } from './catalogue/end-orders.js';
import { CATALOGUE_ROUTES } from './catalogue/routes.js';
import { ENVIRONMENT_ROUTES } from './environments/routes.js';
import type { Route } from './http/route.js';
import { IDENTITY_ROUTES } from './identity/routes.js';
import { METRICS_ROUTE } from './operations/metrics.js';
import { stayListed } from './operations/running-servers.js';
import { LIVE_JOB_ROUTES } from './live/job-routes.js';
import { liveTask } from './live/live-jobs.js';
import { LIVE_ROUTES } from './live/routes.js';
import { STATUS_ROUTES } from './operations/status-routes.js';
import { LINK_ROUTES, offerSetUp } from './people/link-routes.js';
import { LOGIN_ROUTES } from './people/login-routes.js';
import { PEOPLE_ROUTES } from './people/people-routes.js';
import { pruneAccess } from './people/prune.js';
import { SESSION_ROUTES } from './people/session-routes.js';
import { SSO_ROUTES } from './people/sso-routes.js';
import { POLICY_ROUTES } from './policies/routes.js';
import { PROGRAM_ROUTES } from './programs/routes.js';
import { PUSH_ROUTES } from './pushes/routes.js';
import { builtInRunner } from './queue/built-in-runner.js';
import { QUEUE_ROUTES } from './queue/routes.js';
import { DECISION_ROUTES } from './runs/decision-routes.js';
import { EVENT_ROUTES } from './runs/event-routes.js';
import { REPEAT_ROUTES } from './runs/repeat-routes.js';
import { REPORT_ROUTES } from './runs/report-routes.js';
import { RUN_ROUTES } from './runs/routes.js';
import { RUN_TASKS } from './runs/tasks.js';
import { scheduleTask } from './schedules/fire.js';
import { SCHEDULE_ROUTES } from './schedules/routes.js';
import type { Server } from './server.js';
import { CONTEXT_ROUTES } from './settings/context.js';
import { SETTINGS_ROUTES } from './settings/routes.js';
import { PROJECT_ROUTES } from './stacks/project-routes.js';
import { MARK_ROUTES } from './stacks/mark-routes.js';
import { STACK_ROUTES } from './stacks/stack-routes.js';
import { STATE_ROUTES } from './state/routes.js';
import { WEBHOOK_TASKS } from './webhooks/deliver.js';
import { WEBHOOK_ROUTES } from './webhooks/routes.js';

export const ROUTES: readonly Route[] = [
  ...STATUS_ROUTES,
  METRICS_ROUTE,
  ...SESSION_ROUTES,
  ...LINK_ROUTES,
  ...SSO_ROUTES,
  ...LOGIN_ROUTES,
  ...PEOPLE_ROUTES,
  ...TEAM_ROUTES,
  ...GRANT_ROUTES,
  ...TOKEN_ROUTES,
  ...AUDIT_ROUTES,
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
  ...REPEAT_ROUTES,
  ...EVENT_ROUTES,
  ...REPORT_ROUTES,
  ...QUEUE_ROUTES,
  ...LIVE_ROUTES,
  ...LIVE_JOB_ROUTES,
  ...WEBHOOK_ROUTES,
  ...SCHEDULE_ROUTES,
  ...PUSH_ROUTES,
  ...IDENTITY_ROUTES,
  ...CATALOGUE_ROUTES,
  ...MARK_ROUTES,
];

/** Each starts once the server listens, and ends after `server.closing` is aborted. */
export const TASKS: readonly ((server: Server) => Promise<void>)[] = [
  stayListed,
  ...RUN_TASKS,
  ...WEBHOOK_TASKS,
  liveTask,
  scheduleTask,
  catalogueTask,
  offerSetUp,
  pruneAccess,
  builtInRunner,
];
