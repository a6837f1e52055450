/** Makes up Google Cloud ids, in the form that each type's import asks for. */
import { entriesOf, reveal, type Mapping } from '../../../core/value.js';
import { digitsOf } from '../../simulated/invent.js';
import { byType, lastPart, textIn, type Subject } from './recipe.js';

/** Nearly every type rejects one of these as an import id, with an error that gives the forms that it accepts. */
export const PROBES = ['/', '/ / / / / / / / / / / / / / / / / / / / /'];

/** The types whose error gives no form, or not that of their id. */
const ID_FORMS = byType('google_', {
  '{name}': 'storage_bucket sql_database_instance logging_metric',
  '{project}': 'project_iam_policy compute_project_metadata app_engine_application',
  'projects/{project_id}': 'project',
  'folders/{folder}': 'folder folder_iam_policy',
  'organizations/{org_id}/roles/{role_id}': 'organization_iam_custom_role',
  'projects/{project}/serviceAccounts/{account_id}@{project}.iam.gserviceaccount.com': 'service_account',
  'projects/{project}/global/images/{name|family}': 'compute_image',
  'projects/{project}/locations/{region}/functions/{name}': 'cloudfunctions_function',
  'projects/{project}/secrets/{secret}/versions/1': 'secret_manager_secret_version',
  'projects/{project}/locations/{location}/keyRings/{key_ring}/cryptoKeys/{name}': 'kms_crypto_key',
  'projects/{project}/locations/{location}/buckets/{bucket_id}': 'logging_project_bucket_config',
  'projects/{project}/databases/{database}/documents/{collection}/{document_id}': 'firestore_document',
  '{crypto_key}/cryptoKeyVersions/1': 'kms_crypto_key_version',
  '{network}:{service}': 'service_networking_connection',
});

const OWNERS: Readonly<Record<string, string>> = {
  project: 'projects/{project}',
  folder: 'folders/{folder}',
  organization: 'organizations/{org_id}',
  billing_account: 'billingAccounts/{billing_account}',
};

/** A few regions have no zone `a`. */
export const zonesOf = (region: string): string[] =>
  Array.from(/^(europe-west1|us-east1)$/.test(region) ? 'bcd' : 'abc', (zone) => `${region}-${zone}`);

export const regionOf = (values: Mapping): string | undefined =>
  textIn(values, 'region') ?? textIn(values, 'zone')?.replace(/-\w$/, '');

export function placeIn({ view, settings }: Subject): Record<string, string> {
  const region = regionOf(view) ?? regionOf(settings) ?? '';
  const usual = region === regionOf(settings) ? textIn(settings, 'zone') : undefined;
  return {
    project: textIn(view, 'project') ?? textIn(settings, 'project') ?? '',
    region,
    zone: textIn(view, 'zone') ?? usual ?? zonesOf(region)[0] ?? '',
    location: textIn(view, 'location') ?? region,
  };
}

/** An error gives regular expressions with named groups, or forms with names in braces. The first is the longest. */
function formIn(error: string): string | undefined {
  const pattern = /accepted formats: \[\^?(\S+?)\$?(?: |\]\s*$)/m.exec(error)?.[1];
  const form = pattern?.replace(/\(\?P<(\w+)>[^)]*\)/g, '{$1}').replaceAll('\\', '');
  if (form) return /[()[\]]/.test(form) ? undefined : form;
  return /(?:[\w{}]+\/)+\{+\w+\}+/.exec(error)?.[0].replace(/([{}])\1/g, '$1');
}

/** The form that most of Google's services use, such as `projects/{project}/alertPolicies/{name}`. */
function usualForm(type: string): string {
  const [, owner = 'project', noun = ''] =
    /^google_[a-z\d]+_(?:(project|folder|organization|billing_account)_)?(.+)/.exec(type) ?? [];
  const kind = noun
    .replace(/_(\w)/g, (_, letter: string) => letter.toUpperCase())
    .replace(/y$/, 'ie')
    .replace(/s$/, '');
  return noun ? `${OWNERS[owner]}/${kind}s/{name}` : '{name}';
}

async function formOf(type: string, { probe }: Subject): Promise<string> {
  let form = ID_FORMS.get(type);
  for (const id of PROBES) form ??= formIn(await probe(id, type));
  return form ?? usualForm(type);
}

function fill(form: string, subject: Subject, name: string | undefined): string {
  const { view, hex } = subject;
  const place = placeIn(subject);
  const paths = entriesOf(view).flatMap(([key]) => textIn(view, key)?.match(/^[\w:/.@-]+$/) ?? []);
  const given = (key: string): string | undefined => {
    const value = reveal(view[key] ?? null);
    return typeof value === 'number' ? String(value) : textIn(view, key);
  };
  return form.replace(/(?:(\w+)\/)?\{([\w|]+)\}/g, (whole, kind: string | undefined, written: string, at: number) => {
    const key = written.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();
    const stem = key.replace(/_(id|name)$/, '');
    const isLast = at + whole.length === form.length;
    // A parent's path holds the names of all that it lies in.
    const ofParent = kind && !isLast ? new RegExp(`\\b${kind}/([^/ ]+)`).exec(paths.join(' '))?.[1] : undefined;
    const own = [...key.split('|'), stem, `${stem}_id`].map(given).find(Boolean);
    const part = ofParent ?? own ?? place[stem] ?? (isLast ? name : undefined) ?? digitsOf(hex, 12);
    // The program may give a whole path where the form needs its last part. A name may have slashes of its own.
    const isWhole = (at === 0 && !kind) || (key === 'name' && !part.includes(`${kind}/`));
    return `${kind ? `${kind}/` : ''}${isWhole ? part : lastPart(part)}`;
  });
}

export async function googleId(subject: Subject): Promise<string> {
  const { type, view, name } = subject;
  const target = /^(.+)_iam_(policy|binding|member|audit_config)$/.exec(type)?.[1];
  if (!target) return fill(await formOf(type, subject), subject, name);
  // The id of a grant starts with that of the object on which it is granted.
  const named = textIn(view, `${target.replace(/^google_(kms_|healthcare_)?/, '')}_id`);
  const start = named?.includes('/') ? named : fill(await formOf(`${target}_iam_policy`, subject), subject, name);
  return [start, textIn(view, 'role'), textIn(view, 'member')].filter(Boolean).join('/');
}
