import { randomBytes } from 'node:crypto';
import { findCredentials, type Credentials } from '../../cloud/google/credentials.js';
import { SIGN_IN_HINT } from '../../cloud/google/sources.js';
import { isTransient } from '../../cloud/token-cache.js';
import type { Environment } from '../../core/environment.js';
import { DATA_KEY_BYTES, otherKey, type KeyService } from '../key-service.js';
import type { ServiceSource } from '../key-source.js';
import { DUMMY_HEADERS, postJson, type Reply } from './post-json.js';
import { serviceFailure, signInFailure, type ServiceWords, type Trouble } from './service-failure.js';

const WORDS: ServiceWords = {
  title: 'Google Cloud KMS',
  hints: {
    credentials: SIGN_IN_HINT,
    denied:
      'Ask an administrator of the project for the role Cloud KMS CryptoKey Encrypter/Decrypter on that key, and check that the Cloud KMS API is enabled.',
    disabled:
      'Enable that version of the key in the Cloud console. If it is scheduled for destruction, restore it before that date.',
    missing: 'Check the project, the location, the key ring and the name, or create it: Drystone does not create keys.',
    unsuitable: 'Use a key whose purpose is "Symmetric encrypt/decrypt".',
  },
};

/** Keeps other programs' ciphertexts from being opened as data keys. Part of version 1. */
const additionalAuthenticatedData = Buffer.from('drystone').toString('base64');

interface ReplyBody {
  readonly ciphertext: string;
  readonly plaintext: string;
  readonly error: { readonly message?: string };
}

function classify({ status, body: { error } }: Reply<ReplyBody>): Trouble {
  if (status === 401) return 'credentials';
  if (status === 403) return 'denied';
  if (status === 404) return 'missing';
  if (status < 400 || isTransient(status)) return 'unreachable';
  return /is not enabled/.test(error?.message ?? '') ? 'disabled' : 'unsuitable';
}

export function googleKms({ key, endpoint }: ServiceSource, env: Environment): KeyService {
  let credentials: Promise<Credentials> | undefined;

  async function signIn(): Promise<Record<string, string>> {
    if (endpoint) return DUMMY_HEADERS;
    try {
      credentials ??= findCredentials(env);
      return await (await credentials).headers();
    } catch (thrown) {
      throw signInFailure(WORDS, key, thrown);
    }
  }

  async function call(method: string, data: object): Promise<Reply<ReplyBody>> {
    const url = `${endpoint ?? 'https://cloudkms.googleapis.com'}/v1/${key}:${method}`;
    return postJson<ReplyBody>(url, await signIn(), { ...data, additionalAuthenticatedData }, env);
  }

  function bytesOf(reply: Reply<ReplyBody>, field: 'ciphertext' | 'plaintext'): Buffer {
    const text = reply.body[field];
    if (reply.status === 200 && text) return Buffer.from(text, 'base64');
    throw serviceFailure(WORDS, key, classify(reply), reply.body.error?.message ?? reply.cause);
  }

  return {
    async newDataKey() {
      const material = randomBytes(DATA_KEY_BYTES);
      const reply = await call('encrypt', { plaintext: material.toString('base64') });
      return { material, wrapped: { name: key, bytes: bytesOf(reply, 'ciphertext') } };
    },

    /** The names may differ and still mean one key, since a project has both an id and a number. */
    async unwrap(wrapped) {
      const reply = await call('decrypt', { ciphertext: Buffer.from(wrapped.bytes).toString('base64') });
      if (classify(reply) === 'unsuitable' && wrapped.name !== key) throw otherKey('gcpkms', wrapped);
      return bytesOf(reply, 'plaintext');
    },
  };
}
