import { isSecure } from '../proxy.js';

/** The token of a job, and the address at which that job reaches its server. */
export interface Login {
  readonly url: string;
  readonly token: string;
}

/** A project on a team server. */
export interface ServerAddress {
  readonly origin: string;
  readonly project: string;
  /** `ORIGIN/PROJECT`. */
  readonly text: string;
}

export const SERVER_NAME = /^[A-Za-z0-9][\w.-]{0,99}$/;
export const SERVER_HINT = 'Write it like https://HOST/PROJECT. Only a server on this computer may use http://.';

export const namesServer = (text: string): boolean => /^https?:/i.test(text);

/** Undefined unless it is a plain address that a token can safely be sent to. */
export function parseServerUrl(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.username || url.password || url.search || url.hash) return undefined;
  return isSecure(url) ? url : undefined;
}

export function parseServerAddress(text: string): ServerAddress | undefined {
  const url = parseServerUrl(text);
  const project = url?.pathname.replace(/^\/|\/+$/g, '') ?? '';
  return url && SERVER_NAME.test(project)
    ? { origin: url.origin, project, text: `${url.origin}/${project}` }
    : undefined;
}

export const stackPath = (project: string, stack: string): string => `/api/projects/${project}/stacks/${stack}`;
