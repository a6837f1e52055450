export const exceptSetting = {
  type: 'list',
  items: 'string',
  default: [],
  description: 'Addresses that the policy leaves alone, with all that is inside them.',
} as const;

export function isExcepted(address: string, except: readonly string[]): boolean {
  return except.some((each) => address === each || address.startsWith(`${each}/`) || address.startsWith(`${each}[`));
}
