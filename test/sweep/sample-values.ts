// Values to try for one property: first those that the provider's complaint suggests, and then common forms.
import type { Json } from '../../src/core/value.js';

const GUID = '12345678-1234-4876-8563-123456789012';
const GROUP = `/subscriptions/${GUID}/resourceGroups/example`;
const ROLE = 'arn:aws:iam::123456789012:role/example';
const POLICY = '{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"s3:GetObject","Resource":"*"}]}';
const TIME = '2040-01-01T00:00:00Z';

/** A first guess, by the property's name. */
const BY_NAME: [RegExp, string][] = [
  [/(^|_)(arns?|role)$/, ROLE],
  [/account_id$/, '123456789012'],
  [/(^|(role|access|resource)_)policy$|policy_document$/, POLICY],
  [/(cidr|cidr_blocks?|cidr_range|address_prefix(es)?|address_space)$/, '10.0.0.0/16'],
  [/(^|_)(url|uri)s?$/, 'https://example.invalid/example'],
  // The provider panics while it validates an aws_dynamodb_global_secondary_index with any other choices.
  [/^attribute_type$/, 'S'],
  [/^key_type$/, 'HASH'],
  [/^projection_type$/, 'ALL'],
  [/management_group_ids?$/, '/providers/Microsoft.Management/managementGroups/example'],
  [/policy_definition_id$/, `/subscriptions/${GUID}/providers/Microsoft.Authorization/policyDefinitions/example`],
  [/policy_assignment_id$/, `${GROUP}/providers/Microsoft.Authorization/policyAssignments/example`],
  [/^scope$/, GROUP],
  [/email/, 'someone@example.invalid'],
  [/password$/, 'Example-Passw0rd!'],
];

const COMMON = [
  ...`example Example1 EXAMPLE ex example-name example_name ${GUID} ${ROLE} {} [] 123456789012 1 1.0 1.0.0 10.0.0.1
    10.0.0.0/16 https://example.invalid example.invalid someone@example.invalid /example ${TIME} 2040-01-01 01:00 PT1H P1D
    1h 60s ZXhhbXBsZQ== us-east-1 US en-US UTC Example-Passw0rd! s3://example/example ${GROUP} projects/example
    https://example.vault.azure.net/keys/example/${'a'.repeat(32)} https://example.vault.azure.net/secrets/example
    https://example.blob.core.windows.net/example user:someone@example.invalid alias/example ${'a'.repeat(32)}
    ${'a'.repeat(40)} ${'a'.repeat(64)} ${POLICY} Standard_F2 S1 Standard 10.0.0.0/28 224.0.0.1 64512 AWS::S3::Bucket`.split(
    /\s+/,
  ),
  '0 0 * * *',
];

export function firstText(name: string, place: Readonly<Record<string, string>>): string {
  return place[name] ?? BY_NAME.find(([pattern]) => pattern.test(name))?.[1] ?? 'example';
}

/** The shortest text that a regular expression of the usual kind matches, with at least `least` of each repeated part. */
function textMatching(pattern: string, least: number): string {
  const tokens =
    pattern.match(/\[(?:\[:\w+:\]|\\.|[^\]])+\]|\\p\{\w+\}|\\.|\(\?(?:P?<\w+>|\w*:?)|\{\d+,?\d*\}|./g) ?? [];
  const member = (set: string) => {
    try {
      return Array.from('a1A-_/.:').find((character) => new RegExp(set).test(character)) ?? set[1]!;
    } catch {
      return 'a';
    }
  };
  const group = (): string => {
    const choices: string[][] = [[]];
    for (let token = tokens.shift(); token && token !== ')'; token = tokens.shift()) {
      const parts = choices.at(-1)!;
      const count = { '*': 0, '?': 0, '+': least }[token] ?? Number(/^\{(\d+)/.exec(token)?.[1]);
      if (count >= 0) parts.push((parts.pop() ?? '').repeat(count));
      else if (token === '|') choices.push([]);
      else if (token.startsWith('(')) parts.push(group());
      else if (/^(\[.|\.$|\\[dwSp])/.test(token)) parts.push(token.startsWith('\\p') ? 'a' : member(token));
      else if (!/^([$^]|\\[Az])$/.test(token)) parts.push(token.at(-1)!);
    }
    return choices.map((parts) => parts.join('')).find(Boolean) ?? '';
  };
  return group();
}

function choicesIn(complaint: string): string[] {
  const listed = /(?:one of|[Vv]alid [Vv]alues|values are|must be either)[^[\n]{0,30}\s*\[([^\]]+)\]/.exec(
    complaint,
  )?.[1];
  if (!listed) return [];
  const quoted = Array.from(listed.matchAll(/"([^"]*)"/g), ([, choice]) => choice!);
  return (quoted.length > 0 ? quoted : listed.split(/[\s,]+/)).filter(
    (choice) => choice && !/UNSPECIFIED/.test(choice),
  );
}

/** Older Azure parsers name one missing segment at a time. */
function azureIds(complaint: string, value: string): string[] {
  const example = /^\s*>\s*(\/\S+)\s*$/m.exec(complaint)?.[1];
  const missing = /ID was missing the [`'"](\w+)[`'"] element/.exec(complaint)?.[1];
  const parent = value.includes('/providers/') ? value : `${GROUP}/providers/Microsoft.Example`;
  if (example) return [example.replace(/^\/+/, '/')];
  if (missing) return [`${parent}/${missing}/example`];
  return /parsing|resource id/i.test(complaint) && !value.startsWith('/') ? [GROUP, parent] : [];
}

export function textsFor(complaint: string, value: string): string[] {
  const patterns = [
    ...complaint.matchAll(
      /(?:regexp?|regular expression|pattern|match)[^"'`^\n]{0,12}(?:"(.+?)"(?=[),\s]|$)|'(.+?)'|`(.+?)`)|(\^\S+\$)/gi,
    ),
  ].map((found) => found.slice(1).find(Boolean)!.replaceAll('\\\\', '\\'));
  const lengths = /length|characters/.test(complaint) ? numbersFor(complaint).filter((n) => n > 0 && n < 300) : [];
  const prefix = /(?:begin|start|prefixed)s? with:? ["'`]?([\w:/.-]+)/.exec(complaint)?.[1];
  const suffix = /ends? (?:with|in):? ["'`]?([\w:/.-]+)/.exec(complaint)?.[1];
  const quoted = Array.from(complaint.matchAll(/["'`]([^"'`\s]+)["'`]/g), ([, word]) => word!);
  return [
    ...choicesIn(complaint),
    ...azureIds(complaint, value),
    ...patterns.flatMap((pattern) => [1, 8].map((least) => textMatching(pattern, least))),
    ...lengths.slice(0, 3).map((length) => value.padEnd(length, 'a').slice(0, length)),
    ...(prefix ? [`${prefix}example`] : []),
    ...(suffix ? [`example${suffix}`] : []),
    ...COMMON,
    ...quoted,
  ].filter(Boolean);
}

export function numbersFor(complaint: string): number[] {
  return [...Array.from(complaint.matchAll(/(?<![\w.])-?\d+(\.\d+)?/g), ([text]) => Number(text)), 0, 2, 10, 100, 1024];
}

export function valuesFor(complaint: string, value: Json): Json[] {
  if (typeof value === 'string') return textsFor(complaint, value);
  return typeof value === 'number' ? numbersFor(complaint) : typeof value === 'boolean' ? [!value] : [];
}
