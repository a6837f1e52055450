import { useDocumentVisibility } from '@mantine/hooks';
import { useEffect, useRef, useState } from 'react';
import type { StackEvent, StepInfo } from '../../report/report.js';
import type { RunEvents } from '../../server/runs/event-routes.js';
import type { Run, RunEvent } from '../../server/runs/schemas.js';
import { api, signedOut } from '../api/client.js';

const WAIT_SECONDS = 15;
/** A connection that drops in silence gives no error, so a request that takes longer than this is given up. */
const PATIENCE_MS = (WAIT_SECONDS + 10) * 1000;
const RETRY_MS = 1500;

export type Step = Extract<StackEvent, StepInfo>;

export interface Progress {
  /** The number of the last event. */
  readonly after: number;
  readonly status?: Run['status'];
  /** How many steps the apply has. */
  readonly total?: number;
  /** The last event of each step, the most recent last. */
  readonly steps: ReadonlyMap<string, Step>;
  /** What the job last said that it is doing. */
  readonly note?: string | undefined;
}

function withEvents(old: Progress, items: readonly RunEvent[]): Progress {
  const steps = new Map(old.steps);
  let { after, status, total, note } = old;
  for (const { number, status: newStatus, event } of items) {
    after = number;
    if (newStatus) [status, note] = [newStatus, undefined];
    if (event?.type === 'apply-started') [total, note] = [event.steps, undefined];
    else if (event?.type === 'stopping') note = 'It starts no further step.';
    else if (event?.type === 'notice') note = event.message;
    else if (event?.type === 'refresh-started') note = 'Reading the resources as they are now.';
    else if (event && 'step' in event) {
      steps.delete(event.step);
      steps.set(event.step, event);
    }
  }
  return { after, status, total, steps, note };
}

/**
 * Follows a run's events from the first, and goes on from the last one that it has after any failure. It rests while
 * the page is hidden, since a browser has only a few connections for all its tabs.
 */
export function useProgress(url: string, isWanted: boolean): Progress & { readonly isCutOff: boolean } {
  const [progress, setProgress] = useState<Progress>({ after: 0, steps: new Map() });
  const [isCutOff, setCutOff] = useState(false);
  const latest = useRef(progress);
  const [isVisible, isSignedOut] = [useDocumentVisibility() === 'visible', signedOut.use()];
  const follows = isWanted && isVisible && !isSignedOut;
  useEffect(() => {
    const stop = new AbortController();
    async function follow(): Promise<void> {
      // After a failure it does not wait for news, so that it learns at once that the server is back.
      for (let waitSeconds = 0; !stop.signal.aborted;) {
        const signal = AbortSignal.any([stop.signal, AbortSignal.timeout(PATIENCE_MS)]);
        const query = { after: latest.current.after, waitSeconds };
        const page = await api.get<RunEvents>(`${url}/events`, query, signal).catch(() => undefined);
        if (stop.signal.aborted) return;
        setCutOff(!page);
        waitSeconds = page ? WAIT_SECONDS : 0;
        if (!page) await new Promise((resume) => setTimeout(resume, RETRY_MS));
        else if (page.items.length > 0) setProgress((latest.current = withEvents(latest.current, page.items)));
        if (page?.ended) return;
      }
    }
    if (follows) void follow();
    return () => stop.abort();
  }, [url, follows]);
  return { ...progress, isCutOff: isWanted && isCutOff };
}
