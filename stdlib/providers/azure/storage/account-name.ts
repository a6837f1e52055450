import type { Claim, Declaration } from '../../../../src/plugin/index.js';

export const ACCOUNT_NAME = {
  type: 'string',
  replaces: true,
  pattern: '^[a-z0-9]{3,24}$',
  message: "A storage account's name has 3 to 24 lower-case letters and digits, and nothing else.",
} as const satisfies Declaration;

export function accountClaim(name: string): Claim {
  return { name: `storage account ${name}`, within: [] };
}

export function childClaim(noun: string, account: string, name: string): Claim {
  return { name: `${noun} ${account}/${name}`, within: [] };
}

export function accountLabel(name: string): string {
  return `the storage account "${name}"`;
}
