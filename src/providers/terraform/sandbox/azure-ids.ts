/** Makes up Azure ids. Other resources parse them, so each has to have exactly the segments of its type. */
import { entriesOf } from '../../../core/value.js';
import { guidOf, hostOf } from '../../simulated/invent.js';
import { byType, lastPart, textIn, type Subject } from './recipe.js';

/** No type accepts this as an import id, and the error gives an example of one that it does accept. */
export const PROBE = '/x/y';

/** What follows `/providers/Microsoft.`, for the types whose error gives no example. */
const KINDS = byType('azurerm_', {
  'Web/sites':
    'linux_web_app windows_web_app linux_function_app windows_function_app function_app_flex_consumption logic_app_standard',
  'Web/sites/slots': 'linux_web_app_slot windows_web_app_slot linux_function_app_slot windows_function_app_slot',
});

/** Its kinds, such as `subscriptions,resourcegroups,providers,servers`. */
const kindsOf = (segments: readonly string[]): string =>
  segments
    .filter((_, at) => at % 2 === 1)
    .join()
    .toLowerCase();

async function exampleOf({ type, probe }: Subject): Promise<string | undefined> {
  const [namespace, ...kinds] = KINDS.get(type)?.split('/') ?? [];
  if (namespace) return `/subscriptions/x/resourceGroups/x/providers/Microsoft.${namespace}/${kinds.join('/x/')}/x`;
  return /^\s*>\s*(\/\S+)\s*$/m.exec(await probe(PROBE))?.[1];
}

export async function azureId(subject: Subject): Promise<string> {
  const { type, view, hex, settings } = subject;
  const name = subject.name ?? hex.slice(0, 10);
  const item = /^azurerm_key_vault_(secret|key|certificate)$/.exec(type)?.[1];
  if (item)
    return `https://${lastPart(textIn(view, 'key_vault_id') ?? '')}.vault.${hostOf(hex)}/${item}s/${name}/${hex.slice(0, 32)}`;

  const texts = entriesOf(view).flatMap(([key]) =>
    textIn(view, key) ? [[key, textIn(view, key) ?? ''] as const] : [],
  );
  const ids = texts.map(([, text]) => text).filter((text) => text.startsWith('/subscriptions/'));
  const subscription = `/subscriptions/${textIn(settings, 'subscription_id')}`;
  const group =
    textIn(view, 'resource_group_name') ?? /\/resourceGroups\/([^/]+)/i.exec(ids.join(' '))?.[1] ?? 'sandbox';
  const example =
    (await exampleOf(subject)) ??
    `/subscriptions/x/resourceGroups/x/providers/Microsoft.Sandbox/${type.split('_').at(-1)}s/x`;

  // An extension, such as a role assignment, hangs on any other id.
  const extension = example.lastIndexOf('/providers/');
  const scope = texts.find(([key]) => /^(scope|(target_)?resource_id)$/.test(key))?.[1];
  if (extension > 0 && example.slice(0, extension).includes('some-resource-group')) {
    return `${scope ?? ids[0] ?? subscription}${example.slice(extension).replace(/[^/]+$/, subject.name ?? guidOf(hex))}`;
  }

  const segments = example.split('/');
  const isParent = (id: string[]): boolean =>
    id.length < segments.length && kindsOf(id) === kindsOf(segments.slice(0, id.length));
  const [parent = []] = ids
    .map((id) => id.split('/'))
    .filter(isParent)
    .sort((a, b) => b.length - a.length);
  const names = texts.filter(([key]) => key.endsWith('_name') && !/^(resource_group|display|sku)_name$/.test(key));
  const filled = segments.map((segment, at) => {
    const kind = segments[at - 1] ?? '';
    if (at < parent.length || at % 2 === 1 || at === 0 || kind === 'providers') return parent[at] ?? segment;
    if (kind === 'subscriptions' && at === 2) return lastPart(subscription);
    if (at === segments.length - 1) return subject.name ?? segment;
    if (kind.toLowerCase() === 'resourcegroups') return group;
    const stem = kind.toLowerCase().replace(/(ie|e)?s$/, '');
    return names.find(([key]) => key.replaceAll('_', '').includes(stem))?.[1] ?? segment;
  });
  return filled.join('/');
}
