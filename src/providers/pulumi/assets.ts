/**
 * Pulumi's assets and archives. A program writes a path, or a mapping with one of the keys below. A provider gets a
 * mapping with a signature and a hash, and reads the file itself.
 */
import { createHash } from 'node:crypto';
import { posix } from 'node:path';
import { childDeclaration, type Declaration } from '../../core/declaration.js';
import { codeOf, Failure, messageOf } from '../../core/diagnostic.js';
import type { ProjectFiles } from '../../core/files.js';
import { formatPath, type Path } from '../../core/path.js';
import { listWords } from '../../core/spelling.js';
import {
  containsSecret,
  containsUnknown,
  entriesOf,
  isMapping,
  keysOf,
  mapChildren,
  mappingOf,
} from '../../core/value.js';
import { reveal, Secret, secret, UNKNOWN, type Mapping, type Value } from '../../core/value.js';
import { SIGNATURE, signatureOf, SIGNATURES } from '../../pulumi/values.js';
import { readCurrent } from '../pending-files.js';

export const ASSET: Declaration = {
  type: 'any',
  ref: 'Asset',
  description: 'The path of a file, or a mapping with one of file, text, url, archive, archiveUrl and files.',
};
export const ARCHIVE: Declaration = {
  type: 'any',
  ref: 'Archive',
  description: 'The path of a folder or a zip file, or a mapping with one of archive, archiveUrl and files.',
};

/** For each key: what it makes, and Pulumi's name for it. */
const FORMS = {
  file: [SIGNATURES.asset, 'path'],
  text: [SIGNATURES.asset, 'text'],
  url: [SIGNATURES.asset, 'uri'],
  archive: [SIGNATURES.archive, 'path'],
  archiveUrl: [SIGNATURES.archive, 'uri'],
  files: [SIGNATURES.archive, 'assets'],
} as const;
type Form = keyof typeof FORMS;
const KEYS = keysOf(FORMS) as Form[];

const sha256 = (data: string | Uint8Array): string => createHash('sha256').update(data).digest('hex');
const formOf = (asset: Mapping): Form | undefined => KEYS.find((key) => Object.hasOwn(asset, key));

function withinSecrets(value: Value, map: (plain: Value) => Value): Value {
  return value instanceof Secret ? secret(map(value.reveal())) : map(value);
}

/** Rewrites a provider's assets, at any depth, as a program writes them. Hashes are dropped: they may be of secrets. */
export function readableAssets(value: Value): Value {
  return withinSecrets(value, (plain) => {
    const signature = signatureOf(plain);
    const forms = KEYS.filter((key) => FORMS[key][0] === signature);
    if (!isMapping(plain) || forms.length === 0) return mapChildren(plain, readableAssets);
    const form = forms.find((key) => plain[FORMS[key][1]]);
    if (form) return { [form]: readableAssets(plain[FORMS[form][1]] ?? null) };
    return signature === SIGNATURES.asset ? { text: '' } : { files: {} };
  });
}

type Visit = (asset: Value, path: Path, declaration: Declaration) => Value;

function mapAssets(value: Value, declaration: Declaration, visit: Visit, path: Path = []): Value {
  const form = [declaration, ...(declaration.oneOf ?? [])].find(
    (one): one is Declaration => typeof one === 'object' && (one.ref === ASSET.ref || one.ref === ARCHIVE.ref),
  );
  if (value === UNKNOWN || value === null) return value;
  // Where text is another choice, text stays text.
  const isAsset = form === declaration || (form && isMapping(reveal(value)));
  return withinSecrets(value, (plain) =>
    form && isAsset && plain !== UNKNOWN
      ? visit(plain, path, form)
      : mapChildren(plain, (child, key) =>
          mapAssets(child, childDeclaration(declaration, key) ?? {}, visit, [...path, key]),
        ),
  );
}

/** Reading through the project's files lets a watch and a saved plan see them. */
function digestOf(files: ProjectFiles, path: string, mayBeFolder: boolean): Value {
  const hash = (file: string): Value => {
    const digest = sha256(readCurrent(files, file));
    return files.isSecret?.(file) ? secret(digest) : digest;
  };
  try {
    return hash(path);
  } catch (thrown) {
    if (codeOf(thrown) === 'EPENDING') return UNKNOWN;
    if (codeOf(thrown) !== 'EISDIR' || !mayBeFolder) throw thrown;
  }
  const folder = path.replaceAll(/[()[\]{}*?!|+@]/g, '[$&]');
  const names = [...new Set(['**', '**/.*', '**/.*/**'].flatMap((all) => files.glob(posix.join(folder, all))))].sort();
  const entries = names.map((name) => [posix.relative(path, name), hash(name)]);
  const digest = sha256(JSON.stringify(reveal(entries)));
  return containsSecret(entries) ? secret(digest) : digest;
}

function fixAsset(given: Value, path: Path, declaration: Declaration, files: ProjectFiles): Value {
  const isArchive = declaration.ref === ARCHIVE.ref;
  const asset = typeof given === 'string' ? { [isArchive ? 'archive' : 'file']: given } : readableAssets(given);
  const allowed = KEYS.filter((key) => !isArchive || FORMS[key][0] === SIGNATURES.archive);
  const [form, other] = isMapping(asset) ? keysOf(asset).filter((key) => key !== 'sha256') : [];
  const content = isMapping(asset) && form ? (asset[form] ?? null) : null;
  const plain = reveal(content);
  const fits = plain === UNKNOWN || (form === 'files' ? isMapping(plain) : typeof plain === 'string');
  if (!isMapping(asset) || !allowed.includes(form as Form) || other || !fits) {
    const message = `${formatPath(path)} must be a path, or a mapping with one of ${listWords(allowed, 'or')}`;
    const hint = 'Each takes text, except "files", which maps the names in an archive to what they hold.';
    throw new Failure({ code: 'wrong-type', message, hint, path });
  }
  if (form === 'files')
    return {
      files: mapAssets(content, { values: ASSET }, (one, at) => fixAsset(one, at, ASSET, files), [...path, form]),
    };
  // A hash that is there already belongs to a value that ignoreChanges has kept.
  if ((form !== 'file' && form !== 'archive') || typeof reveal(asset['sha256'] ?? null) === 'string') return asset;
  try {
    return { ...asset, sha256: typeof plain === 'string' ? digestOf(files, plain, form === 'archive') : UNKNOWN };
  } catch (thrown) {
    const fault = codeOf(thrown) === 'ENOENT' ? 'does not exist' : `cannot be read (${messageOf(thrown)})`;
    const hint = "Give a path that starts from the project's folder.";
    throw new Failure({ code: 'invalid-value', message: `the file ${JSON.stringify(plain)} ${fault}`, hint, path });
  }
}

/** Checks each asset among the inputs, and adds the hash of a file, so that an edit to the file shows in the plan. */
export function fixAssets(inputs: Mapping, declaration: Declaration, files: ProjectFiles): Mapping {
  return mapAssets(inputs, declaration, (asset, path, form) => fixAsset(asset, path, form, files)) as Mapping;
}

function signAsset(asset: Value): Value {
  const plain = reveal(asset);
  const form = isMapping(plain) ? formOf(plain) : undefined;
  if (!isMapping(plain) || !form || containsUnknown(plain)) return UNKNOWN;
  const [signature, key] = FORMS[form];
  const given = plain[form] ?? null;
  const content = isMapping(given) ? mappingOf(entriesOf(given).map(([name, one]) => [name, signAsset(one)])) : given;
  const hash = plain['sha256'] ?? sha256(typeof content === 'string' ? content : JSON.stringify(content));
  const signed = { [SIGNATURE]: signature, [key]: content, hash };
  // Only a whole asset can be secret.
  return containsSecret(asset) ? secret(signed) : signed;
}

/** Turns the result of `fixAssets` into what a provider takes. */
export function signAssets(inputs: Mapping, declaration: Declaration): Mapping {
  return mapAssets(inputs, declaration, signAsset) as Mapping;
}

/** Throws if a file is no longer as the plan saw it. `disk` reads files as they are now. */
export function checkAssets(inputs: Mapping, declaration: Declaration, disk: ProjectFiles): void {
  const check: Visit = (asset, path) => {
    const { file, archive, files, sha256: planned } = reveal(asset) as Mapping;
    if (files) mapAssets(files, { values: ASSET }, check, path);
    const now = planned && (fixAsset(file ? { file } : { archive: archive ?? null }, path, ASSET, disk) as Mapping);
    if (!now || reveal(now['sha256'] ?? null) === planned) return asset;
    const message = `the file of ${formatPath(path)} has changed since the plan was made`;
    throw new Failure({ code: 'plan-outdated', message, hint: 'Run the command again.' });
  };
  mapAssets(inputs, declaration, check);
}
