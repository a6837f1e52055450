import { valueAt } from '../../../core/path.js';
import { reveal, type Mapping, type Value } from '../../../core/value.js';
import type { PlannedObject } from '../../../plugin/provider-contract.js';
import type { ResourceType } from '../stored-object.js';
import { isStateOnly } from './known-providers.js';
import { knownAbout } from './type-tables.js';

/** Properties that only something with data in it has. */
const DATA_PROPERTY =
  /^(force_(destroy|delete)$|(enable_)?deletion_protection|(skip_)?final_snapshot|(backup|message|snapshot|soft_delete)_retention|purge_protection|retention_in_days$|disable_api_termination$|allocated_storage$|(disk|storage)_size_gb$)/;
const DATA_ENDING = /_(bucket|database|volume|disk|queue|repository|snapshot|vault|file_system|backup)$/;
/** Types that only join or configure others. */
const GLUE_ENDING =
  /_(policy|attachment|association|assignment|rule|permission|member|membership|binding|configuration|acl|alias|route|record|tag|filter|notification|exclusive|settings)(_v\d\w*)?$/;

/** Properties through which a program gives all that an object holds. */
const CONTENT =
  /^((sensitive_|source_)?content(_base64)?|source|(insecure_)?value|secret_(string|data)|(binary_)?data|item)$/;

/** These count as data, because a new secret cannot open what the old one protected. */
const GENERATED_SECRETS = new Set(['random_password', 'random_bytes', 'tls_private_key']);

const DATA_KINDS: readonly Value[] = [
  'Namespace',
  'PersistentVolume',
  'PersistentVolumeClaim',
  'CustomResourceDefinition',
];

/** Whether deleting an object with these inputs loses data. */
export function holdsData(type: ResourceType, inputs: Mapping): Pick<PlannedObject, 'holdsData' | 'contentInput'> {
  const { name, shape, client } = type;
  if (isStateOnly(client.launch.source)) return { holdsData: GENERATED_SECRETS.has(name) };
  if (name === 'kubernetes_manifest') {
    return { holdsData: DATA_KINDS.includes(reveal(valueAt(inputs, ['manifest', 'kind']) ?? null)) || 'unknown' };
  }
  const known = knownAbout(type).holdsData;
  if (known !== undefined) return { holdsData: known };
  if (DATA_ENDING.test(name)) return { holdsData: true };

  const contentInput = Object.keys(inputs).find((property) => CONTENT.test(property));
  const hints = [...shape.fields].filter(([property, { settable }]) => settable && DATA_PROPERTY.test(property));
  if (GLUE_ENDING.test(name)) return { holdsData: hints.length > 0 && 'unknown' };
  // An object in a bucket also has `force_destroy`, but only to override its locks.
  const isOnlyContent = hints.every(([property]) => property === 'force_destroy');
  if (contentInput && isOnlyContent) return { holdsData: false, contentInput };
  return { holdsData: hints.length > 0 || shape.fields.get('content')?.settable === true || 'unknown' };
}
