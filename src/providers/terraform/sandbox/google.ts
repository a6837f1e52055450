import { generateKeyPairSync } from 'node:crypto';
import type { Mapping } from '../../../core/value.js';
import type { Counterpart } from '../../../plugin/provider-contract.js';
import { digitsOf } from '../../simulated/invent.js';
import { byType, fillIn, lastPart, textIn, type Recipe, type Subject } from './recipe.js';

/** The project and its number in the built-in provider's emulator. */
const PROJECT = 'sandbox-project';
const PROJECT_NUMBER = '123456789012';
const UNIVERSE = 'sandbox.invalid';
/** No type accepts this as an import id, and the error lists the patterns that it does accept. */
const PROBE = '/ / / / / / / / / / / / / / / / / / / / /';

/** The types whose id is not their longest import id. */
const ID_FORMS = byType('google_', {
  '{name}': 'storage_bucket sql_database_instance',
  'projects/{project_id|project}': 'project',
  '{project}/{service}': 'project_service',
  'projects/{project}/serviceAccounts/{account_id}@{project}.iam.gserviceaccount.com': 'service_account',
  'projects/{project}/global/images/{name|family}': 'compute_image',
  'projects/{project}/secrets/{secret}/versions/1': 'secret_manager_secret_version',
  '{key_ring_path}/cryptoKeys/{name}': 'kms_crypto_key',
});

function placeIn({ view, settings }: Subject): Record<string, string> {
  const of = (key: string): string | undefined => textIn(view, key) ?? textIn(settings, key);
  const region = textIn(view, 'region') ?? textIn(view, 'zone')?.replace(/-\w$/, '') ?? of('region') ?? '';
  return {
    project: of('project') ?? '',
    region,
    zone: of('zone') ?? `${region}-a`,
    location: textIn(view, 'location') ?? region,
  };
}

async function idOf(subject: Subject): Promise<string> {
  const { type, view, name, hex } = subject;
  const pattern = ID_FORMS.has(type)
    ? undefined
    : /accepted formats: \[\^?(\S+?)\$?[ \]]\^?(?:[\w(]|$)/m.exec(await subject.probe(PROBE))?.[1];
  const form =
    ID_FORMS.get(type) ?? pattern?.replace(/\(\?P<(\w+)>[^/]*?(\[\^\/\]\+|\.\+)\)/g, '{$1}').replaceAll('\\', '');
  if (!form || /[()[\]]/.test(form)) return name ?? hex.slice(0, 10);
  const place = placeIn(subject);
  const partOf = (key: string): string | undefined => {
    const text = textIn(view, key.replace(/_path$/, '')) ?? place[key] ?? (key === 'name' ? name : undefined);
    // A part that follows the name of its collection is a plain name, even if the program gives a whole path.
    return text && form.includes(`/{${key}`) ? lastPart(text) : text;
  };
  return fillIn(form, partOf, hex.slice(0, 10));
}

function particular(subject: Subject, id: string): Mapping {
  const { type, view, name = '' } = subject;
  const { project = '', region = '' } = placeIn(subject);
  switch (type) {
    case 'google_project':
      return { project_id: lastPart(id), number: PROJECT_NUMBER, name: lastPart(id) };
    case 'google_compute_zones':
      return { names: ['a', 'b', 'c'].map((zone) => `${region}-${zone}`) };
    case 'google_compute_image':
      return { name: lastPart(id) };
    case 'google_service_account':
      return { name: id, email: lastPart(id), member: `serviceAccount:${lastPart(id)}` };
    case 'google_storage_bucket':
      return { url: `gs://${name}`, self_link: `https://www.googleapis.com/storage/v1/b/${name}` };
    case 'google_sql_database_instance':
      return { connection_name: `${project}:${region}:${name}` };
    case 'google_compute_address':
    case 'google_compute_global_address':
      return { address: textIn(view, 'address') ?? '192.0.2.10' };
    default:
      return {};
  }
}

function counterpartOf(type: string, outputs: Mapping): Counterpart | undefined {
  const base = { source: 'gcp', config: { project: outputs['project'] ?? null } };
  const location = textIn(outputs, 'location') ?? 'US';
  if (type === 'google_storage_bucket')
    return { ...base, type: 'storage:Bucket', inputs: { name: outputs['name'] ?? null, location } };
  if (type !== 'google_bigquery_dataset') return undefined;
  return { ...base, type: 'bigquery:Dataset', inputs: { name: outputs['dataset_id'] ?? null, location } };
}

export const google: Recipe = {
  copied: [
    'project',
    'region',
    'zone',
    'default_labels',
    'add_terraform_attribution_label',
    'terraform_attribution_label_addition_strategy',
  ],
  defaults: { project: PROJECT, region: 'us-central1' },
  // With an access token, or in Google's own universe, the provider would ask Google who is signed in.
  signIn: () => ({
    universe_domain: UNIVERSE,
    credentials: JSON.stringify({
      type: 'service_account',
      client_email: `sandbox@${UNIVERSE}`,
      private_key: generateKeyPairSync('rsa', { modulusLength: 1024 }).privateKey.export({
        type: 'pkcs8',
        format: 'pem',
      }),
      universe_domain: UNIVERSE,
    }),
  }),
  place: (settings) => ({ project: textIn(settings, 'project') ?? '' }),
  pureLookups: ['google_iam_policy'],
  probes: [PROBE],
  async outputs(subject) {
    const { type, shape } = subject;
    const id = await idOf(subject);
    const service = type.split('_')[1];
    const selfLink = `https://www.googleapis.com/${service}/${service === 'bigquery' ? 'v2' : 'v1'}/${id}`;
    // Where the service chooses an object's name, that is mostly its whole path.
    const fullName = shape.fields.get('name')?.settable === false && id.includes('/') && { name: id };
    return { ...placeIn(subject), id, self_link: selfLink, ...fullName, ...particular(subject, id) };
  },
  byName(name, hex, subject) {
    if (name === 'project_number') return PROJECT_NUMBER;
    if (/(^|_)project$/.test(name)) return placeIn(subject)['project'];
    if (name === 'unique_id') return digitsOf(hex, 21);
    if (!/(^|_)(email|email_address|service_account|member)$/.test(name)) return undefined;
    const email = `sandbox-${hex.slice(0, 8)}@${placeIn(subject)['project']}.iam.gserviceaccount.com`;
    return name === 'member' ? `serviceAccount:${email}` : email;
  },
  counterpartOf,
};
