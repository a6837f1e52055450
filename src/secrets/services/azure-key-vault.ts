import { randomBytes } from 'node:crypto';
import { azureToken, SIGN_IN_HINT } from '../../cloud/azure/credential.js';
import { isTransient } from '../../cloud/token-cache.js';
import type { Environment } from '../../core/environment.js';
import { DATA_KEY_BYTES, otherKey, type KeyService } from '../key-service.js';
import { isKeyName, type ServiceSource } from '../key-source.js';
import { DUMMY_HEADERS, postJson, type Reply } from './post-json.js';
import { serviceFailure, signInFailure, type ServiceWords, type Trouble } from './service-failure.js';

const WORDS: ServiceWords = {
  title: 'Azure Key Vault',
  hints: {
    credentials: `${SIGN_IN_HINT} Use the tenant of the vault.`,
    denied:
      'Ask an administrator of the vault for the role Key Vault Crypto User, or the key permissions wrapKey and unwrapKey, and to let your network through its firewall.',
    disabled: 'Enable that key and its earlier versions in the Azure portal, and check its dates.',
    missing: 'Check its name, recover it if it was deleted, or create it: Drystone does not create keys.',
    unsuitable: 'Use an RSA key whose permitted operations include wrapKey and unwrapKey.',
  },
};

interface ReplyBody {
  readonly kid: string;
  readonly value: string;
  readonly error: { readonly message?: string; readonly innererror?: { readonly code?: string } };
}

function classify({ status, body: { error } }: Reply<ReplyBody>): Trouble {
  if (status === 401) return 'credentials';
  if (status === 404) return 'missing';
  if (status < 400 || isTransient(status)) return 'unreachable';
  const reason = error?.innererror?.code ?? '';
  if (/^Key(Disabled|Expired|NotYetValid)$/.test(reason)) return 'disabled';
  return status === 403 && reason !== 'KeyOperationForbidden' ? 'denied' : 'unsuitable';
}

export function azureKeyVault(source: ServiceSource, env: Environment): KeyService {
  const [host = '', , name = '', pinned = ''] = source.key.toLowerCase().split('/');
  const prefix = `${host}/keys/${name}/`;
  const accessToken = azureToken(`https://${host.slice(host.indexOf('.') + 1)}/.default`, env);

  async function signIn(): Promise<Record<string, string>> {
    if (source.endpoint) return DUMMY_HEADERS;
    const token = await accessToken().catch((thrown: unknown) => {
      throw signInFailure(WORDS, source.key, thrown);
    });
    return { authorization: `Bearer ${token}` };
  }

  /** An empty version means the current one. */
  async function call(operation: string, version: string, bytes: Uint8Array): Promise<[Buffer, string]> {
    const url = `${source.endpoint ?? `https://${host}`}/keys/${name}/${version}/${operation}?api-version=7.5`;
    const data = { alg: 'RSA-OAEP-256', value: Buffer.from(bytes).toString('base64url') };
    const reply = await postJson<ReplyBody>(url, await signIn(), data, env);
    const { value, kid, error } = reply.body;
    if (reply.status === 200 && value && kid) return [Buffer.from(value, 'base64url'), kid];
    throw serviceFailure(WORDS, source.key, classify(reply), error?.message ?? reply.cause);
  }

  return {
    async newDataKey() {
      const material = randomBytes(DATA_KEY_BYTES);
      const [bytes, kid] = await call('wrapkey', pinned, material);
      // Only the version that wrapped a key can unwrap it, also after the vault has moved on to another.
      const used = prefix + kid.slice(kid.lastIndexOf('/') + 1).toLowerCase();
      if (isKeyName('azurekeyvault', used)) return { material, wrapped: { name: used, bytes } };
      throw serviceFailure(WORDS, source.key, 'unreachable');
    },

    async unwrap(wrapped) {
      if (!wrapped.name.startsWith(prefix)) throw otherKey('azurekeyvault', wrapped);
      return (await call('unwrapkey', wrapped.name.slice(prefix.length), wrapped.bytes))[0];
    },
  };
}
