/** Chooses the properties that describe an existing object. */
import type { Path } from '../../core/path.js';
import { without } from '../../core/prune.js';
import { entriesOf, isList, isMapping, mappingOf, sameValue, type Mapping, type Value } from '../../core/value.js';
import { changesOf, dropDefaults } from './drop-defaults.js';
import { dropInvalid, validationErrors } from './drop-invalid.js';
import { findHashes } from './find-hashes.js';
import { findMirrors, findSharedFlags, isMadeBy, type Child, type Mirror } from './find-mirrors.js';
import type { ObjectShape } from './schema/shape.js';
import type { ResourceType, Stored } from './stored-object.js';
import { markSecrets } from './values/mark-secrets.js';
import { toView } from './values/to-view.js';
import { isBlank, textsIn, writablePart } from './values/writable-part.js';

/** Schemas mark these as settable, but programs only read them. */
const READ_ONLY = new Set(['id', 'tags_all', 'arn', 'etag']);

/** What the other resources of a state file tell about one object. */
export interface Relations {
  readonly children: readonly Child[];
  /** The objects that depend on this one, although its attributes hold their ids. */
  readonly dependants: readonly Child[];
  /** The ids of the objects that it depends on directly. */
  readonly references: readonly string[];
}

export const NO_RELATIONS: Relations = { children: [], dependants: [], references: [] };

export interface Selection {
  /** What to record. Its secrets are marked, and so are those of `properties`. */
  readonly inputs: Mapping;
  /** What to write. It differs from `inputs` only at the `ignored` paths. */
  readonly properties: Mapping;
  /** For the option `ignoreChanges`. */
  readonly ignored: readonly Path[];
  /** The fields that show what another resource sets. */
  readonly mirrors: readonly string[];
  /** The mirrors that were left out although they have items that no other resource accounts for. */
  readonly unowned: readonly string[];
  /** The paths at which state has only a hash of the value. */
  readonly hashes: readonly Path[];
}

/** True for the default that S3 gives every bucket in a deprecated field. Writing it would only cause warnings. */
function isBucketDefault(name: string, value: Value): boolean {
  const texts = textsIn(value).filter(Boolean);
  if (name === 'grant') return isList(value) && value.length === 1 && texts.includes('FULL_CONTROL');
  if (name === 'versioning') return isMapping(value) && Object.values(value).every(isBlank);
  if (name === 'request_payer') return value === 'BucketOwner';
  return name === 'server_side_encryption_configuration' && texts.join() === 'AES256';
}

/** True if a field that is not deprecated has the value too, as it does when a field was renamed. */
function isAlias(shape: ObjectShape, view: Mapping, value: Value): boolean {
  return [...shape.fields].some(([name, field]) => field.settable && !field.deprecated && sameValue(view[name], value));
}

function writableInputs({ shape, client, name: type }: ResourceType, view: Mapping): Mapping {
  const isWanted = ([name, value]: [string, Value]): boolean => {
    const field = shape.fields.get(name);
    if (field?.computed && (READ_ONLY.has(name) || (type === 'kubernetes_manifest' && name === 'object'))) return false;
    if (!field?.deprecated || field.required) return true;
    // A deprecated field brings a warning even if it is blank.
    if (field.computed ? isBlank(value) : value === '' && !client.configured) return false;
    if (field.computed && isAlias(shape, view, value)) return false;
    return !(type === 'aws_s3_bucket' && isBucketDefault(name, value));
  };
  return mappingOf(entriesOf(writablePart(shape, view) as Mapping).filter(isWanted));
}

const omit = (inputs: Mapping, paths: readonly Path[]): Mapping =>
  paths.reduce((fewer, path) => without(fewer, path) as Mapping, inputs);

/** True if the provider leaves a setting as it is when the program does not write it. */
async function isLeftAlone(type: ResourceType, stored: Stored, inputs: Mapping, name: string): Promise<boolean> {
  const field = type.shape.fields.get(name);
  // A deprecated block has been replaced by a separate resource, so the provider must leave it alone.
  if (field?.computed || field?.deprecated) return true;
  if (!type.client.configured || !Object.hasOwn(inputs, name)) return false;
  return (await changesOf(type, stored, without(inputs, [name])))?.includes(name) === false;
}

function ownItems(inputs: Mapping, { name, owners }: Mirror): Value[] {
  const items = inputs[name];
  return isList(items) ? items.filter((item) => !owners.some((owner) => isMadeBy(item, owner))) : [];
}

/** If both the parent and its children add to a block, the parent writes only the items that no child has made. */
function withOwnItems(inputs: Mapping, mirror: Mirror): Mapping {
  const own = ownItems(inputs, mirror);
  return own.length > 0 ? { ...inputs, [mirror.name]: own } : omit(inputs, [[mirror.name]]);
}

/** An upgrade may add an empty block, which the next read takes away again. */
function inventedBlocks(inputs: Mapping, older: Mapping): Path[] {
  const empty = entriesOf(inputs).filter(([, value]) => isMapping(value) && Object.keys(value).length === 0);
  return empty.filter(([name]) => isBlank(older[name] ?? null)).map(([name]) => [name]);
}

/**
 * Chooses the inputs to write. A configured provider can also leave out defaults. If the state had an older
 * schema version, `older` holds the attributes from before the upgrade.
 */
export async function selectInputs(
  type: ResourceType,
  stored: Stored,
  { children, dependants, references }: Relations,
  older?: Mapping,
): Promise<Selection> {
  const { shape, client } = type;
  const view = toView(shape, stored.state) as Mapping;
  const mirrors = findMirrors(type, view, children, dependants);
  let inputs = writableInputs(type, view);
  if (older) inputs = omit(inputs, inventedBlocks(inputs, older));
  const shared: Mirror[] = [];
  for (const mirror of mirrors) {
    if (await isLeftAlone(type, stored, inputs, mirror.name)) inputs = omit(inputs, [[mirror.name]]);
    else shared.push(mirror);
  }
  const unowned = mirrors.filter((mirror) => {
    const field = shape.fields.get(mirror.name);
    return field?.settable && !field.deprecated && !shared.includes(mirror) && ownItems(view, mirror).length > 0;
  });
  inputs = await dropInvalid(type, inputs, references);
  if (client.configured) inputs = await dropDefaults(type, stored, inputs);

  let properties = shared.reduce(withOwnItems, inputs);
  const hashes = await findHashes(type, stored, inputs, older !== undefined);
  for (const { path, field } of hashes) {
    // A hash stays only where the program would not be valid without it.
    if (field.required || (await validationErrors(type, without(properties, path))).length > 0) continue;
    properties = omit(properties, [path]);
    if (field.computed) inputs = omit(inputs, [path]);
  }
  const ignoredNames = [...shared.map(({ name }) => name), ...findSharedFlags(type, inputs, children)];
  return {
    inputs: markSecrets(shape, inputs) as Mapping,
    properties: markSecrets(shape, properties) as Mapping,
    ignored: [...ignoredNames.map((name) => [name]), ...hashes.map(({ path }) => path)],
    mirrors: mirrors.map(({ name }) => name),
    unowned: unowned.map(({ name }) => name),
    hashes: hashes.map(({ path }) => path),
  };
}

/** The inputs of an object that is imported by itself, with secrets marked. */
export async function minimalInputs(type: ResourceType, stored: Stored): Promise<Mapping> {
  return (await selectInputs(type, stored, NO_RELATIONS)).inputs;
}
