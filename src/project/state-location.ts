import type { Text } from '../language/index.js';
import { looksLikeAddress, parseStoreAddress, type StoreAddress } from '../state/index.js';
import { DATA_FOLDER } from './project-folder.js';

export const DEFAULT_LOCATION = `${DATA_FOLDER}/`;

/** A stack's own folder under `.drystone/`. */
export const localFolder = (stack: string): string => `${DATA_FOLDER}/stacks/${stack}`;

/** `text` is the setting as it may be noted and shown: never with a password. */
export type StateLocation = { readonly text: string } & (
  { readonly folder: string } | { readonly address: StoreAddress }
);

export type StateSetting = Pick<Text, 'text'> & Partial<Text>;

/** What a `state:` setting means for one stack. It throws if the setting cannot be used. */
export function stateLocation(setting: StateSetting | undefined, stack: string): StateLocation {
  const root = setting?.text.replace(/^file:\/\//i, '').replace(/[\\/]+$/, '') ?? DATA_FOLDER;
  if (!setting || root.replace(/^\.\//, '') === DATA_FOLDER)
    return { folder: localFolder(stack), text: DEFAULT_LOCATION };
  if (!looksLikeAddress(root)) return { folder: `${root}/${stack}`, text: setting.text };
  const address = parseStoreAddress(setting.text, { span: setting.span });
  return { address, text: address.text };
}
