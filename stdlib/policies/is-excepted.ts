export const exceptSetting = {
  type: 'list',
  items: 'string',
  default: [],
  description: 'Addresses that are exempt from the policy, along with everything inside them.',
} as const;

export function isExcepted(address: string, except: readonly string[]): boolean {
  return except.some((each) => address === each || address.startsWith(`${each}/`) || address.startsWith(`${each}[`));
}
