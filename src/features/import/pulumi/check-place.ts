import { error, type Diagnostic } from '../../../core/diagnostic.js';
import { reveal, type Value } from '../../../core/value.js';
import type { ProviderBinding } from '../../../state/index.js';
import type { Exported } from './read-export.js';

/** What an export tells of where a resource is. Since version 7 of Pulumi's aws, a resource states its own region. */
function placeOf({ id, outputs, provider: { settings } }: Exported): Record<string, Value | undefined> {
  const arn = reveal(outputs['arn'] ?? null);
  return {
    account: typeof arn === 'string' ? /^arn:(?:[^:]*:){3}(\d{12}):/.exec(arn)?.[1] : undefined,
    region: settings['region'],
    project: settings['project'],
    subscription: settings['subscriptionId'] || /^\/subscriptions\/([^/]+)\/resourceGroups\//i.exec(id)?.[1],
  };
}

/** These stand for something that another account owns. */
const SHARED = /Accepter|Acceptor|Member|Share|Subscription|Association|Attachment|organizations/;

/** Refuses a provider that points elsewhere than Pulumi's did. The resource would seem gone, or be taken for a namesake. */
export function checkPlace(exported: Exported, { name, place = {} }: ProviderBinding): Diagnostic | undefined {
  const mayBeForeign = exported.status === 'read' || SHARED.test(exported.type);
  const stated = { ...placeOf(exported), ...(mayBeForeign && { account: undefined, subscription: undefined }) };
  for (const [part, value] of Object.entries<Value | undefined>(stated)) {
    const [was, now] = [reveal(value ?? null), reveal(place[part] ?? null)];
    if (!was || typeof was !== 'string' || typeof now !== 'string' || was.toLowerCase() === now.toLowerCase()) continue;
    const hint = 'Give the provider the settings and credentials that Pulumi had.';
    return error('import-refused', `it is in the ${part} ${was}, and the provider ${name} is set to ${now}`, { hint });
  }
  return undefined;
}
