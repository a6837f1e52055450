import type { Rules } from './rules.js';

/** One package's part of the table, as `npm run generate:pulumi` writes it. */
export interface TableText {
  /** The version of the Terraform provider that it was compared with. */
  readonly version?: string;
  /** What every type starts with. The lines leave it out. */
  readonly prefix: string;
  /**
   * A line is `TOKEN TYPE[*INPUT][?] [PARAMETERS] [RULES]`. The token is short and lacks the package: `s3:Bucket`.
   * With `*`, Pulumi makes up that input, or else `name`. With `?`, it has a function `get...` to read one.
   * For Cloud Control, the parameters are those of that function. For Azure, they give the resource's scope and each
   * segment of its type, and a fixed name starts with `=`.
   */
  readonly types: string;
  /** A line has a key and the `Rules` that many properties share. */
  readonly shared: string;
}

export interface Entry {
  readonly autoName?: string | undefined;
  readonly rules: Rules;
  readonly type: string;
  /** Inputs that are made of Pulumi's, which stand in braces: `{ "name": "{subnetName}" }`. */
  readonly composed?: Readonly<Record<string, string>> | undefined;
}

const LINE = /^([^\s*?]+)(?:\*(\w*))?(\?)?(?: ([^{]+?))?(?: (\{.*))?$/;

/** What follows the key in its line. A line is parsed only when it is needed. */
function lineOf(text: string, key: string): string | undefined {
  const start = /\s/.test(key) ? -1 : text.indexOf(`\n${key} `);
  return start < 0 ? undefined : text.slice(start + key.length + 2, text.indexOf('\n', start + 1));
}

/** The inputs of a type of Resource Manager that say where it is. The scope `group` is the resource group, and `-` is none. */
function addressOf(type: string, path: string): Record<string, string> {
  const [scope, ...names] = path.split(' ').map((word) => (word.startsWith('=') ? word.slice(1) : `{${word}}`));
  const [namespace, ...segments] = type.split('/');
  const own = { name: names.pop() ?? '' };
  const isGroup = scope === '{group}';
  if (type === 'Microsoft.Resources/resourceGroups') return own;
  if (names.length === 0 && isGroup) return { ...own, resourceGroup: '{resourceGroupName}' };
  const start = isGroup ? 'subscription/resourceGroups/{resourceGroupName}' : scope === '{-}' ? 'subscription' : scope;
  const steps = names.flatMap((name, index) => [segments[index], name]);
  return { ...own, parent: [start, ...(steps.length > 0 ? ['providers', namespace, ...steps] : [])].join('/') };
}

export function entryOf({ types, prefix }: TableText, token: string): Entry | undefined {
  const own = lineOf(types, token);
  const line = own ?? lineOf(types, token.replace(/:get(?=[A-Z])/, ':'));
  const [, name, autoName, isRead, parameters, json = '{}'] = LINE.exec(line ?? '') ?? [];
  if (name === undefined || (own === undefined && !isRead)) return undefined;
  const [type, rules] = [prefix + name, JSON.parse(json) as Rules];
  const address = parameters && type.includes('/') ? addressOf(type, parameters) : undefined;
  if (own !== undefined) return { type, rules, autoName: autoName === '' ? 'name' : autoName, composed: address };
  return { type, rules, composed: address ?? { id: parameters?.replaceAll(/\w+/g, '{$&}') ?? '' } };
}

export function sharedRules({ shared }: TableText, key: string): Rules {
  return JSON.parse(lineOf(shared, key) ?? '{}') as Rules;
}

export function tokensOf({ types }: TableText): string[] {
  return types.match(/^\S+/gm) ?? [];
}

/** `aws:s3/bucket:Bucket` and `aws:s3:Bucket` become `s3:Bucket`, and `random:RandomPet` becomes `index:RandomPet`. */
export function shortToken(token: string): string {
  const [, ...parts] = token.split(':');
  const name = parts.pop() ?? '';
  const module = parts.join(':') || 'index';
  const [first, file, ...more] = module.split('/');
  return `${file === undefined || more.length > 0 || /^v\d{8}/.test(file) ? module : first}:${name}`;
}

/** The name of a function starts in lower case. */
export function kindOf(shortToken: string): 'resource' | 'lookup' {
  return /:[a-z]/.test(shortToken) ? 'lookup' : 'resource';
}
