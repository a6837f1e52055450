/** The console's addresses. The API's address for a stack or a run is the same, after `/api`. */
export interface StackName {
  readonly project: string;
  readonly stack: string;
}

export type StackTab = 'resources' | 'graph' | 'history' | 'drift' | 'compare' | 'settings' | 'manage';

/** As patterns for screens.ts. */
export const PATHS = {
  home: '/',
  stack: '/projects/:project/stacks/:stack',
  resources: '/projects/:project/stacks/:stack/resources',
  graph: '/projects/:project/stacks/:stack/graph',
  history: '/projects/:project/stacks/:stack/history',
  drift: '/projects/:project/stacks/:stack/drift',
  compare: '/projects/:project/stacks/:stack/compare',
  settings: '/projects/:project/stacks/:stack/settings',
  manage: '/projects/:project/stacks/:stack/manage',
  run: '/projects/:project/stacks/:stack/runs/:number',
  catalogue: '/catalogue',
  order: '/catalogue/:project/:name',
  demo: '/demo',
  admin: '/admin',
  schedules: '/admin/schedules',
  account: '/account',
  setup: '/setup',
  join: '/join',
  reset: '/reset',
  signIn: '/sign-in',
  confirmLogin: '/confirm-login',
} as const;

export function stackAddress({ project, stack }: StackName, tab?: StackTab): string {
  return `/projects/${encodeURIComponent(project)}/stacks/${encodeURIComponent(stack)}${tab ? `/${tab}` : ''}`;
}

export const runAddress = (run: StackName & { readonly number: number }): string =>
  `${stackAddress(run)}/runs/${run.number}`;

export const stackApi = (name: StackName): string => `/api${stackAddress(name)}`;
