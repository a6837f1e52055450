import { createHash, generateKeyPairSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Mapping } from '../../../core/value.js';
import type { Counterpart } from '../../../plugin/provider-contract.js';
import { digitsOf } from '../../simulated/invent.js';
import { googleId, placeIn, PROBES, regionOf, zonesOf } from './google-ids.js';
import { lastPart, textIn, type Recipe, type Subject } from './recipe.js';

/** The project and its number in the built-in provider's emulator. */
const PROJECT = 'sandbox-project';
const PROJECT_NUMBER = '123456789012';
const UNIVERSE = 'sandbox.invalid';
const REGION = 'us-central1';

/** The provider plans an upload for as long as an object's hash differs from that of its content or its file. */
function md5Of({ view, dir }: Subject): string | undefined {
  const source = textIn(view, 'source');
  try {
    const content = source ? readFileSync(resolve(dir, source)) : (textIn(view, 'content') ?? '');
    return createHash('md5').update(content).digest('base64');
  } catch {
    return undefined;
  }
}

function particular(subject: Subject, id: string): Mapping {
  const { type, view, name = '' } = subject;
  const { project = '', region = '', zone = '' } = placeIn(subject);
  switch (type) {
    case 'google_project':
      return { project_id: lastPart(id), number: PROJECT_NUMBER, name: lastPart(id) };
    case 'google_compute_zones':
      return { names: zonesOf(region) };
    case 'google_compute_regions':
      return { names: [...new Set([region, REGION, 'europe-west1', 'asia-east1'])].sort() };
    case 'google_client_config':
      return {
        id: `projects/${project}/regions/${region}/zones/${zone}`,
        default_labels: subject.settings['default_labels'] ?? {},
      };
    case 'google_storage_bucket_object':
      return { md5hash: md5Of(subject) ?? null, output_name: name };
    case 'google_compute_image':
      return { name: lastPart(id), status: 'READY', disk_size_gb: 10 };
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
  defaults: { project: PROJECT },
  derived(given) {
    const region = regionOf(given) ?? REGION;
    return { region, zone: zonesOf(region)[0] ?? null };
  },
  // With an access token, or in Google's own universe, the provider would ask Google who is signed in.
  // It does not start unless it can parse the key, so a new one is made, which no account knows.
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
  isProbe: (id) => PROBES.includes(id),
  async outputs(subject) {
    const { type, shape } = subject;
    const id = await googleId(subject);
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
