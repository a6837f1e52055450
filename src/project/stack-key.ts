/** Which key a stack may use. */
import { error, Failure } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import type { StackSettings } from '../language/index.js';
import { keyService } from '../secrets/connect-key-service.js';
import type { Environment } from '../core/environment.js';
import { keyFilePath, readKeyFile } from '../secrets/key-file.js';
import type { KeyService } from '../secrets/key-service.js';
import { isService, parseKeySource, type KeySource, type ServiceSource } from '../secrets/key-source.js';
import type { StackServer } from './stack-server.js';
import type { Workspace } from './workspace.js';

const hasScheme = (text: string): boolean => /^[a-z][a-z\d+]+:\/\//i.test(text);

/** A sandbox needs no account, so it overlooks a key service. A stack on a team server gets its key there by default. */
export function keySourceOf({ secrets, sandbox }: StackSettings, server?: StackServer): KeySource | undefined {
  if (!secrets && server) return parseKeySource(server.address.text);
  if (!secrets || (sandbox && hasScheme(secrets.text))) return undefined;
  return parseKeySource(secrets.text, { span: secrets.span });
}

export function newService(
  { handle }: Workspace,
  source: ServiceSource,
  server: StackServer | undefined,
  span?: SourceSpan,
): KeyService {
  const variables = source.kind === 'server' ? undefined : server?.variables;
  return keyService(source, handle.env, { span, variables, stack: handle.name, login: handle.login });
}

const services = new WeakMap<Workspace, Map<string, KeyService>>();

/** A call may find its stack's backend more than once, and must still ask for the key only once. */
export function serviceFor(
  workspace: Workspace,
  settings: StackSettings,
  server?: StackServer,
): KeyService | undefined {
  const source = keySourceOf(settings, server);
  if (!isService(source)) return undefined;
  const known = services.get(workspace) ?? new Map<string, KeyService>();
  const service = known.get(source.text) ?? newService(workspace, source, server, settings.secrets?.span);
  services.set(workspace, known.set(source.text, service));
  return service;
}

/** A key file counts as the team's only if it exists and has been named on purpose. */
export function hasTeamKeyFile(env: Environment): boolean {
  return Boolean(env.DRYSTONE_KEY_FILE) && readKeyFile(keyFilePath(env)) !== undefined;
}

export function unsharedKey({ handle: { name } }: Workspace): Failure {
  const rotate = `drystone secrets rotate --stack ${name}`;
  return new Failure(
    error(
      'unsupported-setting',
      `the state of the stack ${name} is to be shared, but its secrets would need a key file that only this computer has`,
      {
        hint: `Give it a key that the team can get. For a passphrase, run: ${rotate} passphrase\nFor a key service, put its address there instead, such as awskms://alias/NAME, or https://HOST/PROJECT for a team server. If everyone has a copy of the key file, name it in DRYSTONE_KEY_FILE.`,
      },
    ),
  );
}

export function announceKeyFile(workspace: Workspace, path: string): void {
  const message = `Made a key for your secrets in ${path}. Back that file up: without it they cannot be read.`;
  workspace.tell({ type: 'notice', code: 'new-key-file', message });
}
