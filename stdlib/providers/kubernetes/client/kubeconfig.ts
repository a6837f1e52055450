/** Finds the kubeconfig, and signs in with it. The official client's own search would ignore the run's environment. */
import { existsSync, readFileSync } from 'node:fs';
import type { RequestOptions } from 'node:https';
import { isIPv6 } from 'node:net';
import { delimiter, dirname, join, resolve } from 'node:path';
import spawn from 'cross-spawn';
import { isSecure, proxyFor, type Environment } from '../../../../src/cloud/proxy.js';
import { readKubernetesYaml } from '../../../../src/language/yaml/kubernetes-yaml.js';
import { didYouMean, listWords, ProviderError, type ConnectContext } from '../../../../src/plugin/index.js';
import { at, listAt, textAt } from '../object.js';
import type { Settings } from '../settings.js';
import type { Access } from './client.js';
import { KubeConfig } from './official.js';

type Context = ConnectContext<Settings>;

interface Exec {
  readonly apiVersion?: string;
  readonly env?: readonly { readonly name: string; readonly value: string }[] | null;
  readonly installHint?: string;
}

const reasonOf = (thrown: unknown): string => (thrown instanceof Error ? thrown.message : String(thrown)).trim();

function refuse(message: string, hint: string, setting?: keyof Settings): never {
  throw new ProviderError(message, { code: 'no-credentials', hint, path: setting && [setting] });
}

/** Paths in it start from `dir`. */
function parse(bytes: Uint8Array, name: string, dir: string): KubeConfig {
  const invalid = (reason: string): never =>
    refuse(`${name} is not a valid kubeconfig: ${reason}`, 'Correct it, or get a new one for the cluster.');
  const { documents, mistake } = readKubernetesYaml(bytes);
  if (mistake) invalid(`${mistake.message} (line ${mistake.line})`);
  const data = documents[0]?.value ?? {};
  if (typeof data !== 'object') invalid('it is no mapping. To give a path, use the setting kubeconfigFile');
  const config = new KubeConfig();
  try {
    config.loadFromString(JSON.stringify(data));
  } catch (thrown) {
    invalid(reasonOf(thrown));
  }
  config.makePathsAbsolute(dir);
  // kubectl reads `tokenFile`, and finds a login program beside the file. The client does neither.
  config.users = config.users.map((user, index) => {
    const tokenFile = textAt(listAt(data, 'users')[index], 'user', 'tokenFile');
    if (tokenFile) return { ...user, authProvider: { config: { tokenFile: resolve(dir, tokenFile) } } };
    const command = textAt(user.exec, 'command') ?? '';
    return /[/\\]/.test(command) ? { ...user, exec: { ...user.exec, command: resolve(dir, command) } } : user;
  });
  return config;
}

/** As for kubectl, the first file that has a name or a current context wins. */
function fromFiles(files: readonly string[]): KubeConfig {
  const read = (file: string): Uint8Array => {
    try {
      return readFileSync(file);
    } catch (thrown) {
      return refuse(`the kubeconfig cannot be read: ${reasonOf(thrown)}`, 'Check its path.', 'kubeconfigFile');
    }
  };
  const parts = files.map((file) => parse(read(file), file, dirname(file)));
  const config = new KubeConfig();
  config.loadFromOptions({
    clusters: parts.flatMap(({ clusters }) => clusters),
    users: parts.flatMap(({ users }) => users),
    contexts: parts.flatMap(({ contexts }) => contexts),
    currentContext: parts.find(({ currentContext }) => currentContext)?.currentContext ?? '',
  });
  return config;
}

function inCluster(host: string, port = '443'): KubeConfig {
  const config = new KubeConfig();
  config.loadFromCluster();
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  config.clusters = config.clusters.map((cluster) => ({ ...cluster, server }));
  return config;
}

function load({ config: { kubeconfig, kubeconfigFile }, env, dir }: Context): KubeConfig {
  if (kubeconfig !== undefined && kubeconfigFile !== undefined)
    refuse('both kubeconfig and kubeconfigFile are set', 'Remove one of them.', 'kubeconfig');
  if (kubeconfig !== undefined) return parse(Buffer.from(kubeconfig), 'the setting kubeconfig', dir);
  const home = env['HOME'] || env['USERPROFILE'];
  if (kubeconfigFile)
    return fromFiles([
      resolve(
        dir,
        kubeconfigFile.replace(/^~(?=[/\\])/, () => home ?? '~'),
      ),
    ]);

  const named = env['KUBECONFIG']?.split(delimiter).filter(Boolean) ?? [];
  const usual = home ? [join(home, '.kube', 'config')] : [];
  const files = (named.length > 0 ? named.map((file) => resolve(file)) : usual).filter((file) => existsSync(file));
  if (files.length > 0) return fromFiles(files);
  if (named.length > 0) refuse(`KUBECONFIG names no file that exists: ${listWords(named)}`, 'Correct it, or unset it.');
  const host = env['KUBERNETES_SERVICE_HOST'];
  if (host) return inCluster(host, env['KUBERNETES_SERVICE_PORT']);
  return refuse(
    'no Kubernetes cluster is chosen: there is no kubeconfig',
    'Set KUBECONFIG, or set "kubeconfigFile" under the provider’s config. To try without a cluster, use a sandbox stack.',
  );
}

/** The client starts a login program with the environment of this process, and has no option for another. */
function useEnvironment(config: KubeConfig, exec: Exec, env: Environment): void {
  const info = { apiVersion: exec.apiVersion, kind: 'ExecCredential', spec: { interactive: false } };
  const own = Object.fromEntries((exec.env ?? []).map(({ name, value }) => [name, value]));
  const whole = { ...env, ...own, KUBERNETES_EXEC_INFO: JSON.stringify(info) };
  const execFn = (command: string, args: string[] | null): unknown =>
    spawn(command, args ?? [], { env: whole, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const authenticator of config['authenticators']) if ('execFn' in authenticator) authenticator.execFn = execFn;
}

export function accessByKubeconfig(context: Context): Access {
  const config = load(context);
  const names = config.contexts.map(({ name }) => name);
  const name = context.config.context ?? config.currentContext;
  const chosen = config.getContextObject(name);
  if (!chosen) {
    const choices = names.length > 0 ? ` It has ${listWords(names)}.` : '';
    const message = name ? `the kubeconfig has no context "${name}"` : 'the kubeconfig has no current context';
    const hint = (name && didYouMean(name, names)) || `Set "context" under the provider’s config.${choices}`;
    refuse(message, hint, 'context');
  }
  const cluster = config.getCluster(chosen.cluster);
  if (!cluster) refuse(`the kubeconfig has no cluster "${chosen.cluster}"`, `Correct its context "${name}".`);
  const { server } = cluster;
  if (!URL.canParse(server) || !isSecure(new URL(server)))
    refuse(`the server of the cluster "${cluster.name}" is no https:// address`, 'Correct it in the kubeconfig.');
  const user = config.getUser(chosen.user) ?? { name: 'anonymous' };
  if (['gcp', 'azure'].includes(textAt(user.authProvider, 'name') ?? ''))
    refuse(`the user "${user.name}" signs in by a way that Kubernetes has removed`, 'Get a new kubeconfig.');

  const proxyUrl = cluster.proxyUrl ?? proxyFor(server, context.env);
  const skipTLSVerify = cluster.skipTLSVerify || server.startsWith('http:');
  config.loadFromClusterAndUser({ ...cluster, proxyUrl, skipTLSVerify }, user);
  const exec: Exec | undefined = user.exec ?? at(user.authProvider, 'config', 'exec');
  if (exec) useEnvironment(config, exec, context.env);

  async function signIn(): Promise<RequestOptions> {
    const options: RequestOptions & { headers: Record<string, string> } = { headers: {} };
    await config.applyToHTTPSOptions(options).catch((thrown: unknown) => {
      // The parser's message would quote what the program printed, which may be a token.
      const reason = thrown instanceof SyntaxError ? 'its login program gave no credentials' : reasonOf(thrown);
      const isMissing = (thrown as { code?: unknown }).code === 'ENOENT';
      refuse(
        `cannot sign in to the cluster as "${user.name}": ${reason || 'its login program failed'}`,
        (isMissing && exec?.installHint) || `Check that this works: kubectl --context ${name} version`,
      );
    });
    const headers = Object.entries(options.headers).map(([header, value]) => [header, value.trim()]);
    return { ...options, headers: Object.fromEntries(headers), agent: proxyUrl ? options.agent : undefined };
  }
  return { server, signIn };
}
