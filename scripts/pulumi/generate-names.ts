// Writes src/pulumi/names/table. Run it by hand: npm run generate:pulumi [PACKAGE...]
// It leaves each match that is not exact, and all that has no match, in .cache/pulumi-names for review.
// Corrections go in corrections.yaml.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { kindOf } from '../../src/pulumi/names/read-table.js';
import { fromPascalCase, fromResourceManager, fromSnakeCase, type Rules } from '../../src/pulumi/names/rules.js';
import { compareObjects, counterpartOf, type Comparing } from './compare-properties.js';
import { agreement, matchBridged, type Match } from './match-bridged.js';
import { matchCloudControl, matchResourceManager } from './match-native.js';
import { readSdk, sdkFolder, type SdkType } from './read-sdk.js';
import { readTerraformTypes, type Candidate } from './terraform-types.js';

interface Source {
  /** The SDK's version, and perhaps that of the major version before it. */
  readonly versions: readonly string[];
  readonly terraform?: string;
}

const SOURCES: Readonly<Record<string, Source>> = {
  aws: { versions: ['7.48.0', '6.83.0'], terraform: 'aws' },
  'aws-native': { versions: ['1.79.0'] },
  'azure-native': { versions: ['3.28.0'] },
  azure: { versions: ['6.40.0'], terraform: 'azurerm' },
  gcp: { versions: ['10.1.0'], terraform: 'google' },
  random: { versions: ['4.21.6'], terraform: 'random' },
  tls: { versions: ['5.6.1'], terraform: 'tls' },
};

interface Corrections {
  readonly types?: Record<string, string | null>;
  /** By type, or under `*` for all. */
  readonly properties?: Record<string, Record<string, string>>;
}

const here = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const [TABLE, REVIEW] = [here('../../src/pulumi/names/table'), here('../../.cache/pulumi-names')];
const CORRECTIONS = parse(readFileSync(here('corrections.yaml'), 'utf8')) as Record<string, Corrections | undefined>;
const SETTINGS = 'index:Provider';
const NAME_LIKE = /(?:^|_)(?:name|id|identifier|bucket)$|Name$/;

/** Pulumi makes up a name where its input may be left out and its output is always there, and the provider gives none. */
function autoNameOf(
  { kind, inputs, outputs, defaults }: SdkType,
  { fields, need }: Candidate,
  renames: Comparing['renames'],
): string | undefined {
  const keys = Object.keys(fields).filter((key) => {
    const name = counterpartOf(key, fields, [...inputs.keys()], renames) ?? '';
    const isFilledIn =
      inputs.get(name)?.optional &&
      (outputs.get(name)?.optional === false || key.endsWith('Name')) &&
      !defaults.has(name);
    return isFilledIn && (need(key) === 'required' ? NAME_LIKE.test(key) : need(key) === 'optional' && name === 'name');
  });
  return kind === 'resource' ? (keys.find((key) => key === 'name') ?? keys[0]) : undefined;
}

async function matchAll(
  pack: string,
  terraform: string | undefined,
  types: readonly SdkType[],
  settings: SdkType,
): Promise<[Map<SdkType, Match>, string | undefined]> {
  const corrections = CORRECTIONS[pack]?.types ?? {};
  if (!terraform)
    return [(pack === 'aws-native' ? matchCloudControl : matchResourceManager)(types, corrections), undefined];
  const provider = await readTerraformTypes(terraform);
  const candidate: Candidate = { type: 'settings', kind: 'lookup', fields: provider.settings, need: () => undefined };
  return [
    matchBridged(types, provider.candidates, corrections).set(settings, { candidate, how: 'exact' }),
    provider.version,
  ];
}

async function generate(pack: string, { versions, terraform }: Source): Promise<void> {
  const folders = await Promise.all(versions.map((version) => sdkFolder(`${pack}@${version}`)));
  const [current = [], before = []] = folders.map(readSdk);
  const tokens = new Set(current.map(({ token }) => token));
  const all = [...current, ...before.filter(({ token }) => !tokens.has(token))];
  const properties = CORRECTIONS[pack]?.properties ?? {};
  const usable = all.filter(({ token, kind }) => token !== SETTINGS && kindOf(token) === kind);
  // A function that reads a native type shares its line.
  const types = usable.filter(({ kind }) => terraform !== undefined || kind === 'resource');
  const [matches, version] = await matchAll(
    pack,
    terraform,
    usable,
    all.find(({ token }) => token === SETTINGS) as SdkType,
  );

  const shared = new Map<string, Rules>();
  const review: string[] = [];
  const counts = { same: 0, plural: 0, renamed: 0, unmatched: 0 };
  const spell = terraform ? fromSnakeCase : pack === 'aws-native' ? fromPascalCase : fromResourceManager;
  const prefix = terraform ? `${terraform}_` : pack === 'aws-native' ? 'AWS::' : 'Microsoft.';
  const dialect = {
    spell,
    shared,
    counts,
    inline: pack === 'azure-native' ? 'properties' : undefined,
    known: terraform ? undefined : new Map(),
  };
  const lines = [...types, ...all.filter((one) => one.token === SETTINGS && matches.has(one))].flatMap((type) => {
    const { token, inputs, outputs } = type;
    const { candidate, how, path: parameters = [], identifier, isRead } = matches.get(type) ?? {};

    const isDoubtful = how !== 'exact' || (terraform && candidate && agreement(type, candidate) < 0.85);
    if (isDoubtful) review.push([how ?? 'none', token, candidate?.type ?? [], parameters].flat().join(' '));
    if (!candidate) return [];
    if (token !== SETTINGS && !candidate.type.startsWith(prefix))
      throw new Error(`${candidate.type} does not start with ${prefix}`);
    const renames = { ...properties['*'], ...properties[candidate.type] };
    const unmatched = (path: string, spare: readonly string[]): void => {
      if (parameters.length > 0 && [...parameters, 'resourceGroupName'].includes(path)) return;
      counts.unmatched++;
      review.push(
        `property ${token} ${candidate.type} ${path} ${spare.filter((key) => key !== 'id' && key !== 'timeouts').join()}`,
      );
    };
    const old = before.find((one) => one.token === token && one !== type);
    const comparing = { ...dialect, renames, unmatched, defaults: token === SETTINGS ? new Map() : type.defaults };
    const rules = compareObjects([inputs, outputs], old ? [old.inputs, old.outputs] : [], candidate.fields, comparing);
    const autoName =
      parameters.length > 0
        ? inputs.get(parameters.at(-1) ?? '')?.optional
          ? 'name'
          : undefined
        : autoNameOf(type, candidate, renames);
    const flags = `${autoName ? `*${autoName.replace(/^name$/, '')}` : ''}${isRead ? '?' : ''}`;
    const words = [
      token,
      candidate.type.replace(prefix, '') + flags,
      ...parameters,
      identifier ?? [],
      JSON.stringify(rules),
    ];
    return words
      .flat()
      .join(' ')
      .replace(/ \{\}$/, '');
  });

  const text = [
    '// Generated by scripts/pulumi/generate-names.ts. See LICENSE beside it.',
    "import type { TableText } from '../read-table.js';\n",
    `export const TABLE: TableText = {${version ? `\n  version: '${version}',` : ''}\n  prefix: '${prefix}',`,
    `  types: \`\n${lines.toSorted().join('\n')}\n\`,`,
    `  shared: \`\n${[...shared]
      .map(([key, rules]) => `${key} ${JSON.stringify(rules)}`)
      .toSorted()
      .join('\n')}\n\`,\n};\n`,
  ].join('\n');
  writeFileSync(join(TABLE, `${pack}.ts`), text);
  writeFileSync(join(REVIEW, `${pack}.txt`), `${review.toSorted().join('\n')}\n`);
  const matched = (how: string | undefined): number => types.filter((type) => matches.get(type)?.how === how).length;
  console.log(`${pack}: ${types.length} types and functions, ${Math.round(text.length / 1000)} kB`);
  console.log(
    `  ${matched('exact')} exact, ${matched('alike')} alike, ${matched('corrected')} corrected, ${matched(undefined)} refused; properties: ${JSON.stringify(counts)}`,
  );
}

mkdirSync(REVIEW, { recursive: true });
const credits = Object.entries(SOURCES).map(([pack, { versions }]) => `@pulumi/${pack} ${versions.join(' and ')}`);
const terms = readFileSync(join(await sdkFolder(`aws@${SOURCES['aws']?.versions[0]}`), 'LICENSE'), 'utf8');
const intro = [
  'The table in this folder holds names of types and properties from these packages, copyright Pulumi Corporation:',
  credits.join('\n'),
  "They are under the Apache License 2.0, which follows. For Terraform's names, see src/search/terraform-index/LICENSE.",
];
writeFileSync(join(TABLE, 'LICENSE'), [...intro, terms].join('\n\n'));
const named = process.argv.slice(2);
for (const [pack, source] of Object.entries(SOURCES))
  if (named.length === 0 || named.includes(pack)) await generate(pack, source);
