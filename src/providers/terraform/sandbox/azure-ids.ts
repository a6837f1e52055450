/** Makes up Azure ids. Other resources parse them, so each has to have exactly the segments of its type. */
import { keysOf } from '../../../core/value.js';
import { guidOf, hostOf } from '../../simulated/invent.js';
import { kindsOf } from '../find/guess-ids.js';
import { formOf, NO_NAMESPACE, PAIR, SCOPE } from './azure-forms.js';
import { byType, fillIn, lastPart, textIn, type Subject } from './recipe.js';

const ACCOUNT = 'https://{storage_account_name|storage_account_id}';

/** The addresses of the objects inside a vault or a storage account. The provider insists on the domain of the latter. */
const DATA_URLS = byType('azurerm_', {
  'https://{key_vault_id}.vault.{host}/secrets/{name}/{version}': 'key_vault_secret',
  'https://{key_vault_id}.vault.{host}/keys/{name}/{version}': 'key_vault_key',
  'https://{key_vault_id}.vault.{host}/certificates/{name}/{version}': 'key_vault_certificate',
  'https://{key_vault_id}.vault.{host}/certificates/issuers/{name}': 'key_vault_certificate_issuer',
  'https://{key_vault_id}.vault.{host}/certificates/contacts': 'key_vault_certificate_contacts',
  [`${ACCOUNT}.blob.core.windows.net/{name}`]: 'storage_container',
  [`${ACCOUNT}.blob.core.windows.net/{storage_container_name}/{name}`]: 'storage_blob',
  [`${ACCOUNT}.dfs.core.windows.net/{name}`]: 'storage_data_lake_gen2_filesystem',
  [`${ACCOUNT}.dfs.core.windows.net/{filesystem_name}/{path}`]: 'storage_data_lake_gen2_path',
  [`${ACCOUNT}.file.core.windows.net/{name}`]: 'storage_share',
  [`${ACCOUNT}.queue.core.windows.net/{name}`]: 'storage_queue',
  [`${ACCOUNT}.table.core.windows.net/Tables('{name}')`]: 'storage_table',
});

const IP_CONFIGURATION = '{network_interface_id}/ipConfigurations/{ip_configuration_name}';

/** The ids that the provider puts together by itself. */
const JOINED_IDS = byType('azurerm_', {
  '{key_vault_id}/objectId/{object_id}': 'key_vault_access_policy',
  '/subscriptions/{subscription}/providers/Microsoft.Authorization/roleDefinitions/{role_definition_id}|{scope}':
    'role_definition',
  [`${IP_CONFIGURATION}|{backend_address_pool_id|nat_rule_id}`]: `network_interface_backend_address_pool_association
    network_interface_application_gateway_backend_address_pool_association network_interface_nat_rule_association`,
});

export function dataUrl({ type, view, hex }: Subject): string | undefined {
  const made: Readonly<Record<string, string>> = { host: hostOf(hex), version: hex.slice(0, 32) };
  const partOf = (key: string): string | undefined =>
    made[key] ?? (key.endsWith('_id') ? lastPart(textIn(view, key) ?? '') : textIn(view, key));
  const form = DATA_URLS.get(type);
  return form && fillIn(form, partOf, hex.slice(0, 10));
}

/** The properties whose names fit the pattern, with their text. */
function textsIn({ view }: Subject, pattern: RegExp): (readonly [string, string])[] {
  return keysOf(view).flatMap((key) => {
    const text = textIn(view, key);
    return text && pattern.test(key) ? [[key, text] as const] : [];
  });
}

/** The ids that it refers to. First come those of the objects that its type is named after, in that order. */
function referredIds(subject: Subject): string[] {
  const rank = (key: string): number => `${subject.type} ${key}`.indexOf(key.replace(/_id$/, ''));
  return textsIn(subject, /./)
    .filter(([, text]) => /^\/(subscriptions|providers)\//.test(text))
    .sort(([a], [b]) => rank(a) - rank(b))
    .map(([, id]) => id);
}

/** Fills in the names. The longest id that it refers to and that fits the start of the form is that of its parent. */
function fillForm(form: string, subject: Subject, subscription: string, name: string | undefined): string {
  const ids = referredIds(subject);
  const segments = form.split('/');
  const isParent = (id: string[]): boolean =>
    id.length < segments.length + (name ? 0 : 1) && kindsOf(id) === kindsOf(segments.slice(0, id.length));
  const [parent = []] = ids
    .map((id) => id.split('/'))
    .filter(isParent)
    .sort((a, b) => b.length - a.length);
  const group = textIn(subject.view, 'resource_group_name') ?? /\/resourceGroups\/([^/]+)/i.exec(ids.join('/'))?.[1];
  const names = textsIn(subject, /(?<!^(resource_group|display|sku))_name$/);
  const filled = segments.map((segment, at) => {
    const kind = segments[at - 1]?.toLowerCase() ?? '';
    if (at === 0 || at % 2 === 1 || (kind === 'providers' && segment !== NO_NAMESPACE)) return segment;
    if (at < parent.length || kind === 'providers') return parent[at] ?? segment;
    if (kind === 'subscriptions' && at === 2) return subscription;
    if (at === segments.length - 1 && name) return name;
    if (kind === 'resourcegroups') return group ?? 'sandbox';
    const stem = kind.replace(/(ie|e)?s$/, '');
    return names.find(([key]) => key.replaceAll('_', '').includes(stem))?.[1] ?? segment;
  });
  return filled.join('/');
}

export async function azureId(subject: Subject): Promise<string> {
  const { type, view, hex, settings } = subject;
  // These have an id of the resource manager's if they are given that of their account.
  const isManaged = /_(container|queue|share)$/.test(type) && textIn(view, 'storage_account_id');
  const url = isManaged ? undefined : dataUrl(subject);
  if (url) return url;

  const subscription = textIn(settings, 'subscription_id') ?? '';
  const joined = JOINED_IDS.get(type);
  if (joined) return fillIn(joined, (key) => (key === 'subscription' ? subscription : textIn(view, key)), guidOf(hex));

  const form = await formOf(subject);
  const ids = referredIds(subject);
  if (form === PAIR) return [...ids, guidOf(hex)].slice(0, 2).join(PAIR);
  // A type that has no name of its own may be named after a property that holds the id of another object.
  const own = subject.name?.includes('/') ? undefined : subject.name;
  const name = form.endsWith('{guid}') ? (textIn(view, 'name') ?? guidOf(hex)) : own;
  if (!form.startsWith(SCOPE)) return fillForm(form, subject, subscription, name);
  const given = textsIn(subject, /^(scope|(target_)?resource_id)$/)[0]?.[1];
  const scope = given ?? ids[0] ?? `/subscriptions/${subscription}`;
  return scope.replace(/\/$/, '') + fillForm(form.slice(SCOPE.length), subject, subscription, name);
}
