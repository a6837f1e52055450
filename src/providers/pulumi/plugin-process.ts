import type { ClientHttp2Session } from 'node:http2';
import { connect } from 'node:net';
import { Failure, type Diagnostic } from '../../core/diagnostic.js';
import type { Environment } from '../../core/environment.js';
import { callGrpc, GrpcError, openSession } from '../../grpc/call.js';
import { serveGrpc, type GrpcServer, type Handler } from '../../grpc/serve.js';
import { LOG_PATH, MESSAGES, METHODS, pathOf } from '../../pulumi/provider-protocol.js';
import type { Draft, Message, Method, RequestOf, ResponseOf } from '../../pulumi/provider-protocol.js';
import { ProviderProcess, startFailure } from '../process/provider-process.js';
import { spawnGuarded } from '../process/spawn-guarded.js';

export interface Launch {
  /** Names it in messages, as in "the Pulumi provider acme". */
  readonly subject: string;
  readonly binary: string;
  readonly dir: string;
  readonly env: Environment;
}

export type Log = Message<'LogRequest'>;

/** The provider answered a call with an error. Any other failure of a call leaves its effect unknown. */
export class Refusal extends Failure {
  readonly error: GrpcError;

  constructor(problem: Diagnostic, error: GrpcError) {
    super(problem);
    this.error = error;
  }
}

const PORT_LINE = /^\d{1,5}(?=\r?\n)/m;
const SERVING = 1;
/** Canceled, deadline exceeded and unavailable: the work behind the call may go on. */
const NO_ANSWER = new Set([1, 4, 14]);
/** These may hold a passphrase, or make the provider write secrets to a log. */
const WITHHELD = /^(?:DRYSTONE_|TF_LOG|PULUMI_(?:CONFIG_PASSPHRASE|ACCESS_TOKEN|DEBUG_GRPC))/;

/** What a provider calls back. It exits if the engine does not answer a health check. */
function serveEngine(onLog: (log: Log) => void): Promise<GrpcServer> {
  const nothing = Promise.resolve(new Uint8Array());
  const log: Handler = (request) => {
    onLog(MESSAGES.decode('LogRequest', request));
    return nothing;
  };
  const handlers = new Map<string, Handler>([
    [LOG_PATH, log],
    ['/pulumirpc.Engine/GetRootResource', () => nothing],
    ['/pulumirpc.Engine/SetRootResource', () => nothing],
    ['/grpc.health.v1.Health/Check', () => Promise.resolve(MESSAGES.encode('Health', { status: SERVING }))],
  ]);
  return serveGrpc({ host: '127.0.0.1', port: 0 }, handlers);
}

/** One running Pulumi provider. Close it after. */
export class PluginProcess {
  readonly #subject: string;
  readonly #process: ProviderProcess;
  readonly #session: ClientHttp2Session;

  private constructor(subject: string, running: ProviderProcess, port: number) {
    this.#subject = subject;
    this.#process = running;
    this.#session = openSession(connect({ host: '127.0.0.1', port, noDelay: true }).unref());
    void running.guarded.ended.then(() => this.#session.destroy());
  }

  static async start(launch: Launch, onLog: (log: Log) => void = () => undefined): Promise<PluginProcess> {
    const { subject, binary, dir } = launch;
    const env = Object.fromEntries(Object.entries(launch.env).filter(([name]) => !WITHHELD.test(name)));
    const engine = await serveEngine(onLog);
    let running: ProviderProcess | undefined;
    try {
      const started = (running = new ProviderProcess(subject, spawnGuarded(binary, dir, env, [engine.address])));
      void started.guarded.ended.then(engine.close);
      return new PluginProcess(subject, started, Number(await started.wait(() => started.handshake(PORT_LINE))));
    } catch (thrown) {
      engine.close();
      await running?.endWithin(0);
      throw startFailure(subject, binary, thrown, running?.printed);
    }
  }

  get alive(): boolean {
    return this.#process.alive;
  }

  /** Throws a `Refusal` if the provider answers with an error, and another `Failure` if no answer comes. */
  call<M extends Method>(
    method: M,
    request: Draft<RequestOf<M>>,
    signal?: AbortSignal,
  ): Promise<Message<ResponseOf<M>>> {
    const message = MESSAGES.encode<RequestOf<M>>(METHODS[method][0], request);
    return this.#process.wait(async () => {
      try {
        const reply = await callGrpc(this.#session, pathOf(method), message, signal);
        return MESSAGES.decode<ResponseOf<M>>(METHODS[method][1], reply);
      } catch (thrown) {
        if (signal?.aborted) throw new Failure({ code: 'provider-error', message: `${this.#subject} was interrupted` });
        if (!(thrown instanceof GrpcError) || thrown.status === undefined)
          throw new Failure(await this.#process.explainCrash());
        const [first, ...rest] = thrown.message.trim().split('\n');
        const hint = rest.join('\n').trim() || undefined;
        const problem = { code: 'provider-error', message: `${this.#subject} failed: ${first}`, hint } as const;
        throw NO_ANSWER.has(thrown.status) ? new Failure(problem) : new Refusal(problem, thrown);
      }
    });
  }

  /** The protocol has no call that ends a provider. */
  close(): Promise<void> {
    return this.#process.endWithin(0);
  }
}
