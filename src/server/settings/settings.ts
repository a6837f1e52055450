/** The config values that the server keeps for a stack. Each change makes a new version. */
import Type, { type Static } from 'typebox';
import { holdsSecret } from '../../core/declaration.js';
import { fieldOf } from '../../core/value.js';
import type { Actor } from '../access/actor.js';
import { audit } from '../audit/record.js';
import type { Db, Tx } from '../database/tables.js';
import { requireVersion } from '../http/refusal.js';
import { Count, Text } from '../http/schemas.js';
import { readOutline } from '../programs/sources.js';
import type { Storage } from '../server.js';
import { stacksChanged } from '../stacks/changed.js';
import { nameOf, type StackRow } from '../stacks/stacks.js';
import { changedNames, mapValues, Values, withKeptSecrets } from './values.js';

export interface Settings {
  /** 0 before the first change. */
  readonly version: number;
  readonly values: Values;
}

export const SETTINGS_EDIT = {
  set: Type.Optional(Values),
  remove: Type.Optional(Type.Array(Text(200), { maxItems: 1000 })),
  /** The version that the edit was made from. */
  version: Type.Optional(Count),
};
export type SettingsEdit = Static<Type.TObject<typeof SETTINGS_EDIT>>;

export const sealSettings = ({ vault }: Storage, id: string, values: Values): string =>
  vault.seal(`settings ${id}`, JSON.stringify(values));
export const openSettings = ({ vault }: Storage, id: string, sealed: string): Values =>
  JSON.parse(vault.open(`settings ${id}`, sealed)) as Values;

export async function readSettings(storage: Storage, db: Db, id: string): Promise<Settings> {
  const newest = db.selectFrom('settings').selectAll().where('stack', '=', id).orderBy('version', 'desc').limit(1);
  const row = await newest.executeTakeFirst();
  if (!row) return { version: 0, values: {} };
  return { version: row.version, values: (await declaredSecrets(db, id))(openSettings(storage, id, row.sealed)) };
}

/** The values that an edit would lead to, and the version that it applies to. */
export async function editSettings(storage: Storage, db: Db, id: string, edit: SettingsEdit): Promise<Settings> {
  const { version, values } = await readSettings(storage, db, id);
  requireVersion('the settings', edit.version, version);
  const kept = Object.entries(values).filter(([name]) => !edit.remove?.includes(name));
  const marked = await declaredSecrets(db, id);
  return { version, values: { ...Object.fromEntries(kept), ...marked(withKeptSecrets(edit.set ?? {}, values)) } };
}

/** Gives a function that makes a secret of each value that the program treats as one, however it was sent or saved. */
export async function declaredSecrets(db: Db, id: string): Promise<(values: Values) => Values> {
  const outline = await readOutline(db, id);
  const isSecret = (name: string): boolean =>
    holdsSecret(fieldOf(outline?.config ?? {}, name)) || fieldOf(outline?.values ?? {}, name)?.secret === true;
  return (values) => mapValues(values, (entry, name) => (isSecret(name) ? { ...entry, secret: true } : entry));
}

/** The caller has locked the stack. Values that are the same as before make no new version. */
export async function saveSettings(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  stack: StackRow,
  { values, message = '' }: { readonly values: Values; readonly message?: string | undefined },
): Promise<Settings> {
  const old = await readSettings(storage, tx, stack.id);
  const changed = changedNames(old.values, values);
  if (changed.length === 0) return old;
  const version = old.version + 1;
  const sealed = sealSettings(storage, stack.id, values);
  const row = { stack: stack.id, version, sealed, author: actor.name, message, created: storage.now() };
  await tx.insertInto('settings').values(row).execute();
  await audit(storage, tx, actor, 'settings.update', { ...nameOf(stack), details: { version, changed } });
  await stacksChanged(storage, tx, actor, [stack.id], 'its settings changed');
  return { version, values };
}
