export const VARIABLE_PREFIX = 'DRYSTONE_CONFIG_';

/** The environment variable that sets a config value: `apiKey` and `api-key` give `DRYSTONE_CONFIG_API_KEY`. */
export function configVariable(name: string): string {
  const words = name.replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|-/g, '_');
  return VARIABLE_PREFIX + words.toUpperCase();
}
