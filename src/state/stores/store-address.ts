import { namesServer, parseServerAddress, SERVER_HINT, type Login } from '../../cloud/team/address.js';
import { error, Failure, type DiagnosticDetails } from '../../core/diagnostic.js';

const FORMS = {
  s3: { example: 's3://BUCKET/FOLDER', options: ['region', 'profile', 'endpoint', 'encrypt', 'kmsKey'] },
  azblob: { example: 'azblob://CONTAINER/FOLDER?account=NAME', options: ['account', 'endpoint'] },
  gs: { example: 'gs://BUCKET/FOLDER', options: ['endpoint'] },
  postgres: {
    example: 'postgres://USER@HOST/DATABASE/FOLDER',
    options: ['schema', 'sslmode', 'sslrootcert', 'sslcert', 'sslkey', 'channel_binding', 'host'],
  },
} as const;

/** The names that other tools use for the same schemes and options. */
const SYNONYMS = new Map([
  ['postgresql', 'postgres'],
  ['storage_account', 'account'],
]);

type Form = keyof typeof FORMS;
/** `server` is a team server, whose address starts with https://. */
export type Scheme = Form | 'server';
type Option = (typeof FORMS)[Form]['options'][number];

export interface Server {
  readonly user: string;
  readonly password: string;
  readonly host: string;
  readonly port: string;
}

/** The address of a remote state store, parsed from the `state:` setting. */
export interface StoreAddress {
  readonly scheme: Scheme;
  /** The bucket, container, database or project. */
  readonly container: string;
  /** Without a slash at either end. Empty for the top. */
  readonly folder: string;
  readonly options: Readonly<Partial<Record<Option, string>>>;
  /** Only for a database. A part that is left out is empty. */
  readonly server?: Server;
  /** Only for a team server, in one of its jobs. */
  readonly login?: Login | undefined;
  /** The address without its password. */
  readonly text: string;
  /** The part of `text` before the options. */
  readonly base: string;
}

const isScheme = (text: string): text is Form => Object.hasOwn(FORMS, text);

/** True for what is meant as an address and not as a folder, even if it is mistyped. */
export const looksLikeAddress = (text: string): boolean =>
  /^([a-z][a-z\d+]+:\/\/|(s3|gs|azblob|postgres|postgresql|https?):)|(^|\s)password=/i.test(text);

/** Normalises an endpoint. Undefined if it is not an HTTP address, or could hold a password or a signature. */
export function endpointOf(text: string): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) return undefined;
  return url.origin + url.pathname.replace(/\/+$/, '');
}

/** No message quotes the text, since a mistyped address may have its password anywhere. */
export function parseStoreAddress(text: string, details: Pick<DiagnosticDetails, 'span'> = {}): StoreAddress {
  const refuse = (
    message: string,
    hint: string,
    code: 'invalid-value' | 'unsupported-setting' = 'invalid-value',
  ): Failure => new Failure(error(code, message, { ...details, hint, concealed: /[@=]|:.*:/.test(text) }));

  if (namesServer(text)) {
    const found = parseServerAddress(text);
    if (!found) throw refuse('the address of the state is not that of a project on a team server', SERVER_HINT);
    return { scheme: 'server', container: found.project, folder: '', options: {}, text: found.text, base: found.text };
  }

  const typed = /^([a-z][a-z\d+]*):/i.exec(text)?.[1]?.toLowerCase() ?? '';
  const scheme = SYNONYMS.get(typed) ?? typed;
  if (!isScheme(scheme)) {
    const hint = 'Name a folder, or an address that starts with s3://, azblob://, gs://, postgres:// or https://.';
    throw refuse('Drystone cannot keep state in that kind of place', hint, 'unsupported-setting');
  }
  const { example, options: known } = FORMS[scheme];
  const malformed = (cause: string): Failure =>
    refuse(`the address of the state ${cause}`, `Write it like ${example}.`);
  const decode = (part: string): string => {
    try {
      return decodeURIComponent(part);
    } catch {
      throw malformed('has a % that is not written as %25');
    }
  };

  const [, login, authority = '', path = '', query = ''] =
    /^[^:]+:\/\/(?:([^/?#]*)@)?([^/?#@]*)(\/[^?#@]*)?(?:\?([^#@]*))?$/.exec(text) ?? [];
  if (login !== undefined && scheme !== 'postgres') {
    throw refuse(
      'the address of the state holds a name or a key',
      'Leave them out: credentials come from the environment.',
    );
  }
  if (scheme === 'postgres' && !path && text.includes('@') && login === undefined) {
    throw refuse(
      'the address of the state cannot be read',
      `Write it like ${example}, with the password in PGPASSWORD.`,
    );
  }

  const options: Partial<Record<Option, string>> = {};
  const shown: string[] = [];
  let password = '';
  for (const pair of query.split('&').filter(Boolean)) {
    const [, key = '', value = ''] = /^([^=]*)=?(.*)$/s.exec(pair) ?? [];
    const option = known.find((name) => name === (SYNONYMS.get(key) ?? key));
    if (scheme === 'postgres' && key === 'password') password = decode(value);
    else if (!option || !value) {
      throw refuse(
        'the address of the state has an option that is unknown or empty',
        `After the ? it takes: ${known.join(', ')}.`,
      );
    } else {
      options[option] = decode(value);
      shown.push(pair);
    }
  }
  if (options.endpoint !== undefined && !(options.endpoint = endpointOf(options.endpoint))) {
    throw refuse('the endpoint of the state is not a plain web address', 'Write it like https://storage.example.com.');
  }

  if (options.encrypt !== undefined && options.encrypt !== 'true' && (options.encrypt !== 'false' || options.kmsKey)) {
    const hint = 'Write encrypt=true for a key that S3 manages, or only kmsKey= with the ARN of your own key.';
    throw refuse('the option encrypt of the state must be true, or false without kmsKey', hint);
  }

  const parts = path.split('/').filter(Boolean);
  const names = [...(scheme === 'postgres' ? [] : [authority]), ...parts].map(decode);
  const [container, ...folders] = names;
  if (!container)
    throw malformed(`names no ${scheme === 'postgres' ? 'database' : scheme === 'azblob' ? 'container' : 'bucket'}`);
  if (scheme !== 'postgres' && !/^[\w.-]+$/.test(container))
    throw malformed('starts with a name that no bucket or container can have');
  // Services disagree on the meaning of dot segments, slashes and control characters in a name.
  if (folders.some((name) => /^\.\.?$|[/\\\p{Cc}]/u.test(name)))
    throw malformed('has a folder name that cannot be used');

  const [, user = '', inLogin = ''] = /^([^:]*):?(.*)$/s.exec(login ?? '') ?? [];
  const base = [`${typed}://${user && `${user}@`}${authority}`, ...parts].join('/');
  const address = {
    scheme,
    container,
    folder: folders.join('/'),
    options,
    base,
    text: [base, shown.join('&')].filter(Boolean).join('?'),
  };
  if (scheme !== 'postgres') return address;

  const [, bracketed, host = bracketed, port = ''] =
    /^(?:\[([\da-f:.]+)\]|([^:]*))(?::(\d{1,5}))?$/i.exec(authority) ?? [];
  if (host === undefined || Number(port) > 65_535) throw malformed('has a host or port that cannot be read');
  return {
    ...address,
    server: { user: decode(user), password: decode(inLogin) || password, host: decode(host), port },
  };
}
