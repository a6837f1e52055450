/** Learns the form of an Azure type's id from the errors of its import. */
import { byType, type Subject } from './recipe.js';

/** In a form, this stands for the id of any other object, on which an extension such as a role assignment hangs. */
export const SCOPE = '{scope}';
/** The form of an association's id, which is the ids of two objects. */
export const PAIR = '|';
/** The namespace in a form whose errors do not tell it. */
export const NO_NAMESPACE = 'Microsoft.Sandbox';

const GROUP = '/subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/default';
const SHORT_PROBE = '/x/y';
/** No type has this kind, so no import gets past its parser. */
const PROBE_END = '/sandboxProbes/x';
const MAX_KINDS = 6;

export const isProbe = (id: string): boolean => id === SHORT_PROBE || id.endsWith(PROBE_END);

const inGroup = (rest: string): string => `${GROUP}/providers/Microsoft.${rest}`;

/** The types whose errors give no form. */
const FORMS = byType('azurerm_', {
  [inGroup('Web/sites/default')]:
    'linux_web_app windows_web_app linux_function_app windows_function_app function_app_flex_consumption logic_app_standard',
  [inGroup('Web/sites/default/slots/default')]:
    'linux_web_app_slot windows_web_app_slot linux_function_app_slot windows_function_app_slot',
  [`${SCOPE}/providers/Microsoft.Authorization/roleAssignments/{guid}`]: 'role_assignment marketplace_role_assignment',
  [`${SCOPE}/providers/Microsoft.Authorization/policyAssignments/default`]:
    'resource_policy_assignment resource_group_policy_assignment subscription_policy_assignment management_group_policy_assignment',
  [`${SCOPE}/providers/Microsoft.Authorization/policyExemptions/default`]:
    'resource_policy_exemption management_group_policy_exemption',
  [`${SCOPE}/providers/Microsoft.PolicyInsights/remediations/default`]:
    'resource_policy_remediation management_group_policy_remediation',
  '/subscriptions/x/providers/Microsoft.Authorization/policyDefinitions/default': 'policy_definition',
  '/subscriptions/x/providers/Microsoft.Authorization/policySetDefinitions/default': 'policy_set_definition',
  '/providers/Microsoft.Management/managementGroups/{guid}': 'management_group',
});

/** Older parsers name only the kinds. The namespace follows from the first word of the type. */
const NAMESPACES = byType('', {
  AAD: 'active',
  ApiManagement: 'api',
  AppPlatform: 'spring',
  BotService: 'bot',
  Cdn: 'cdn',
  DataFactory: 'data',
  Devices: 'iothub',
  Kusto: 'kusto',
  Network: 'lb network firewall virtual express',
  RecoveryServices: 'site backup',
  Sql: 'mssql',
  Storage: 'storage',
  Synapse: 'synapse',
  Web: 'app function static',
});

function formIn(error: string): string | undefined {
  const extension = /with the regex "\^\(\(\.\)\{1,\}\)(\S+)"/.exec(error)?.[1];
  if (extension) return SCOPE + extension.replaceAll('(.){1,}', 'default');
  if (/expected 2 resourceids|\}\|\{/.test(error)) return PAIR;
  return /^\s*>\s*(\/\S+)\s*$/m.exec(error)?.[1]?.replace(/^.*some-resource-group(?=\/providers\/)/, SCOPE);
}

/** Types that share a parser all give the example of the first of them. */
function withOwnKind(form: string, type: string): string {
  const word = type.split('_').at(-2) ?? '';
  return form
    .replace('/A/', `/${word.toUpperCase()}/`)
    .replace('/AzureEndpoints/', `/${word.replace(/^./, (first) => first.toUpperCase())}Endpoints/`);
}

/** An example of an id. Most errors give one. Older parsers name one missing kind at a time. */
export async function formOf({ type, probe }: Subject): Promise<string> {
  const known = FORMS.get(type) ?? formIn(await probe(SHORT_PROBE));
  if (known) return withOwnKind(known, type);
  const [, service = '', ...words] = type.split('_');
  const start = NAMESPACES.has(service) ? inGroup(NAMESPACES.get(service) ?? '') : `${GROUP}/providers/${NO_NAMESPACE}`;
  let kinds = '';
  for (let count = 0; count < MAX_KINDS; count++) {
    const error = await probe(start + kinds + PROBE_END);
    const form = formIn(error);
    if (form) return form;
    const missing = /ID was missing the [`'](\w+)[`'] element/.exec(error)?.[1];
    if (!missing) break;
    kinds += `/${missing}/default`;
  }
  return start + (kinds || `/${words.at(-1) ?? service}s/default`);
}
