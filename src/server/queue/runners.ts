import type { Confinement } from '../database/run-tables.js';
import type { Db } from '../database/tables.js';
import type { Storage } from '../server.js';
import { confinementsFor } from './jobs.js';

/** Longer than a claim may wait. */
const ONLINE_MS = 90_000;

export const isOnline = ({ now }: Storage, seen: number): boolean => seen > now() - ONLINE_MS;

/** Why no runner that is connected will take such a job. Undefined if one will. */
export async function lackOfRunner({ now }: Storage, db: Db, needs: Confinement): Promise<string | undefined> {
  const online = db.selectFrom('runners').where('seen', '>', now() - ONLINE_MS);
  const kinds = await online.select(['isolated', 'built_in']).distinct().execute();
  const taken = kinds.flatMap((kind) => confinementsFor({ isolated: !!kind.isolated, builtIn: !!kind.built_in }));
  if (taken.includes(needs)) return undefined;
  if (kinds.length === 0) return 'No runner is connected. An administrator can start one with: drystone runner';
  return needs === 'isolated'
    ? 'This source is not trusted, so it needs a runner that isolates its jobs, and none is connected. An administrator can install bubblewrap where a runner runs.'
    : "The built-in runner cannot isolate jobs on this computer, so it takes only programs from the server's administrators. An administrator can install bubblewrap there, or start drystone runner on another computer.";
}
