import type { ClientHttp2Session } from 'node:http2';
import { connect } from 'node:net';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { Failure, messageOf, type Diagnostic } from '../../../core/diagnostic.js';
import { spawnGuarded, type GuardedProcess } from '../../process/spawn-guarded.js';
import type { Environment } from '../../../core/environment.js';
import { callGrpc, GrpcError, openCall, openSession } from '../../../grpc/call.js';
import { STDIO_PATH } from './stdio.js';
import { confinedEnvironment, mayCall, type Confinement } from './confinement.js';
import { Relay } from './relay.js';
import { replyPath, createReplyFile, type ReplyFile } from './reply-files.js';
import { decodeMessage, encodeMessage, methodPath, METHODS } from './messages.js';
import type { Method, Protocol, Request, Response } from './messages.js';

export interface Launch {
  /** NAMESPACE/NAME or HOST/NAMESPACE/NAME. */
  readonly source: string;
  readonly binary: string;
  readonly dir: string;
  readonly env: Environment;
  /** Set for a process that must hold no credentials and reach no service. */
  readonly confinement?: Confinement | undefined;
}

const COOKIE = 'd602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2';
const START_MS = 120_000;
const EXIT_MS = 2000;
const MAX_LINE_LENGTH = 4096;
const NOTHING = new Uint8Array();

/**
 * Switches the provider's logs off, because they quote secrets. It also drops the `DRYSTONE_` variables, which
 * may hold the passphrase.
 */
function environmentOf({ source, env: whole, confinement }: Launch): NodeJS.ProcessEnv {
  const env = confinement ? confinedEnvironment(whole, confinement) : whole;
  const name = (source.split('/').at(-1) ?? '').toUpperCase().replaceAll('-', '_');
  return {
    ...Object.fromEntries(Object.entries(env).filter(([key]) => !/^(DRYSTONE_|TF_LOG|PLUGIN_)/.test(key))),
    TF_PLUGIN_MAGIC_COOKIE: COOKIE,
    PLUGIN_PROTOCOL_VERSIONS: '5,6',
    TF_LOG_SDK: 'off',
    [`TF_LOG_PROVIDER_${name}`]: 'off',
  };
}

/** One running provider. It keeps Node alive only while something waits for it. */
export class PluginProcess {
  readonly #source: string;
  readonly #guarded: GuardedProcess;
  readonly #env: Environment;
  readonly #confinement: Confinement | undefined;
  #session: ClientHttp2Session | undefined;
  #socket: string | undefined;
  #relay: Relay | undefined;
  #protocol: Protocol = 5;
  #waiting = 0;
  #keepAlive: NodeJS.Timeout | undefined;
  #alive = true;
  /** The end of the provider's stderr, and the line that says why it crashed. */
  #tail = '';
  #panic: string | undefined;
  #allRead: Promise<void> | undefined;

  private constructor(launch: Launch) {
    this.#source = launch.source;
    this.#env = launch.env;
    this.#confinement = launch.confinement;
    this.#guarded = spawnGuarded(launch.binary, launch.dir, environmentOf(launch));
    // The provider would block if its stderr were not read.
    this.#guarded.child.stderr.setEncoding('utf8').on('data', (text: string) => {
      const recent = this.#tail + text;
      this.#panic ??= /^((?:panic|fatal error): .*)\n/m.exec(recent)?.[1];
      this.#tail = recent.slice(-MAX_LINE_LENGTH);
    });
    void this.#guarded.ended.then(() => {
      this.#alive = false;
      this.#session?.destroy();
      this.#relay?.release();
    });
  }

  static async start(launch: Launch): Promise<PluginProcess> {
    let plugin: PluginProcess | undefined;
    try {
      const started = (plugin = new PluginProcess(launch));
      await started.#wait(async () => started.#connect(await started.#handshake()));
      return started;
    } catch (thrown) {
      await plugin?.close();
      // Its output is safe to show, because no secret has been sent to it yet.
      const printed = plugin ? plugin.#tail.trim().split('\n').slice(-3).join('\n') : '';
      throw new Failure({
        code: 'provider-crashed',
        message: `the Terraform provider ${launch.source} could not be started: ${messageOf(thrown)}`,
        hint: `Check that ${launch.binary} is a provider for this kind of computer.${printed && ` It said:\n${printed}`}`,
      });
    }
  }

  get protocol(): Protocol {
    return this.#protocol;
  }

  get alive(): boolean {
    return this.#alive;
  }

  /** How many calls are waiting for it. */
  get waiting(): number {
    return this.#waiting;
  }

  /**
   * Creates the file for one call's reply. It returns undefined if replies cannot be saved, as on Windows or
   * without a cache folder.
   */
  async createReplyFile(): Promise<ReplyFile | undefined> {
    const relay = await this.#startRelay();
    return relay && this.#socket ? createReplyFile(this.#socket, this.#env).catch(() => undefined) : undefined;
  }

  /**
   * Throws a `Failure` if no reply comes. With `replyFile`, the call goes through the relay and continues if
   * Drystone dies.
   */
  async call<M extends Method>(
    method: M,
    request: Request<M>,
    signal?: AbortSignal,
    replyFile?: ReplyFile,
  ): Promise<Response<M>> {
    const reply = await this.callRaw(method, request, signal, replyFile);
    return decodeMessage<(typeof METHODS)[M][1]>(this.#protocol, METHODS[method][1], reply);
  }

  callRaw<M extends Method>(
    method: M,
    request: Request<M>,
    signal?: AbortSignal,
    replyFile?: ReplyFile,
  ): Promise<Buffer> {
    if (this.#confinement && !mayCall(this.#confinement, method, request)) {
      throw new Error(`A confined provider must not be sent the call ${method}`);
    }
    const message = encodeMessage<(typeof METHODS)[M][0]>(this.#protocol, METHODS[method][0], request);
    const path = methodPath(this.#protocol, method);
    return this.#wait(async () => {
      try {
        if (!replyFile) return await callGrpc(this.#session as ClientHttp2Session, path, message, signal);
        const relay = await this.#startRelay();
        if (!relay) throw new GrpcError('the process that saves its replies could not be started', 2);
        return await relay.call({ path, message, file: replyPath(replyFile, this.#env), key: replyFile.key }, signal);
      } catch (thrown) {
        throw new Failure(await this.#explain(thrown, signal));
      }
    });
  }

  /** Asks the provider to end its running calls early. It cannot be used for new calls afterwards. */
  stop(): void {
    this.call('stop', {}).catch(() => undefined);
  }

  close(): Promise<void> {
    return this.#wait(async () => {
      const { ended, kill } = this.#guarded;
      const timer = setTimeout(kill, this.#session ? EXIT_MS : 0);
      // The provider exits without replying to this call.
      if (this.#session) callGrpc(this.#session, '/plugin.GRPCController/Shutdown', NOTHING).catch(() => undefined);
      await ended;
      clearTimeout(timer);
    });
  }

  async #startRelay(): Promise<Relay | undefined> {
    const { lifeline, child } = this.#guarded;
    if (!lifeline || !this.#socket || !this.#alive) return undefined;
    if (!this.#relay?.alive) {
      this.#relay = new Relay(this.#socket, [lifeline, child.stdout, child.stderr]);
      // Node stops reading a stream that it has handed to a child.
      for (const output of [child.stdout, child.stderr]) output.resume();
    }
    const relay = this.#relay;
    const keepAlive = setInterval(() => undefined, START_MS);
    return (await relay.ready.finally(() => clearInterval(keepAlive))) ? relay : undefined;
  }

  async #wait<T>(work: () => Promise<T>): Promise<T> {
    if (this.#waiting++ === 0) this.#keepAlive = setInterval(() => undefined, START_MS);
    try {
      return await work();
    } finally {
      if (--this.#waiting === 0) clearInterval(this.#keepAlive);
    }
  }

  /** Waits until the process has exited and its stderr has been read, and says how it ended. */
  async #awaitExit(): Promise<string> {
    const how = await this.#guarded.ended;
    this.#allRead ??= finished(this.#guarded.child.stderr).catch(() => undefined);
    await Promise.race([this.#allRead, sleep(EXIT_MS, undefined, { ref: false })]);
    return how;
  }

  #handshake(): Promise<string> {
    return new Promise((resolve, reject) => {
      let printed = '';
      setTimeout(() => reject(new Error('it did not answer')), START_MS).unref();
      this.#guarded.child.stdout.setEncoding('utf8').on('data', (text: string) => {
        if (printed.length < MAX_LINE_LENGTH) printed += text;
        const line = /^\d+\|.*(?=\r?\n)/m.exec(printed)?.[0];
        if (line) resolve(line);
      });
      void this.#awaitExit().then((how) => reject(new Error(`it ended with ${how}`)));
    });
  }

  #connect(line: string): void {
    const [core, protocol, network, address = '', transport] = line.split('|');
    if (core !== '1' || transport !== 'grpc' || (protocol !== '5' && protocol !== '6')) {
      throw new Error(`it speaks version ${protocol} of the plugin protocol, and Drystone speaks 5 and 6`);
    }
    const port = /^127\.0\.0\.1:(\d+)$/.exec(address)?.[1];
    if (network !== 'unix' && !port) throw new Error('it does not listen on this computer');
    this.#protocol = protocol === '5' ? 5 : 6;
    const socket = network === 'unix' ? connect({ path: address }) : connect({ host: '127.0.0.1', port: Number(port) });
    this.#socket = network === 'unix' ? address : undefined;
    this.#session = openSession(socket.unref());
    openCall(this.#session, STDIO_PATH, NOTHING).resume();
  }

  async #explain(thrown: unknown, signal: AbortSignal | undefined): Promise<Diagnostic> {
    const subject = `the Terraform provider ${this.#source}`;
    if (signal?.aborted) return { code: 'provider-error', message: `${subject} was interrupted` };
    if (thrown instanceof GrpcError && thrown.status !== undefined) {
      return { code: 'provider-error', message: `${subject} failed: ${thrown.message}` };
    }
    const timer = setTimeout(this.#guarded.kill, EXIT_MS);
    const how = await this.#awaitExit();
    clearTimeout(timer);
    const said = this.#panic ? `It said: ${this.#panic}\n` : '';
    return {
      code: 'provider-crashed',
      message: `${subject} stopped in the middle of its work, with ${how}`,
      hint: `${said}Run the command again. If it stops again, try another version of the provider, or report it to its maintainers.`,
    };
  }
}
