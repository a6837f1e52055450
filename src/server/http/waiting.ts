import type { FastifyReply } from 'fastify';
import type { Server } from '../server.js';

/** For a route that waits: aborted after these seconds, when the client has gone, or when the server closes. */
export function waitFor({ closing }: Server, { raw }: FastifyReply, seconds: number): AbortSignal {
  const stop = new AbortController();
  const timer = setTimeout(abort, seconds * 1000);
  function abort(): void {
    clearTimeout(timer);
    closing.removeEventListener('abort', abort);
    stop.abort();
  }
  closing.addEventListener('abort', abort);
  raw.once('close', abort);
  if (closing.aborted || raw.destroyed) abort();
  return stop.signal;
}
