// The real provider for AWS on moto, behind a gate at which a test can watch, hold or refuse its requests.
import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import type { StackOptions, UpOptions } from '../../src/index.js';
import { startMoto } from './moto.js';
import { failure } from './project.js';
import { terraformProject } from './terraform-project.js';
import { AWS_SETTINGS, fenceProviders, type Fence } from './terraform.js';

export const policy = (statement: object) =>
  JSON.stringify({ Statement: [{ Effect: 'Allow', ...statement }], Version: '2012-10-17' });
export const TRUST = policy({ Action: 'sts:AssumeRole', Principal: { Service: 'lambda.amazonaws.com' } });
export const READ = policy({ Action: 's3:GetObject', Resource: '*' });

/** One entry under `resources`. */
export const resource = (type: string, properties: object, options?: object, more?: object) => ({
  type,
  properties,
  options,
  ...more,
});

interface Gate {
  /** Runs when moto has acted on a request, or with `early` before it is asked. A text refuses it with that error. */
  intercept?: ((action: string, moment: 'early' | 'late') => string | void | Promise<string | void>) | undefined;
  /** Changes the text of moto's answers. */
  rewrite?: ((text: string) => string) | undefined;
  /** The account that the credentials belong to. */
  account?: string | undefined;
}

/** Call it once in a file. Every test starts with an empty moto. */
export function awsOnMoto() {
  let moto: Awaited<ReturnType<typeof startMoto>>;
  const rig = { fence: undefined as unknown as Fence, env: {} as Fence['env'], gate: {} as Gate };
  const pass = async (incoming: IncomingMessage, outgoing: ServerResponse) => {
    const { method, url } = incoming;
    const body = await buffer(incoming);
    const target = String(incoming.headers['x-amz-target'] ?? '').split('.')[1];
    const action = target ?? /Action=(\w+)/.exec(body.toString())?.[1] ?? `${method} ${url}`;
    const refusal = await rig.gate.intercept?.(action, 'early');
    if (refusal) {
      const error = `<Error><Code>${refusal}</Code><Message>Refused by the test</Message></Error>`;
      return void outgoing.writeHead(403).end(`<ErrorResponse>${error}</ErrorResponse>`);
    }
    const { expect: _continue, ...headers } = incoming.headers;
    if (rig.gate.account) headers['x-moto-account-id'] = rig.gate.account;
    const [answer] = await once(request(moto.url + url, { method, headers }).end(body), 'response');
    const bytes = await buffer(answer);
    await rig.gate.intercept?.(action, 'late');
    const text = rig.gate.rewrite?.(bytes.toString());
    const length = text && { 'content-length': Buffer.byteLength(text) };
    outgoing.writeHead(answer.statusCode, { ...answer.headers, ...length }).end(text || bytes);
  };
  // A provider that is killed breaks its request off.
  const server = createServer((incoming, outgoing) => void pass(incoming, outgoing).catch(() => outgoing.destroy()));

  beforeAll(async () => {
    [rig.fence, moto] = await Promise.all([fenceProviders(), startMoto()]);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    rig.env = { ...rig.fence.env, AWS_ENDPOINT_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };
    await rig.fence.admit(rig.env.AWS_ENDPOINT_URL!);
  });
  afterEach(async () => {
    rig.gate = {};
    await fetch(`${moto.url}/moto-api/reset`, { method: 'POST' });
  });
  afterAll(async () => {
    server.close().closeAllConnections();
    rig.fence.close();
    await moto.stop();
  });

  /** A request straight to moto, as someone else would make it. It gives the text of the answer. */
  async function http(service: string, method: string, path: string, body?: string, more: object = {}) {
    const authorization = `AWS4-HMAC-SHA256 Credential=testing/20260101/us-east-1/${service}/aws4_request, SignedHeaders=host, Signature=0`;
    const account = rig.gate.account && { 'x-moto-account-id': rig.gate.account };
    const headers = { authorization, 'content-type': 'application/octet-stream', ...account, ...more };
    return (await fetch(moto.url + path, { method, body, headers })).text();
  }

  function project(resources: object, { tables = 'on', config = {}, provider = {} } = {}) {
    const env = { ...rig.env, DRYSTONE_TYPE_TABLES: tables };
    const { dir, write, open } = terraformProject(env);
    const self = {
      dir,
      env,
      open: (options?: StackOptions) => open(options),
      write(next: object, settings: object = config) {
        const aws = { source: 'terraform:hashicorp/aws', config: { ...AWS_SETTINGS, ...settings }, ...provider };
        write({ name: 'test', providers: { aws }, resources: next });
        return self;
      },
      preview: async () => (await open()).preview(),
      refusal: async (options?: UpOptions) => failure((await open()).up(options)),
      /** Deploys with no flag, and checks that nothing is left to do and that nothing seems to have drifted. */
      async up(options?: UpOptions) {
        const stack = await open();
        const report = await stack.up(options);
        const { changes, drift } = await stack.preview();
        expect({ changes, drift }).toEqual({ changes: [], drift: [] });
        return report;
      },
    };
    return self.write(resources);
  }

  return Object.assign(rig, {
    project,
    http,
    query: (service: string, Action: string, more: Record<string, string> = {}) =>
      http(service, 'POST', '/', new URLSearchParams({ Action, ...more }).toString(), {
        'content-type': 'application/x-www-form-urlencoded',
      }),
    json: async (service: string, target: string, body: object = {}) =>
      JSON.parse(
        (await http(service, 'POST', '/', JSON.stringify(body), {
          'content-type': 'application/x-amz-json-1.1',
          'x-amz-target': target,
        })) || '{}',
      ),
  });
}
