import { spawn } from 'node:child_process';
import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { get, request } from 'node:https';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { waitFor } from '../../src/plugin/retry.js';
import { condaEnvironment } from './conda.js';
import { writeFiles } from './folder.js';

const TOKEN = 'test-token';

async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

/** Starts etcd and a real API server on loopback. No controller runs, so nothing ever rolls out. */
export async function startKubernetes() {
  const bin = join(await condaEnvironment(), 'bin');
  const dir = mkdtempSync(join(tmpdir(), 'drystone-kube-'));
  const [clientPort, peerPort, port] = await freePorts(3);
  const [clients, peers, url] = [
    `http://127.0.0.1:${clientPort}`,
    `http://127.0.0.1:${peerPort}`,
    `https://127.0.0.1:${port}`,
  ];
  const [kubeconfig, certificate] = [join(dir, 'kubeconfig'), join(dir, 'certs', 'apiserver.crt')];
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFiles(dir, {
    'sa.key': privateKey.export({ type: 'pkcs1', format: 'pem' }),
    'tokens.csv': `${TOKEN},admin,1,system:masters\n`,
    kubeconfig: JSON.stringify({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': certificate } }],
      users: [{ name: 'test', user: { token: TOKEN } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    }),
  });

  const start = (program: string, flags: Record<string, string | number>) =>
    spawn(
      join(bin, program),
      Object.entries(flags).map(([name, value]) => `--${name}=${value}`),
      { cwd: dir, stdio: 'ignore', env: { HOME: dir } },
    );
  const children = [
    start('etcd', {
      'data-dir': 'etcd',
      'listen-client-urls': clients,
      'advertise-client-urls': clients,
      'listen-peer-urls': peers,
      'initial-advertise-peer-urls': peers,
      'initial-cluster': `default=${peers}`,
    }),
    start('kube-apiserver', {
      'etcd-servers': clients,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'secure-port': String(port),
      'cert-dir': 'certs',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-issuer': url,
      'service-account-key-file': 'sa.key',
      'service-account-signing-key-file': 'sa.key',
      'service-cluster-ip-range': '10.96.0.0/24',
      'disable-admission-plugins': 'ServiceAccount',
    }),
  ];
  const ended = Promise.all(children.map((child) => once(child, 'exit')));
  const kill = () => children.forEach((child) => child.kill('SIGKILL'));
  process.once('exit', kill);

  /** Undefined if there is no such object. */
  async function read(path: string) {
    const [response] = await once(
      get(url + path, { ca: readFileSync(certificate), headers: { authorization: `Bearer ${TOKEN}` } }),
      'response',
    );
    const body = await text(response);
    return response.statusCode === 200 ? JSON.parse(body) : undefined;
  }
  /** The status with which the server would answer a create. Nothing is stored. */
  async function tryCreate(path: string, object: object): Promise<number> {
    const headers = { authorization: `Bearer ${TOKEN}`, 'content-type': 'application/json' };
    const sent = request(`${url}${path}?dryRun=All`, { method: 'POST', ca: readFileSync(certificate), headers });
    const [response] = await once(sent.end(JSON.stringify(object)), 'response');
    await text(response);
    return response.statusCode;
  }
  await waitFor('the API server', () => read('/api/v1/namespaces/default').catch(() => undefined), {
    signal: new AbortController().signal,
    timeout: 180_000,
    interval: 20,
  });

  async function stop() {
    process.off('exit', kill);
    kill();
    await ended;
    rmSync(dir, { recursive: true, force: true });
  }
  return { url, kubeconfig, read, tryCreate, stop };
}
