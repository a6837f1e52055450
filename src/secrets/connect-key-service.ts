import { Failure, type DiagnosticDetails } from '../core/diagnostic.js';
import type { Environment } from '../core/environment.js';
import { saltOf } from './envelope.js';
import type { KeyService, KeyUser } from './key-service.js';
import type { ServiceSource } from './key-source.js';

async function connect(source: ServiceSource, env: Environment, user: KeyUser): Promise<KeyService> {
  if (source.kind === 'server') return (await import('./services/team-server.js')).teamServer(source, env, user);
  if (source.kind === 'awskms') return (await import('./services/aws-kms.js')).awsKms(source, env);
  if (source.kind === 'gcpkms') return (await import('./services/google-kms.js')).googleKms(source, env);
  return (await import('./services/azure-key-vault.js')).azureKeyVault(source, env);
}

export interface KeyServiceOptions extends Partial<KeyUser>, Pick<DiagnosticDetails, 'span'> {
  /** What a team server adds to the environment, such as credentials for a cloud. */
  readonly variables?: (() => Promise<Environment>) | undefined;
}

/** Loads nothing until it is used, and unwraps each data key once. `span` is the place of the setting. */
export function keyService(
  source: ServiceSource,
  env: Environment,
  { span, variables, stack = '', login }: KeyServiceOptions = {},
): KeyService {
  const unwrapped = new Map<string, Promise<Uint8Array>>();
  let connecting: Promise<KeyService> | undefined;
  const start = async (): Promise<KeyService> =>
    connect(source, { ...env, ...(await variables?.()) }, { stack, login });
  const call = <T>(work: (service: KeyService) => Promise<T>): Promise<T> =>
    (connecting ??= start()).then(work).catch((thrown: unknown) => {
      if (!(thrown instanceof Failure)) throw thrown;
      throw new Failure(thrown.diagnostics.map((diagnostic) => ({ ...diagnostic, span, concealed: true })));
    });
  return {
    newDataKey: () => call((service) => service.newDataKey()),
    unwrap(wrapped) {
      const material = unwrapped.get(saltOf(wrapped)) ?? call((service) => service.unwrap(wrapped));
      unwrapped.set(saltOf(wrapped), material);
      return material;
    },
  };
}
