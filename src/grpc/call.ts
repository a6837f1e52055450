import {
  connect,
  constants,
  type ClientHttp2Session,
  type ClientHttp2Stream,
  type IncomingHttpHeaders,
} from 'node:http2';
import type { Socket } from 'node:net';

const HEADER_BYTES = 5;
export const DETAILS_HEADER = 'grpc-status-details-bin';
/** The details of an error travel in a header, and may hold a whole object. */
export const MAX_HEADER_BYTES = 2 ** 24 - 1;

export function frame(message: Uint8Array): Buffer {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(message.length, 1);
  return Buffer.concat([header, message]);
}

/** Undefined unless the chunks are exactly one message. */
export function unframe(chunks: readonly Buffer[]): Buffer | undefined {
  const body = Buffer.concat(chunks);
  const whole = body.length >= HEADER_BYTES && body.readUInt32BE(1) === body.length - HEADER_BYTES;
  return whole ? body.subarray(HEADER_BYTES) : undefined;
}

/** `status` is the one that the server gave, and is left out if the call broke off without one. */
export class GrpcError extends Error {
  readonly status: number | undefined;
  /** An encoded `google.rpc.Status`, if the server says more than its message. */
  readonly details: Uint8Array | undefined;

  constructor(message: string, status?: number, details?: Uint8Array) {
    super(message);
    this.status = status;
    this.details = details;
  }
}

export function openSession(socket: Socket): ClientHttp2Session {
  return connect('http://localhost', {
    createConnection: () => socket,
    maxSessionMemory: 1024,
    settings: { initialWindowSize: 2 ** 24, maxHeaderListSize: MAX_HEADER_BYTES },
  }).on('error', () => undefined);
}

export function openCall(session: ClientHttp2Session, path: string, message: Uint8Array): ClientHttp2Stream {
  const stream = session.request({
    ':method': 'POST',
    ':path': path,
    'content-type': 'application/grpc',
    te: 'trailers',
  });
  // Whoever reads the stream learns of a failure when it closes.
  stream.on('error', () => undefined).end(frame(message));
  return stream;
}

function statusMessage(headers: IncomingHttpHeaders): string {
  const text = String(headers['grpc-message'] ?? `status ${String(headers['grpc-status'])}`);
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function detailsIn(headers: IncomingHttpHeaders): Buffer | undefined {
  const text = headers[DETAILS_HEADER];
  return typeof text === 'string' ? Buffer.from(text, 'base64') : undefined;
}

/** Makes a unary gRPC call, which has one request and one response. */
export function callGrpc(
  session: ClientHttp2Session,
  path: string,
  message: Uint8Array,
  signal?: AbortSignal,
): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    if (signal?.aborted || session.destroyed || session.closed) throw new GrpcError('the call was not made');
    const stream = openCall(session, path, message);
    const cancel = (): void => stream.close(constants.NGHTTP2_CANCEL);
    signal?.addEventListener('abort', cancel);
    const chunks: Buffer[] = [];
    // The status comes in the trailers, or in the headers if there is no body.
    let headers: IncomingHttpHeaders = {};
    const note = (latest: IncomingHttpHeaders): void => void (headers = latest);
    stream.on('response', note).on('trailers', note);
    stream.on('data', (chunk: Buffer) => chunks.push(chunk));
    stream.on('close', () => {
      signal?.removeEventListener('abort', cancel);
      const status = headers['grpc-status'];
      const reply = unframe(chunks);
      if (status === '0' && reply) resolve(reply);
      else if (status === undefined || status === '0') reject(new GrpcError('the connection broke off'));
      else reject(new GrpcError(statusMessage(headers), Number(status), detailsIn(headers)));
    });
  });
}
