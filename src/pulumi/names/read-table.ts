import type { Rules } from './rules.js';

/** One package's part of the table, as `npm run generate:pulumi` writes it. */
export interface TableText {
  /** The version of the Terraform provider that it was compared with. */
  readonly version?: string;
  /** A line has a token, the type and perhaps `Details` as JSON. The token is short and lacks the package: `s3:Bucket`. */
  readonly types: string;
  /** A line has a key and the `Rules` that many properties share. */
  readonly shared: string;
}

export interface Details {
  readonly autoName?: string | undefined;
  readonly rules?: Rules | undefined;
}

/** What follows the key in its line. A line is parsed only when it is needed. */
function lineOf(text: string, key: string): string | undefined {
  const start = /\s/.test(key) ? -1 : text.indexOf(`\n${key} `);
  return start < 0 ? undefined : text.slice(start + key.length + 2, text.indexOf('\n', start + 1));
}

export function entryOf({ types }: TableText, token: string): (Details & { readonly type: string }) | undefined {
  const [, type, details] = /^(\S+) ?(.*)$/.exec(lineOf(types, token) ?? '') ?? [];
  return type === undefined ? undefined : { type, ...(JSON.parse(details || '{}') as Details) };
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
