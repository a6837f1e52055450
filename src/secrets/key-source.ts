/**
 * What `secrets:` may say. A stack file comes from anyone who can open a pull request, so an address can lead only to
 * a cloud's own key service, to this computer, which gets no credentials, or to a team server, which gets only its own token.
 */
import { isLoopback, isSecure } from '../cloud/proxy.js';
import { namesServer, parseServerAddress, SERVER_HINT } from '../cloud/team/address.js';
import { error, Failure, type DiagnosticDetails } from '../core/diagnostic.js';
import { didYouMean } from '../core/spelling.js';

export type LocalKind = 'passphrase' | 'keyfile';
type CloudKind = 'awskms' | 'azurekeyvault' | 'gcpkms';
export type ServiceKind = CloudKind | 'server';

export interface ServiceSource {
  readonly kind: ServiceKind;
  readonly text: string;
  /** What stands between `://` and `?`, or a server's project. */
  readonly key: string;
  readonly region?: string | undefined;
  readonly profile?: string | undefined;
  /** An emulator on this computer. */
  readonly endpoint?: string | undefined;
}

export type KeySource = { readonly kind: LocalKind; readonly text: string } | ServiceSource;

const AWS_KEY_ID = String.raw`(?:[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|mrk-[\da-f]{32})`;
const AWS_ALIAS = String.raw`alias/[\w/-]+`;
const AZURE_HOST = String.raw`[a-z\d-]+\.(?:vault|managedhsm)\.(?:azure\.net|azure\.cn|usgovcloudapi\.net)`;

const FORMS: Readonly<Record<CloudKind, { key: RegExp; options: readonly string[]; example: string }>> = {
  awskms: {
    key: new RegExp(
      String.raw`^(?:${AWS_KEY_ID}|${AWS_ALIAS}|arn:aws[a-z-]*:kms:[a-z\d-]+:\d{12}:(?:key/${AWS_KEY_ID}|${AWS_ALIAS}))$`,
    ),
    options: ['region', 'profile', 'endpoint'],
    example: 'awskms://alias/NAME?region=eu-west-1, or put the id or ARN of the key after awskms://',
  },
  azurekeyvault: {
    key: new RegExp(String.raw`^${AZURE_HOST}/keys/[a-z\d-]+(?:/[\da-f]{32})?$`, 'i'),
    options: ['endpoint'],
    example: 'azurekeyvault://VAULT.vault.azure.net/keys/NAME',
  },
  gcpkms: {
    key: /^projects\/[a-z\d][a-z\d.:-]*\/locations\/[a-z\d-]+\/keyRings\/[\w-]+\/cryptoKeys\/[\w-]+$/,
    options: ['endpoint'],
    example: 'gcpkms://projects/PROJECT/locations/LOCATION/keyRings/RING/cryptoKeys/NAME',
  },
};

export const isLocalKind = (word: string): word is LocalKind => word === 'passphrase' || word === 'keyfile';

export const isService = (source: KeySource | undefined): source is ServiceSource =>
  source !== undefined && 'key' in source;

/** Undefined unless it is a plain address, and either https or on this computer. */
export function parseEndpoint(text: string): URL | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.username || url.password || url.search) return undefined;
  return isSecure(url) ? url : undefined;
}

/** No message quotes the text, since people mistake this setting for the place of the passphrase itself. */
export function parseKeySource(text: string, where: Pick<DiagnosticDetails, 'span'> = {}): KeySource {
  const refuse = (message: string, hint: string): Failure =>
    new Failure(error('unsupported-setting', message, { ...where, hint, concealed: true }));
  const word = text.toLowerCase();
  if (isLocalKind(word)) return { kind: word, text: word };
  if (namesServer(text)) {
    const found = parseServerAddress(text);
    if (found) return { kind: 'server', text: found.text, key: found.project };
    throw refuse(
      'the address of the key is not that of a project on a team server',
      `${SERVER_HINT} For a cloud's key, use awskms://, azurekeyvault:// or gcpkms://.`,
    );
  }

  const [, scheme = '', key = '', query = ''] = /^(\w+):\/\/\/?([^?]*?)\/?(?:\?(.*))?$/s.exec(text) ?? [];
  const kind = scheme.toLowerCase() as CloudKind;
  if (!Object.hasOwn(FORMS, kind)) {
    const guess = didYouMean(kind || word, ['passphrase', 'keyfile', ...Object.keys(FORMS)]);
    const choices =
      'Use passphrase, keyfile, or an address that starts with awskms://, azurekeyvault://, gcpkms:// or https://.';
    throw refuse('Drystone cannot get a key for secrets from there', guess ? `${guess} ${choices}` : choices);
  }

  const form = FORMS[kind];
  const example = `Write it like ${form.example}`;
  if (!form.key.test(key)) throw refuse(`what follows ${kind}:// is not the name of a key`, example);
  const options = new URLSearchParams(query);
  if ([...options].some(([name, value]) => !form.options.includes(name) || !value)) {
    throw refuse(`after the "?", an address with ${kind}:// takes only ${form.options.join('=, ')}=`, example);
  }
  const { region, profile, endpoint } = Object.fromEntries(options) as Partial<Record<string, string>>;
  if (region !== undefined && !/^[a-z\d-]+$/.test(region)) throw refuse("the key's region is no AWS region", example);
  const url = endpoint === undefined ? undefined : parseEndpoint(endpoint);
  if (endpoint !== undefined && !(url && isLoopback(url))) {
    throw refuse(
      "the key's endpoint can only be an emulator on this computer",
      'Write it like http://127.0.0.1:5000, or leave it out. For a private AWS endpoint, set AWS_ENDPOINT_URL_KMS.',
    );
  }
  return { kind, text, key, region, profile, endpoint: url?.origin };
}

/** True if the service could have a key of this name. */
export function isKeyName(kind: ServiceKind, key: string): boolean {
  return (kind === 'server' ? /^[\w.-]+\/[\w.-]+$/ : FORMS[kind].key).test(key);
}
