import type { TString } from 'typebox';
import { IN_PROJECT, IN_STACK, PROJECT_URL, STACK_URL } from './schemas.js';

export interface ScopeOfRoutes {
  readonly url: string;
  readonly params: Readonly<Record<string, TString>>;
  /** For a route's summary. */
  readonly place: string;
}

/** For routes that exist on the server, on each project and on each stack. */
export const SCOPES: readonly ScopeOfRoutes[] = [
  { url: '/api', params: {}, place: 'the server' },
  { url: PROJECT_URL, params: IN_PROJECT, place: 'a project' },
  { url: STACK_URL, params: IN_STACK, place: 'a stack' },
];
