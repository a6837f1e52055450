/** What a team server adds to a stack's files. A stack that uses none loads nothing for it, and sends no request. */
import { namesServer, parseServerAddress, stackPath, type ServerAddress } from '../cloud/team/address.js';
import type { CloudIdentity, CloudTokens, StackContext } from '../cloud/team/protocol.js';
import { error, Failure, warning, type Diagnostic } from '../core/diagnostic.js';
import type { ResourceGraph } from '../core/graph.js';
import { secret } from '../core/value.js';
import type { StackSettings, Text } from '../language/index.js';
import type { StackHandle, Workspace } from './workspace.js';

export type { StackContext };

const OPTIONAL_WAIT_MS = 5000;

export interface StackServer {
  readonly address: ServerAddress;
  /** It is fetched once for each call of the API. `secrets` asks for the values of secrets, which the server audits. */
  context(secrets: boolean): Promise<StackContext>;
  /** For work that can do without the server. It tries once, and gives a warning in place of an error. */
  optionalContext(): Promise<{ readonly context?: StackContext; readonly diagnostics: Diagnostic[] }>;
  /** For providers and key services. */
  variables(this: void): Promise<Record<string, string>>;
  /** Asks the server each time. */
  revision(): Promise<number>;
}

/** The setting `state` that counts. A sandbox on this computer has none. */
export function stateSetting(
  { hosted }: StackHandle,
  settings: StackSettings,
  programState: Text | undefined,
): (Pick<Text, 'text'> & Partial<Text>) | undefined {
  if (hosted) return { text: hosted.address };
  return settings.sandbox ? undefined : (settings.state ?? programState);
}

/** Replaces the settings that the server decides. A file that is not this real stack's own has no note of it. */
export function withHosting<Settings extends StackSettings>({ hosted }: StackHandle, settings: Settings): Settings {
  if (!hosted) return settings;
  const { sandbox, borrowed } = hosted;
  const deployed = sandbox || borrowed ? undefined : settings.deployed;
  return { ...settings, sandbox, deployed, secrets: sandbox ? undefined : settings.secrets };
}

function connect({ handle, redactor }: Workspace, address: ServerAddress, settings: StackSettings): StackServer {
  const { name, env, login } = handle;
  const environments = settings.environments.map(({ text }) => text).join(',');

  async function fetchContext(secrets: boolean, optional = false): Promise<StackContext> {
    const { JOB_TRIES, retrying, teamClient } = await import('../cloud/team/client.js');
    const client = teamClient(address.origin, env, login);
    const query = new URLSearchParams({ environments, secrets: String(secrets) }).toString();
    const signal = optional ? AbortSignal.timeout(OPTIONAL_WAIT_MS) : undefined;
    const request = (): Promise<StackContext> =>
      client.call('GET', `${stackPath(address.project, name)}/context?${query}`, undefined, { signal });
    const context = await (optional ? request() : retrying(request, login && JOB_TRIES));
    const held = [context.settings, context.config, context.variables].flatMap((part) => Object.values(part));
    redactor.learn(held.flatMap((one) => (one.secret && one.value !== undefined ? [secret(one.value)] : [])));
    if (context.sandbox === settings.sandbox) return context;
    const message = `the stack ${name} on ${address.origin} is ${context.sandbox ? 'a sandbox' : 'real'}, but here it is not`;
    const hint = "Only the server runs its own sandboxes. Add --remote to the command, or use another stack's name.";
    throw new Failure(error('sandbox-switched', message, { hint }));
  }

  async function signIn(identity: CloudIdentity): Promise<Record<string, string>> {
    const { teamClient } = await import('../cloud/team/client.js');
    const { identityVariables } = await import('../cloud/team/cloud-identity.js');
    const path = `${stackPath(address.project, name)}/job/identity`;
    const body = { environments: environments.split(',').filter(Boolean) };
    const fetchTokens = (): Promise<CloudTokens> => teamClient(address.origin, env, login).call('POST', path, body);
    return identityVariables(JSON.stringify([login?.token, identity]), fetchTokens, redactor);
  }

  const contexts = new Map<boolean, Promise<StackContext>>();
  function context(secrets: boolean): Promise<StackContext> {
    const fetching = contexts.get(secrets) ?? fetchContext(secrets);
    contexts.set(secrets, fetching);
    return fetching;
  }

  return {
    address,
    context,
    async optionalContext() {
      try {
        return { context: await fetchContext(false, true), diagnostics: [] };
      } catch (thrown) {
        if (!(thrown instanceof Failure)) throw thrown;
        const message = `the server's settings and policies for the stack ${name} were left out: ${thrown.message}`;
        return { diagnostics: [warning('server-unavailable', message, { hint: thrown.diagnostics[0]?.hint })] };
      }
    },
    async variables() {
      const { variables, identity } = await context(true);
      const entries = Object.entries(variables).flatMap(([key, { value }]) =>
        value === undefined ? [] : [[key, value]],
      );
      return { ...(Object.fromEntries(entries) as Record<string, string>), ...(identity && (await signIn(identity))) };
    },
    revision: async () => (await fetchContext(false, true)).revision,
  };
}

const servers = new WeakMap<Workspace, StackServer>();

/** Undefined unless the stack's state is on a team server. */
export function serverOf(
  workspace: Workspace,
  settings: StackSettings,
  programState: Text | undefined,
): StackServer | undefined {
  const text = stateSetting(workspace.handle, settings, programState)?.text ?? '';
  const address = namesServer(text) ? parseServerAddress(text) : undefined;
  if (!address) return undefined;
  const known = servers.get(workspace);
  if (known?.address.text === address.text) return known;
  const server = connect(workspace, address, settings);
  servers.set(workspace, server);
  return server;
}

/** The demo's state is thrown away, so it would lose track of whatever real it made. */
export function refusedByDemo({ nodes }: ResourceGraph, context: StackContext | undefined): Diagnostic[] {
  if (!context?.demo) return [];
  const hint = 'Remove allowInSandbox, or run the program on a server that was started without --demo.';
  return nodes.flatMap((node) => {
    if (node.kind !== 'provider' || !node.allowInSandbox) return [];
    const message = `the provider ${node.name} has allowInSandbox, and the demo does nothing for real`;
    return error('sandbox-refused', message, { hint, span: node.locate(['allowInSandbox']) });
  });
}

/** Going on without the environments that a stack file names would deploy with other values and credentials. */
export function unusedEnvironments({ sandbox, environments: [first] }: StackSettings): Diagnostic[] {
  if (sandbox || !first) return [];
  const message = "environments come from a team server, but this stack's state is not on one";
  const hint = 'Set state to https://HOST/PROJECT, or remove "environments".';
  return [error('unsupported-setting', message, { hint, span: first.span, concealed: true })];
}
