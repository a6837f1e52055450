import { spawn, type ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Stream } from 'node:stream';
import { GrpcError } from '../../../grpc/call.js';

export interface RelayedCall {
  readonly path: string;
  readonly message: Uint8Array;
  readonly file: string;
  readonly key: string;
}

/** A request without `call` cancels the running call that has this id. */
export interface RelayRequest {
  readonly id: number;
  readonly call?: RelayedCall;
}

export type RelayReply = { readonly id: number } & (
  { readonly body: Uint8Array } | { readonly message: string; readonly status: number | undefined }
);

/** The compiled `relay-main.ts`, wherever this code runs from. */
function program(): string {
  const manifest = createRequire(import.meta.url).resolve('drystone/package.json');
  return join(dirname(manifest), 'dist/src/providers/terraform/protocol/relay-main.js');
}

/** Drystone's end of one provider's relay. It does not keep Node alive. */
export class Relay {
  /** False if it could not be started. */
  readonly ready: Promise<boolean>;
  readonly #child: ChildProcess;
  readonly #waiting = new Map<number, (reply: RelayReply) => void>();
  #count = 0;

  /** `shared` are the watchdog's input and the provider's two outputs. */
  constructor(socket: string, shared: readonly Stream[]) {
    this.#child = spawn(process.execPath, [program(), socket], {
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'ipc', ...shared],
      serialization: 'advanced',
      cwd: '/',
      env: {},
    });
    this.#child.unref();
    this.#child.channel?.unref();
    this.ready = new Promise((resolve) => {
      const end = (): void => {
        resolve(false);
        for (const [id, settle] of this.#waiting)
          settle({ id, message: 'the process that saves its replies has ended', status: 2 });
      };
      this.#child.on('error', end).on('exit', end);
      this.#child.on('message', (reply: RelayReply | 'ready') =>
        reply === 'ready' ? resolve(true) : this.#waiting.get(reply.id)?.(reply),
      );
    });
  }

  get alive(): boolean {
    return this.#child.connected;
  }

  call(call: RelayedCall, signal: AbortSignal | undefined): Promise<Buffer> {
    const id = this.#count++;
    const cancel = (): void => void this.#child.send({ id });
    return new Promise((resolve, reject) => {
      this.#waiting.set(id, (reply) => {
        this.#waiting.delete(id);
        signal?.removeEventListener('abort', cancel);
        if ('body' in reply) resolve(Buffer.from(reply.body));
        else reject(new GrpcError(reply.message, reply.status));
      });
      signal?.addEventListener('abort', cancel);
      this.#child.send({ id, call });
    });
  }

  /** Call this when the provider has exited. The relay exits too, once it has reported every call. */
  release(): void {
    if (this.#waiting.size > 0) setTimeout(() => this.release(), 50);
    else if (this.#child.connected) this.#child.disconnect();
  }
}
