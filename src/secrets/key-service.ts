import { error, Failure, type DiagnosticDetails } from '../core/diagnostic.js';
import { saltOf, type WrappedKey } from './envelope.js';
import type { Environment } from './key-file.js';
import type { ServiceKind, ServiceSource } from './key-source.js';

export interface DataKey {
  readonly material: Uint8Array;
  readonly wrapped: WrappedKey;
}

/** One key in a cloud's key service. Each method is one request, and throws a `Failure` that says what to do. */
export interface KeyService {
  newDataKey(): Promise<DataKey>;
  unwrap(wrapped: WrappedKey): Promise<Uint8Array>;
}

export const DATA_KEY_BYTES = 32;
export const REQUEST_TIMEOUT_MS = 30_000;

export function otherKey(kind: ServiceKind, { name }: WrappedKey): Failure {
  const address = `${kind}://${name}`;
  return new Failure(
    error('wrong-key', `a secret was encrypted with ${address}, which is not the key that this stack uses`, {
      hint: `If a teammate has changed the key, get their stack file. If you have, set secrets back to ${address}, and change it with drystone secrets rotate. A sandbox uses no key service, so there set the value again with drystone config set.`,
    }),
  );
}

async function connect(source: ServiceSource, env: Environment): Promise<KeyService> {
  if (source.kind === 'awskms') return (await import('./services/aws-kms.js')).awsKms(source, env);
  if (source.kind === 'gcpkms') return (await import('./services/google-kms.js')).googleKms(source, env);
  return (await import('./services/azure-key-vault.js')).azureKeyVault(source, env);
}

/** Loads nothing until it is used, and unwraps each data key once. `span` is the place of the setting. */
export function keyService(
  source: ServiceSource,
  env: Environment,
  { span }: Pick<DiagnosticDetails, 'span'> = {},
): KeyService {
  const unwrapped = new Map<string, Promise<Uint8Array>>();
  let connecting: Promise<KeyService> | undefined;
  const call = <T>(work: (service: KeyService) => Promise<T>): Promise<T> =>
    (connecting ??= connect(source, env)).then(work).catch((thrown: unknown) => {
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
