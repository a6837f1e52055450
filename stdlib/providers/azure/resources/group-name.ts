import type { Claim, Declaration } from '../../../../src/plugin/index.js';

export const GROUP_NAME = {
  type: 'string',
  replaces: true,
  pattern: '^[-\\w.()]{0,89}[-\\w()]$',
  message: "A resource group's name has 1 to 90 letters, digits and - _ . ( ), and does not end in a full stop.",
  canonical: (name: string): string => name.toLowerCase(),
} as const satisfies Declaration;

/** Azure also allows letters of other alphabets, and an account may be found in such a group. */
export const ANY_GROUP_PATTERN = '^.{0,89}[^.]$';

export function groupClaim(name: string): Claim {
  return `resource group ${name.toLowerCase()}`;
}
