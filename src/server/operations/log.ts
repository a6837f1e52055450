/** The log has one line of JSON for each request, and never a header, a query or a body. */
import { randomBytes } from 'node:crypto';
import { LogController, type FastifyReply, type FastifyRequest, type FastifyServerOptions } from 'fastify';
import { codeOf, messageOf } from '../../core/diagnostic.js';
import type { ServerOptions } from '../options.js';

/** As when someone puts a token where its id belongs. */
const TOKEN = /dst_[\w-]{20,}/g;

/** A query may hold a one-time code. */
const describeRequest = ({ method, url, ip }: FastifyRequest): Record<string, unknown> => ({
  method,
  path: url.split('?')[0],
  ip,
});

/** An error's other fields may hold a row of the database, and a syntax error quotes the text that it could not read. */
function describeError(thrown: unknown): { type: string; message: string; stack: string; code: string | undefined } {
  const { name = 'Error', stack = '' } = thrown instanceof Error ? thrown : {};
  const frames = stack.split('\n').filter((line) => line.startsWith('    at '));
  const message = thrown instanceof SyntaxError ? 'text could not be parsed' : messageOf(thrown);
  return { type: name, message, code: codeOf(thrown), stack: frames.join('\n') };
}

class RequestLog extends LogController {
  override incomingRequest(): void {}

  override requestCompleted(err: Error | null | undefined, req: FastifyRequest, reply: FastifyReply): void {
    const ms = Math.round(reply.elapsedTime);
    req.log.info({ req, status: reply.statusCode, ms, ...(err && { err }) }, 'request');
  }
}

export function logSettings({
  log,
}: ServerOptions): Pick<FastifyServerOptions, 'logger' | 'logController' | 'genReqId'> {
  const stream = { write: (line: string) => log?.(line.replace(TOKEN, '[token]')) };
  return {
    logger: log ? { stream, serializers: { req: describeRequest, err: describeError } } : false,
    logController: new RequestLog(),
    // A refusal names the request, which must be found among the lines of several servers and restarts.
    genReqId: () => randomBytes(6).toString('hex'),
  };
}
