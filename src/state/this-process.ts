import { readFileSync, readlinkSync } from 'node:fs';
import { hostname, userInfo } from 'node:os';
import { codeOf } from '../core/diagnostic.js';

export interface ProcessIdentity {
  readonly host: string;
  readonly pid: number;
  /** Tells apart containers that share a host name, and so cannot see each other's processes. */
  readonly space?: string | undefined;
  /** Tells the process from a later one with the same number. */
  readonly started?: string | undefined;
}

function attempt(read: () => string): string | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** A process's state and start time, where the system offers them. */
function statusOf(pid: number): { readonly state?: string; readonly started?: string } {
  const stat = attempt(() => readFileSync(`/proc/${pid}/stat`, 'utf8'));
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { state: fields?.[0], started: fields?.[19] };
}

export function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return 'someone';
  }
}

export function thisProcess(): ProcessIdentity {
  const space = attempt(
    () => `${readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim()} ${readlinkSync('/proc/self/ns/pid')}`,
  );
  return { host: hostname(), pid: process.pid, space, started: statusOf(process.pid).started };
}

/** True only if the process ran on this computer and has surely ended. */
export function isDead(other: ProcessIdentity): boolean {
  const { host, space } = thisProcess();
  if (other.host !== host || other.space !== space) return false;
  try {
    process.kill(other.pid, 0);
  } catch (thrown) {
    return codeOf(thrown) === 'ESRCH';
  }
  const { state, started } = statusOf(other.pid);
  return state === 'Z' || (started !== undefined && started !== other.started);
}
