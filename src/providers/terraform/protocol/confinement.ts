/** What keeps a provider's process away from credentials and services: its environment, and the calls that it may get. */
import { NO_STUB } from '../../process/confined-environment.js';
import type { Method } from './messages.js';

export interface Confinement {
  /** Where all its HTTP requests go, as a host and a port on loopback. */
  readonly stub: string;
  /** Left out, it is never configured. */
  readonly configured?: {
    /** The data sources that it may read. */
    readonly lookups: ReadonlySet<string>;
    /** The import ids that it may be asked about, to learn the form of a right one. */
    readonly probes: Pick<ReadonlySet<string>, 'has'>;
  };
}

/** For a process that only describes its types and validates. */
export const UNCONFIGURED: Confinement = { stub: NO_STUB };

export function mayCall({ configured }: Confinement, method: Method, request: object): boolean {
  const { type = '', id = '' } = request as { readonly type?: string; readonly id?: string };
  if (method === 'apply' || method === 'read') return false;
  if (method === 'import') return configured?.probes.has(id) === true;
  if (method === 'readData') return configured?.lookups.has(type) === true;
  return configured !== undefined || (method !== 'configure' && method !== 'plan');
}
