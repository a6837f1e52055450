import type { Mapping } from '../../../core/value.js';
import type { Counterpart } from '../../../plugin/provider-contract.js';
import { guidOf, hexOf } from '../../simulated/invent.js';
import { isProbe } from './azure-forms.js';
import { azureId, dataUrl } from './azure-ids.js';
import { lastPart, textIn, type Recipe, type Subject } from './recipe.js';

/** The subscription of the built-in provider's emulator. */
const SUBSCRIPTION = '00000000-0000-0000-0000-000000000000';
const [TENANT = '', CLIENT = '', PRINCIPAL = ''] = ['tenant', 'client', 'principal'].map((name) => guidOf(hexOf(name)));
const TOKEN_PATH = '/token';
const LIFETIME_S = 86_400;

/** The provider reads the claims without checking a signature. */
function token(): string {
  const now = Math.floor(Date.now() / 1000);
  const claims = { oid: PRINCIPAL, tid: TENANT, appid: CLIENT, iat: now, exp: now + LIFETIME_S };
  const parts = [{ alg: 'none' }, claims].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'));
  return JSON.stringify({ access_token: `${parts.join('.')}.x`, token_type: 'Bearer', expires_in: String(LIFETIME_S) });
}

function particular({ type }: Subject, id: string): Mapping {
  switch (type) {
    case 'azurerm_subscription':
      return { display_name: 'Sandbox', state: 'Enabled', spending_limit: 'Off' };
    case 'azurerm_resource_group':
      return { managed_by: '' };
    case 'azurerm_role_assignment':
    case 'azurerm_management_group':
      return { name: lastPart(id) };
    case 'azurerm_role_definition': {
      const [own = ''] = id.split('|');
      return { role_definition_resource_id: own, role_definition_id: lastPart(own) };
    }
    default:
      return {};
  }
}

function counterpartOf(type: string, outputs: Mapping): Counterpart | undefined {
  const base = { source: 'azure', config: { subscription: textIn(outputs, 'id')?.split('/')[2] ?? null } };
  const inputs = { name: outputs['name'] ?? null, location: outputs['location'] ?? null };
  if (type === 'azurerm_resource_group') return { ...base, type: 'resources:ResourceGroup', inputs };
  if (type !== 'azurerm_storage_account') return undefined;
  return {
    ...base,
    type: 'storage:Account',
    inputs: { ...inputs, resourceGroup: outputs['resource_group_name'] ?? null },
  };
}

export const azurerm: Recipe = {
  copied: ['subscription_id', 'features', 'environment'],
  defaults: { subscription_id: SUBSCRIPTION, features: {} },
  // A managed identity is the one sign-in that takes plain HTTP, so no system has to trust a certificate of the stub's.
  signIn: (stubUrl) => ({
    use_msi: true,
    msi_endpoint: stubUrl + TOKEN_PATH,
    use_cli: false,
    use_oidc: false,
    tenant_id: TENANT,
    client_id: CLIENT,
    resource_provider_registrations: 'none',
  }),
  answer: ({ path }) => (path.startsWith(TOKEN_PATH) ? [200, 'application/json', token()] : undefined),
  place: (settings) => ({ subscription: textIn(settings, 'subscription_id') ?? '' }),
  pureLookups: ['azurerm_client_config'],
  isProbe,
  async outputs(subject) {
    const { type, view, settings } = subject;
    const subscription = textIn(view, 'subscription_id') ?? textIn(settings, 'subscription_id') ?? '';
    const id = type === 'azurerm_subscription' ? `/subscriptions/${subscription}` : await azureId(subject);
    const url = dataUrl(subject);
    const versionless = id.replace(/\/[\da-f]{32}$/, '');
    return {
      id,
      subscription_id: subscription,
      resource_manager_id: id,
      versionless_id: versionless,
      location: 'westeurope',
      ...(url && { url }),
      ...particular(subject, id),
    };
  },
  byName: (name) => (name === 'tenant_id' ? TENANT : undefined),
  counterpartOf,
};
