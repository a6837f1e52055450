import type { Rules } from './rules.js';

/** One package's part of the table, as `npm run generate:pulumi` writes it. */
export interface TableText {
  /** The version of the Terraform provider that it was compared with. */
  readonly version?: string;
  /** What every type starts with. The lines leave it out. */
  readonly prefix: string;
  /**
   * A line has a token, the type and perhaps `Details` as JSON. The token is short and lacks the package: `s3:Bucket`.
   * A `*` after the type says that Pulumi makes up the input `name`. A `?` says that it has a function to read one.
   */
  readonly types: string;
  /** A line has a key and the `Rules` that many properties share. */
  readonly shared: string;
}

export interface Details {
  readonly autoName?: string | undefined;
  readonly rules?: Rules | string | undefined;
  /** For Azure: the parameter of its scope, and one for each segment of its type. A fixed name starts with `=`. */
  readonly path?: string | undefined;
  /** For Cloud Control: the parameters of the function that reads one. */
  readonly identifier?: string | undefined;
}

export interface Entry extends Pick<Details, 'autoName' | 'rules'> {
  readonly type: string;
  /** Inputs that are made of Pulumi's, which stand in braces: `{ "name": "{subnetName}" }`. */
  readonly composed?: Readonly<Record<string, string>> | undefined;
}

/** What follows the key in its line. A line is parsed only when it is needed. */
function lineOf(text: string, key: string): string | undefined {
  const start = /\s/.test(key) ? -1 : text.indexOf(`\n${key} `);
  return start < 0 ? undefined : text.slice(start + key.length + 2, text.indexOf('\n', start + 1));
}

/** The inputs of a type of Resource Manager that say where it is. The scope `group` is the resource group, and `-` is none. */
export function addressOf(type: string, path: string): Record<string, string> {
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
  const [, name, flags = '', json] = /^([^\s*?]+)(\S*) ?(.*)$/.exec(line ?? '') ?? [];
  if (name === undefined || (own === undefined && !flags.includes('?'))) return undefined;
  const {
    autoName = flags.includes('*') ? 'name' : undefined,
    rules,
    path,
    identifier,
  } = JSON.parse(json || '{}') as Details;
  const type = prefix + name;
  const composed = path === undefined ? undefined : addressOf(type, path);
  if (own !== undefined) return { type, autoName, rules, composed };
  return { type, rules, composed: composed ?? { id: identifier?.replaceAll(/\w+/g, '{$&}') ?? '' } };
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
