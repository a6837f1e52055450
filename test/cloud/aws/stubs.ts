import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type Server } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { openStore } from '../../../src/deploy/storage/open-store.js';
import { keyService } from '../../../src/secrets/connect-key-service.js';
import { parseKeySource, type ServiceSource } from '../../../src/secrets/key-source.js';
import { openProvider, type Inputs } from '../../../src/testing/index.js';
import aws from '../../../stdlib/providers/aws/index.js';
import { tempFolder } from '../../support/folder.js';

export type Env = Record<string, string>;
export const KEYS = { AWS_ACCESS_KEY_ID: 'from-env', AWS_SECRET_ACCESS_KEY: 'hush' };
export const ROLE = 'arn:aws:iam::222222222222:role/deploy';
const KMS_KEY = 'arn:aws:kms:eu-west-1:111111111111:key/11111111-1111-1111-1111-111111111111';

export interface Request {
  /** The action of STS or KMS, or else the HTTP method. */
  action: string;
  path: string;
  /** The access key and the region of the signature. */
  signer: string | undefined;
  headers: IncomingHttpHeaders;
  form: Env;
}
export type Reply = [status: number, body: string, headers?: Env];

async function listen(server: Server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return (server.address() as AddressInfo).port;
}

export const stsError = (status: number, code: string): Reply => [
  status,
  `<ErrorResponse><Error><Code>${code}</Code><Message>No</Message></Error></ErrorResponse>`,
];

/** Answers as STS, KMS, an empty bucket and a container's credentials service. Each role it grants has a new key. */
export async function stubAws(intercept: (request: Request) => Reply | undefined = () => undefined) {
  const requests: Request[] = [];
  const role = { granted: 0, validForMs: 3_600_000 };
  const written = new Set<string>();

  function answer({ action, path, signer, headers }: Request): Reply {
    const sts = (xml: string): Reply => [
      200,
      `<${action}Response><${action}Result>${xml}</${action}Result></${action}Response>`,
    ];
    const Expiration = new Date(Date.now() + role.validForMs).toISOString();
    if (action === 'GetCallerIdentity')
      return sts(`<Account>${(signer?.startsWith('role') ? '2' : '1').repeat(12)}</Account>`);
    if (action.startsWith('AssumeRole')) {
      const keys = `<AccessKeyId>role-${++role.granted}</AccessKeyId><SecretAccessKey>s</SecretAccessKey>`;
      return sts(
        `<Credentials>${keys}<SessionToken>t</SessionToken><Expiration>${Expiration}</Expiration></Credentials>`,
      );
    }
    if (action === 'GenerateDataKey') {
      return [
        200,
        JSON.stringify({ KeyId: KMS_KEY, Plaintext: btoa('k'.repeat(32)), CiphertextBlob: btoa('wrapped') }),
      ];
    }
    if (path === '/container') {
      return [200, JSON.stringify({ AccessKeyId: 'from-container', SecretAccessKey: 's', Token: 't', Expiration })];
    }
    if (action === 'GET') return [200, '<ListBucketResult><Name>state</Name></ListBucketResult>'];
    if (headers['if-none-match'] && written.has(path)) return [412, ''];
    written.add(path);
    return [200, ''];
  }

  const server = createServer((incoming, outgoing) => {
    void text(incoming).then((body) => {
      const { headers, method = '', url: path = '' } = incoming;
      const form = Object.fromEntries(new URLSearchParams(body));
      const action = form.Action ?? String(headers['x-amz-target'] ?? method).replace('TrentService.', '');
      const signer = /Credential=(.+?)\/\d+\/(.+?)\//
        .exec(headers.authorization ?? '')
        ?.slice(1)
        .join(' ');
      const request = { action, path, signer, headers, form };
      requests.push(request);
      const [status, reply, replyHeaders] = intercept(request) ?? answer(request);
      outgoing.writeHead(status, replyHeaders).end(reply);
    });
  });
  const port = await listen(server);
  return { url: `http://127.0.0.1:${port}`, port, requests, role };
}

/** Notes each tunnel that it is asked for. It leads those for port 80 to the stub at `stubPort`, and refuses the rest. */
export async function stubProxy(stubPort: number) {
  const tunnels: string[] = [];
  const server = createServer().on('connect', ({ url = '' }, socket) => {
    tunnels.push(url);
    socket.on('error', () => {});
    if (!url.endsWith(':80')) return void socket.end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n');
    const stub = connect(stubPort, '127.0.0.1').on('error', () => {});
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(stub).pipe(socket);
  });
  return { url: `http://127.0.0.1:${await listen(server)}`, tunnels };
}

export function envWith(variables: Env, config = ''): Env {
  return { HOME: tempFolder({ '.aws/config': config }), AWS_EC2_METADATA_DISABLED: 'true', ...variables };
}

export async function provider(env: Env, config: Inputs = {}) {
  const harness = await openProvider(aws, { name: 'aws', sandbox: false, config, env });
  onTestFinished(() => harness.close());
  return harness;
}

export const store = (env: Env, options = '') =>
  openStore({ text: `s3://state${options}` }, { dir: '/project', name: 'dev', env }).store;

export const kms = (env: Env) => keyService(parseKeySource('awskms://alias/shop') as ServiceSource, env);
