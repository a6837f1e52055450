/** Choosing the process in which a call runs. */
import { BEFORE_PLUGIN, type RunHost, type TimedEvent } from '../report/run-host.js';

/** The option `isolate`, or else the default that this process's environment sets. */
export function isolationOf(isolate: boolean | undefined): boolean | undefined {
  return isolate ?? (process.env.DRYSTONE_ISOLATE === 'false' ? false : undefined);
}

/** The same for two events that say the same. Undefined for those that only come after the plugins have loaded. */
function repeatKey(event: TimedEvent): string | undefined {
  if (event.type === 'notice') return event.message;
  return event.type === 'refresh-started' ? event.type : undefined;
}

function filterEvents(host: RunHost, passes: (event: TimedEvent) => boolean): RunHost {
  return { ...host, ...(host.tell && { tell: (event) => (passes(event) ? host.tell?.(event) : undefined) }) };
}

/**
 * Runs a call in this process or in a runner. Unless `isolate` decides it, the call starts here. If it then comes to a
 * plugin of the project's own, it is abandoned before the plugin runs, and starts again in a runner. That is safe
 * because every call loads its plugins before it changes a resource, the state, the program or a pin.
 */
export async function runIsolated<T>(
  isolate: boolean | undefined,
  host: RunHost,
  inProcess: (host: RunHost) => Promise<T>,
  inRunner: (host: RunHost) => Promise<T>,
): Promise<T> {
  const choice = isolationOf(isolate);
  if (choice !== undefined) return choice ? inRunner(host) : inProcess(host);

  let abandoned = false;
  const told = new Set<string | undefined>();
  const firstHost: RunHost = {
    ...filterEvents(host, (event) => {
      if (!abandoned) told.add(repeatKey(event));
      return !abandoned;
    }),
    [BEFORE_PLUGIN]() {
      abandoned = true;
      return Promise.reject(new Error('This call needs a runner'));
    },
  };
  try {
    const result = await inProcess(firstHost);
    if (!abandoned) return result;
  } catch (thrown) {
    if (!abandoned) throw thrown;
  }
  told.delete(undefined);
  return inRunner(filterEvents(host, (event) => !told.delete(repeatKey(event))));
}
