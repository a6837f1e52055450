/** The variables that open a team server. No program that Drystone starts may see them. */
export const isServerVariable = (name: string): boolean =>
  /^DRYSTONE_(?:TOKEN|DATABASE|OIDC_CLIENT_SECRET|\w*MASTER_KEY)$/i.test(name);

export function withoutServerVariables<T>(env: Readonly<Record<string, T>>): Record<string, T> {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !isServerVariable(name)));
}
