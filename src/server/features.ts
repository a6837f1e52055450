/** The list of all routes and background tasks. */
import { PROOF_ROUTES } from './access/proof-routes.js';
import { ENVIRONMENT_ROUTES } from './environments/routes.js';
import type { Route } from './http/route.js';
import { STATUS_ROUTES } from './operations/status-routes.js';
import { POLICY_ROUTES } from './policies/routes.js';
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
];

/** Each starts once the server listens, and ends after `server.closing` is aborted. */
export const TASKS: readonly ((server: Server) => Promise<void>)[] = [];
