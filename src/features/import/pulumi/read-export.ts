/** Reads what `pulumi stack export` writes. No message quotes a value, which may be a secret. */
import { resolve } from 'node:path';
import { valueAt } from '../../../core/path.js';
import { listWords } from '../../../core/spelling.js';
import {
  fieldOf,
  isList,
  isMapping,
  mapChildren,
  reveal,
  secret,
  type Mapping,
  type Value,
} from '../../../core/value.js';
import { parseUrn, STACK_TYPE, type Urn } from '../../../pulumi/addresses.js';
import { openPassphrase, type Decrypt } from '../../../pulumi/passphrase.js';
import { fromPulumi, signatureOf, SIGNATURES } from '../../../pulumi/values.js';
import type { StateImportOptions } from '../state-file/api.js';
import { refuse } from '../state-file/finish-import.js';
import { readJson } from '../state-file/read-json.js';

/** One configuration of a provider. */
export interface ExportedProvider {
  /** Its URN and id, as resources name it. */
  readonly reference: string;
  readonly pack: string;
  /** Undefined for the default one. */
  readonly name: string | undefined;
  readonly settings: Mapping;
}

export interface Exported extends Urn {
  readonly urn: string;
  readonly id: string;
  readonly inputs: Mapping;
  readonly outputs: Mapping;
  readonly provider: ExportedProvider;
  /** `read` is one that Pulumi only reads, `replaced` waits for its delete, and `deleted` for its replacement. */
  readonly status: 'ready' | 'read' | 'replaced' | 'deleted' | 'tainted' | 'unfinished';
  readonly protect: boolean;
  readonly retainOnDelete: boolean;
  /** The URNs of resources. A component or a provider among its dependencies stands for the resources behind it. */
  readonly dependencies: readonly string[];
  readonly secretOutputs: readonly string[];
  readonly ignoreChanges: readonly string[];
  /** In seconds. */
  readonly timeouts: Mapping;
}

export interface StackExport {
  readonly stack: string;
  /** Neither components nor providers. */
  readonly resources: readonly Exported[];
  readonly providers: readonly ExportedProvider[];
  readonly outputs: Mapping;
}

const EXPORT = "To get one, run this in Pulumi's folder: pulumi stack export --file stack.json";
const SHOW_SECRETS = 'Export it again with --show-secrets, and delete that file after the import.';
const PROVIDER_TYPE = 'pulumi:providers:';

const listOf = (value: Value | undefined): readonly Value[] => (isList(value) ? value : []);
const textsOf = (value: Value | undefined): string[] => listOf(value).filter((item) => typeof item === 'string');
const mappingIn = (value: Value | undefined): Mapping => (isMapping(value) ? value : {});

function holdsCiphertext(value: Value): boolean {
  if (signatureOf(value) === SIGNATURES.secret) return valueAt(value, ['ciphertext']) !== undefined;
  return (isList(value) || isMapping(value)) && Object.values(value).some(holdsCiphertext);
}

async function unlock(
  deployment: Mapping,
  { file, dir = '.', env = process.env }: StateImportOptions,
): Promise<Decrypt> {
  if (!holdsCiphertext(deployment)) return () => undefined;
  const salt = valueAt(deployment, ['secrets_providers', 'state', 'salt']);
  if (typeof salt === 'string') return openPassphrase(salt, env, resolve(dir));
  throw refuse(`the secrets in ${file} are encrypted with a key that only Pulumi can reach`, SHOW_SECRETS);
}

/** A secret holds JSON, as `plaintext` or as `ciphertext`. */
function openSecrets(value: Value, decrypt: Decrypt, damaged: () => Error): Value {
  if (!isMapping(value) || signatureOf(value) !== SIGNATURES.secret)
    return mapChildren(value, (child) => openSecrets(child, decrypt, damaged));
  const { plaintext, ciphertext } = value;
  const text = typeof ciphertext === 'string' ? decrypt(ciphertext) : plaintext;
  let inner: Value;
  try {
    inner = JSON.parse(typeof text === 'string' ? text : '') as Value;
  } catch {
    throw damaged();
  }
  return secret(fromPulumi(openSecrets(inner, decrypt, damaged)));
}

function statusOf(entry: Mapping): Exported['status'] {
  if (entry['external'] === true) return 'read';
  if (entry['pendingReplacement'] === true) return 'deleted';
  if (entry['delete'] === true) return 'replaced';
  if (entry['taint'] === true) return 'tainted';
  return listOf(entry['initErrors']).length > 0 ? 'unfinished' : 'ready';
}

interface Entry extends Urn {
  readonly urn: string;
  readonly fields: Mapping;
}

const isProvider = ({ type }: Entry): boolean => type.startsWith(PROVIDER_TYPE);
const isResource = (entry: Entry): boolean => entry.fields['custom'] === true && !isProvider(entry);

/** Gives the resources that an entry waits for. Pulumi also deletes a resource before its parent and its provider. */
function dependenciesIn(entries: readonly Entry[]): (entry: Entry) => string[] {
  const byUrn = new Map(entries.map((entry) => [entry.urn, entry]));
  const children = new Map<Value | undefined, Entry[]>();
  for (const entry of entries) {
    const siblings = children.get(entry.fields['parent']) ?? [];
    siblings.push(entry);
    children.set(entry.fields['parent'], siblings);
  }
  return (start) => {
    const [found, seen] = [new Set<string>(), new Set<Entry>()];
    const named = (urns: readonly Value[]): Entry[] => urns.flatMap((urn) => byUrn.get(urn as string) ?? []);
    const within = (entry: Entry): void => {
      if (seen.size === seen.add(entry).size) return;
      if (isResource(entry)) found.add(entry.urn);
      else if (isProvider(entry)) needs(entry);
      else children.get(entry.urn)?.forEach(within);
    };
    const needs = ({ fields }: Entry): void => {
      const provider = textsOf([fields['provider'] ?? null]).map((reference) => reference.replace(/::[^:]*$/, ''));
      const byProperty = Object.values(mappingIn(fields['propertyDependencies'])).flatMap(textsOf);
      named([...textsOf(fields['dependencies']), ...byProperty, ...provider]).forEach(within);
      named([fields['parent'] ?? null])
        .filter(isResource)
        .forEach(within);
    };
    needs(start);
    found.delete(start.urn);
    return [...found];
  };
}

function deploymentIn(data: Value, file: string): Mapping {
  const version = valueAt(data, ['version']);
  // A stack's file in a local or cloud backend holds the same, one level down.
  const deployment = valueAt(data, ['deployment']) ?? valueAt(data, ['checkpoint', 'latest']);
  if (typeof version !== 'number' || !isMapping(deployment))
    throw refuse(`${file} is not an export of a Pulumi stack`, EXPORT);
  if (version !== 3 && version !== 4) {
    const hint = version < 3 ? 'Export the stack with a current Pulumi.' : 'Upgrade Drystone.';
    throw refuse(`${file} is an export of version ${version}, and only versions 3 and 4 can be read`, hint);
  }
  const pending = listOf(deployment['pending_operations']).map(
    (one) => textsOf([valueAt(one, ['resource', 'urn']) ?? null])[0] ?? 'a resource',
  );
  if (pending.length === 0) return deployment;
  throw refuse(
    `${file} has pending operations, so it may not say what exists: ${listWords(pending, 'and', 4)}`,
    'Let "pulumi refresh" settle them, and export the stack again.',
  );
}

export async function readExport(options: StateImportOptions): Promise<StackExport> {
  const { file, dir = '.' } = options;
  const deployment = deploymentIn(readJson(resolve(dir, file), file, 'an export of a Pulumi stack', EXPORT), file);
  const decrypt = await unlock(deployment, options);
  const entries = listOf(deployment['resources']).map((raw, index): Entry => {
    const urn = valueAt(raw, ['urn']);
    const parts = typeof urn === 'string' ? parseUrn(urn) : undefined;
    if (typeof urn !== 'string' || !parts) throw refuse(`resource number ${index + 1} in ${file} is damaged`, EXPORT);
    const damaged = (): Error => refuse(`a secret of ${urn} in ${file} is damaged`, SHOW_SECRETS);
    return { ...parts, urn, fields: fromPulumi(openSecrets(raw, decrypt, damaged)) as Mapping };
  });

  const providers = entries.filter(isProvider).map(({ urn, type, name, fields }): ExportedProvider => ({
    reference: `${urn}::${textsOf([fields['id'] ?? null]).join()}`,
    pack: type.slice(PROVIDER_TYPE.length),
    name: /^default(?:_|$)/.test(name) ? undefined : name,
    settings: mappingIn(fields['inputs']),
  }));
  const byReference = new Map<Value | undefined, ExportedProvider>(providers.map((one) => [one.reference, one]));
  const dependenciesOf = dependenciesIn(entries);
  const current = new Set<string>();
  const resources = entries.filter(isResource).map((entry): Exported => {
    const { fields, ...identity } = entry;
    const [id, provider, status] = [
      reveal(fieldOf(fields, 'id') ?? null),
      byReference.get(fields['provider']),
      statusOf(fields),
    ];
    if (typeof id !== 'string' || !provider)
      throw refuse(`${entry.urn} in ${file} lacks its ${provider ? 'id' : 'provider'}`, EXPORT);
    if (fields['delete'] !== true && current.size === current.add(entry.urn).size)
      throw refuse(`${file} holds ${entry.urn} twice`, EXPORT);
    return {
      ...identity,
      id,
      provider,
      status,
      inputs: mappingIn(fields['inputs']),
      outputs: mappingIn(fields['outputs']),
      protect: fields['protect'] === true,
      retainOnDelete: fields['retainOnDelete'] === true,
      dependencies: dependenciesOf(entry),
      secretOutputs: textsOf(fields['additionalSecretOutputs']),
      ignoreChanges: textsOf(fields['ignoreChanges']),
      timeouts: mappingIn(fields['customTimeouts']),
    };
  });
  const root = entries.find(({ type }) => type === STACK_TYPE);
  return { stack: entries[0]?.stack ?? '', resources, providers, outputs: mappingIn(root?.fields['outputs']) };
}
