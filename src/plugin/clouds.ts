/** Which providers reach the same cloud, so that one real object can be written as a type of each. */
import { nameOfSource, schemeOf } from './plugin-loader.js';

/** Each built-in provider of a cloud, with the other names that downloaded providers of that cloud have. */
const CLOUDS: Readonly<Record<string, readonly string[]>> = {
  aws: ['awscc', 'aws-native'],
  azure: ['azurerm', 'azapi', 'azure-native'],
  gcp: ['google', 'google-native'],
  kubernetes: ['kubectl'],
};

/** The provider's name without its scheme, its owner or the mark of a preview, such as `google`. */
export function shortNameOf(source: string): string {
  const name = nameOfSource(source.slice(schemeOf(source).prefix.length));
  return name.toLowerCase().replace(/-beta$/, '');
}

/** Downloaded providers of one name count as one cloud. Undefined for a plugin, whose objects are its own. */
export function cloudReachedBy(source: string): string | undefined {
  if (!schemeOf(source).downloaded) return Object.hasOwn(CLOUDS, source) ? source : undefined;
  const name = shortNameOf(source);
  // A file on this computer is made from its properties alone, and cannot be imported.
  if (name === 'local') return undefined;
  const cloud = Object.keys(CLOUDS).find((one) => CLOUDS[one]?.includes(name));
  return cloud ?? name;
}
