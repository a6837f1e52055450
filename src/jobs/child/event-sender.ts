import type { StackEvent } from '../../report/report.js';

const MOST_AT_ONCE = 500;

/** Sends events in order, with one request at a time. Those that the server does not take must not stop the job. */
export function eventSender(send: (events: StackEvent[]) => Promise<unknown>): {
  tell: (event: StackEvent) => void;
  flush: () => Promise<unknown>;
} {
  const waiting: StackEvent[] = [];
  let sent: Promise<unknown> = Promise.resolve();
  return {
    tell(event) {
      waiting.push(event);
      sent = sent.then(() => waiting.length > 0 && send(waiting.splice(0, MOST_AT_ONCE))).catch(() => {});
    },
    flush: () => sent,
  };
}
