/** Gives the program its Pulumi config, from the stack's config values and the providers' settings. */
import { join } from 'node:path';
import { warning, type Diagnostic } from '../../core/diagnostic.js';
import { valueAt } from '../../core/path.js';
import { listWords } from '../../core/spelling.js';
import { containsSecret, containsUnknown, entriesOf, isMapping, keysOf, reveal } from '../../core/value.js';
import type { Value } from '../../core/value.js';
import type { CompileRequest } from '../../evaluator/index.js';
import { configNameFor, pulumiKeysFor } from '../../pulumi/config-keys.js';
import { mapPackage } from '../../pulumi/names/index.js';
import { toPulumi } from '../../pulumi/values.js';
import { readPulumiFile, type PulumiProject, type Setting } from './project.js';

const PACKAGES = ['aws', 'azure', 'gcp', 'random', 'tls', 'aws-native', 'azure-native', 'kubernetes'];

export interface ProviderSettings {
  readonly name: string;
  readonly source: string;
  readonly config: Value | undefined;
}

export interface PulumiConfig {
  readonly variables: { readonly PULUMI_CONFIG: string; readonly PULUMI_CONFIG_SECRET_KEYS: string };
  /** A value is missing or not decrypted, as in a validation. The program gets Pulumi's text for an unknown. */
  readonly partial: boolean;
}

const camelCase = (name: string): string => name.replaceAll(/_(.)/g, (_, letter: string) => letter.toUpperCase());

function providerEntries(providers: readonly ProviderSettings[], sandbox: boolean | undefined): [string, Value][] {
  return providers.flatMap(({ name, source, config }) => {
    const isUsual = (pack: string): boolean => {
      const mapped = mapPackage(pack);
      const isOnly = providers.every((other) => other.name === name || other.source !== source);
      return mapped?.source === source && (isOnly || name === pack || name === mapped.name);
    };
    const packages = source.startsWith('pulumi:') ? [name] : PACKAGES.filter(isUsual);
    const settings = entriesOf(isMapping(config) ? config : {}).filter(
      ([, value]) => !containsUnknown(value) && !(sandbox && containsSecret(value)),
    );
    return packages.flatMap((pack) =>
      settings.map(([key, value]): [string, Value] => [`${pack}:${camelCase(key)}`, value]),
    );
  });
}

export function pulumiConfig({ project, request }: Setting, providers: readonly ProviderSettings[]): PulumiConfig {
  const own = entriesOf(request.config).flatMap(([name, value]) =>
    pulumiKeysFor(name, project.name).map((key): [string, Value] => [key, value]),
  );
  const entries = [...providerEntries(providers, request.sandbox), ...own].filter(([, value]) => value !== null);
  const texts = entries.map(([key, value]) => {
    const plain = toPulumi(reveal(value));
    return [key, typeof plain === 'string' ? plain : JSON.stringify(plain)];
  });
  const secretKeys = entries.flatMap(([key, value]) => (containsSecret(value) ? key : []));
  return {
    variables: {
      PULUMI_CONFIG: JSON.stringify(Object.fromEntries(texts)),
      PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(secretKeys),
    },
    partial: containsUnknown(request.config),
  };
}

/** A program that finds no value for a key may leave resources out in silence. */
export function checkStackFile(
  { name, root, span }: PulumiProject,
  { files, stack, program }: CompileRequest,
): Diagnostic[] {
  const written = valueAt(readPulumiFile(files, join(root, `Pulumi.${stack}`)), ['config']);
  const isSetting = (key: string): boolean =>
    ['pulumi', ...PACKAGES, ...program.providers.keys()].some((pack) => key.startsWith(`${pack}:`));
  const lost = keysOf(isMapping(written) ? written : {}).filter(
    (key) => !isSetting(key) && !program.config.has(configNameFor(key, name)),
  );
  if (lost.length === 0) return [];
  const message = `Pulumi.${stack}.yaml sets ${listWords(lost)}, which the program does not get`;
  const hint = `The program gets Drystone's config. Declare ${listWords(lost.map((key) => configNameFor(key, name)))} under "config", and set each with: drystone config set`;
  return [warning('missing-config', message, { hint, span })];
}
