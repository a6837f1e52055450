/** The one table from Pulumi's types and properties to Drystone's. What it lacks is refused, and never guessed. */
import { declarationOf, typeOf, type Declarations } from '../../core/declaration.js';
import { error } from '../../core/diagnostic.js';
import { didYouMean, listWords } from '../../core/spelling.js';
import { fieldOf, mapChildren, Secret, secret, type Mapping, type Value } from '../../core/value.js';
import type { Answer } from '../../plugin/provider-contract.js';
import { COMMAND } from './command.js';
import { kubernetesRefusal, kubernetesTranslator } from './kubernetes.js';
import { nativeSettings } from './native-settings.js';
import { entryOf, kindOf, sharedRules, shortToken, tokensOf, type TableText } from './read-table.js';
import { fromPascalCase, fromResourceManager, fromSnakeCase, propertiesOf, type Rules } from './rules.js';
import { TABLES } from './table/index.js';
import { readInputs, translatorOf, type Translation } from './translate.js';
import type { MappedPackage, MappedType, Translated, Translator } from './types.js';

export { AZURE_LOCATION_KEY, locationRuleOf, type LocationRule } from './azure-location.js';
export type * from './types.js';

/** For a type that runs on Pulumi's own provider. */
export const UNTRANSLATED: Translator = {
  inputs: (value) => ({ value, problems: [] }),
  outputs: (value) => value,
  state: (value) => ({ value, problems: [] }),
  inputPath: (path) => path,
  outputPath: (path) => path,
};

interface Package {
  readonly name: string;
  readonly source: string;
  readonly spell: (name: string) => string;
  /** Settings that the provider needs, and that Pulumi fills in. */
  readonly needs?: Mapping;
  /** Settings that Pulumi adds to those of the provider, and reads itself. */
  readonly added?: readonly string[];
}

const same = (name: string): string => name;
const bridged = (name: string): Package => ({ name, source: `terraform:hashicorp/${name}`, spell: fromSnakeCase });

const PACKAGES: Readonly<Record<string, Package>> = {
  aws: bridged('aws'),
  azure: { ...bridged('azurerm'), needs: { features: {} }, added: ['location'] },
  gcp: { ...bridged('google'), added: ['skipRegionValidation', 'disableGlobalProjectWarning'] },
  random: bridged('random'),
  tls: bridged('tls'),
  'aws-native': { name: 'aws', source: 'aws', spell: fromPascalCase },
  'azure-native': { name: 'azure', source: 'azure', spell: fromResourceManager },
  kubernetes: { name: 'kubernetes', source: 'kubernetes', spell: same },
  command: { name: 'local', source: 'local', spell: same },
};

const COMPONENTS =
  'Its components are built by a plugin. Declare the resources that they make, or use a standard component.';
const DYNAMIC = 'Write it as a provider in TypeScript, or as a command.';
const REMEDIES: Readonly<Record<string, string>> = {
  'pulumi-nodejs': DYNAMIC,
  'pulumi-python': DYNAMIC,
  awsx: COMPONENTS,
  eks: COMPONENTS,
  'aws-apigateway': COMPONENTS,
};
/** For what people often use of a package that is in the table. */
const TYPE_REMEDIES: readonly (readonly [RegExp, string])[] = [
  [/^command:remote/, 'Use command:local:Command, with a command that runs ssh or scp.'],
  [/^command:/, 'Use the resource command:local:Command, and read its stdout.'],
  [/^azure-native:storage:Blob$/, "Use azurerm_storage_blob of Terraform's provider."],
  [
    /^azure-native:storage:StorageAccountStaticWebsite$/,
    "Use azurerm_storage_account_static_website of Terraform's provider.",
  ],
  [/^azure-native:\w+:RecordSet$/, 'Each kind of record has a type of its own, such as Microsoft.Network/dnsZones/A.'],
  [
    /^azure-native:\w+:PrivateRecordSet$/,
    'Each kind of record has a type of its own, such as Microsoft.Network/privateDnsZones/A.',
  ],
  [
    /^azure-native:\w+:(?:list[A-Z]|getSharedKeys$)/,
    'Use the lookup azure:resources:Keys, with the resource and the action.',
  ],
];
const NO_TABLE: TableText = { prefix: '', types: '', shared: '' };
/** A name that more modules have, such as `Account`, says too little. */
const MOST_MOVED = 2;
/** The key of a provider's settings in the table. */
const SETTINGS = 'index:Provider';
/** These choose Pulumi's plugin, and are no settings of the provider. */
const PLUGIN_SETTINGS = ['version', 'pluginDownloadURL'];

const tableOf = (pack: string): TableText => fieldOf(TABLES, pack) ?? NO_TABLE;

function translationOf(pack: string, token: string, subject: string): Translation {
  const table = tableOf(pack);
  const shared = (key: string): Rules => sharedRules(table, key);
  const { rules = {}, autoName, composed } = entryOf(table, token) ?? {};
  const spell = PACKAGES[pack]?.spell ?? same;
  return { subject, rules, autoName, composed, spell, shared };
}

/** Pulumi's config and its SDKs give every setting as text. */
function parsed(value: Value): Value {
  if (value instanceof Secret) return secret(parsed(value.reveal()));
  try {
    return typeof value === 'string' ? (JSON.parse(value) as Value) : value;
  } catch {
    return value;
  }
}

function settingsOf(pack: string, given: Mapping, declared: Declarations): Translated {
  const { name, source, needs, added = [] } = PACKAGES[pack] as Package;
  const usual = translationOf(pack, SETTINGS, `the provider ${name}`);
  const translation = source === name ? { ...usual, spell: same } : usual;
  const properties = propertiesOf(declared, translation.rules, translation);
  const typed = mapChildren(given, (value, key) => {
    if ([...PLUGIN_SETTINGS, ...added].includes(String(key))) return null;
    const type = typeOf(declarationOf(properties.find((one) => one.name === key)?.declaration));
    return type === 'string' || type === 'any' ? value : parsed(value);
  });
  const { value, problems } = readInputs(
    source === name ? nativeSettings(pack, typed as Mapping) : (typed as Mapping),
    declared,
    translation,
  );
  return { value: { ...needs, ...value }, problems };
}

export function mapPackage(pack: string): MappedPackage | undefined {
  const found = fieldOf(PACKAGES, pack);
  if (!found) return undefined;
  const { version } = tableOf(pack);
  return {
    name: found.name,
    source: found.source,
    version: version && `~> ${version}`,
    settings: (given, declared) => settingsOf(pack, given, declared),
  };
}

function remedyFor(pack: string, token: string, kind: MappedType['kind']): string {
  const found = fieldOf(PACKAGES, pack);
  const known = TYPE_REMEDIES.find(([pattern]) => pattern.test(token));
  if (known) return known[1];
  if (!found)
    return (
      fieldOf(REMEDIES, pack) ??
      `To run Pulumi's own provider, declare "${pack}: { source: pulumi:${pack} }" under "providers".`
    );
  const tokens = tokensOf(tableOf(pack)).map((one) => `${pack}:${one}`);
  const moved = tokens.filter((one) => one.endsWith(token.slice(token.lastIndexOf(':'))));
  if (moved.length > 0 && moved.length <= MOST_MOVED)
    return `It may be from an older version of the package, and be ${listWords(moved, 'or')} now. If so, upgrade the package and run "pulumi up" first.`;
  const near = didYouMean(`${pack}:${shortToken(token)}`, tokens);
  return (
    near ??
    `The ${kind === 'lookup' ? 'function' : 'type'} may be newer than Drystone's table of names. To look for one that does the same, run: drystone explain ${found.name}`
  );
}

/** Takes a long token, such as `aws:s3/bucket:Bucket`, or a short one, such as `aws:s3:Bucket`. */
export function mapType(token: string, kind: MappedType['kind']): Answer<MappedType> {
  const [pack = ''] = token.split(':');
  const mapped = mapPackage(pack);
  const short = shortToken(token);
  const found = (type: string, providerType: string, translator: MappedType['translator']): Answer<MappedType> => ({
    ok: true,
    value: { kind, type, providerType, package: mapped as MappedPackage, translator },
  });
  if (kind === 'resource' && token === 'command:local:Command') return found('local:Command', 'Command', () => COMMAND);
  if (kind === 'resource' && pack === 'kubernetes') {
    const refusal = kubernetesRefusal(token);
    if (refusal) return { ok: false, problems: [refusal] };
    return found(token, token.slice(pack.length + 1), () => kubernetesTranslator(token));
  }
  const entry = short === SETTINGS ? undefined : entryOf(tableOf(pack), short);
  if (entry && kindOf(short) === kind) {
    const translation = translationOf(pack, short, `${entry.type}, which stands for ${token},`);
    return found(entry.type, entry.type, (schema) => translatorOf(schema, translation));
  }
  const message = `Drystone has no ${kind === 'lookup' ? 'lookup' : 'type'} for Pulumi's ${token}`;
  return { ok: false, problems: [error('unknown-type', message, { hint: remedyFor(pack, token, kind) })] };
}
