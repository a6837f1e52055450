// Writes src/pulumi/names/table. Run it by hand: npm run generate:pulumi [PACKAGE...]
// It leaves each match that is not exact, and all that has no match, in .cache/pulumi-names for review.
// Corrections go in corrections.yaml.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';
import { kindOf, type Details } from '../../src/pulumi/names/read-table.js';
import { fromSnakeCase, type Rule, type Rules } from '../../src/pulumi/names/rules.js';
import { compareObjects, counterpartOf, type Comparing } from './compare-properties.js';
import { agreement, matchBridged, type Match } from './match-bridged.js';
import { readSdk, sdkFolder, type SdkType } from './read-sdk.js';
import { readTerraformTypes, type Candidate } from './terraform-types.js';

interface Source {
  /** The SDK's version, and perhaps that of the major version before it. */
  readonly versions: readonly string[];
  readonly terraform?: string;
}

const SOURCES: Readonly<Record<string, Source>> = {
  aws: { versions: ['7.48.0', '6.83.0'], terraform: 'aws' },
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
const NAME_LIKE = /(?:^|_)(?:name|id|identifier|bucket)$/;

/** Pulumi makes up a name where its input may be left out and its output is always there, and the provider gives none. */
function autoNameOf(
  { kind, inputs, outputs, defaults }: SdkType,
  { fields, need }: Candidate,
  renames: Comparing['renames'],
): string | undefined {
  const keys = Object.keys(fields).filter((key) => {
    const name = counterpartOf(key, fields, [...inputs.keys()], renames) ?? '';
    const isFilledIn = inputs.get(name)?.optional && outputs.get(name)?.optional === false && !defaults.has(name);
    return isFilledIn && (need(key) === 'required' ? NAME_LIKE.test(key) : need(key) === 'optional' && name === 'name');
  });
  return kind === 'resource' ? (keys.find((key) => key === 'name') ?? keys[0]) : undefined;
}

function withDefaults(rules: Record<string, Rules[string]>, { defaults }: SdkType, { fields }: Candidate): Rules {
  for (const key of Object.keys(fields)) {
    const value = defaults.get(fromSnakeCase(key));
    if (value !== undefined) rules[key] = { ...(rules[key] as Rule | undefined), default: value };
  }
  return rules;
}

async function generate(pack: string, { versions, terraform = '' }: Source): Promise<void> {
  const folders = await Promise.all(versions.map((version) => sdkFolder(`${pack}@${version}`)));
  const [current = [], before = []] = folders.map(readSdk);
  const tokens = new Set(current.map(({ token }) => token));
  const all = [...current, ...before.filter(({ token }) => !tokens.has(token))];
  const { types: corrections = {}, properties = {} } = CORRECTIONS[pack] ?? {};
  const { version, settings, candidates } = await readTerraformTypes(terraform);
  const types = all.filter(({ token, kind }) => token !== SETTINGS && kindOf(token) === kind);
  const matches: Map<SdkType, Match> = matchBridged(types, candidates, corrections);
  const provider: Candidate = { type: 'settings', kind: 'lookup', fields: settings, need: () => undefined };
  matches.set(all.find(({ token }) => token === SETTINGS) as SdkType, { candidate: provider, how: 'exact' });

  const [shared, review, counts] = [
    new Map<string, Rules>(),
    [] as string[],
    { same: 0, plural: 0, renamed: 0, unmatched: 0 },
  ];
  const lines = all.flatMap((type) => {
    const { token, inputs, outputs } = type;
    const { candidate, how } = matches.get(type) ?? {};
    if (how !== 'exact' || (candidate && agreement(type, candidate) < 0.85))
      review.push(
        candidate ? `${how} ${token} ${candidate.type} ${agreement(type, candidate).toFixed(2)}` : `none ${token}`,
      );
    if (!candidate) return [];
    const renames = { ...properties['*'], ...properties[candidate.type] };
    const unmatched = (path: string, spare: readonly string[]): void => {
      counts.unmatched++;
      review.push(
        `property ${token} ${candidate.type} ${path} ${spare.filter((key) => key !== 'id' && key !== 'timeouts').join()}`,
      );
    };
    const old = before.find((one) => one.token === token && one !== type);
    const comparing = { spell: fromSnakeCase, renames, shared, unmatched, counts };
    const rules = withDefaults(
      compareObjects([inputs, outputs], old ? [old.inputs, old.outputs] : [], candidate.fields, comparing),
      type,
      candidate,
    );
    const details: Details = {
      autoName: autoNameOf(type, candidate, renames),
      rules: Object.keys(rules).length > 0 ? rules : undefined,
    };
    return `${token} ${candidate.type} ${JSON.stringify(details)}`.replace(/ \{\}$/, '');
  });

  const text = [
    '// Generated by scripts/pulumi/generate-names.ts. See LICENSE beside it.',
    "import type { TableText } from '../read-table.js';\n",
    `export const TABLE: TableText = {\n  version: '${version}',`,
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
const named = process.argv.slice(2);
for (const [pack, source] of Object.entries(SOURCES))
  if (named.length === 0 || named.includes(pack)) await generate(pack, source);
