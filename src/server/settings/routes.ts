import Type, { type Static } from 'typebox';
import { requireOpenSettings } from '../catalogue/orders.js';
import { route, type Route } from '../http/route.js';
import {
  Count,
  Fields,
  IN_STACK,
  numberBefore,
  Page,
  pageOf,
  PAGING,
  STACK_URL,
  Text,
  Time,
  timeOf,
} from '../http/schemas.js';
import { findStack, lockStack } from '../stacks/stacks.js';
import {
  declaredSecrets,
  editSettings,
  openSettings,
  readSettings,
  saveSettings,
  SETTINGS_EDIT,
  type Settings,
} from './settings.js';
import { changedNames, Values, withoutSecrets } from './values.js';

const ShownSettings = Fields({ version: Count, values: Values });
const SettingsVersion = Fields({
  ...ShownSettings.properties,
  changed: Type.Array(Type.String()),
  author: Type.String(),
  message: Type.String(),
  created: Time,
});
export type SettingsVersion = Static<typeof SettingsVersion>;

const shown = ({ version, values }: Settings): Settings => ({ version, values: withoutSecrets(values) });

export const SETTINGS_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: `${STACK_URL}/settings`,
    summary: 'Get the config values that the server keeps for a stack, without the values of secrets',
    access: 'read',
    params: IN_STACK,
    response: ShownSettings,
    handle: async ({ server, params }) =>
      shown(await readSettings(server, server.db, (await findStack(server.db, params)).id)),
  }),
  route({
    method: 'PATCH',
    url: `${STACK_URL}/settings`,
    summary: 'Set and remove config values. With a version, it is refused if they have changed since',
    access: 'change-settings',
    params: IN_STACK,
    body: Fields({ ...SETTINGS_EDIT, message: Type.Optional(Text()) }),
    response: ShownSettings,
    handle: ({ server, actor, params, body }) =>
      server.change(async (tx) => {
        const stack = await lockStack(tx, params);
        await requireOpenSettings(tx, actor, stack, body);
        const { values } = await editSettings(server, tx, stack.id, body);
        return shown(await saveSettings(server, tx, actor, stack, { values, message: body.message }));
      }),
  }),
  route({
    method: 'GET',
    url: `${STACK_URL}/settings/versions`,
    summary: "List the versions of a stack's settings, the newest first",
    access: 'read',
    params: IN_STACK,
    query: PAGING,
    response: Page(SettingsVersion),
    async handle({ server, params, query }) {
      const { id } = await findStack(server.db, params);
      const rows = server.db
        .selectFrom('settings as this')
        .leftJoin('settings as old', (join) =>
          join.onRef('old.stack', '=', 'this.stack').on((on) => on('old.version', '=', on('this.version', '-', 1))),
        )
        .selectAll('this')
        .select('old.sealed as before')
        .where('this.stack', '=', id)
        .where('this.version', '<', numberBefore(query.after))
        .orderBy('this.version', 'desc');
      const page = await pageOf(rows, query, ({ version }) => version);
      const marked = await declaredSecrets(server.db, id);
      const items = page.items.map(({ version, sealed, before, author, message, created }) => {
        const values = openSettings(server, id, sealed);
        const changed = changedNames(before === null ? {} : openSettings(server, id, before), values);
        return { ...shown({ version, values: marked(values) }), changed, author, message, created: timeOf(created) };
      });
      return { ...page, items };
    },
  }),
];
