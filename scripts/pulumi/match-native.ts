/** Finds the native type behind each type of aws-native and azure-native, and behind the functions that read one. */
import { declarationOf, isRequired, type Declarations } from '../../src/core/declaration.js';
import { fieldsOf, wholeOf } from '../../src/pulumi/names/rules.js';
import { cloudControlTypes } from '../../stdlib/providers/aws/cloud-control/index.js';
import { shippedType } from '../../stdlib/providers/aws/cloud-control/type-data.js';
import { findType, shippedNames } from '../../stdlib/providers/azure/resource-manager/catalog.js';
import { armTypes } from '../../stdlib/providers/azure/resource-manager/types.js';
import { fold, pluralsOf } from './compare-properties.js';
import type { Match } from './match-bridged.js';
import type { SdkType } from './read-sdk.js';
import type { Candidate } from './terraform-types.js';

type Corrections = Readonly<Record<string, string | null>>;
type Defined = { readonly inputs: Declarations; readonly outputs: Declarations };

function candidateOf(type: string, defined: Defined): Candidate {
  const need: Candidate['need'] = (input) =>
    Object.hasOwn(defined.inputs, input) && isRequired(declarationOf(defined.inputs[input])) ? 'required' : 'computed';
  return { type, kind: 'resource', fields: wholeOf(defined), need };
}

function readerOf({ token }: SdkType, types: readonly SdkType[]): SdkType | undefined {
  const name = token.replace(':', ':get');
  return types.find((one) => one.token === name);
}

/** Pulumi changes only the letter case of CloudFormation's names. A function takes the parts of the identifier. */
export function matchCloudControl(types: readonly SdkType[], corrections: Corrections): Map<SdkType, Match> {
  const names = new Map(
    cloudControlTypes
      .list()
      .filter(({ name }) => name.startsWith('AWS::'))
      .map(({ name }) => [name.toLowerCase().replace('aws::', '').replace('::', ':'), name]),
  );
  return new Map(
    types.flatMap((type): [SdkType, Match][] => {
      const corrected = corrections[type.token];
      const name =
        corrected === undefined ? names.get(type.token.toLowerCase().replace(/^configuration:/, 'config:')) : corrected;
      if (!name) return [];
      const candidate = candidateOf(name, cloudControlTypes.define(name) as Defined);
      const parameters = [...(readerOf(type, types)?.inputs.keys() ?? [])];
      const parts =
        shippedType(name)?.identifier.map((part) => parameters.find((input) => fold(input) === fold(part))) ?? [];
      const isRead = parts.length === parameters.length && !parts.includes(undefined);
      return [
        [
          type,
          {
            candidate,
            how: corrected ? 'corrected' : 'exact',
            isRead,
            identifier: isRead ? parts.join('|') : undefined,
          },
        ],
      ];
    }),
  );
}

const GROUP = 'resourceGroupName';
const SCOPES = ['scope', 'resourceUri', 'resourceId', 'scopeId'];
const ADDRESS = ['name', 'resourceGroup', 'parent', 'forceDestroy'];
/** Pulumi's modules that are not named after their namespace. */
const NAMESPACES: Readonly<Record<string, string>> = {
  applicationinsights: 'insights',
  cosmosdb: 'documentdb',
  dns: 'network',
  dnsresolver: 'network',
  frontdoor: 'network',
  monitor: 'insights',
  privatedns: 'network',
  redis: 'cache',
  redisenterprise: 'cache',
  trafficmanager: 'network',
};

/** The names in a request's body, as Pulumi has them. */
function bodyNames({ inputs }: Defined): string[] {
  const inner = Object.keys(fieldsOf(declarationOf(inputs['properties'])) ?? {});
  return [...Object.keys(inputs).filter((name) => !ADDRESS.includes(name)), ...inner].map(fold);
}

const isFormOf = (word: string, segment: string): boolean => [fold(word), ...pluralsOf(word)].includes(fold(segment));

/** The ways to cut a name into a start and an end, between its words. */
function endsOf(name: string): string[] {
  const words = name.split(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/);
  return words.map((_, index) => words.slice(index).join(''));
}

/** Whether `virtualNetworkName` or `accountName` is about `virtualNetworks` or `storageAccounts`. */
function describes(parameter: string, segment: string): boolean {
  const [stems, segments] = [endsOf(parameter.replace(/(?<=.)(?:Name|Id)$/, '')), endsOf(segment)];
  return stems.some((stem) => segments.some((end) => isFormOf(stem, end)));
}

/** Pulumi's parameters, in the order of the resource's id. Undefined unless each has exactly one place. */
function pathOf(
  type: SdkType,
  name: string,
  defined: Defined,
  given: readonly string[] | undefined,
): string[] | undefined {
  const body = [...bodyNames(defined), 'id', 'etag', 'type', 'properties'];
  const isText = (input: string): boolean => type.inputs.get(input)?.isText === true;
  const spare = [...type.inputs.keys()].filter(
    (input) => isText(input) && (!body.includes(fold(input)) || input === GROUP),
  );
  if (name === 'Microsoft.Resources/resourceGroups') return ['-', GROUP];
  const [namespace, ...segments] = name.split('/');
  const scope = spare.includes(GROUP) ? GROUP : SCOPES.find((one) => spare.includes(one));
  const isNeeded = (input: string): boolean => type.inputs.get(input)?.optional === false;
  let left = spare.filter((input) => input !== scope);
  const values = segments.map((_, index) => {
    const { choices = [] } = findType([namespace, ...segments.slice(0, index + 1)].join('/'))?.naming ?? {};
    return {
      segment: segments[index] ?? '',
      fixed: choices.length === 1 ? choices[0] : undefined,
      parameter: given?.[index],
    };
  });
  const assign = (test: (input: string, segment: string, isOwn: boolean) => boolean): void => {
    for (const value of values.filter(({ parameter }) => !parameter)) {
      const fitting = left.filter((input) => test(input, value.segment, value === values.at(-1)));
      if (fitting.length === 1) value.parameter = fitting[0];
      left = left.filter((input) => input !== value.parameter);
    }
  };
  left = left.filter((input) => !given?.includes(input));
  assign((input, segment, isOwn) => (isOwn || isNeeded(input)) && isFormOf(input.replace(/Name$/, ''), segment));
  assign(
    (input, segment, isOwn) => (isOwn || isNeeded(input)) && describes(input, segment) && /(?:Name|Id)$/.test(input),
  );
  // What is left can be placed only if there is one way to do it. A resource's own name is the one that may be left out.
  const open = (): typeof values => values.filter(({ parameter, fixed }) => !parameter && !fixed);
  assign(
    (input, _, isOwn) =>
      isOwn && open().includes(values.at(-1) as never) && !isNeeded(input) && /(?:^n|N)ame$/.test(input),
  );
  assign((input, segment) => open().length === 1 && open()[0]?.segment === segment && isNeeded(input));
  if (open().length > 0 || left.some(isNeeded)) return undefined;

  const scopes = findType(name)?.scopes ?? [];
  if (scope === GROUP ? !scopes.includes('resourceGroup') : !scope && !scopes.includes('subscription'))
    return undefined;
  const names = values.map(({ parameter, fixed }) => parameter ?? `=${fixed}`);
  return [scope === GROUP ? 'group' : (scope ?? '-'), ...names];
}

/** The share of Pulumi's inputs that the type has. */
function coverage({ inputs }: SdkType, defined: Defined, path: readonly string[] = []): number {
  const names = [...inputs.keys()].filter((input) => ![...path, GROUP, 'id', 'name', 'etag', 'type'].includes(input));
  const body = bodyNames(defined);
  return names.length === 0 ? 1 : names.filter((input) => body.includes(fold(input))).length / names.length;
}

/**
 * A type is taken only if it is the one of its namespace whose last segment fits Pulumi's name, whose path takes
 * Pulumi's parameters, and whose body has Pulumi's inputs. A correction may list the parameters after the type.
 */
export function matchResourceManager(types: readonly SdkType[], corrections: Corrections): Map<SdkType, Match> {
  const matches = new Map<SdkType, Match>();
  for (const type of types.filter(({ kind }) => kind === 'resource')) {
    const [module = '', className = ''] = type.token.split(':');
    const [corrected, ...parameters] = corrections[type.token]?.split(' ') ?? [];
    const fitting = shippedNames().filter((name) => {
      if (!name.startsWith('Microsoft.')) return false;
      const namespace = fold(name.split('/')[0] ?? '').replace(/^microsoft/, '');
      const last = name.split('/').at(-1) ?? '';
      return (
        (namespace === module || namespace === NAMESPACES[module]) &&
        endsOf(className).some((end) => isFormOf(end, last))
      );
    });
    const found = (corrected ? [corrected] : type.token in corrections ? [] : fitting).flatMap((name) => {
      const defined = armTypes.define(name) as Defined | undefined;
      if (!defined) throw new Error(`The correction of ${type.token} names no type.`);
      const path = pathOf(type, name, defined, parameters.length > 0 ? parameters : undefined);
      const [, ...outer] = name.split('/').slice(0, -1);
      // A parameter that was placed only because it was left over says nothing for the type.
      const named = outer.filter((segment) =>
        [...type.inputs.keys(), className].some((input) => describes(input, segment)),
      ).length;
      const isSure = corrected || coverage(type, defined, path) >= 0.8;
      return path && isSure ? [{ name, defined, path, doubts: outer.length - named }] : [];
    });
    const least = Math.min(...found.map(({ doubts }) => doubts));
    const [best, ...others] = found.filter(({ doubts }) => doubts === least);
    if (corrected && !best) throw new Error(`The parameters of ${type.token} do not fit ${corrected}.`);
    if (!best || others.length > 0) continue;
    const { name, defined, path } = best;
    const isExact = least === 0 && isFormOf(className, name.split('/').at(-1) ?? '');
    const how = corrected ? 'corrected' : isExact ? 'exact' : 'alike';
    const reader = readerOf(type, types);
    const isRead =
      reader && [...reader.inputs].every(([input, { optional }]) => optional || [...path, GROUP].includes(input));
    matches.set(type, { candidate: candidateOf(name, defined), how, isRead, path });
  }
  return matches;
}
