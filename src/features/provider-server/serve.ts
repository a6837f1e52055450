import type { ClientHttp2Session } from 'node:http2';
import { connect } from 'node:net';
import { Failure } from '../../core/diagnostic.js';
import { callGrpc, openSession } from '../../grpc/call.js';
import { serveGrpc } from '../../grpc/serve.js';
import type { ProjectHandle } from '../../project/workspace.js';
import { LOG_PATH, MESSAGES, SEVERITY, type Draft } from '../../pulumi/provider-protocol.js';
import type { Package } from './package.js';
import { ProviderService } from './provider-service.js';
import type { ProviderServer } from './types.js';

function connectToEngine(address: string): ClientHttp2Session {
  const port = Number(/^(?:127\.0\.0\.1|localhost):(\d{1,5})$/.exec(address)?.[1]);
  if (port < 2 ** 16) return openSession(connect({ host: '127.0.0.1', port }));
  const message = `${JSON.stringify(address)} is not the address of Pulumi's engine on this computer`;
  throw new Failure({
    code: 'invalid-value',
    message,
    hint: 'Leave it out. Pulumi adds it when it starts the plugin.',
  });
}

export async function serve(
  served: Package,
  { dir, env }: ProjectHandle,
  engineAddress?: string,
): Promise<ProviderServer> {
  const engine = engineAddress === undefined ? undefined : connectToEngine(engineAddress);
  const engineGone = new Promise((resolve) => engine?.once('close', resolve));
  const log = (entry: Draft<'LogRequest'>): void => {
    const message = MESSAGES.encode('LogRequest', { ...entry, ephemeral: entry.severity === SEVERITY.info });
    if (engine) callGrpc(engine, LOG_PATH, message).catch(() => undefined);
  };
  const service = new ProviderService(served, { dir, env, log });
  const server = await serveGrpc({ host: '127.0.0.1', port: 0 }, service.handlers());

  let stop = (): void => undefined;
  const closed = Promise.race([engineGone, new Promise<void>((resolve) => (stop = resolve))]).then(() => {
    server.close();
    engine?.destroy();
    return service.close();
  });
  const close = (): Promise<void> => {
    stop();
    return closed;
  };
  return { port: Number(server.address.split(':').at(-1)), closed, close };
}
